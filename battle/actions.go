package battle

import (
	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// fighter is what an agent has lately done, and had done to it.
type fighter struct {
	attacks, blocks, falls, healing bucket
	swing                           swing
	charges                         []charge
	// brokenShields has bit n set for the shield in slot n-1.
	brokenShields uint8
}

// attack is a swing or a release.
type attack struct {
	at     motion.Tick
	weapon wire.Weapon
	// extraReachM is the size of the engine that it was made with.
	extraReachM float64
	struck      []struck
}

// struck names an agent or an object.
type struck struct {
	agent  agentmap.ID
	object wire.ObjectID
}

type swing struct {
	made bool
	attack
}

// checkAlive judges whether an agent could act at a tick. One that was felled may still finish what it began in life.
func (b *Battle) checkAlive(a *agent, at motion.Tick) fault {
	felled, sinceDeath := a.fate == wire.Killed || a.fate == wire.Wounded, at.Since(a.removedAt)
	switch {
	case a.alive, felled && sinceDeath <= 0 && b.now.Since(a.removedAt) <= b.ticks(maxRewind):
		return fault{}
	case felled || a.party.info.Gone: // on a narrow link its owner may hear of it at any time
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
	var made attack
	a, f := m.ownedAgent(action.Agent)
	if a != nil {
		made, f = b.checkAction(m, a, action, at)
	}
	if f.reason != "" {
		if f.reason == wire.ReasonLate && action.Kind == wire.Release {
			b.recordShot(m, &shot{number: action.Shot, attack: attack{at: at}})
		}
		b.refuse(m, refusal(f))
		return
	}
	if !b.passes(m, refusal(b.checkCadence(a, action.Kind, at))) {
		return
	}
	shown := wire.Action{Kind: action.Kind, Tick: uint32(at), Weapon: action.Weapon, Variant: action.Variant, At: action.At, Object: action.Object}
	if !b.unwatched(m) && !b.couldBeAt(a, action.At, at) && b.rules.Mode == Enforce {
		shown.At = a.placement()
	}
	switch action.Kind {
	case wire.Swing:
		made.struck = a.swing.struck[:0]
		a.swing = swing{true, made}
	case wire.Release:
		made.at = b.bounded(motion.Tick(action.Tick)) // a release that was held up must not shorten the flight
		b.recordShot(m, &shot{number: action.Shot, shooter: a, from: motion.Point(shown.At.Position).Metres(), attack: made})
	}
	if !a.alive { // the attack counts, but viewers have no agent left to animate
		b.refuse(m, refusal(fault{reason: wire.ReasonLate}))
		return
	}
	relay, unplaced := b.mayRelay(m), shown
	if action.Kind != wire.Release && b.movementTells(a, shown.At, at) { // a missile needs its exact way
		unplaced.At, unplaced.Unplaced = wire.Placement{}, true
	}
	for _, viewer := range b.members {
		switch {
		case viewer == m || !viewer.Follows(wire.TopicActions):
		case viewer.current() && relay:
			told := keep(&b.actions, unplaced)
			if !viewer.Follows(wire.TopicMovement) {
				*told = shown
			}
			told.Agent = viewer.indexOf(a)
			viewer.send(told)
		case viewer.Viewing():
			viewer.actionsShed++
		}
	}
}

// movementTells reports whether viewers can take an action's location from the agent's movement.
func (b *Battle) movementTells(a *agent, placement wire.Placement, at motion.Tick) bool {
	const withinM, withinYawSteps = 0.25, motion.YawSteps / 16
	sample := &a.bodyAt(at).accepted
	// The action was some time within its tick.
	ticks := float64(at.Since(sample.Tick))
	offM := distanceToLine(motion.Point(placement.Position).Metres(), sample.Predict(ticks), sample.Predict(ticks+1))
	turned := int(a.accepted.YawRate) * min(at.Since(a.accepted.Tick), motion.HorizonTicks) / motion.RateDivisor
	offYawSteps := (int(placement.Yaw) - int(a.placement().Yaw) - turned + withinYawSteps) & (motion.YawSteps - 1)
	return offM <= withinM && offYawSteps <= 2*withinYawSteps
}

// checkAction holds in both modes.
func (b *Battle) checkAction(m *Member, a *agent, action *wire.Action, at motion.Tick) (attack, fault) {
	made := attack{at: at}
	if f := b.checkAlive(a, at); f.reason != "" {
		return made, f
	}
	switch engine, weapons := b.objects[action.Object], a.declared.Weapons; {
	case action.Kind > wire.Block:
		return made, fault{wire.ReasonMalformed, float64(action.Kind), float64(wire.Block)}
	case action.Kind == wire.Block:
	case action.Object == 0 && int(action.Weapon) < len(weapons):
		made.weapon = weapons[action.Weapon]
	case action.Object == 0:
		return made, fault{wire.ReasonNoWeapon, float64(action.Weapon), float64(len(weapons) - 1)}
	case engine == nil || engine.destroyed():
		return made, fault{reason: wire.ReasonLate}
	default:
		made.weapon, made.extraReachM = engine.Weapon, 2*float64(engine.RadiusM)
		if f := b.checkReach(b.standpointOf(a, at), target{object: engine}, sight{}, b.binding().ReachM); f.reason != "" && !b.unwatched(m) {
			return made, f
		}
	}
	if action.Kind == wire.Release && !made.weapon.Ranged {
		return made, fault{reason: wire.ReasonNoWeapon}
	}
	return made, b.checkActionRate(m, at)
}

func (b *Battle) checkActionRate(m *Member, at motion.Tick) fault {
	perS := float64(actionsPerS + actionsPerAgentS*len(m.agents))
	if !m.actions.take(1, at, b.perTick(perS), 2*perS) {
		return fault{reason: wire.ReasonTooOften, limit: perS}
	}
	return fault{}
}

// mayRelay sheds, when all together send more than viewers' links carry, from those who send more than their share.
func (b *Battle) mayRelay(m *Member) bool {
	share := b.relayedPerS / float64(len(b.members))
	withinShare := m.relayed.take(1, b.now, b.perTick(share), 2*share)
	return b.relayed.take(1, b.now, b.perTick(b.relayedPerS), 2*b.relayedPerS) || withinShare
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

// couldBeAt keeps a refused move from reaching viewers by way of an action's location. For an
// agent whose movement has stopped coming, it takes the location as a move: nobody strikes unseen.
func (b *Battle) couldBeAt(a *agent, claimed wire.Placement, at motion.Tick) bool {
	body := a.bodyAt(at)
	sample := motion.Sample{State: body.accepted.State, Tick: at}
	sample.Position, sample.Velocity, sample.YawRate = claimed.Position, [3]int16{}, 0
	awayM := sample.Position.Metres().Distance(body.accepted.Position.Metres())
	if since := body.lastSeen(); at.Since(since) > b.ticks(maxRewind) && awayM > b.rules.ShiftM && body.alive && !body.mounted && body.epoch == sample.Epoch {
		f, spareRunM, spareClimbM := b.checkMove(body, &sample, since)
		if b.admits(body, f) {
			body.spareRunM, body.spareClimbM = spareRunM, spareClimbM
			b.arrive(body, &sample, since)
			body.streamed = false
		}
		return f.reason == ""
	}
	from := b.standpointOf(a, at)
	return from.position.Distance(sample.Position.Metres()) <= b.rules.ShiftM+from.slackM
}
