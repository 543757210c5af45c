package netcode

import (
	"errors"
	"net"
	"sync"
	"time"
)

// batchSocket is a platform's faster way to use a server's socket.
type batchSocket interface {
	// read passes on one batch, with the times of arrival. It does not block, and is not concurrent.
	read(handle func(datagram []byte, from route, at time.Time)) (count int, more bool)
	// wait blocks until there may be something to read, or the socket is closed.
	wait()
	// write sends the trains that lie in a buffer.
	write(buffer []byte, trains []train) (failures int)
	capacityDatagrams() int
	// sleepUntil may return early.
	sleepUntil(time.Time)
	close()
}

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

// polling shares a batchSocket between the reader and the owners that Poll.
type polling struct {
	mu       sync.Mutex
	polledAt time.Time
	// sincePoll counts the datagrams since the last Poll, whoever read them.
	sincePoll int
	light     bool // the socket's buffer easily holds what comes between polls
	// alarm ends the reader's nap.
	alarm *time.Timer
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
	wasLight := p.light
	p.light = !more && p.sincePoll < e.batch.capacityDatagrams()/4
	p.polledAt, p.sincePoll = time.Now(), 0
	if wasLight && !p.light {
		p.alarm.Reset(0)
	}
}

// StopPolling says that an owner has called Poll for the last time for now.
func (e *Endpoint) StopPolling() {
	if p := &e.polling; e.batch != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.light = false
		p.alarm.Reset(0)
	}
}

// SleepUntil is time.Sleep for an owner that works in ticks, in the way that is cheapest on the platform.
func (e *Endpoint) SleepUntil(until time.Time) {
	if e.batch != nil {
		e.batch.sleepUntil(until)
	}
	time.Sleep(time.Until(until))
}

func (e *Endpoint) readBatch() (more bool) {
	count, more := e.batch.read(e.dispatch)
	e.polling.sincePoll += count
	return more
}

func (e *Endpoint) readBatches() {
	p := &e.polling
	var arrivals arrivalRate
	for {
		p.mu.Lock()
		before := p.sincePoll
		more := e.readBatch()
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
			case <-e.closed:
			}
		case perGather >= steadyPerGather && perGather < float64(e.batch.capacityDatagrams()/4):
			time.Sleep(gatherFor)
		default:
			e.batch.wait()
		}
		select {
		case <-e.closed:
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

// readSingly is the portable reader.
func (e *Endpoint) readSingly() {
	const errorsBeforePause = 1000
	buffer, control := make([]byte, MaxDatagramBytes+1), make([]byte, controlBytes)
	failures := 0
	for {
		size, from, err := e.readOne(buffer, control)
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
			e.dispatch(buffer[:size], from, time.Now())
		}
	}
}
