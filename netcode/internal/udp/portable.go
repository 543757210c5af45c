package udp

import (
	"errors"
	"net"
	"slices"
	"time"

	"github.com/battlesync/battlesync/netcode/internal/envelope"
)

// portablePort reads and writes one datagram at a time.
type portablePort struct {
	socket   packetConn
	wildcard controlSocket // socket, if it tells at which of its addresses each datagram came
	drops    *envelope.Drops
}

func (*portablePort) Poll(Handler)         {}
func (*portablePort) StopPolling()         {}
func (*portablePort) SleepUntil(time.Time) {}
func (*portablePort) Segments() bool       { return false }
func (p *portablePort) Close()             { _ = p.socket.Close() } // nothing is buffered, so nothing can be lost

// Forward has nothing to flush, since this port gathers nothing.
func (p *portablePort) Forward(handle Handler, _ func()) { p.Read(handle) }

func (p *portablePort) Read(handle Handler) {
	const errorsBeforePause = 1000
	buffer, control := make([]byte, envelope.MaxDatagramBytes+1), make([]byte, controlBytes)
	failures := 0
	for {
		size, from, err := p.readOne(buffer, control)
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			// Windows reports other datagrams' fates here. None of them ends the socket.
			p.drops.Count(envelope.DropSocketError)
			failures++
			if failures%errorsBeforePause == 0 {
				time.Sleep(time.Millisecond)
			}
		default:
			failures = 0
			handle(buffer[:size], from, time.Now())
		}
	}
}

// readOne needs controlBytes of scratch space.
func (p *portablePort) readOne(buffer, control []byte) (size int, from Peer, err error) {
	if p.wildcard == nil {
		size, address, err := p.socket.ReadFromUDPAddrPort(buffer)
		return size, PeerAt(address), err
	}
	size, controlSize, _, peer, err := p.wildcard.ReadMsgUDPAddrPort(buffer, control)
	if err != nil {
		return 0, Peer{}, err
	}
	return size, Peer{address: PeerAt(peer).address, local: destinationIn(control[:controlSize])}, nil
}

// writeOne leaves the source to the system if that will not take the route's.
func (p *portablePort) writeOne(datagram []byte, to Peer) error {
	if to.local.IsValid() {
		if _, _, err := p.wildcard.WriteMsgUDPAddrPort(datagram, appendSource(nil, to.local), to.address); err == nil {
			return nil
		}
	}
	_, err := p.socket.WriteToUDPAddrPort(datagram, to.address)
	return err
}

func (p *portablePort) Write(buffer []byte, batches []GSOBatch) (failures int) {
	for _, batch := range batches {
		for datagram := range slices.Chunk(buffer[batch.start:][:batch.size], batch.eachBytes) {
			if err := p.writeOne(datagram, batch.to); err != nil {
				failures++
			}
		}
	}
	return failures
}
