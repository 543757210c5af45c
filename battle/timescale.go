package battle

import (
	"slices"
	"time"

	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

const (
	// Below pausedPercent, time counts as paused for the limit on pauses.
	pausedPercent         = 10
	wishesPerS, wishBurst = 20, 40
	// Each stall hands parties over, so a member cannot feign them faster than a game has them.
	stallsPerS, stallBurst = 0.5, 4
	// lastFrameSpan is how long a game may still run at the old scale once it has heard of a new one.
	lastFrameSpan = 250 * time.Millisecond
)

// battleTime is the scene's time scale.
type battleTime struct {
	timeline
	// slowest and fastest bound the recent paces and the normal one, for margins.
	slowest, fastest float64
	told             wire.TimeScale
	// spentSerial is at least any that was told before the battle was restored.
	spentSerial uint32
	// former are the scales that some game may still run at, oldest first.
	former []formerScale
	// pausedTicks of the limit are spent. Play earns them back, one for one.
	pausedTicks int
	reckonedAt  motion.Tick
}

type formerScale struct {
	percent uint16
	// endedBy is the serial of the news that ended it.
	endedBy uint32
	until   motion.Tick
}

// pacing is a member's part of that.
type pacing struct {
	wishedPercent uint16
	// These hold until it wishes for something else. A wish is spent when its pause has reached the limit.
	wishIsRefused, wishIsSpent bool
	heardSerial                uint32
	wishes, stalls             bucket
}

func (m *Member) wish() uint16 {
	if m.wishIsRefused || m.wishIsSpent && !m.battle.Alone() {
		return wire.NormalPercent
	}
	return m.wishedPercent
}

// keepPace's rules hold in both modes.
func (b *Battle) keepPace(m *Member, said *wire.Pace) {
	m.heardSerial = said.Heard
	if said.Stalled != m.info.Stalled && (!said.Stalled || m.stalls.take(1, b.now, b.perTick(stallsPerS), stallBurst)) {
		m.info.Stalled = said.Stalled
		b.broadcast(m.card())
		b.reassign()
	}
	if said.Percent == m.wishedPercent {
		return
	}
	var f fault
	switch scale := float64(said.Percent) / wire.NormalPercent; {
	case said.Percent == wire.NormalPercent:
	case b.rules.MaxTimeScale == 0 || scale > max(b.rules.MaxTimeScale, 1):
		f = fault{wire.ReasonNotAllowed, scale, b.rules.MaxTimeScale}
	case !m.wishes.take(1, b.now, b.perTick(wishesPerS), wishBurst):
		f = fault{reason: wire.ReasonTooOften, limit: wishesPerS}
	}
	m.wishedPercent, m.wishIsRefused, m.wishIsSpent = said.Percent, f.reason != "", false
	if f.reason != "" {
		b.refuse(m, f.of(wire.OfTimeScale, 0, b.now))
	}
}

// keepTime ends a tick: it settles the time scale, and tells everybody of a change.
func (b *Battle) keepTime() {
	t := &b.time
	elapsed, limitTicks := b.now.Since(t.reckonedAt), b.ticks(b.rules.MaxPause)
	t.reckonedAt = b.now
	if !t.told.Limited {
		elapsed = -elapsed
	}
	t.pausedTicks = min(max(t.pausedTicks+elapsed, 0), limitTicks)

	next := b.decideTimeScale()
	if next.Limited && t.pausedTicks == limitTicks {
		for _, m := range b.members {
			m.wishIsSpent = m.wishIsSpent || m.wishedPercent < pausedPercent
		}
		next = b.decideTimeScale()
	}
	if next.Limited {
		next.Until = uint32(b.now.Add(limitTicks - t.pausedTicks))
	}
	if next.Percent != t.told.Percent || next.Limited != t.told.Limited || !slices.Equal(next.Wishes, t.told.Wishes) {
		next.Serial = max(t.told.Serial, t.spentSerial) + 1
		if next.Percent != t.told.Percent {
			t.former = append(t.former, formerScale{t.told.Percent, next.Serial, b.now.Add(b.ticks(historySpan))})
		}
		t.told = next
		b.broadcast(new(next))
	}
	b.extendTimeline()
}

// decideTimeScale gives a sole player its wish. Players who must agree get the wish that is nearest to normal, if all lean the same way.
func (b *Battle) decideTimeScale() wire.TimeScale {
	decided := wire.TimeScale{Percent: wire.NormalPercent}
	players, voters := 0, 0
	lowest, highest := uint16(wire.MaxPercent), uint16(0)
	for _, m := range b.members {
		if !m.info.Spectator {
			players++
		}
		if m.plays() && !m.away && (!m.party.info.Gone || len(m.agents) > 0) { // one who has retreated only watches
			voters, lowest, highest = voters+1, min(lowest, m.wish()), max(highest, m.wish())
			if m.wish() != wire.NormalPercent {
				decided.Wishes = append(decided.Wishes, wire.Wish{Player: m.info.ID, Percent: m.wish()})
			}
		}
	}
	switch {
	case voters == 0:
	case players == 1 || b.rules.TimeControl == Everybody:
		decided.Percent = min(max(wire.NormalPercent, lowest), highest)
	case b.rules.TimeControl == TheHost:
		decided.Percent = b.host().wish()
	}
	decided.Limited = players > 1 && decided.Percent < pausedPercent
	return decided
}

// extendTimeline keeps allowing a former scale until every game that ticks has heard that it is over.
func (b *Battle) extendTimeline() {
	t := &b.time
	slowest, fastest := t.told.Percent, t.told.Percent
	t.former = slices.DeleteFunc(t.former, func(f formerScale) bool { return b.now.Since(f.until) >= 0 })
	for i := range t.former {
		f := &t.former[i]
		unheard := slices.ContainsFunc(b.members, func(m *Member) bool {
			return m.plays() && !m.away && !m.info.Stalled && m.heardSerial < f.endedBy
		})
		if soon := b.now.Add(b.ticks(lastFrameSpan)); !unheard && f.until.Since(soon) > 0 {
			f.until = soon
		}
		slowest, fastest = min(slowest, f.percent), max(fastest, f.percent)
	}
	t.set(pace{b.now, float64(slowest) / wire.NormalPercent, float64(fastest) / wire.NormalPercent})
	t.slowest, t.fastest = t.extremesSince(b.now.Add(-b.ticks(historySpan)))
}

// keepsOwnTime reports whether a member's game may be paused or hurried without having said so.
func (b *Battle) keepsOwnTime(m *Member) bool { return b.rules.MaxTimeScale > 0 && b.unwatched(m) }

// isPaused allows for a game whose clock is behind, so that it hears of a pause's end before the tick of it.
func (b *Battle) isPaused(m *Member, at motion.Tick) bool {
	return b.time.most(at, at.Add(1+clockLeadTicks)) == 0 && !b.keepsOwnTime(m)
}

// scaleSince returns how fast, at the most, a member's game has run on average up to a tick.
func (b *Battle) scaleSince(m *Member, from, at motion.Tick) float64 {
	if b.keepsOwnTime(m) {
		return max(b.rules.MaxTimeScale, 1)
	}
	ticks := max(at.Since(from), 1)
	return b.time.most(at.Add(-ticks), at) / float64(ticks)
}

// spend takes one from an allowance that refills in battle time.
func (b *Battle) spend(m *Member, allowance *bucket, at motion.Tick, perS, burst float64) fault {
	if !allowance.take(1, at, b.perTick(perS)*b.scaleSince(m, allowance.at, at), burst) {
		return fault{reason: wire.ReasonTooOften, limit: perS}
	}
	return fault{}
}

// spendTraffic takes one from an allowance that guards the server. It grows when time is hurried, and does not shrink in a pause.
func (b *Battle) spendTraffic(m *Member, allowance *bucket, at motion.Tick, perS, burstS float64) fault {
	perS *= max(b.scaleSince(m, allowance.at, at), b.time.fastest)
	if b.time.told.Serial > 0 || m.wasAlone && b.rules.MaxTimeScale > 0 { // it may have been larger
		allowance.spent = min(allowance.spent, burstS*perS)
	}
	if !allowance.take(1, at, b.perTick(perS), burstS*perS) {
		return fault{reason: wire.ReasonTooOften, limit: perS}
	}
	return fault{}
}
