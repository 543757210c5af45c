package testkit

import (
	"net"
	"net/netip"
)

// FromAfar shows a server its peers on loopback under a public address.
type FromAfar struct {
	Socket interface {
		ReadFromUDPAddrPort([]byte) (int, netip.AddrPort, error)
		WriteToUDPAddrPort([]byte, netip.AddrPort) (int, error)
		LocalAddr() net.Addr
		Close() error
	}
}

// ReadFromUDPAddrPort keeps only the peer's port.
func (s FromAfar) ReadFromUDPAddrPort(buffer []byte) (int, netip.AddrPort, error) {
	size, from, err := s.Socket.ReadFromUDPAddrPort(buffer)
	return size, netip.AddrPortFrom(netip.MustParseAddr("198.51.100.7"), from.Port()), err
}

// WriteToUDPAddrPort sends to that port of 127.0.0.1.
func (s FromAfar) WriteToUDPAddrPort(datagram []byte, to netip.AddrPort) (int, error) {
	return s.Socket.WriteToUDPAddrPort(datagram, netip.AddrPortFrom(netip.MustParseAddr("127.0.0.1"), to.Port()))
}

// LocalAddr is the socket's.
func (s FromAfar) LocalAddr() net.Addr { return s.Socket.LocalAddr() }

// Close is the socket's.
func (s FromAfar) Close() error { return s.Socket.Close() }
