// Package timesync relates a connection's two clocks, and measures how long packets wait in queues.
package timesync

import (
	"cmp"
	"time"

	"github.com/battlesync/battlesync/netcode/internal/envelope"
)

const (
	// clockWindow is short enough that drift between two crystals stays near a millisecond.
	clockWindow = 5 * time.Second
	// baseDelayWindow is longer, so that a standing queue is not soon taken for the path's length.
	baseDelayWindow = 30 * time.Second
	// After the first exchanges the offset is corrected by at most 1/slewDivisor of the time
	// that passes. A jump would make honest movement look too fast.
	slewDivisor      = 50
	steppedExchanges = 2
)

// Clock relates this end's clock to the peer's. Each starts when its Conn is made.
//
// The quickest packet each way waited in no queue, and the offset lies halfway between
// those two. Only a path that is longer one way than the other misleads it.
type Clock struct {
	epoch             time.Time
	outbound, inbound recentMinimum
	baseOutbound      recentMinimum
	offset            time.Duration // the peer's clock less ours
	adjustedAt        time.Time
	steps             int

	// The peer's clock gains skew on each second of ours, and had so gained drift by skewSince. The offset leaves that out.
	skew      float64
	drift     time.Duration
	skewSince time.Time
	// One watch is quick, and the other exact.
	watches [2]skewWatch
}

func New(now time.Time) Clock {
	return Clock{epoch: now, skewSince: now, watches: [...]skewWatch{{span: time.Second, leastSkew: 0.003}, {span: 5 * time.Second, leastSkew: 0.0002}}}
}

func (k *Clock) driftAt(at time.Time) time.Duration {
	if k.skew == 0 {
		return k.drift
	}
	return k.drift + time.Duration(k.skew*float64(at.Sub(k.skewSince)))
}

// watchSkew starts the measuring of delays afresh when it finds that the clocks' rates differ.
func (k *Clock) watchSkew(out, in time.Duration, at time.Time) {
	more := cmp.Or(k.watches[0].observe(out, in, at), k.watches[1].observe(out, in, at))
	if more == 0 {
		return
	}
	k.drift, k.skewSince = k.driftAt(at), at
	k.skew = min(max(k.skew+more, -maxSkew), maxSkew)
	k.ChangePath()
}

// ChangePath starts the measuring of delays afresh, so that a longer path is taken neither for a queue nor for skew.
func (k *Clock) ChangePath() {
	k.outbound, k.inbound, k.baseOutbound = recentMinimum{}, recentMinimum{}, recentMinimum{}
	k.watches[0].restart()
	k.watches[1].restart()
}

// Unwrap restores a reading of the peer's clock from its low 32 bits of microseconds.
func (k *Clock) Unwrap(micros uint32, at time.Time) time.Duration {
	expected := max(at.Sub(k.epoch)+k.offset+k.driftAt(at), 0)
	return time.Duration(envelope.Expand(micros, uint64(expected.Microseconds()))) * time.Microsecond
}

// Observe takes the four times of one exchange, and returns how long our packet was queued on its way.
func (k *Clock) Observe(sent time.Time, peerReceived, peerSent time.Duration, received time.Time) time.Duration {
	out := peerReceived - k.driftAt(sent) - sent.Sub(k.epoch)
	in := received.Sub(k.epoch) - peerSent + k.driftAt(received)
	k.watchSkew(out, in, received)
	estimate := (k.outbound.observe(out, received, clockWindow) - k.inbound.observe(in, received, clockWindow)) / 2
	if miss := estimate - k.offset; k.steps < steppedExchanges {
		k.steps++
		k.offset = estimate
	} else {
		limit := min(received.Sub(k.adjustedAt), time.Second) / slewDivisor
		k.offset += min(max(miss, -limit), limit)
	}
	k.adjustedAt = received
	return out - k.baseOutbound.observe(out, received, baseDelayWindow)
}

// recentMinimum is the least value of the present window and the one before.
type recentMinimum struct {
	present, previous time.Duration
	since             time.Time
}

func (m *recentMinimum) observe(value time.Duration, at time.Time, window time.Duration) time.Duration {
	switch {
	case m.since.IsZero():
		*m = recentMinimum{value, value, at}
	case at.Sub(m.since) > window:
		*m = recentMinimum{value, m.present, at}
	default:
		m.present = min(m.present, value)
	}
	return min(m.present, m.previous)
}

// At returns this end's clock at a moment.
func (k *Clock) At(moment time.Time) time.Duration { return moment.Sub(k.epoch) }

// PeerAt estimates what the peer's shows.
func (k *Clock) PeerAt(moment time.Time) time.Duration {
	return k.At(moment) + k.offset + k.driftAt(moment)
}
