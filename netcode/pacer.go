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

	// These are for a server's connections.
	uplink   *uplink
	feedback feedback
	crossing crossing
	// classCredit is its own part of the uplink, and uplinkCredit what was left of the whole at the last refill.
	classCredit  [classCount]float64
	uplinkCredit float64
}

func newPacer(now time.Time, uplink *uplink) pacer {
	return pacer{
		budgetBytesPerS: burstBytesPerS,
		path:            pathRate{bytesPerS: startPathBytesPerS, round: round{start: now}, trial: lossTrial{ownShare: usualLoss}},
		uplink:          uplink, classCredit: unlimited.bytesPerS, uplinkCredit: unlimited.credit,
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

func (p *pacer) observeDelay(queued time.Duration) {
	p.path.observeDelay(queued)
	p.feedback.observeDelay(queued - p.path.jitterAllowance())
}

func (p *pacer) observeFate(wireBytes int, delivered bool) {
	p.path.observeFate(wireBytes, delivered)
	p.feedback.observeFate(wireBytes, delivered)
}

func (p *pacer) refill(now time.Time, rtt time.Duration) {
	elapsed := max(now.Sub(p.refilledAt), 0)
	p.refilledAt = now
	if p.uplink != nil {
		p.feedback.roundTrip = rtt
		p.refillShare(now, elapsed)
	}
	p.path.adjust(now, rtt, max(p.budgetBytesPerS, burstBytesPerS))
	p.budgetCredit = refilled(p.budgetCredit, p.budgetBytesPerS, elapsed, p.creditSpan)
	p.pathCredit = refilled(p.pathCredit, p.path.bytesPerS, elapsed, p.creditSpan)
}

func (p *pacer) refillShare(now time.Time, elapsed time.Duration) {
	allowed, congested := p.uplink.allowance(p, now)
	if congested {
		p.path.disregard(now)
	}
	p.uplinkCredit = allowed.credit
	for c, bytesPerS := range allowed.bytesPerS {
		p.classCredit[c] = refilled(p.classCredit[c], min(bytesPerS, mostLineBytesPerS), elapsed, p.creditSpan)
	}
}

func refilled(credit, bytesPerS float64, elapsed, creditSpan time.Duration) float64 {
	return min(credit+bytesPerS*elapsed.Seconds(), max(bytesPerS*creditSpan.Seconds(), MaxDatagramBytes))
}

// share divides the credit, in payload bytes, between those who want it. Events come first, but
// cannot silence the feed. Of what they leave, the feed leaves bulk an eighth.
func (p *pacer) share(wantEvents, wantFeed, wantBulk int) (events, feed, bulk int) {
	budget, total := payloadOf(p.budgetCredit), payloadOf(p.pathCredit)
	if !p.bursting {
		total = min(total, budget)
	}
	wantFeed = min(wantFeed, budget)
	mayUrgent, mayBulk := p.shareOfUplink(min(wantEvents+wantFeed, total), min(wantBulk, total))
	mayUrgent, wantBulk = min(mayUrgent, total), min(wantBulk, mayBulk)
	wantUrgent := min(wantEvents+wantFeed, p.classBytes(urgent))
	p.path.strained = p.path.strained || wantUrgent+wantBulk > total && (p.bursting || total < budget)

	events = min(wantEvents, max(mayUrgent*3/5, mayUrgent-wantFeed))
	bulk = min(wantBulk, max((total-events)/8, total-events-min(wantFeed, mayUrgent-events)))
	return events, min(budget, mayUrgent-events, total-events-bulk), bulk
}

func (p *pacer) classBytes(c class) int { return payloadOf(min(p.classCredit[c], math.MaxInt32)) }

// shareOfUplink returns the payload bytes that the uplink allows of each class, and tells it if more is wanted.
func (p *pacer) shareOfUplink(wantUrgent, wantBulk int) (mayUrgent, mayBulk int) {
	// A smaller piece of bulk would be mostly header, so it waits.
	const leastBulkBytes = 512
	left := payloadOf(min(p.uplinkCredit, math.MaxInt32))
	mayUrgent, mayBulk = min(p.classBytes(urgent), left), p.classBytes(bulky)
	if left == 0 || mayBulk < min(wantBulk, leastBulkBytes) {
		mayBulk = 0
	}
	if starved := [classCount]bool{mayUrgent < wantUrgent, mayBulk < wantBulk}; starved[urgent] || starved[bulky] {
		p.uplink.spend(p, usage{starved: starved})
	}
	return mayUrgent, mayBulk
}

// urgentBytes returns the credit within the budget, in payload bytes.
func (p *pacer) urgentBytes() int {
	return payloadOf(min(p.budgetCredit, p.pathCredit, p.classCredit[urgent], p.uplinkCredit))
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

// spend takes a datagram, and how much of it is the reliable streams' data.
func (p *pacer) spend(wireBytes, eventBytes, bulkBytes int) {
	p.pathCredit -= float64(wireBytes)
	if p.uplink != nil {
		var used usage
		used.bytes[bulky] = float64(bulkBytes)
		if wireBytes-bulkBytes < 2*datagramOverheadBytes && bulkBytes > 0 {
			used.bytes[bulky] = float64(wireBytes)
		}
		used.bytes[urgent] = float64(wireBytes) - used.bytes[bulky]
		p.classCredit[urgent], p.classCredit[bulky] = p.classCredit[urgent]-used.bytes[urgent], p.classCredit[bulky]-used.bytes[bulky]
		p.uplink.spend(p, used)
	}
	if p.bursting {
		wireBytes -= eventBytes + bulkBytes
		if wireBytes < 2*datagramOverheadBytes {
			return // nothing but the burst was in it
		}
	}
	p.budgetCredit -= float64(wireBytes)
}
