package pacing

import (
	"cmp"
	"math"
	"slices"
	"time"
)

const (
	// Nothing is known of the line at first. The rate starts here, and while more is wanted, rises to twice what has come through.
	startLineBytesPerS = 2000 * bytesPerKilobit
	leastLineBytesPerS = 128 * bytesPerKilobit
	mostLineBytesPerS  = 100e6 * bytesPerKilobit

	// lineInterval is how often the connections are compared. It is just under three ticks.
	lineInterval = 95 * time.Millisecond
	// carriedIntervals make up the time over which the line's throughput is measured.
	carriedIntervals = 4
	// The line is overfull when most connections have so much more delay or loss than is usual, in two intervals running.
	overfullDelay, overfullLoss = 20 * time.Millisecond, 0.03
	// A connection with a round trip below localRoundTrip is on the server's own machine or network.
	localRoundTrip = 3 * time.Millisecond

	// Once the line has been full, the rate rests at lineUse of what it carried. It is less while a queue has to drain, in about drainTime.
	lineUse, leastLineUse = 0.95, 0.5
	drainTime             = 800 * time.Millisecond
	// If a cut has changed nothing after reviewAfter and the queue's own length, the congestion is not ours.
	reviewAfter = 1200 * time.Millisecond
	// A capacity is confirmed when two cuts in a row find it within sameCapacity. It no longer counts once the rate has reached outgrownCapacity of it.
	sameCapacity, outgrownCapacity = 0.15, 1.5
)

// probing is how the rate grows after a cut, to learn whether there is more room.
type probing struct {
	rest time.Duration
	// growth is what an interval adds, as a share of the rate. It gains by speedUp in each interval above the capacity.
	growth, speedUp float64
}

var (
	// One cut may have been for a hiccup, as of the server's Wi-Fi, and is soon put to the test.
	boldProbing    = probing{300 * time.Millisecond, 0.03, 1.15}
	carefulProbing = probing{2 * time.Second, 0.004, 1.15}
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
	// unseenQueue is the shortest that the line's queue has been while this connection was measured, if it has been.
	// A connection takes its least delay for the path's length, so it is blind to that much.
	unseenQueue time.Duration
	measured    bool
	feedback    // of the present interval
}

// symptoms are the delay and the loss that most connections have at least.
type symptoms struct {
	delay time.Duration
	loss  float64
}

// sharedLine finds the rate of a bottleneck that most of a server's connections cross, which is usually the server's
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
	// settledAt is when the last cut has had its effect on all connections.
	settledAt time.Time
	probing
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
	if queue > overfullDelay || present.loss > 1.5*l.usual.loss+overfullLoss { // a lossier line varies more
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
		l.endCut()
	case !strained || l.overfullFor > 0:
	case !l.isNarrow():
		l.bytesPerS = max(l.bytesPerS, 2*l.carriedBytesPerS(1))
	case now.Sub(l.settledAt) > l.rest:
		l.probe()
	}
	l.bytesPerS = min(max(l.bytesPerS, leastLineBytesPerS), mostLineBytesPerS)
}

// isNarrow reports whether the last capacity that was found still counts.
func (l *sharedLine) isNarrow() bool { return l.bytesPerS < outgrownCapacity*l.capacityBytesPerS }

func (l *sharedLine) endCut() {
	l.probing = boldProbing
	if math.Abs(l.capacityBytesPerS-l.cut.capacityBefore) < sameCapacity*l.capacityBytesPerS {
		l.probing = carefulProbing
	}
	l.cut, l.bytesPerS = nil, lineUse*l.capacityBytesPerS
}

func (l *sharedLine) probe() {
	l.bytesPerS *= 1 + l.growth
	if l.bytesPerS > (2-lineUse)*l.capacityBytesPerS {
		l.growth *= l.speedUp
	}
}

// closeInterval finds who can tell of the line: those that are busy, and not local.
func (l *sharedLine) closeInterval(now time.Time) {
	l.noteUnseenQueues()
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

// noteUnseenQueues goes by the longest delay that anybody has, because a poll would count the blind too.
func (l *sharedLine) noteUnseenQueues() {
	var queue time.Duration
	for _, c := range l.heard {
		queue = max(queue, c.leastDelay)
	}
	for _, c := range l.heard {
		if c.delays > 0 && (!c.measured || queue < c.unseenQueue) {
			c.unseenQueue, c.measured = queue, true
		}
	}
}

// poll returns the delay that two voters in three have, and the loss and round trip that half of them have. One voter's symptoms are its own affair.
func (l *sharedLine) poll() (present symptoms, roundTrip time.Duration) {
	if len(l.voters) == 0 {
		return symptoms{}, 0
	}
	ranked := func(rank int, order func(a, b *crossing) int) *crossing {
		slices.SortFunc(l.voters, order)
		return l.voters[rank]
	}
	roundTrip = ranked(len(l.voters)/2, func(a, b *crossing) int { return cmp.Compare(a.roundTrip, b.roundTrip) }).roundTrip
	if len(l.voters) == 1 {
		return symptoms{}, roundTrip
	}
	third := len(l.voters) / 3
	present.delay = max(ranked(third, func(a, b *crossing) int { return cmp.Compare(a.leastDelay, b.leastDelay) }).leastDelay, 0)
	present.loss = ranked((len(l.voters)-1)/2, func(a, b *crossing) int { return cmp.Compare(a.recentLoss, b.recentLoss) }).recentLoss
	return present, roundTrip
}

// sortOutBypassers needs a queue that nobody who crosses the line can have missed.
func (l *sharedLine) sortOutBypassers(queue time.Duration) {
	for _, c := range l.voters {
		if c.leastDelay > queue/2 && queue > overfullDelay {
			c.bypasses = false
		} else if c.leastDelay < overfullDelay/4 && queue-c.unseenQueue > 3*overfullDelay {
			c.bypasses = true
		}
	}
}

// carriedBytesPerS is over so many of the last intervals.
func (l *sharedLine) carriedBytesPerS(intervals int) float64 {
	var bytes, seconds float64
	for back := range intervals {
		c := &l.carried[(l.intervals+carriedIntervals-1-back)%carriedIntervals]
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
	l.capacityBytesPerS = max(l.capacityBytesPerS, l.carriedBytesPerS(carriedIntervals))
	l.bytesPerS = l.capacityBytesPerS * max(lineUse-queue.Seconds()/drainTime.Seconds(), leastLineUse)
}
