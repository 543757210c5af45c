// Package udp moves datagrams through a socket, with the fastest calls that each platform has.
package udp

import (
	"net"
	"net/netip"
	"time"

	"github.com/battlesync/battlesync/netcode/internal/envelope"
)

// packetConn is the part of *net.UDPConn that every Port can use.
type packetConn interface {
	ReadFromUDPAddrPort(buffer []byte) (int, netip.AddrPort, error)
	WriteToUDPAddrPort(datagram []byte, to netip.AddrPort) (int, error)
	LocalAddr() net.Addr
	Close() error
}

// Handler takes a datagram, which it may not keep, and the time of its arrival.
type Handler func(datagram []byte, from Peer, at time.Time)

// Port is a socket that moves datagrams in batches. What wraps one keeps its fast path.
type Port interface {
	// Read hands over each datagram, one at a time, until Close.
	Read(Handler)
	// Forward is Read for an owner that must never keep a datagram waiting. It calls flush before it waits for more.
	Forward(handle Handler, flush func())
	// Poll hands over what has arrived. Owners that work in ticks call it first, and while
	// traffic is light Read then sleeps instead of waking for each datagram.
	Poll(Handler)
	// StopPolling says that an owner has called Poll for the last time for now.
	StopPolling()
	// SleepUntil waits in the way that is cheapest on the platform. It may return early.
	SleepUntil(time.Time)
	// Write sends the GSO batches that lie in a buffer. Writes may be concurrent.
	Write(buffer []byte, batches []GSOBatch) (failures int)
	// Segments reports whether a batch costs one system call, and not one for each datagram.
	Segments() bool
	Close()
}

// OpenServerPort takes over a server's socket, with the fastest calls that the platform has.
func OpenServerPort(socket packetConn, drops *envelope.Drops) Port {
	wildcard := learnDestinations(socket)
	if fast := accelerate(socket); fast != nil {
		return fast
	}
	return &portablePort{socket: socket, wildcard: wildcard, drops: drops}
}

// OpenPort takes over any socket.
func OpenPort(socket packetConn, drops *envelope.Drops) Port {
	return &portablePort{socket: socket, drops: drops}
}
