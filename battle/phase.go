package battle

import (
	"slices"

	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

func (b *Battle) setStage(phase wire.Phase) {
	before := b.stage
	b.stage.Phase = phase
	stage := wire.Stage{
		Phase: phase, Host: idOf(b.host()), Alone: b.Alone(),
		AttackersLeader: idOf(b.leader(wire.Attackers)), DefendersLeader: idOf(b.leader(wire.Defenders)),
	}
	for _, side := range [...]wire.Side{wire.Attackers, wire.Defenders} {
		if leader := b.leader(side); leader != nil {
			leader.hasLed[side] = true
		}
	}
	b.stage = stage
	if stage != before {
		b.broadcast(&stage)
	}
}

// advancePhase waits for those who are there, up to a limit. Whoever is slower joins late.
func (b *Battle) advancePhase() {
	if len(b.parties) == 0 || b.result != nil {
		return
	}
	waitingFor := func(unfinished func(*Member) bool) bool {
		return b.now.Since(b.phaseEnds) < 0 && slices.ContainsFunc(b.members, func(m *Member) bool { return !m.away && !m.info.Spectator && unfinished(m) })
	}
	if b.stage.Phase == wire.Loading && !waitingFor(func(m *Member) bool { return !m.entered }) {
		b.phaseEnds = b.now.Add(b.ticks(b.rules.DeployTime))
		for _, p := range b.parties {
			p.deployBy = b.phaseEnds
		}
		b.setStage(wire.Deployment)
		b.fieldArmies()
	}
	b.callReserves()
	deploying := func(m *Member) bool {
		return m.plays() && !m.party.ready && !m.party.info.Gone || b.lacksLords() || b.awaitsMuster()
	}
	if b.stage.Phase == wire.Deployment && !waitingFor(deploying) {
		b.setStage(wire.Fighting)
	}
	if b.stage.Phase != wire.Fighting {
		return
	}
	for _, p := range b.parties {
		if p.info.Deploying && !p.info.Gone && (p.ready || b.now.Since(p.deployBy) >= 0) {
			p.info.Deploying, p.hasDeployed, p.deployBy = false, true, b.now
			p.wasReady = p.owner != nil && p.owner.party.ready && !b.hasLent(p)
			b.announceParty(p)
		}
	}
}

// AllowForPause puts off the ends of loading and deployment by ticks in which the server itself stood still.
func (b *Battle) AllowForPause(ticks int) {
	if b.stage.Phase < wire.Fighting {
		b.phaseEnds = b.phaseEnds.Add(ticks)
	}
	for _, p := range b.parties {
		if p.info.Deploying {
			p.deployBy = p.deployBy.Add(ticks)
		}
	}
}

// lacksLords reports whether a side has nobody at all until its NPC parties come.
func (b *Battle) lacksLords() bool {
	for side := range wire.Side(len(b.sides)) {
		if b.sides[side].awaitsLords && b.senior(side) == nil {
			return true
		}
	}
	return false
}

// mayPlace reports whether a move that began at a tick is a placement. One that was lost when the
// deployment ended still counts, as does one from a player who ran out of time and does not know yet.
func (b *Battle) mayPlace(p *party, began motion.Tick) bool {
	if p.info.Deploying || !p.hasDeployed {
		return p.info.Deploying
	}
	unawareTicks := 0
	if !p.wasReady {
		unawareTicks = b.ticks(maxRewind)
	}
	return began.Since(p.deployBy) < unawareTicks && b.now.Since(p.deployBy) < b.ticks(historySpan)
}
