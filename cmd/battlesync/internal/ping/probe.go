package ping

import (
	"context"
	"crypto/rand"
	"errors"
	"net"
	"net/netip"
	"os"
	"time"
)

// A probe that asks for transport version 0 gets a wrong-version reply from every server there will ever be,
// and leaves nothing behind there. docs/protocol.md has both layouts.
const (
	typeProbe, typeWrongVersion = 1, 5
	smallProbeBytes             = 96
	wrongVersionBytes           = 13
)

type attemptID [8]byte

func newProbe(sizeBytes int) (probe []byte, id attemptID) {
	_, _ = rand.Read(id[:]) // never fails
	probe = make([]byte, sizeBytes)
	copy(probe, append(append([]byte{typeProbe}, id[:]...), "battlesync"...))
	return probe, id
}

// volley is a run of probes.
type volley struct {
	to               netip.AddrPort
	count, sizeBytes int
	interval, wait   time.Duration // between probes, and after the last
	// enough answers end it early.
	enough int
	// connected hears of ICMP errors, but not of replies from another of the server's addresses, which a client takes.
	connected bool
}

type outcome struct {
	roundTrips []time.Duration
	// strange says that the address sent something that no server would.
	strange bool
}

func (v volley) fire(ctx context.Context) (o outcome, err error) {
	socket, send, err := v.open()
	if err != nil {
		return o, err
	}
	closeSocket := func() { _ = socket.Close() } // nothing more is wanted of it
	defer closeSocket()
	defer context.AfterFunc(ctx, closeSocket)()

	sentAt, buffer := map[attemptID]time.Time{}, make([]byte, 1<<16)
	for sent := 1; sent <= v.count; sent++ {
		probe, id := newProbe(v.sizeBytes)
		sentAt[id] = time.Now()
		listenFor := v.interval
		if sent == v.count {
			listenFor = v.wait
		}
		if err := errors.Join(send(probe), socket.SetReadDeadline(sentAt[id].Add(listenFor))); err != nil {
			return o, err
		}
		for {
			size, from, err := socket.ReadFromUDPAddrPort(buffer)
			if errors.Is(err, os.ErrDeadlineExceeded) {
				break
			} else if err != nil {
				return o, err
			}
			if reply := buffer[:size]; size < wrongVersionBytes || reply[0] != typeWrongVersion {
				o.strange = o.strange || from.Addr().Unmap() == v.to.Addr() && from.Port() == v.to.Port()
			} else if at, awaited := sentAt[attemptID(reply[1:])]; awaited {
				delete(sentAt, attemptID(reply[1:]))
				o.roundTrips = append(o.roundTrips, time.Since(at))
				if len(o.roundTrips) == v.enough {
					return o, nil
				}
			}
		}
	}
	return o, nil
}

func (v volley) open() (socket *net.UDPConn, send func([]byte) error, err error) {
	if v.connected {
		if socket, err = net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(v.to)); err == nil {
			askForICMPErrors(socket)
		}
		return socket, func(probe []byte) error { _, err := socket.Write(probe); return err }, err
	}
	var local *net.UDPAddr
	if v.to.Addr().IsLoopback() { // staying there spares the player a firewall prompt
		local = &net.UDPAddr{IP: net.IPv6loopback}
		if v.to.Addr().Is4() {
			local.IP = net.IPv4(127, 0, 0, 1)
		}
	}
	socket, err = net.ListenUDP("udp", local)
	return socket, func(probe []byte) error { _, err := socket.WriteToUDPAddrPort(probe, v.to); return err }, err
}
