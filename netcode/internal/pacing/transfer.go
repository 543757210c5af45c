package pacing

import "time"

// Transfer is how a connection carries a file.
type Transfer uint8

const (
	NoTransfer Transfer = iota
	FreeTransfer
	YieldingTransfer
)

// manner is how a connection looks for its path's rate.
type manner struct {
	ceilingBytesPerS float64
	// startGrowth is what a round adds until the path has first been overfull, and growthAfterCut what the first after a cut does.
	// That rises to mostGrowth.
	startGrowth, growthAfterCut, mostGrowth float64
	// When every packet of a round has waited toleratedDelay, the rate is cut to a share of what was carried.
	toleratedDelay time.Duration
	cutTo          float64
	// creditSpan, if set, replaces the pacer's.
	creditSpan time.Duration
}

// A battle wants its rate back soon after a cut. A file always wants more, so it stays close to the path's rate.
// One that yields cuts at a delay which a battle on the same line does not yet notice, and grows so slowly that its cut comes in time.
var manners = [...]manner{
	NoTransfer:       {ceilingBytesPerS: burstBytesPerS, startGrowth: 0.5, growthAfterCut: fullGrowth, mostGrowth: fullGrowth, toleratedDelay: congestedDelay, cutTo: 0.85},
	FreeTransfer:     {ceilingBytesPerS: 100_000 * bytesPerKilobit, startGrowth: 0.5, growthAfterCut: 0.01, mostGrowth: fullGrowth, toleratedDelay: congestedDelay, cutTo: 0.92},
	YieldingTransfer: {ceilingBytesPerS: 100_000 * bytesPerKilobit, startGrowth: 0.04, growthAfterCut: 0.005, mostGrowth: 0.025, toleratedDelay: 8 * time.Millisecond, cutTo: 0.8, creditSpan: 20 * time.Millisecond},
}

// yieldingStartBytesPerS fits beside a battle on any line that carries one.
const yieldingStartBytesPerS = 200 * bytesPerKilobit

func (r *pathRate) manner() *manner { return &manners[r.transfer] }

func (p *Pacer) SetTransfer(transfer Transfer) {
	if transfer == p.path.transfer {
		return
	}
	if p.path.transfer == YieldingTransfer {
		p.path.bytesPerS, p.path.congested = max(p.path.bytesPerS, min(p.budgetBytesPerS, startPathBytesPerS)), false
	}
	if transfer == YieldingTransfer {
		p.path.bytesPerS, p.path.congested, p.pathCredit = yieldingStartBytesPerS, false, min(p.pathCredit, 0)
	}
	p.path.transfer, p.Bursting = transfer, transfer != NoTransfer
}

// LookaheadBytes keep a transfer's path busy between two flushes.
func (p *Pacer) LookaheadBytes() int {
	if p.path.transfer == NoTransfer {
		return 0
	}
	return int(p.path.bytesPerS * leastCreditSpan.Seconds() / 2)
}
