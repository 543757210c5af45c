package netcode

import (
	"net"
	"net/netip"
)

// Socket is the part of *net.UDPConn that an Endpoint uses. Writes may be concurrent.
// After Close, reads must fail with net.ErrClosed.
type Socket interface {
	ReadFromUDPAddrPort(buffer []byte) (int, netip.AddrPort, error)
	WriteToUDPAddrPort(datagram []byte, to netip.AddrPort) (int, error)
	LocalAddr() net.Addr
	Close() error
}

// ListenUDP opens a socket. With no host in the address it serves IPv4 and IPv6 alike.
func ListenUDP(address string) (Socket, error) {
	local, err := net.ResolveUDPAddr("udp", address)
	if err != nil {
		return nil, err
	}
	socket, err := net.ListenUDP("udp", local)
	if err != nil {
		return nil, err
	}
	growBuffer(socket.SetReadBuffer)
	growBuffer(socket.SetWriteBuffer)
	return socket, nil
}

// growBuffer takes what it can get; less only makes bursts lossier. Linux cuts a size
// that is above its limit, but the BSDs refuse it, and would be left with their small defaults.
func growBuffer(set func(sizeBytes int) error) {
	const leastBytes = 256 << 10
	for size := socketBufferBytes; size >= leastBytes; size /= 2 {
		if set(size) == nil {
			return
		}
	}
}

// canonical gives an IPv4 peer one form, whichever kind of socket it reached.
func canonical(address netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(address.Addr().Unmap(), address.Port())
}

// IsInProcess reports whether a socket is on a simulated network, which it says with a method InProcess.
func IsInProcess(socket Socket) bool {
	simulated, ok := socket.(interface{ InProcess() bool })
	return ok && simulated.InProcess()
}
