package battle

import (
	"testing"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

func troop(id string, x float64) wire.Agent {
	a := man(x, 0)
	a.Troop = id
	return a
}

func holesOf(p *player) (reasons [4]wire.Reason) {
	for _, hole := range take[*wire.Fielded](p)[0].Holes {
		reasons[hole.Position] = hole.Reason
	}
	return reasons
}

func TestUnitLimitsCountASidesLivingAgents(t *testing.T) {
	a := loading(t)
	a.SetTerms(Terms{UnitLimits: map[string]int{"knight": 2, "catapult": 0}})
	a.red.field(troop("Knight", 0), troop("catapult", 0), troop("KNIGHT", 0), troop("knight", 0))
	expect(a, "red's holes", holesOf(a.red), [4]wire.Reason{1: wire.ReasonUnitLimit, 3: wire.ReasonUnitLimit})
	a.blue.field(troop("knight", 0))
	expect(a, "the other side's", holesOf(a.blue), [4]wire.Reason{})
	a.red.say(&wire.Withdraw{Agents: []agentmap.Index{0}})
	a.red.bring(wire.Field{Agents: []wire.Agent{troop("knight", 0), troop("knight", 0)}})
	expect(a, "once one has left", holesOf(a.red), [4]wire.Reason{1: wire.ReasonUnitLimit})
}

func TestASideDeploysWithinItsStartRect(t *testing.T) {
	a := loading(t)
	a.SetTerms(Terms{StartRects: map[int][4]float64{0: {0, -10, 100, 10}}})
	a.red.field(troop("", 0), troop("", -5))
	expect(a, "red's holes", holesOf(a.red), [4]wire.Reason{1: wire.ReasonOutsideStart})
	a.blue.bring(wire.Field{Agents: []wire.Agent{troop("", -500)}})
	expect(a, "a side with no rectangle", holesOf(a.blue), [4]wire.Reason{})
	a.wait(1)
	a.red.moveTo(0, 100, 0)
	expect(a, "corrections of a placement inside", len(take[*wire.Correction](a.red)), 0)
	a.wait(1)
	a.red.moveTo(0, 102, 0)
	expect(a, "a step outside", take[*wire.Correction](a.red)[0].Reason, wire.ReasonOutsideStart)

	a.blue.say(&wire.Ready{})
	a.wait(2 * rate)
	a.red.upload(0, motion.Sample{Tick: a.now, State: motion.State{Position: motion.Vec3{X: 105}.Steps(), Epoch: 1}})
	expect(a, "where the enemy sees him once the fighting has begun", a.blue.sees(1).X, 105)
}

func TestObserveOnlyReportsTheTerms(t *testing.T) {
	a := loading(t, observing)
	a.SetTerms(Terms{UnitLimits: map[string]int{"knight": 0}})
	a.red.field(troop("knight", 0))
	expect(a, "living", len(a.living), 1)
	expect(a, "observed", take[*wire.Refusal](a.red)[0].Observed, true)
}

func TestAWeaponChangesHands(t *testing.T) {
	a := newArena(t, func(r *Rules) { r.Equipping = false })
	refusal := func(p *player, message wire.Message) wire.Reason {
		p.TakeMessages()
		p.say(message)
		return append(take[*wire.Refusal](p), &wire.Refusal{})[0].Reason
	}
	expect(a, "a guest's own invention", refusal(a.blue, &wire.Drop{Weapon: wire.Weapon{MaxDamage: 999}}), wire.ReasonNotHost)
	expect(a, "another's weapon", refusal(a.blue, &wire.Drop{Agent: 3, Slot: 2}), wire.ReasonNotOwner)
	expect(a, "red's great sword, thrown far", refusal(a.red, &wire.Drop{Agent: sword, Slot: 2, Position: motion.Vec3{X: 50}.Steps()}), "")
	expect(a, "the same again", refusal(a.red, &wire.Drop{Agent: sword, Slot: 2}), wire.ReasonNoWeapon)
	a.red.say(&wire.Action{Agent: sword, Weapon: 1, Tick: uint32(a.now)})
	expect(a, "a blow without it", a.red.hit(sword, foe, 70), wire.ReasonOverDamage)

	now := uint32(a.now)
	expect(a, "a claim from afar", refusal(a.blue, &wire.PickUp{ID: 1, Agent: 2, Tick: now}), wire.ReasonOutOfReach)
	expect(a, "the first claim", refusal(a.blue, &wire.PickUp{ID: 1, Agent: 0, Slot: 4, Tick: now}), "")
	expect(a, "what red sees", *take[*wire.PickUp](a.red)[0], wire.PickUp{ID: 1, By: 2, Agent: foe, Slot: 4})
	expect(a, "the second", refusal(a.red, &wire.PickUp{ID: 1, Agent: sword, Tick: now}), wire.ReasonTaken)
	a.blue.say(&wire.Action{Agent: 0, Weapon: 4, Tick: now})
	expect(a, "a blow with it", a.blue.hit(0, 3, 70), "")
}

func TestTheOldestDropMakesRoom(t *testing.T) {
	a := newArena(t)
	for range wire.MaxDrops + 1 {
		a.red.say(&wire.Drop{})
		a.wait(1)
	}
	expect(a, "lying", len(a.lying), wire.MaxDrops)
	expect(a, "what blue hears", *take[*wire.PickUp](a.blue)[0], wire.PickUp{ID: 1})
}

func TestVisitorsCanComeAndGoForEver(t *testing.T) {
	settings := setup(DefaultRules())
	settings.Venue = PeacefulPlace
	a := &arena{T: t, Battle: New(settings, 0)}
	a.seat(1, wire.NoSide).field(man(0, 0))
	for id := range wire.ClientID(2 * wire.MaxParties) {
		visitor := a.seat(id+2, wire.NoSide)
		visitor.field(troop(string(rune('A'+id)), 0))
		expect(a, "living", len(a.living), 2)
		a.Unseat(visitor.Member, wire.Left)
		a.wait(1)
	}
	expect(a, "parties, troops and the result", [3]any{len(a.parties), a.troopRows, a.Result()}, [3]any{2, 2, (*wire.Result)(nil)})
}

func TestHavingBeenAloneExcusesOneJumpAndNoBlowOnAnother(t *testing.T) {
	settings := setup(DefaultRules())
	settings.Venue = FightingPlace
	a := &arena{T: t, Battle: New(settings, 0)}
	first := a.seat(1, wire.NoSide)
	first.field(man(0, 0))
	a.wait(rate)
	a.seat(2, wire.NoSide).field(man(0, 0))
	expect(a, "a blow above every weapon", first.hit(0, 1, 2001), wire.ReasonOverDamage)
	a.wait(3 * rate)
	backdated := func(tick motion.Tick, x float64) {
		first.upload(0, motion.Sample{Tick: tick, State: motion.State{Position: motion.Vec3{X: x}.Steps(), YawRate: 1}})
	}
	backdated(1, 500)
	expect(a, "corrections of where it has got to", len(take[*wire.Correction](first)), 0)
	a.wait(1)
	backdated(2, 0)
	expect(a, "corrections of a second jump", len(take[*wire.Correction](first)), 1)
}

func TestOwnMenMayStrikeEachOtherUntilTheirFirstSamplesInCompany(t *testing.T) {
	settings := setup(DefaultRules())
	settings.Venue = FightingPlace
	a := &arena{T: t, Battle: New(settings, 0)}
	first := a.seat(1, wire.NoSide)
	first.field(man(0, 0), man(200, 0))
	a.wait(30 * rate)
	a.seat(2, wire.NoSide).field(man(0, 0))
	a.wait(8 * rate) // in which a narrow link brings no sample
	first.swing(0)
	expect(a, "the verdict before their samples", first.hit(0, 1, 10), "")
	first.moveTo(0, 0, 0)
	first.moveTo(1, 200, 0)
	a.wait(1)
	first.swing(0)
	expect(a, "the verdict after them", first.hit(0, 1, 10), wire.ReasonOutOfReach)
}

func TestSubscribingAgainAndAgainQueuesVisualsOnce(t *testing.T) {
	a := loading(t)
	dressed := man(0, 0)
	dressed.VisualsBytes = 1
	a.red.field(dressed)
	a.blue.field(man(1, 0))
	a.red.say(&wire.Visuals{Data: []byte{7}})
	for range 2 {
		for range 10 {
			a.blue.Subscribe(wire.TopicMovement, true)
			a.blue.Subscribe(wire.TopicMovement, false)
		}
		first, _ := a.blue.TakeVisuals()
		second, _ := a.blue.TakeVisuals()
		expect(a, "visuals that come", [2]bool{first != nil, second != nil}, [2]bool{true, false})
	}
}
