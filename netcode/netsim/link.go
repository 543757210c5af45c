package netsim

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/internal/envelope"
)

// Link describes one direction of a path. The zero value is perfect.
type Link struct {
	Delay time.Duration
	// Jitter adds up to this much to each datagram's delay, independently, which reorders them.
	Jitter time.Duration
	// Loss and Duplication are chances, from 0 to 1.
	Loss, Duplication float64
	// RateKbps limits the rate, headers included, if it is not zero.
	RateKbps int
	// Queue is the longest wait for a rate-limited link, 300 ms if zero. The rest is dropped.
	Queue time.Duration
	// MTU drops larger payloads, if it is not zero.
	MTU int
	// Shared, if it is set, is crossed before all the rest.
	Shared *Bottleneck
}

// Traffic is what was offered to one direction of a link, before any loss.
type Traffic struct {
	Datagrams int64
	// WireBytes includes the IP and UDP headers.
	WireBytes int64
}

// Shaped is a netcode.Socket behind a link.
type Shaped struct {
	*mailbox
	inner    netcode.Socket
	up, down direction
	workers  sync.WaitGroup
}

// Shape takes over a socket, and applies the link to what it sends and what it receives.
func Shape(inner netcode.Socket, link Link, seed uint64) *Shaped {
	s := &Shaped{mailbox: newMailbox(), inner: inner}
	s.up.init(link, rand.NewPCG(seed, 1))
	s.down.init(link, rand.NewPCG(seed, 2))
	s.workers.Go(func() {
		// A failed write is one more lost datagram.
		s.up.run(s.closed, func(d datagram) { _, _ = inner.WriteToUDPAddrPort(d.payload, d.peer) })
	})
	s.workers.Go(func() { s.down.run(s.closed, s.deliver) })
	s.workers.Go(s.readInner)
	return s
}

// SetLinks changes the path from now on. Up is what the socket sends.
func (s *Shaped) SetLinks(up, down Link) {
	s.up.set(up)
	s.down.set(down)
}

// Traffic returns the totals so far.
func (s *Shaped) Traffic() (up, down Traffic) { return s.up.total(), s.down.total() }

// WriteToUDPAddrPort sends a datagram over the link.
func (s *Shaped) WriteToUDPAddrPort(payload []byte, to netip.AddrPort) (int, error) {
	s.up.offer(payload, to)
	return len(payload), nil
}

// LocalAddr returns the inner socket's address.
func (s *Shaped) LocalAddr() net.Addr { return s.inner.LocalAddr() }

// Close closes the inner socket, and loses what is on its way.
func (s *Shaped) Close() error {
	s.close()
	err := s.inner.Close()
	s.workers.Wait()
	return err
}

func (s *Shaped) readInner() {
	buffer := make([]byte, 1<<16)
	for {
		size, from, err := s.inner.ReadFromUDPAddrPort(buffer)
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err == nil {
			s.down.offer(buffer[:size], from)
		}
	}
}

type delayed struct {
	datagram
	due time.Time
}

type direction struct {
	sooner chan struct{} // the first datagram due has changed

	mu       sync.Mutex
	link     Link
	random   *rand.Rand
	traffic  Traffic
	queue    queue
	underway []delayed // by due time
}

func (d *direction) init(link Link, source rand.Source) {
	d.link, d.random, d.sooner = link, rand.New(source), make(chan struct{}, 1)
}

func (d *direction) set(link Link) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.link = link
}

func (d *direction) total() Traffic {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.traffic
}

func (d *direction) offer(payload []byte, peer netip.AddrPort) {
	d.mu.Lock()
	defer d.mu.Unlock()
	link, departure, wireBytes := d.link, time.Now(), len(payload)+envelope.HeaderBytes
	d.traffic.Datagrams++
	d.traffic.WireBytes += int64(wireBytes)
	if link.MTU > 0 && len(payload) > link.MTU {
		return
	}
	passed := true
	if link.Shared != nil {
		departure, passed = link.Shared.pass(departure, wireBytes)
	}
	if passed && link.RateKbps > 0 {
		departure, passed = d.queue.pass(departure, wireBytes, link.RateKbps, link.Queue)
	}
	if !passed || d.random.Float64() < link.Loss {
		return
	}
	sent := datagram{bytes.Clone(payload), peer}
	d.schedule(sent, departure)
	if d.random.Float64() < link.Duplication {
		d.schedule(sent, departure)
	}
}

func (d *direction) schedule(sent datagram, departure time.Time) {
	due := departure.Add(d.link.Delay + time.Duration(d.random.Float64()*float64(d.link.Jitter)))
	position := len(d.underway)
	for position > 0 && d.underway[position-1].due.After(due) {
		position--
	}
	d.underway = slices.Insert(d.underway, position, delayed{sent, due})
	if position == 0 {
		select {
		case d.sooner <- struct{}{}:
		default:
		}
	}
}

// takeDue returns the first datagram if it is due, or else how long to sleep.
func (d *direction) takeDue() (datagram, time.Duration) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.underway) == 0 {
		return datagram{}, time.Hour
	}
	first := d.underway[0]
	wait := time.Until(first.due)
	if wait <= 0 {
		d.underway = d.underway[1:]
	}
	return first.datagram, wait
}

func (d *direction) run(closed <-chan struct{}, deliver func(datagram)) {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		first, wait := d.takeDue()
		if wait <= 0 {
			deliver(first)
			continue
		}
		timer.Reset(wait)
		select {
		case <-timer.C:
		case <-d.sooner:
		case <-closed:
			return
		}
	}
}

// InProcess is the inner socket's.
func (s *Shaped) InProcess() bool { return netcode.IsInProcess(s.inner) }
