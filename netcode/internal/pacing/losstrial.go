package pacing

const (
	usualLoss = 0.02
	// Loss is suspect when it stays this far above the path's own.
	suspectExcess = 0.05
	// Only the start of a run of losses counts, so that a short outage is not suspect.
	countedRun = 3
	// A trial lasts trialPackets. Outside one, the path's own loss is measured over watchPackets.
	trialPackets, watchPackets = 96, 256
)

// lossTrial tells loss that the sender causes, as on a link with no queue, from loss that the
// path has anyway. Only trying can: it has the rate cut, and sees whether the loss goes.
type lossTrial struct {
	// ownShare is what the path loses at any rate.
	ownShare float64
	// excess is a cumulative sum of the losses beyond that, and beyond suspectExcess.
	excess               float64
	packets, losses, run int
	running              bool
	ratePreCut           float64
}

func (t *lossTrial) observe(delivered bool) {
	t.packets, t.excess = t.packets+1, max(t.excess-t.ownShare-suspectExcess, 0)
	t.run++
	if delivered {
		t.run = 0
	} else if t.run <= countedRun {
		t.losses, t.excess = t.losses+1, t.excess+1
	}
	if t.packets == watchPackets && !t.running {
		if t.share() < 0.7*t.ownShare {
			t.ownShare = max((t.ownShare+t.share())/2, usualLoss)
		}
		t.packets, t.losses = 0, 0
	}
}

func (t *lossTrial) share() float64 { return float64(t.losses) / float64(max(t.packets, 1)) }

func (t *lossTrial) restart() { t.packets, t.losses, t.excess = 0, 0, 0 }

// proof is an excess that chance reaches only seldom. A lossier path varies more.
func (t *lossTrial) proof() float64 { return 5.5 + 50*t.ownShare }

// doubtful reports whether the rate had better not grow just now.
func (t *lossTrial) doubtful() bool { return t.running || t.excess > t.proof()/2 }

// suspect reports whether to cut the rate and begin.
func (t *lossTrial) suspect() bool { return !t.running && t.excess > t.proof() }

func (t *lossTrial) begin(rate float64) { t.running, t.ratePreCut = true, rate }

// acquits ends a trial that has run its course, and reports whether the cut did not help.
func (t *lossTrial) acquits() bool {
	if !t.running || t.packets < trialPackets {
		return false
	}
	innocent := t.share() > t.ownShare+suspectExcess
	t.running = false
	if innocent {
		t.ownShare = t.share()
	}
	t.restart()
	return innocent
}
