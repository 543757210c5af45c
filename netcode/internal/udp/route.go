package udp

import (
	"net"
	"net/netip"
	"syscall"
)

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
func learnDestinations(socket packetConn) controlSocket {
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
	destination = destination.Unmap()
	if destination.IsMulticast() || destination.Is6() && destination.IsLinkLocalUnicast() {
		return netip.Addr{}
	}
	return destination
}
