package pacing

import (
	"sync"
	"time"
)

// Uplink is what a server's connections have in common: the cap that its admin has set, which holds for them
// all, and the line that it has found, which holds for those that cross it.
type Uplink struct {
	mu         sync.Mutex
	capped     *sharing // nil for no cap
	found      *sharing
	line       sharedLine
	creditSpan time.Duration
}

// NewUplink takes 0 for no cap.
func NewUplink(capKbps int) *Uplink {
	u := &Uplink{found: newSharing(startLineBytesPerS), line: newSharedLine()}
	if capKbps > 0 {
		u.capped = newSharing(float64(capKbps) * bytesPerKilobit * budgetUse)
	}
	return u
}

// allowance takes what a connection has learnt since it last asked. It returns what the connection
// may send, and whether its delay and loss are everybody's just now, and so not its own to act on.
func (u *Uplink) allowance(p *Pacer, now time.Time) (allowed grant, congested bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.creditSpan = max(u.creditSpan, p.creditSpan)
	if u.line.due(now) {
		u.line.adjust(now, u.found.strained)
		u.found.strained = false
		u.found.setTotal(u.line.bytesPerS)
	}
	u.line.hear(&p.crossing, &p.feedback)
	allowed = unlimited
	if u.capped != nil {
		allowed = u.capped.refill(now, u.creditSpan)
	}
	if p.crossing.bypasses {
		return allowed, false
	}
	return allowed.within(u.found.refill(now, u.creditSpan)), u.line.congested(now)
}

func (u *Uplink) spend(p *Pacer, used usage) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.capped != nil {
		u.capped.spend(p, used)
	}
	if !p.crossing.bypasses {
		u.found.spend(p, used)
	}
}

// FoundKbps returns what the line was last found to carry, or 0 while it has room.
func (u *Uplink) FoundKbps() int {
	u.mu.Lock()
	defer u.mu.Unlock()
	if !u.line.isNarrow() {
		return 0
	}
	return int(u.line.capacityBytesPerS / bytesPerKilobit)
}
