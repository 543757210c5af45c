package netcode

import (
	"math"
	"time"
)

const (
	bytesPerKilobit = 125
	// budgetUse leaves room under a budget for saved-up credit and for the player's other connection.
	budgetUse = 0.985
	// leastCreditSpan of unused rate may be saved up, or two ticks if they are longer.
	leastCreditSpan = 70 * time.Millisecond

	minPathBytesPerS   = 48 * bytesPerKilobit
	startPathBytesPerS = 2000 * bytesPerKilobit
	// burstBytesPerS is the most that a burst asks of a path.
	burstBytesPerS = 10_000 * bytesPerKilobit
)

// pacer keeps a connection within its budget, its share of the uplink, and what its path carries.
type pacer struct {
	budgetBytesPerS          float64
	bursting                 bool
	path                     pathRate
	budgetCredit, pathCredit float64 // bytes; negative after overstepping
	creditSpan               time.Duration
	refilledAt               time.Time

	uplink *uplink
	// shareCredit is its own part of the uplink, and uplinkCredit what was left of the whole at the last refill.
	shareCredit, uplinkCredit float64
}

func newPacer(now time.Time, uplink *uplink) pacer {
	return pacer{
		budgetBytesPerS: burstBytesPerS,
		path:            pathRate{bytesPerS: startPathBytesPerS, round: round{start: now}, trial: lossTrial{ownShare: usualLoss}},
		uplink:          uplink, shareCredit: math.Inf(1), uplinkCredit: math.Inf(1),
		refilledAt: now.Add(-leastCreditSpan),
		creditSpan: leastCreditSpan,
	}
}

// SetBudget caps all that the connection sends, headers included. With 0, only the path does.
func (c *Conn) SetBudget(kbps int) {
	if kbps == 0 {
		c.pacer.budgetBytesPerS, c.pacer.path.bytesPerS = burstBytesPerS, burstBytesPerS
		return
	}
	c.pacer.budgetBytesPerS = float64(kbps) * bytesPerKilobit * budgetUse
	c.pacer.path.bytesPerS = max(c.pacer.path.bytesPerS, c.pacer.budgetBytesPerS)
}

// SetTick says that one end reads or flushes only once in each period, so that acks come later and credit must last longer.
func (c *Conn) SetTick(period time.Duration) {
	c.pacer.creditSpan, c.rtt.tick = max(2*period, leastCreditSpan), period
}

// SetBurst lets the reliable streams exceed the budget, as far as the path allows.
func (c *Conn) SetBurst(on bool) { c.pacer.bursting = on }

func (p *pacer) refill(now time.Time, rtt time.Duration) {
	p.path.adjust(now, rtt, max(p.budgetBytesPerS, burstBytesPerS))
	elapsed := max(now.Sub(p.refilledAt), 0)
	p.refilledAt = now
	p.budgetCredit = refilled(p.budgetCredit, p.budgetBytesPerS, elapsed, p.creditSpan)
	p.pathCredit = refilled(p.pathCredit, p.path.bytesPerS, elapsed, p.creditSpan)
	if p.uplink != nil {
		var shareBytesPerS float64
		shareBytesPerS, p.uplinkCredit = p.uplink.allowance(now, p.creditSpan)
		p.shareCredit = refilled(p.shareCredit, shareBytesPerS, elapsed, p.creditSpan)
	}
}

func refilled(credit, bytesPerS float64, elapsed, creditSpan time.Duration) float64 {
	return min(credit+bytesPerS*elapsed.Seconds(), max(bytesPerS*creditSpan.Seconds(), MaxDatagramBytes))
}

// share divides the credit, in payload bytes, between those who want it.
// Events come first, but cannot silence the feed; of what they leave, the feed leaves bulk a quarter.
func (p *pacer) share(wantEvents, wantFeed, wantBulk int) (events, feed, bulk int) {
	budget, total := payloadOf(p.budgetCredit), payloadOf(p.pathCredit)
	if !p.bursting {
		total = min(total, budget)
	}
	p.path.strained = p.path.strained || wantEvents+min(wantFeed, budget)+wantBulk > total && (p.bursting || total < budget)
	wantFeed = min(wantFeed, budget)
	if p.uplink != nil {
		total = min(total, payloadOf(min(p.shareCredit, p.pathCredit)))
		if left := payloadOf(p.uplinkCredit); left < min(total, wantEvents+wantFeed+wantBulk) {
			p.uplink.spend(p, 0, true)
			total = left
		}
	}
	events = min(wantEvents, max(total*3/5, total-wantFeed))
	bulk = min(wantBulk, max((total-events)/4, total-events-wantFeed))
	return events, min(budget, total-events-bulk), bulk
}

// quarter returns that much of the credit, in payload bytes.
func (p *pacer) quarter() int {
	return payloadOf(min(p.budgetCredit, p.pathCredit, p.shareCredit, p.uplinkCredit)) / 4
}

// payloadOf returns how much payload fits in so many bytes on the wire.
func payloadOf(wireBytes float64) int {
	const perDatagram = datagramOverheadBytes + frameHeaderBytes
	const perFlush = 2*frameHeaderBytes + ackFixedBytes + 4
	datagrams := math.Ceil(wireBytes / (MaxDatagramBytes + HeaderBytes))
	if wireBytes <= 0 {
		return 0
	}
	return max(int(wireBytes-datagrams*perDatagram-perFlush), 0)
}

func (p *pacer) spend(wireBytes, reliableBytes int) {
	p.pathCredit -= float64(wireBytes)
	if p.uplink != nil {
		p.shareCredit -= float64(wireBytes)
		p.uplink.spend(p, wireBytes, false)
	}
	if p.bursting {
		if wireBytes -= reliableBytes; wireBytes < 2*datagramOverheadBytes {
			return // nothing but the burst was in it
		}
	}
	p.budgetCredit -= float64(wireBytes)
}
