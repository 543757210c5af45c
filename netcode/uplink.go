package netcode

import (
	"sync"
	"time"
)

// uplink is what a server's connections have in common: the cap that its host has set, which holds for them
// all, and the line that it has found, which holds for those that cross it.
type uplink struct {
	mu         sync.Mutex
	capped     *sharing // nil for no cap
	found      *sharing
	line       sharedLine
	creditSpan time.Duration
}

// newUplink takes 0 for no cap.
func newUplink(capKbps int) *uplink {
	u := &uplink{found: newSharing(startLineBytesPerS), line: newSharedLine()}
	if capKbps > 0 {
		u.capped = newSharing(float64(capKbps) * bytesPerKilobit * budgetUse)
	}
	return u
}

// allowance takes what a connection has learnt since it last asked. It returns what the connection
// may send, and whether its delay and loss are everybody's just now, and so not its own to act on.
func (u *uplink) allowance(p *pacer, now time.Time) (allowed grant, congested bool) {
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

func (u *uplink) spend(p *pacer, used usage) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.capped != nil {
		u.capped.spend(p, used)
	}
	if !p.crossing.bypasses {
		u.found.spend(p, used)
	}
}

// FoundUploadKbps returns what the line that a server's connections share was last found to carry, or 0 while it has room.
func (e *Endpoint) FoundUploadKbps() int {
	e.uplink.mu.Lock()
	defer e.uplink.mu.Unlock()
	if !e.uplink.line.isNarrow() {
		return 0
	}
	return int(e.uplink.line.capacityBytesPerS / bytesPerKilobit)
}
