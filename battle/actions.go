package battle

import (
	"cmp"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// fighter is what an agent has lately done, and had done to it.
type fighter struct {
	attacks, blocks, falls, harm, healing, equips bucket
	swing                                         swing
	charges                                       []charge
	// brokenShields has bit n set for the shield in slot n-1.
	brokenShields uint8
	// struckBy made the latest attack that hurt it or its horse.
	struckBy wire.ClientID
	struckAt motion.Tick
}

// means is what an attack is made with: an engine, or else a slot, which the agent need not have.
type means struct {
	engine wire.ObjectID
	slot   uint8
}

func meansOf(engine wire.ObjectID, slot uint8) means {
	if engine != 0 {
		slot = 0
	}
	return means{engine, slot}
}

// attack is a blow or a release.
type attack struct {
	means
	at     motion.Tick
	weapon wire.Weapon
	// extraReachM is the size of the engine that it was made with.
	extraReachM float64
	struck      []struck
}

// struck names an agent, its shield, or an object.
type struck struct {
	agent  agentmap.ID
	object wire.ObjectID
	shield bool
}

// checkAlive judges whether an agent could act at a tick. One that was felled may still finish what it began in life.
func (b *Battle) checkAlive(a *agent, at motion.Tick) fault {
	felled, sinceDeath := a.fate == wire.Killed || a.fate == wire.Wounded, at.Since(a.removedAt)
	switch {
	case a.alive, felled && sinceDeath <= 0 && b.now.Since(a.removedAt) <= b.ticks(maxRewind):
		return fault{}
	case felled || a.party.info.Gone: // on a narrow link its owner may hear of it at any time
		return fault{reason: wire.ReasonLate}
	case a.hasChangedHandsSince(b.now.Add(-b.ticks(stalestPicture))): // it may have been withdrawn in another spell of owning it
		return fault{reason: wire.ReasonLate}
	}
	return fault{reason: wire.ReasonAttackerDead, value: float64(sinceDeath) / float64(b.tickRateHz)}
}

func (b *Battle) act(m *Member, action *wire.Action) {
	s := b.sightOf(m, action)
	refusal := func(f fault) wire.Refusal {
		r := f.of(wire.OfAction, action.Agent, s.at)
		r.Claim = uint32(action.Variant)
		return r
	}
	var made attack
	a, f := m.ownedAgent(action.Agent)
	if a != nil {
		made, f = b.checkAction(a, action, s)
	}
	if f.reason != "" {
		if f.reason.Blameless() && action.Kind == wire.Release {
			b.recordShot(m, &shot{number: action.Shot, attack: attack{at: s.at}})
			m.missIfAlive(action.Agent) // it has counted the missile as spent
		}
		b.refuse(m, refusal(f))
		return
	}
	if !b.passes(m, refusal(cmp.Or(b.checkCadence(a, action.Kind, s), b.checkLaunch(action, &made)))) {
		return
	}

	shown := wire.Action{Kind: action.Kind, Tick: uint32(s.at), Weapon: action.Weapon, Variant: action.Variant, At: action.At, Object: action.Object}
	if !b.unwatched(m) && !b.couldBeAt(a, action.At, s) && b.rules.Mode == Enforce {
		shown.At = a.placement()
	}
	spentSlot := -1
	switch action.Kind {
	case wire.Swing:
		a.swing.begin(made, true)
	case wire.Release:
		if action.Launch.Aimed() {
			shown.Launch = action.Launch
		}
		made.at = b.bounded(motion.Tick(action.Tick)) // a release that was held up must not shorten the flight
		b.recordShot(m, b.launch(action.Shot, a, made, &shown, motion.Point(action.At.Position).Metres(), s))
		if action.Object == 0 {
			spentSlot = wire.SpendAmmo(a.declared.Weapons, action.Weapon)
			b.noteAgent(a, changedCondition)
		}
	}
	if !a.alive { // the attack counts, but viewers have no agent left to animate
		b.refuse(m, refusal(fault{reason: wire.ReasonLate}))
		return
	}
	if spentSlot >= 0 && a.hasChangedHandsSince(b.now.Add(-b.ticks(stalestPicture))) { // a description may be on its way that has the missile unspent
		m.send(&wire.Equip{Agent: action.Agent, Slot: uint8(spentSlot), Weapon: a.declared.Weapons[spentSlot]})
	}
	b.showAction(m, a, &shown, spentSlot >= 0)
}

func (b *Battle) showAction(m *Member, a *agent, shown *wire.Action, spendsAmmo bool) {
	relay, unplaced := b.mayRelay(m), *shown
	if shown.Kind != wire.Release && b.movementTells(a, shown.At, motion.Tick(shown.Tick)) { // a missile needs its exact way
		unplaced.At, unplaced.Unplaced = wire.Placement{}, true
	}
	for _, viewer := range b.members {
		switch {
		case viewer == m || !viewer.Follows(wire.TopicActions):
		case viewer.current() && relay:
			told := keep(&b.actions, unplaced)
			if !viewer.Follows(wire.TopicMovement) {
				*told = *shown
			}
			told.Agent = viewer.indexOf(a)
			viewer.send(told)
		case viewer.Viewing():
			viewer.actionsShed++
			if spendsAmmo {
				viewer.miss(a)
			}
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
func (b *Battle) checkAction(a *agent, action *wire.Action, s sight) (made attack, f fault) {
	f = b.checkAlive(a, s.at)
	switch {
	case f.reason != "":
	case action.Kind > wire.Block:
		f = fault{wire.ReasonMalformed, float64(action.Kind), float64(wire.Block)}
	case action.Kind != wire.Block:
		made, f = b.arm(a, meansOf(action.Object, action.Weapon), s)
	}
	if f.reason == "" && action.Kind == wire.Release && !made.weapon.Ranged {
		f = fault{wire.ReasonNoWeapon, float64(action.Weapon), float64(len(a.declared.Weapons) - 1)}
	}
	if f.reason != "" {
		return made, f
	}
	return made, b.checkActionRate(s.member, s.at)
}

// arm finds the weapon of an attack.
func (b *Battle) arm(a *agent, with means, s sight) (attack, fault) {
	made := attack{means: with, at: s.at}
	switch engine, weapons := b.objects[with.engine], a.declared.Weapons; {
	case with.engine == 0 && int(with.slot) < len(weapons):
		made.weapon = weapons[with.slot]
	case with.engine == 0 && b.binding().UnarmedDamage > 0:
	case with.engine == 0:
		return made, fault{wire.ReasonNoWeapon, float64(with.slot), float64(len(weapons) - 1)}
	case engine == nil || engine.destroyed():
		return made, fault{reason: wire.ReasonLate}
	case engine.isWorkedByAnother(s.member):
		return made, fault{reason: wire.ReasonTaken}
	default:
		made.weapon, made.extraReachM = engine.Weapon, 2*float64(engine.RadiusM)
		if f := b.checkReach(b.standpointOf(a, s.at), target{object: engine}, s, b.binding().ReachM); f.reason != "" && !b.unwatched(s.member) {
			return made, f
		}
	}
	return made, fault{}
}

func (b *Battle) checkActionRate(m *Member, at motion.Tick) fault {
	return b.spendTraffic(m, &m.actions, at, float64(actionsPerS+actionsPerAgentS*len(m.agents)), 2)
}

// mayRelay sheds, when all together send more than viewers' links carry, from those who send more than their share.
func (b *Battle) mayRelay(m *Member) bool {
	share := b.relayedPerS / float64(len(b.members))
	withinShare := m.relayed.take(1, b.now, b.perTick(share), 2*share)
	return b.relayed.take(1, b.now, b.perTick(b.relayedPerS), 2*b.relayedPerS) || withinShare
}

func (b *Battle) checkCadence(a *agent, kind wire.ActionKind, s sight) fault {
	if kind == wire.Block {
		return b.spend(s.member, &a.blocks, s.at, blocksPerS, blockBurst)
	}
	return b.spend(s.member, &a.attacks, s.at, b.rules.AttacksPerS, float64(b.rules.AttackBurst))
}

// couldBeAt keeps a refused move from reaching viewers by way of an action's location. For an
// agent whose movement has stopped coming, it takes the location as a move: nobody strikes unseen.
func (b *Battle) couldBeAt(a *agent, claimed wire.Placement, s sight) bool {
	at, body := s.at, a.bodyAt(s.at)
	sample := motion.Sample{State: body.accepted.State, Tick: at}
	sample.Position, sample.Velocity, sample.YawRate = claimed.Position, [3]int16{}, 0
	b.leaveRemovedDeck(a, &sample)
	awayM := sample.Position.Metres().Distance(body.accepted.Position.Metres())
	if since := body.lastSeen(); at.Since(since) > b.ticks(maxRewind) && awayM > b.rules.ShiftM && body.alive && !body.mounted && body.epoch == sample.Epoch {
		f, spareRunM, spareClimbM := b.checkMove(body, &sample, since)
		if b.admits(body, f) {
			body.spareRunM, body.spareClimbM = spareRunM, spareClimbM
			b.arrive(body, &sample, since)
			body.streamed = false
		}
		return f.reason == "" || b.mayExcuseCrossing(body, sample.Position, f)
	}
	from, to := b.standpointOf(a, at), sample.Position.Metres()
	if from.position.Steps().Deck() != sample.Position.Deck() { // he has just stepped on or off
		from.slackM += b.driftBetweenM(from.position, to, s)
		from.position, to = b.inSight(from.position, s), b.inSight(to, s)
	}
	f := exceeds(wire.ReasonTooFast, from.position.Distance(to), b.rules.ShiftM+from.slackM)
	return f.reason == "" || b.mayExcuseCrossing(body, sample.Position, f)
}
