//go:build !portable

package udp

import (
	"sync"
	"time"
)

const (
	// readerNap is the longest that datagrams wait if the polls stop without a word.
	readerNap = 500 * time.Millisecond
	// pollAgainAfter lets owners that tick together share one poll.
	pollAgainAfter = time.Millisecond
	// In steady traffic with nobody polling, the reader takes what has come once in each gatherFor, as a tick would.
	gatherFor, steadyPerGather = 40 * time.Millisecond, 8
	// maxPollBatches bounds what a flood can add to a tick.
	maxPollBatches = 16
)

// polling shares the socket between Read and the owners that Poll.
type polling struct {
	mu       sync.Mutex
	polledAt time.Time
	// sincePoll counts the datagrams since the last Poll, whoever read them.
	sincePoll int
	light     bool // the socket's buffer easily holds what comes between polls
	// alarm ends the reader's nap.
	alarm *time.Timer
}

func (s *linuxPort) Poll(handle Handler) {
	p := &s.polling
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.polledAt) < pollAgainAfter {
		return
	}
	more := true
	for batches := 0; more && batches < maxPollBatches; batches++ {
		more = s.readBatch(handle)
	}
	wasLight := p.light
	p.light = !more && p.sincePoll < s.capacity/4
	p.polledAt, p.sincePoll = time.Now(), 0
	if wasLight && !p.light {
		p.alarm.Reset(0)
	}
}

func (s *linuxPort) StopPolling() {
	p := &s.polling
	p.mu.Lock()
	defer p.mu.Unlock()
	p.light = false
	p.alarm.Reset(0)
}

func (s *linuxPort) Read(handle Handler) {
	p := &s.polling
	var arrivals arrivalRate
	for {
		p.mu.Lock()
		before := p.sincePoll
		more := s.readBatch(handle)
		perGather := arrivals.add(p.sincePoll - before)
		mayNap := p.light && time.Since(p.polledAt) < readerNap
		if mayNap {
			p.alarm.Reset(time.Until(p.polledAt.Add(readerNap)))
		}
		p.mu.Unlock()
		switch {
		case more:
		case mayNap:
			select {
			case <-p.alarm.C:
			case <-s.done:
			}
		case perGather >= steadyPerGather && perGather < float64(s.capacity/4):
			time.Sleep(gatherFor)
		default:
			s.wait()
		}
		select {
		case <-s.done:
			return
		default:
		}
	}
}

func (s *linuxPort) Forward(handle Handler, flush func()) {
	for {
		more := s.readBatch(handle)
		flush()
		if !more && !s.waitBriefly() {
			s.wait()
		}
		select {
		case <-s.done:
			return
		default:
		}
	}
}

// arrivalRate follows the datagrams that come in a gatherFor.
type arrivalRate struct {
	count, perGather float64
	since            time.Time
}

// add returns the rate, or what has come lately if that is more.
func (r *arrivalRate) add(datagrams int) float64 {
	const window = 5 * gatherFor
	r.count += float64(datagrams)
	if span := time.Since(r.since); span >= window {
		r.perGather, r.count, r.since = r.count*float64(gatherFor)/float64(span), 0, time.Now()
	}
	return max(r.perGather, r.count*float64(gatherFor)/float64(window))
}
