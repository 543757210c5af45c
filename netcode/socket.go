package netcode

import (
	"net"
	"net/netip"

	"github.com/battlesync/battlesync/netcode/internal/udp"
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
	socket, err := udp.Listen(address)
	if err != nil {
		return nil, err
	}
	return socket, nil
}

// IsInProcess reports whether a socket is on a simulated network, which it says with a method InProcess.
func IsInProcess(socket Socket) bool {
	simulated, ok := socket.(interface{ InProcess() bool })
	return ok && simulated.InProcess()
}
