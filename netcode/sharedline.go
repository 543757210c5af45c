package netcode

import (
	"cmp"
	"math"
	"slices"
	"time"
)

const (
	// Nothing is known of the line at first. The rate starts here, and doubles each round trip while more is wanted.
	startLineBytesPerS = 2000 * bytesPerKilobit
	leastLineBytesPerS = 128 * bytesPerKilobit
	mostLineBytesPerS  = 100e6 * bytesPerKilobit

	// lineInterval is how often the connections are compared. It is just under three ticks.
	lineInterval = 95 * time.Millisecond
	// carriedIntervals make up the time over which the line's throughput is measured.
	carriedIntervals = 4
	// The line is overfull when most connections have so much more delay or loss than is usual, in two intervals running.
	overfullDelay, overfullLoss = 20 * time.Millisecond, 0.06
	// A connection with a round trip below localRoundTrip is on the host's own machine or network.
	localRoundTrip = 3 * time.Millisecond

	// Once the line has been full, the rate rests at lineUse of what it carried. It is less while a queue has to drain, in about drainTime.
	lineUse, leastLineUse = 0.95, 0.5
	drainTime             = 800 * time.Millisecond
	// If a cut has changed nothing after reviewAfter and the queue's own length, the congestion is not ours.
	reviewAfter = 1200 * time.Millisecond
	// After restFor, the rate grows by firstLineGrowth an interval, and ever faster, to learn whether there is more room.
	restFor                                           = 2 * time.Second
	firstLineGrowth, lineGrowthFactor, mostLineGrowth = 0.002, 1.12, 0.1
)

// feedback is what one connection's acks have told, since it was last passed on.
type feedback struct {
	deliveredBytes int
	delays         int
	// leastDelay is the least time in queues, less an allowance for jitter.
	leastDelay, roundTrip time.Duration
	recentLoss            float64
}

func (f *feedback) observeDelay(queued time.Duration) {
	if f.delays == 0 || queued < f.leastDelay {
		f.leastDelay = queued
	}
	f.delays++
}

func (f *feedback) observeFate(wireBytes int, delivered bool) {
	const memoryPackets = 48
	f.recentLoss -= f.recentLoss / memoryPackets
	if delivered {
		f.deliveredBytes += wireBytes
	} else {
		f.recentLoss += 1.0 / memoryPackets
	}
}

// crossing is the line's record of one connection. The uplink's mutex guards it.
type crossing struct {
	// bypasses is set for a connection that has shown that it does not cross the line.
	bypasses bool
	listed   bool
	feedback // of the present interval
}

// symptoms are the delay and the loss that most connections have at least.
type symptoms struct {
	delay time.Duration
	loss  float64
}

// sharedLine finds the rate of a bottleneck that most of a server's connections cross, which is usually the host's
// upload. One connection cannot: its own cuts do not shorten a queue that all the others fill too.
type sharedLine struct {
	bytesPerS float64
	// capacityBytesPerS is what the line carried when it was last full, or 0.
	capacityBytesPerS float64

	intervalStart time.Time
	heard         []*crossing
	voters        []*crossing
	carried       [carriedIntervals]carriage
	intervals     int

	// usual are the symptoms that cutting the rate did not cure: others' traffic, a longer route or a lossy line.
	usual symptoms
	// overfullFor counts intervals in a row.
	overfullFor int
	cut         *lineCut // while the line is overfull
	// settledAt is when the last cut has had its effect on all connections, and grewAt when the rate last doubled.
	settledAt, grewAt time.Time
	growth            float64
}

type carriage struct {
	bytes int
	span  time.Duration
}

// lineCut is a spell of congestion.
type lineCut struct {
	reviewAt time.Time
	// worst are the symptoms that the cut has to improve on, and the rest is what to go back to if it does not.
	worst                      symptoms
	rateBefore, capacityBefore float64
}

func newSharedLine() sharedLine {
	return sharedLine{bytesPerS: startLineBytesPerS, usual: symptoms{loss: usualLoss}}
}

func (l *sharedLine) due(now time.Time) bool { return now.Sub(l.intervalStart) >= lineInterval }

func (l *sharedLine) congested(now time.Time) bool {
	return l.overfullFor > 0 || now.Before(l.settledAt)
}

// hear moves a connection's feedback into its record.
func (l *sharedLine) hear(c *crossing, news *feedback) {
	if news.delays == 0 && news.deliveredBytes == 0 {
		return
	}
	if !c.listed {
		c.listed, c.feedback, l.heard = true, feedback{}, append(l.heard, c)
	}
	if news.delays > 0 && (c.delays == 0 || news.leastDelay < c.leastDelay) {
		c.leastDelay = news.leastDelay
	}
	c.delays, c.deliveredBytes = c.delays+news.delays, c.deliveredBytes+news.deliveredBytes
	c.roundTrip, c.recentLoss = news.roundTrip, news.recentLoss
	news.delays, news.deliveredBytes = 0, 0
}

// adjust ends an interval. Strained means that the rate held somebody back in it.
func (l *sharedLine) adjust(now time.Time, strained bool) {
	l.closeInterval(now)
	present, roundTrip := l.poll()
	if len(l.voters) > 1 {
		l.usual = symptoms{min(l.usual.delay, present.delay), max(min(l.usual.loss, l.usual.loss+(present.loss-l.usual.loss)/100), usualLoss)}
	}
	queue := present.delay - l.usual.delay
	if queue > overfullDelay || present.loss > l.usual.loss+overfullLoss {
		l.overfullFor++
	} else {
		l.overfullFor = 0
	}
	switch {
	case l.overfullFor > 1:
		l.sortOutBypassers(queue)
		l.relieve(now, present)
		l.settledAt = now.Add(roundTrip + lineInterval)
	case l.cut != nil:
		l.cut, l.bytesPerS, l.growth = nil, lineUse*l.capacityBytesPerS, firstLineGrowth
	case !strained || l.overfullFor > 0:
	case l.capacityBytesPerS > 0 && now.Sub(l.settledAt) > restFor:
		l.bytesPerS, l.growth = l.bytesPerS*(1+l.growth), min(l.growth*lineGrowthFactor, mostLineGrowth)
	case l.capacityBytesPerS == 0 && now.Sub(l.grewAt) > roundTrip+lineInterval/2:
		l.bytesPerS, l.grewAt = 2*l.bytesPerS, now
	}
	l.bytesPerS = min(max(l.bytesPerS, leastLineBytesPerS), mostLineBytesPerS)
}

// closeInterval finds who can tell of the line: those that are busy, and not local.
func (l *sharedLine) closeInterval(now time.Time) {
	carried := carriage{span: now.Sub(l.intervalStart)}
	clear(l.voters)
	l.voters = l.voters[:0]
	for _, c := range l.heard {
		c.listed = false
		if c.delays > 0 && c.roundTrip < localRoundTrip {
			c.bypasses = true
		} else if c.delays > 0 && c.deliveredBytes > 0 {
			l.voters = append(l.voters, c)
		}
		if !c.bypasses {
			carried.bytes += c.deliveredBytes
		}
	}
	clear(l.heard)
	l.carried[l.intervals%carriedIntervals] = carried
	l.heard, l.intervalStart, l.intervals = l.heard[:0], now, l.intervals+1
}

// poll returns the symptoms that two voters in three have, and their usual round trip. One voter's symptoms are its own affair.
func (l *sharedLine) poll() (present symptoms, roundTrip time.Duration) {
	if len(l.voters) == 0 {
		return symptoms{}, 0
	}
	ranked := func(place int, order func(a, b *crossing) int) *crossing {
		slices.SortFunc(l.voters, order)
		return l.voters[place]
	}
	roundTrip = ranked(len(l.voters)/2, func(a, b *crossing) int { return cmp.Compare(a.roundTrip, b.roundTrip) }).roundTrip
	if len(l.voters) == 1 {
		return symptoms{}, roundTrip
	}
	third := len(l.voters) / 3
	present.delay = max(ranked(third, func(a, b *crossing) int { return cmp.Compare(a.leastDelay, b.leastDelay) }).leastDelay, 0)
	present.loss = ranked(third, func(a, b *crossing) int { return cmp.Compare(a.recentLoss, b.recentLoss) }).recentLoss
	return present, roundTrip
}

// sortOutBypassers needs a queue that nobody who crosses the line can have missed.
func (l *sharedLine) sortOutBypassers(queue time.Duration) {
	for _, c := range l.voters {
		if c.leastDelay > queue/2 && queue > overfullDelay {
			c.bypasses = false
		} else if c.leastDelay < overfullDelay/4 && queue > 3*overfullDelay {
			c.bypasses = true
		}
	}
}

func (l *sharedLine) carriedBytesPerS() float64 {
	var bytes, seconds float64
	for _, c := range l.carried {
		bytes, seconds = bytes+float64(c.bytes), seconds+c.span.Seconds()
	}
	return max(bytes/seconds, leastLineBytesPerS)
}

// relieve sets the rate while the line is overfull. All that a full line carries is its capacity.
func (l *sharedLine) relieve(now time.Time, present symptoms) {
	queue := present.delay - l.usual.delay
	if l.cut == nil {
		l.cut = &lineCut{reviewAt: now.Add(reviewAfter + queue), rateBefore: l.bytesPerS, capacityBefore: l.capacityBytesPerS}
		l.capacityBytesPerS = 0
	}
	cut := l.cut
	if cut.reviewAt.Sub(now) > reviewAfter/2 { // the cut has yet to show
		cut.worst = symptoms{max(cut.worst.delay, present.delay), max(cut.worst.loss, present.loss)}
	}
	if now.After(cut.reviewAt) {
		delayShare := float64(queue) / float64(max(cut.worst.delay-l.usual.delay, overfullDelay))
		lossShare := (present.loss - l.usual.loss) / max(cut.worst.loss-l.usual.loss, overfullLoss)
		switch share := max(delayShare, lossShare); {
		case share > 1.25: // the line has become narrower still
			l.capacityBytesPerS = 0
		case share > 0.6:
			l.usual = symptoms{present.delay, max(present.loss, l.usual.loss)}
			l.bytesPerS, l.capacityBytesPerS, l.cut, l.overfullFor = cut.rateBefore, cut.capacityBefore, nil, 0
			return
		}
		cut.reviewAt, cut.worst = now.Add(reviewAfter+queue), present
	}
	l.capacityBytesPerS = max(l.capacityBytesPerS, l.carriedBytesPerS())
	l.bytesPerS = l.capacityBytesPerS * math.Max(lineUse-queue.Seconds()/drainTime.Seconds(), leastLineUse)
}
