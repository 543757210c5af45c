package pacing

import (
	"math"
	"time"
)

const (
	// A path is overfull when every packet of a round waited this long beyond its jitter, or when this
	// share of so many packets was lost. The share is well above any random loss that is still playable.
	congestedDelay = 40 * time.Millisecond
	congestedLoss  = 0.35
	lossSample     = 64
	// A delay that is still there after so many cuts is not our queue.
	cutsToProve = 3
	// A trial does not cut through this rate, which carries an army's movement. A sender that has been
	// nearly idle would otherwise be held to that for seconds, just as its battle begins.
	trialFloorBytesPerS = 256 * bytesPerKilobit

	// fullGrowth is reached slowly after a cut for loss, which takes longer to notice than delay.
	fullGrowth = 0.08

	minRound         = 100 * time.Millisecond
	minRoundFates    = 8
	mostRoundsAtOnce = 8
)

// pathRate estimates what the path carries, a round trip at a time.
type pathRate struct {
	bytesPerS  float64
	transfer   Transfer
	congested  bool // ever: growth is then cautious
	recovering bool // this round still shows the rate from before the last cut
	// The loss sample spans rounds.
	sampled, lost int
	// longerBy is delay that cutting the rate did not shorten: a longer path, or others' queue.
	longerBy time.Duration
	// jitter follows the change from one delay to the next, which a standing queue hardly adds to.
	jitter, lastDelay time.Duration
	// A series of cuts for delay, and how things stood before it.
	cuts             int
	delayBefore      time.Duration
	rateBefore       float64
	carriedBytesPerS float64 // in the last few rounds
	trial            lossTrial
	// growth is what a round adds once the path has been overfull, as a share of the rate.
	growth float64
	round
}

type round struct {
	start          time.Time
	strained       bool // the estimate held data back
	fates          int
	deliveredBytes int
	delays         int
	leastDelay     time.Duration
}

func (r *pathRate) observeDelay(queued time.Duration) {
	r.jitter += ((queued - r.lastDelay).Abs() - r.jitter) / 8
	r.longerBy, r.lastDelay = min(r.longerBy, queued), queued
	queued -= r.longerBy
	if r.delays == 0 || queued < r.leastDelay {
		r.leastDelay = queued
	}
	r.delays++
}

func (r *pathRate) observeFate(wireBytes int, delivered bool) {
	r.fates++
	r.sampled++
	r.trial.observe(delivered)
	if delivered {
		r.deliveredBytes += wireBytes
	} else {
		r.lost++
	}
}

// disregard forgets what the path has lately shown, when that was not this connection's doing.
func (r *pathRate) disregard(now time.Time) {
	r.round, r.sampled, r.lost, r.cuts = round{start: now}, 0, 0, 0
	r.trial.restart()
}

// jitterAllowance is how much of a delay may be jitter.
func (r *pathRate) jitterAllowance() time.Duration { return r.jitter * 3 / 2 }

func (r *pathRate) adjust(now time.Time, rtt time.Duration, ceiling float64) {
	span := now.Sub(r.start)
	if span < max(rtt, minRound) || r.fates < minRoundFates {
		return
	}
	r.carriedBytesPerS += (float64(r.deliveredBytes)/span.Seconds() - r.carriedBytesPerS) / 3
	lossy := float64(r.lost) > max(congestedLoss, r.trial.ownShare+congestedLoss*2/3)*float64(max(r.sampled, lossSample))
	if lossy || r.recovering || r.sampled >= lossSample {
		r.sampled, r.lost = 0, 0
	}
	manner := r.manner()
	delayed := r.delays > 1 && r.leastDelay > manner.toleratedDelay+r.jitterAllowance()
	if !delayed {
		r.cuts = 0
	}
	switch {
	case r.recovering:
		r.recovering = false
		r.trial.restart()
	case lossy && r.deliveredBytes == 0: // an outage says nothing about the path's width
		r.bytesPerS = max(r.bytesPerS/2, minPathBytesPerS)
	case !lossy && r.cuts >= cutsToProve && (r.leastDelay-r.delayBefore).Abs() < r.delayBefore/4:
		r.longerBy, r.bytesPerS, r.cuts = r.longerBy+r.leastDelay, r.rateBefore, 0
	case lossy || delayed:
		if r.cuts == 0 || r.leastDelay > r.delayBefore*5/4 {
			r.cuts, r.delayBefore = 0, r.leastDelay
			r.rateBefore = r.bytesPerS
		}
		carried := min(float64(r.deliveredBytes)/span.Seconds(), r.bytesPerS)
		draining := max(manner.cutTo*carried, minPathBytesPerS)
		r.bytesPerS = max(draining, r.bytesPerS/8)
		// A cut that stops short cannot drain our queue, so it may begin a series but adds nothing to the proof.
		if r.cuts == 0 || r.bytesPerS == draining {
			r.cuts++
		}
		r.congested, r.recovering, r.growth, r.trial.running = true, true, manner.growthAfterCut, false
	case r.trial.suspect():
		r.trial.begin(r.bytesPerS)
		r.bytesPerS = r.trialBytesPerS()
		r.congested, r.recovering, r.growth = true, true, fullGrowth/32
	case r.trial.acquits():
		r.bytesPerS, r.growth = r.trial.ratePreCut, manner.mostGrowth
	case r.trial.doubtful():
	case r.transfer != NoTransfer && r.leastDelay > manner.toleratedDelay/4+r.jitterAllowance(): // a queue is forming, or draining
		r.growth = manner.growthAfterCut
		r.bytesPerS = min(r.bytesPerS*(1+r.growth/2), ceiling)
	case r.strained && r.congested:
		r.bytesPerS = min(r.bytesPerS+r.growth*(r.bytesPerS+minPathBytesPerS), ceiling)
		// At a low rate, a round waits for its fates. Caution must not last longer for that.
		r.growth = min(r.growth*math.Pow(1.15, float64(min(span/max(rtt, minRound), mostRoundsAtOnce))), manner.mostGrowth)
	case r.strained:
		r.bytesPerS = min(r.bytesPerS*(1+manner.startGrowth), ceiling)
	}
	r.round = round{start: now}
}

func (r *pathRate) trialBytesPerS() float64 {
	floor := float64(minPathBytesPerS)
	if r.bytesPerS >= trialFloorBytesPerS {
		floor = trialFloorBytesPerS
	}
	return max(0.9*min(r.carriedBytesPerS, r.bytesPerS), floor)
}
