package discovery

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/netip"
	"sync"
	"time"
)

// Search asks the targets, or with none the local networks, and returns what answered within the wait.
// A wait of 0 is a second. If ctx ends first, it returns what it has with ctx's error.
func Search(ctx context.Context, targets []string, wait time.Duration) ([]Server, error) {
	wait = cmp.Or(wait, defaultWait)
	if wait < minWait || wait > maxWait {
		return nil, fmt.Errorf("the wait is %v; it must be from %v to %v", wait, minWait, maxWait)
	}
	to, err := destinations(ctx, targets, net.DefaultResolver.LookupNetIP)
	if err != nil {
		return nil, err
	}
	s := search{to: to, sockets: map[netip.Addr]*net.UDPConn{}, sentAt: map[token]time.Time{}}
	err = s.run(ctx, wait)
	for _, socket := range s.sockets {
		_ = socket.Close() // nothing more is wanted of it
	}
	s.readers.Wait()
	return s.found.sorted(), err
}

type search struct {
	to      []netip.AddrPort
	sockets map[netip.Addr]*net.UDPConn // by local address
	readers sync.WaitGroup

	mu     sync.Mutex
	sentAt map[token]time.Time
	found  list
}

func (s *search) run(ctx context.Context, wait time.Duration) error {
	start, pause := time.Now(), wait/2/(rounds-1)
	for round := range rounds {
		if err := sleepUntil(ctx, start.Add(time.Duration(round)*pause)); err != nil {
			return err
		}
		// Some always fail, such as a broadcast with no route, or IPv6 where there is none.
		var sent bool
		var failure error
		for _, to := range s.to {
			if err := s.ask(to, start.Add(wait)); err != nil {
				failure = err
			} else {
				sent = true
			}
		}
		if round == 0 && !sent {
			return fmt.Errorf("no query could be sent: %w", failure)
		}
	}
	return sleepUntil(ctx, start.Add(wait))
}

func sleepUntil(ctx context.Context, until time.Time) error {
	select {
	case <-ctx.Done():
	case <-time.After(time.Until(until)):
	}
	return ctx.Err()
}

func (s *search) ask(to netip.AddrPort, deadline time.Time) error {
	local := localAddressFor(to.Addr())
	socket := s.sockets[local]
	if socket == nil {
		var err error
		if socket, err = listenOn(local, 0); err != nil {
			return err
		}
		s.sockets[local] = socket
		s.readers.Go(func() { readUntilClosed(socket, s.hear) })
		// Queries to absent neighbours stay in the socket's buffer, and may fill it.
		_ = socket.SetWriteDeadline(deadline)
	}
	var t token
	_, _ = rand.Read(t[:]) // never fails
	s.mu.Lock()
	s.sentAt[t] = time.Now()
	s.mu.Unlock()
	_, err := socket.WriteToUDPAddrPort(encodeQuery(t), to)
	return err
}

// localAddressFor stays on loopback where it can, which spares the player a firewall prompt.
func localAddressFor(to netip.Addr) netip.Addr {
	switch {
	case to.Is4() && to.IsLoopback():
		return loopback
	case to.Is4():
		return netip.IPv4Unspecified()
	case to.IsLoopback():
		return netip.IPv6Loopback()
	}
	return netip.IPv6Unspecified()
}

func (s *search) hear(datagram []byte, from netip.AddrPort) {
	now := time.Now()
	a, ok := parseAnswer(datagram)
	s.mu.Lock()
	defer s.mu.Unlock()
	if sentAt, asked := s.sentAt[a.token]; ok && asked {
		s.found.add(&a, from.Addr(), now.Sub(sentAt))
	}
}
