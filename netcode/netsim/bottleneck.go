package netsim

import (
	"cmp"
	"sync"
	"time"
)

const defaultQueue = 300 * time.Millisecond

// Bottleneck is a narrow stretch that several links share, such as a server's upload.
type Bottleneck struct {
	// RateKbps includes headers.
	RateKbps int
	// Queue is the longest wait, 300 ms if zero. The rest is dropped.
	Queue time.Duration

	mu    sync.Mutex
	queue queue
}

// pass returns when a datagram leaves the bottleneck, unless it is dropped.
func (b *Bottleneck) pass(arrival time.Time, wireBytes int) (departure time.Time, ok bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.queue.pass(arrival, wireBytes, b.RateKbps, b.Queue)
}

// queue stands before a link of limited rate.
type queue struct {
	freeAt time.Time // when the link has sent all that it was given
}

func (q *queue) pass(arrival time.Time, wireBytes, rateKbps int, longestWait time.Duration) (departure time.Time, ok bool) {
	wait := max(q.freeAt.Sub(arrival), 0)
	if wait > cmp.Or(longestWait, defaultQueue) {
		return time.Time{}, false
	}
	q.freeAt = arrival.Add(wait + time.Duration(wireBytes)*8*time.Millisecond/time.Duration(rateKbps))
	return q.freeAt, true
}
