package netcode

import (
	"errors"
	"net"
	"net/netip"
	"sync"
	"time"
)

// batchSocket is a platform's faster way to use a server's socket.
type batchSocket interface {
	// read passes on one batch, with the times of arrival. It does not block, and is not concurrent.
	read(handle func(datagram []byte, from netip.AddrPort, at time.Time)) (count int, more bool)
	// wait blocks until there may be something to read, or the socket is closed.
	wait()
	// write sends datagrams that lie end to end, all of one size but the last.
	write(datagrams []byte, eachBytes int, to netip.AddrPort) error
	capacityDatagrams() int
	close()
}

const (
	// readerNap outlasts the gap between two polls at the lowest tick rate.
	readerNap = 120 * time.Millisecond
	// pollAgainAfter lets owners that tick together share one poll.
	pollAgainAfter = time.Millisecond
	// maxPollBatches bounds what a flood can add to a tick.
	maxPollBatches = 16
)

// polling shares a batchSocket between the reader and the owners that Poll.
type polling struct {
	mu       sync.Mutex
	polledAt time.Time
	// sincePoll counts the datagrams since the last Poll, whoever read them.
	sincePoll int
	light     bool          // the socket's buffer easily holds what comes between polls
	heavy     chan struct{} // ends the reader's nap
}

// Poll queues what has arrived at its connections. Owners that work in ticks call it
// first, and while traffic is light the reader then sleeps instead of waking for each datagram.
func (e *Endpoint) Poll() {
	if e.batch == nil {
		return
	}
	p := &e.polling
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.polledAt) < pollAgainAfter {
		return
	}
	more := true
	for batches := 0; more && batches < maxPollBatches; batches++ {
		more = e.readBatch()
	}
	p.light = !more && p.sincePoll < e.batch.capacityDatagrams()/4
	p.polledAt, p.sincePoll = time.Now(), 0
	if !p.light {
		select {
		case p.heavy <- struct{}{}:
		default:
		}
	}
}

func (e *Endpoint) readBatch() (more bool) {
	count, more := e.batch.read(e.route)
	e.polling.sincePoll += count
	return more
}

func (e *Endpoint) readBatches() {
	p := &e.polling
	nap := time.NewTimer(0)
	defer nap.Stop()
	for {
		p.mu.Lock()
		more := e.readBatch()
		napFor := time.Until(p.polledAt.Add(readerNap))
		mayNap := p.light && napFor > 0
		p.mu.Unlock()
		switch {
		case more:
			napFor = 0
		case !mayNap:
			e.batch.wait()
			napFor = 0
		}
		if napFor > 0 {
			nap.Reset(napFor)
			select {
			case <-nap.C:
			case <-p.heavy:
			case <-e.closed:
			}
		}
		select {
		case <-e.closed:
			return
		default:
		}
	}
}

// readSingly is the portable reader.
func (e *Endpoint) readSingly() {
	const errorsBeforePause = 1000
	buffer := make([]byte, MaxDatagramBytes+1)
	failures := 0
	for {
		size, from, err := e.socket.ReadFromUDPAddrPort(buffer)
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			// Windows reports other datagrams' fates here. None of them ends the socket.
			e.drops.count(dropSocketError)
			if failures++; failures%errorsBeforePause == 0 {
				time.Sleep(time.Millisecond)
			}
		default:
			failures = 0
			e.route(buffer[:size], canonical(from), time.Now())
		}
	}
}
