package battle

import (
	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// fighter is what an agent has lately done with its weapons.
type fighter struct {
	attacks, blocks bucket
	swing           swing
}

type swing struct {
	made    bool
	at      motion.Tick
	weapon  uint8
	victims []agentmap.ID
}

// actor finds the agent behind an action or a hit. Its faults hold in both modes.
// An agent that was killed may still finish what it began in life, so it may be dead.
func (b *Battle) actor(m *Member, index agentmap.Index) (*agent, fault) {
	switch a := m.agentAt(index); {
	case a == nil && m.everExisted(index):
		return nil, fault{reason: wire.ReasonAttackerDead}
	case a == nil:
		return nil, fault{reason: wire.ReasonNoSuchAgent}
	case a.owner != m:
		return nil, fault{reason: wire.ReasonNotOwner}
	default:
		return a, fault{}
	}
}

// checkAlive judges whether an agent could act at a tick.
func (b *Battle) checkAlive(a *agent, at motion.Tick) fault {
	killed, sinceDeath := a.fate == wire.Killed, at.Since(a.removedAt)
	switch {
	case a.alive, killed && sinceDeath <= 0 && b.now.Since(a.removedAt) <= b.ticks(maxRewind):
		return fault{}
	case killed && sinceDeath <= b.ticks(newsSpan):
		return fault{reason: wire.ReasonLate}
	}
	return fault{reason: wire.ReasonAttackerDead, value: float64(sinceDeath) / float64(b.tickRateHz)}
}

func (b *Battle) act(m *Member, action *wire.Action) {
	at := b.recent(action.Tick)
	refusal := func(f fault) wire.Refusal {
		r := f.of(wire.OfAction, action.Agent, at)
		r.Claim = uint32(action.Variant)
		return r
	}
	a, f := b.actor(m, action.Agent)
	if f.reason == "" {
		f = b.checkAction(a, action, at)
	}
	if f.reason != "" {
		b.refuse(m, refusal(f))
		return
	}
	if !b.passes(m, refusal(b.checkCadence(a, action.Kind, at))) {
		return
	}
	if action.Kind == wire.Swing {
		a.swing = swing{made: true, at: at, weapon: action.Weapon, victims: a.swing.victims[:0]}
	}
	if !a.alive { // the swing counts, but viewers have no agent left to animate
		b.refuse(m, refusal(fault{reason: wire.ReasonLate}))
		return
	}
	shown := *action
	shown.Tick = uint32(at)
	if b.rules.Mode == Enforce && !b.couldBeAt(a, action.At.Position, at) {
		shown.At = a.placement()
	}
	for _, viewer := range b.members {
		if viewer != m {
			viewer.showAction(a, shown)
		}
	}
}

// checkAction holds in both modes. Its rate protects the viewers' links.
func (b *Battle) checkAction(a *agent, action *wire.Action, at motion.Tick) fault {
	if f := b.checkAlive(a, at); f.reason != "" {
		return f
	}
	if action.Kind > wire.Block {
		return fault{wire.ReasonMalformed, float64(action.Kind), float64(wire.Block)}
	}
	if weapons := len(a.declared.Weapons); action.Kind != wire.Block && int(action.Weapon) >= weapons {
		return fault{wire.ReasonNoWeapon, float64(action.Weapon), float64(weapons - 1)}
	}
	perS := float64(actionsPerS + actionsPerAgentS*len(a.owner.agents))
	if !a.owner.actions.take(1, at, b.perTick(perS), 2*perS) {
		return fault{reason: wire.ReasonTooOften, limit: perS}
	}
	return fault{}
}

func (b *Battle) checkCadence(a *agent, kind wire.ActionKind, at motion.Tick) fault {
	allowance, perS, burst := &a.attacks, b.rules.AttacksPerS, b.rules.AttackBurst
	if kind == wire.Block {
		allowance, perS, burst = &a.blocks, blocksPerS, blockBurst
	}
	if !allowance.take(1, at, b.perTick(perS), float64(burst)) {
		return fault{reason: wire.ReasonTooOften, limit: perS}
	}
	return fault{}
}

// couldBeAt keeps a refused move from reaching viewers by way of an action's location.
func (b *Battle) couldBeAt(a *agent, claimed motion.Point, at motion.Tick) bool {
	position, unseenTicks := a.whereabouts(at)
	return position.Distance(claimed.Metres()) <= b.rules.ShiftM+b.speedPerTick(a)*float64(unseenTicks+1)
}
