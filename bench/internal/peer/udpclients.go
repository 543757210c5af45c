package peer

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"sync"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/motion"
)

const (
	// checkEveryBatches keeps the clients cheap. It is prime, so that the checks wander over all agents.
	checkEveryBatches = 31
	// keptFrames is how long what was sent is remembered. An update that is later still does not count.
	keptFrames = 64
)

// link is a client's way to its server. It may have nothing to close.
type link struct {
	send  func(datagram []byte) error
	close func() error
}

// udpClients are the players of the relay or the forwarder.
type udpClients struct {
	warmUpFrames int
	players      []*udpPlayer
	codec        *codec

	mutex sync.Mutex // guards each player's sent and seen
}

type udpPlayer struct {
	socket *countedSocket
	link   link
	first  agentmap.ID
	view   agentmap.View
	sent   [keptFrames]batch // whole frames, with the owner's indices
	seen   Seen

	// These belong to the goroutine that receives.
	codec   *codec
	batches int
}

// DialUDP joins a load's players to a Relay or a Forwarder.
func DialUDP(name, address string, load *Load) (Clients, error) {
	server, err := netip.ParseAddrPort(address)
	if err != nil {
		return nil, err
	}
	c := &udpClients{warmUpFrames: load.WarmUpFrames, codec: newCodec()}
	var ids agentmap.Issuer
	join := joinForwarder
	for _, agents := range load.Armies {
		p := &udpPlayer{first: ids.Issued(), codec: newCodec()}
		// A forwarder converts nothing, so its players all use the scene's IDs.
		if view, _ := ids.Enter(agents); name == Relay {
			p.view, join = view, joinRelay
		}
		c.players = append(c.players, p)
	}
	for seat, p := range c.players {
		socket, err := listenUDP()
		if err == nil {
			p.socket = &countedSocket{PacketConn: socket}
			p.link, err = join(p.socket, net.UDPAddrFromAddrPort(server), load.Armies[seat], func(datagram []byte) { c.receive(p, datagram) })
		}
		if err != nil {
			return nil, errors.Join(fmt.Errorf("cannot join the %s: %w", name, err), c.close())
		}
	}
	return c, nil
}

func (c *udpClients) send(seat, frame int, poses []motion.Pose) error {
	if seat == 0 && frame == c.warmUpFrames {
		for _, p := range c.players {
			p.socket.down.take()
			p.socket.up.take()
		}
	}
	p := c.players[seat]
	sent := &p.sent[frame%keptFrames]
	c.mutex.Lock()
	sent.Frame, sent.Records = frame, sent.Records[:0]
	for i := range poses {
		sent.Records = append(sent.Records, newRecord(uint32(p.view.Index(p.first+agentmap.ID(i))), &poses[i]))
	}
	c.mutex.Unlock()
	for records := range slices.Chunk(sent.Records, recordsPerBatch) {
		datagram, err := c.codec.encode(&batch{Seat: seat, Frame: frame, Records: records})
		if err == nil {
			err = p.link.send(datagram)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// receive counts every batch by its header, and decodes a few.
func (c *udpClients) receive(viewer *udpPlayer, datagram []byte) {
	seat, frame, records, ok := viewer.codec.peek(datagram)
	if ok && frame < c.warmUpFrames {
		return
	}
	var sample batch
	if viewer.batches%checkEveryBatches == 0 {
		ok = viewer.codec.decode(datagram, &sample)
	}
	viewer.batches++

	c.mutex.Lock()
	defer c.mutex.Unlock()
	if !ok || seat < 0 || seat >= len(c.players) || c.players[seat] == viewer {
		viewer.seen.Wrong++
		return
	}
	owner := c.players[seat]
	sent := &owner.sent[frame%keptFrames]
	if sent.Frame != frame {
		return
	}
	viewer.seen.Updates += int64(records)
	for _, got := range sample.Records {
		id := viewer.view.ID(agentmap.Index(got.Index))
		got.Index = uint32(owner.view.Index(id))
		viewer.seen.Checked++
		if position := int(id) - int(owner.first); position < 0 || position >= len(sent.Records) || got != sent.Records[position] {
			viewer.seen.Wrong++
		}
	}
}

func (c *udpClients) finish() (seats []Seen, err error) {
	c.mutex.Lock()
	for _, p := range c.players {
		p.seen.Down, p.seen.Up = p.socket.down.take(), p.socket.up.take()
		seats = append(seats, p.seen)
	}
	c.mutex.Unlock()
	return seats, c.close()
}

func (c *udpClients) close() (err error) {
	for _, p := range c.players {
		if p.link.close != nil {
			err = errors.Join(err, p.link.close())
		}
		if p.socket != nil {
			err = errors.Join(err, p.socket.Close())
		}
	}
	return err
}
