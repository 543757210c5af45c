// Package netsim is a seeded network for tests and benchmarks. A Network connects
// sockets in memory, perfectly; Shape puts a bad link in front of any socket, real
// or not. Both run on the virtual time of testing/synctest.
package netsim

import (
	"bytes"
	"net"
	"net/netip"
	"sync"
)

// mailboxDatagrams stands for a socket's receive buffer; more are dropped.
const mailboxDatagrams = 4096

type datagram struct {
	payload []byte
	peer    netip.AddrPort
}

// mailbox is the receiving half of a socket.
type mailbox struct {
	datagrams chan datagram
	closed    chan struct{}
	closing   sync.Once
}

func newMailbox() *mailbox {
	return &mailbox{datagrams: make(chan datagram, mailboxDatagrams), closed: make(chan struct{})}
}

func (m *mailbox) deliver(d datagram) {
	select {
	case m.datagrams <- d:
	default:
	}
}

func (m *mailbox) close() { m.closing.Do(func() { close(m.closed) }) }

// ReadFromUDPAddrPort waits for a datagram, and cuts it to the buffer's size.
func (m *mailbox) ReadFromUDPAddrPort(buffer []byte) (int, netip.AddrPort, error) {
	select {
	case d := <-m.datagrams:
		return copy(buffer, d.payload), d.peer, nil
	case <-m.closed:
		return 0, netip.AddrPort{}, net.ErrClosed
	}
}

// Network delivers datagrams between its sockets at once. The zero value is ready to use.
type Network struct {
	mu      sync.Mutex
	sockets map[netip.AddrPort]*Socket
	tap     func(payload []byte, from, to netip.AddrPort)
}

// Socket is a netcode.Socket on a Network.
type Socket struct {
	*mailbox
	network *Network
	address netip.AddrPort
}

// Listen opens a socket, taking the address from any socket that had it.
func (n *Network) Listen(address netip.AddrPort) *Socket {
	s := &Socket{mailbox: newMailbox(), network: n}
	s.Rebind(address)
	return s
}

// Tap shows every datagram to observe, which may keep it but must not use the network.
func (n *Network) Tap(observe func(payload []byte, from, to netip.AddrPort)) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.tap = observe
}

// Inject sends a datagram from any address.
func (n *Network) Inject(payload []byte, from, to netip.AddrPort) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.send(payload, from, to)
}

func (n *Network) send(payload []byte, from, to netip.AddrPort) {
	payload = bytes.Clone(payload)
	if n.tap != nil {
		n.tap(payload, from, to)
	}
	if s := n.sockets[to]; s != nil {
		s.deliver(datagram{payload, from})
	}
}

// Rebind moves the socket to another address, as a NAT or a VPN does.
func (s *Socket) Rebind(address netip.AddrPort) {
	n := s.network
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.sockets == nil {
		n.sockets = map[netip.AddrPort]*Socket{}
	}
	s.unbind()
	s.address, n.sockets[address] = address, s
}

func (s *Socket) unbind() {
	if s.network.sockets[s.address] == s {
		delete(s.network.sockets, s.address)
	}
}

// WriteToUDPAddrPort sends a datagram.
func (s *Socket) WriteToUDPAddrPort(payload []byte, to netip.AddrPort) (int, error) {
	n := s.network
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.sockets[s.address] != s {
		return 0, net.ErrClosed
	}
	n.send(payload, s.address, to)
	return len(payload), nil
}

// InProcess tells a server that nobody outside this process can reach the socket, so that it takes no peer for a stranger.
func (s *Socket) InProcess() bool { return true }

// LocalAddr returns the socket's address.
func (s *Socket) LocalAddr() net.Addr {
	s.network.mu.Lock()
	defer s.network.mu.Unlock()
	return net.UDPAddrFromAddrPort(s.address)
}

// Close frees the address.
func (s *Socket) Close() error {
	s.network.mu.Lock()
	defer s.network.mu.Unlock()
	s.unbind()
	s.close()
	return nil
}
