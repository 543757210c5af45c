package peer

import (
	"net"
	"net/netip"
	"sync/atomic"
)

const ipAndUDPHeaderBytes = 28

func listenUDP() (*net.UDPConn, error) {
	socket, err := net.ListenUDP("udp4", net.UDPAddrFromAddrPort(netip.MustParseAddrPort(loopback)))
	if err != nil {
		return nil, err
	}
	_, _ = socket.SetReadBuffer(socketBufferBytes), socket.SetWriteBuffer(socketBufferBytes) // smaller ones work too
	return socket, nil
}

// countedSocket counts a client's datagrams below whatever protocol it speaks.
type countedSocket struct {
	net.PacketConn
	down, up counter
}

func (s *countedSocket) ReadFrom(buffer []byte) (int, net.Addr, error) {
	size, from, err := s.PacketConn.ReadFrom(buffer)
	if err == nil {
		s.down.add(size)
	}
	return size, from, err
}

func (s *countedSocket) WriteTo(datagram []byte, to net.Addr) (int, error) {
	s.up.add(len(datagram))
	return s.PacketConn.WriteTo(datagram, to)
}

type counter struct{ bytes, packets atomic.Int64 }

func (c *counter) add(payloadBytes int) {
	c.bytes.Add(int64(payloadBytes + ipAndUDPHeaderBytes))
	c.packets.Add(1)
}

// take returns the traffic since it was last called.
func (c *counter) take() Traffic { return Traffic{c.bytes.Swap(0), c.packets.Swap(0)} }
