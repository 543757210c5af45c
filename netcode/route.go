package netcode

import (
	"net"
	"net/netip"
	"syscall"
)

// route is the two ends of a datagram's way. A server must answer from the address that it was
// asked at, or the client's NAT or firewall drops the answer.
type route struct {
	peer netip.AddrPort
	// local is not valid where the system is left to choose.
	local netip.Addr
}

// controlBytes holds a datagram's control messages, in either direction, on any platform.
const controlBytes = 128

// controlSocket is the part of *net.UDPConn that passes control messages.
type controlSocket interface {
	ReadMsgUDPAddrPort(buffer, control []byte) (size, controlSize, flags int, from netip.AddrPort, err error)
	WriteMsgUDPAddrPort(datagram, control []byte, to netip.AddrPort) (size, controlSize int, err error)
	SyscallConn() (syscall.RawConn, error)
}

// learnDestinations has a socket that is bound to every address say which one each datagram came to.
// It returns nil for any other socket, and where the system cannot.
func learnDestinations(socket Socket) controlSocket {
	able, isAble := socket.(controlSocket)
	if !isAble {
		return nil
	}
	local, isUDP := socket.LocalAddr().(*net.UDPAddr)
	if !isUDP || !local.IP.IsUnspecified() {
		return nil
	}
	raw, err := able.SyscallConn()
	if err != nil || raw.Control(func(fd uintptr) { err = askForDestinations(fd, local.IP.To4() == nil) }) != nil || err != nil {
		return nil
	}
	return able
}

// asSource leaves to the system a destination that cannot be a source, or is one only on its own interface.
func asSource(destination netip.Addr) netip.Addr {
	if destination = destination.Unmap(); destination.IsMulticast() || destination.Is6() && destination.IsLinkLocalUnicast() {
		return netip.Addr{}
	}
	return destination
}

// readOne needs controlBytes of scratch space.
func (e *Endpoint) readOne(buffer, control []byte) (size int, from route, err error) {
	if e.wildcard == nil {
		size, from.peer, err = e.socket.ReadFromUDPAddrPort(buffer)
		return size, route{peer: canonical(from.peer)}, err
	}
	size, controlSize, _, peer, err := e.wildcard.ReadMsgUDPAddrPort(buffer, control)
	if err != nil {
		return 0, route{}, err
	}
	return size, route{canonical(peer), destinationIn(control[:controlSize])}, nil
}

// writeOne leaves the source to the system if that will not take the route's.
func (e *Endpoint) writeOne(datagram []byte, to route) error {
	if to.local.IsValid() {
		if _, _, err := e.wildcard.WriteMsgUDPAddrPort(datagram, appendSource(nil, to.local), to.peer); err == nil {
			return nil
		}
	}
	_, err := e.socket.WriteToUDPAddrPort(datagram, to.peer)
	return err
}
