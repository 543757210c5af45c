// Package pacing decides how much a connection may send: by its budget, its path, and its share of the server's upload.
package pacing

import (
	"cmp"
	"math"
	"time"

	"github.com/battlesync/battlesync/netcode/internal/ack"
	"github.com/battlesync/battlesync/netcode/internal/envelope"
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

// Pacer keeps a connection within its budget, its share of the uplink, and what its path carries.
type Pacer struct {
	budgetBytesPerS          float64
	Bursting                 bool
	path                     pathRate
	budgetCredit, pathCredit float64 // bytes; negative after overstepping
	creditSpan               time.Duration
	refilledAt               time.Time

	// These are for a server's connections.
	uplink   *Uplink
	feedback feedback
	crossing crossing
	// classCredit is its own part of the uplink, and uplinkCredit what was left of the whole at the last refill.
	classCredit  [classCount]float64
	uplinkCredit float64
}

func NewPacer(now time.Time, uplink *Uplink) Pacer {
	return Pacer{
		budgetBytesPerS: burstBytesPerS,
		path:            pathRate{bytesPerS: startPathBytesPerS, round: round{start: now}, trial: lossTrial{ownShare: usualLoss}},
		uplink:          uplink, classCredit: unlimited.bytesPerS, uplinkCredit: unlimited.credit,
		refilledAt: now.Add(-leastCreditSpan),
		creditSpan: leastCreditSpan,
	}
}

// SetBudget takes 0 for none.
func (p *Pacer) SetBudget(kbps int) {
	if kbps == 0 {
		p.budgetBytesPerS, p.path.bytesPerS = burstBytesPerS, burstBytesPerS
		return
	}
	p.budgetBytesPerS = float64(kbps) * bytesPerKilobit * budgetUse
	p.path.bytesPerS = max(p.path.bytesPerS, p.budgetBytesPerS)
}

func (p *Pacer) SetTick(period time.Duration) { p.creditSpan = max(2*period, leastCreditSpan) }

// NarrowPathKbps returns what the path was found to carry, or 0 while the path holds nothing back.
func (p *Pacer) NarrowPathKbps() int {
	if r := &p.path; r.congested && r.bytesPerS < p.budgetBytesPerS && r.carriedBytesPerS > r.bytesPerS/2 {
		return int(r.bytesPerS / bytesPerKilobit)
	}
	return 0
}

func (p *Pacer) ObserveDelay(queued time.Duration) {
	p.path.observeDelay(queued)
	p.feedback.observeDelay(queued - p.path.jitterAllowance())
}

func (p *Pacer) ObserveFate(wireBytes int, delivered bool) {
	p.path.observeFate(wireBytes, delivered)
	p.feedback.observeFate(wireBytes, delivered)
}

func (p *Pacer) Refill(now time.Time, rtt time.Duration) {
	elapsed := max(now.Sub(p.refilledAt), 0)
	p.refilledAt = now
	if p.uplink != nil {
		p.feedback.roundTrip = rtt
		p.refillShare(now, elapsed)
	}
	p.path.adjust(now, rtt, max(p.budgetBytesPerS, p.path.manner().ceilingBytesPerS))
	p.budgetCredit = refilled(p.budgetCredit, p.budgetBytesPerS, elapsed, p.creditSpan)
	p.pathCredit = refilled(p.pathCredit, p.path.bytesPerS, elapsed, cmp.Or(p.path.manner().creditSpan, p.creditSpan))
}

func (p *Pacer) refillShare(now time.Time, elapsed time.Duration) {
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
	return min(credit+bytesPerS*elapsed.Seconds(), max(bytesPerS*creditSpan.Seconds(), envelope.MaxDatagramBytes))
}

// Share divides the credit, in payload bytes, between those who want it. Events come first, but
// cannot silence the state stream. Of what they leave, the state stream leaves bulk an eighth.
func (p *Pacer) Share(wantEvents, wantState, wantBulk int) (events, state, bulk int) {
	budget, total := payloadOf(p.budgetCredit), payloadOf(p.pathCredit)
	if !p.Bursting {
		total = min(total, budget)
	}
	wantState = min(wantState, budget)
	mayUrgent, mayBulk := p.shareOfUplink(min(wantEvents+wantState, total), min(wantBulk, total))
	mayUrgent, wantBulk = min(mayUrgent, total), min(wantBulk, mayBulk)
	wantUrgent := min(wantEvents+wantState, p.classBytes(urgent))
	p.path.strained = p.path.strained || wantUrgent+wantBulk > total && (p.Bursting || total < budget)

	events = min(wantEvents, max(mayUrgent*3/5, mayUrgent-wantState))
	bulk = min(wantBulk, max((total-events)/8, total-events-min(wantState, mayUrgent-events)))
	return events, min(budget, mayUrgent-events, total-events-bulk), bulk
}

func (p *Pacer) classBytes(c class) int { return payloadOf(min(p.classCredit[c], math.MaxInt32)) }

// shareOfUplink returns the payload bytes that the uplink allows of each class, and tells it if more is wanted.
func (p *Pacer) shareOfUplink(wantUrgent, wantBulk int) (mayUrgent, mayBulk int) {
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

// UrgentBytes returns the credit within the budget, in payload bytes.
func (p *Pacer) UrgentBytes() int {
	return payloadOf(min(p.budgetCredit, p.pathCredit, p.classCredit[urgent], p.uplinkCredit))
}

// payloadOf returns how much payload fits in so many bytes on the wire.
func payloadOf(wireBytes float64) int {
	const perDatagram = envelope.DatagramOverheadBytes + envelope.FrameHeaderBytes
	const perFlush = 2*envelope.FrameHeaderBytes + ack.FixedBytes + 4
	datagrams := math.Ceil(wireBytes / (envelope.MaxOwnBytes + envelope.HeaderBytes))
	if wireBytes <= 0 {
		return 0
	}
	return max(int(wireBytes-datagrams*perDatagram-perFlush), 0)
}

// Spend takes a datagram, and how much of it is the reliable streams' data.
func (p *Pacer) Spend(wireBytes, eventBytes, bulkBytes int) {
	p.pathCredit -= float64(wireBytes)
	if p.uplink != nil {
		var used usage
		used.bytes[bulky] = float64(bulkBytes)
		if wireBytes-bulkBytes < 2*envelope.DatagramOverheadBytes && bulkBytes > 0 {
			used.bytes[bulky] = float64(wireBytes)
		}
		used.bytes[urgent] = float64(wireBytes) - used.bytes[bulky]
		p.classCredit[urgent], p.classCredit[bulky] = p.classCredit[urgent]-used.bytes[urgent], p.classCredit[bulky]-used.bytes[bulky]
		p.uplink.spend(p, used)
	}
	if p.Bursting {
		wireBytes -= eventBytes + bulkBytes
		if wireBytes < 2*envelope.DatagramOverheadBytes {
			return // nothing but the burst was in it
		}
	}
	p.budgetCredit -= float64(wireBytes)
}
