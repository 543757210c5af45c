package battle

import (
	"testing"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/stance"
	"github.com/battlesync/battlesync/netcode/wire"
)

func (p *player) enterUnready(agents ...wire.Agent) {
	p.bring(wire.Field{Tick: uint32(p.arena.now), Agents: agents})
	p.arena.wait(1)
}

func TestFromLoadingToFighting(t *testing.T) {
	a := loading(t)
	a.red.enterUnready(man(0, 0), man(0, 0))
	expect(a, "with one still loading", a.stage.Phase, wire.Loading)
	a.blue.enterUnready(man(2, 0))
	expect(a, "with both in", a.stage.Phase, wire.Deployment)

	a.red.moveTo(1, 900, 0)
	expect(a, "where a placed man is seen", a.blue.sees(2).X, 900)
	a.red.swing(sword)
	expect(a, "a hit in deployment", a.red.hit(sword, foe, 1), wire.ReasonDeploying)
	a.red.say(&wire.Ready{})
	a.wait(1)
	expect(a, "with one ready", a.stage.Phase, wire.Deployment)
	a.blue.say(&wire.Ready{})
	a.wait(2)
	expect(a, "with both ready", a.stage.Phase, wire.Fighting)

	a.red.moveTo(sword, 1, 1)
	a.red.moveTo(1, -900, 0) // a placement that was held up
	expect(a, "its correction", firstCorrection(a.red), "")
	a.wait(1)
	a.red.moveTo(1, 0, 0)
	expect(a, "a teleport in the fighting", firstCorrection(a.red), wire.ReasonTooFast)
	expect(a, "a hit in the fighting", a.red.hit(sword, foe, 1), "")
}

func TestNobodyHoldsTheRestUpForEver(t *testing.T) {
	a := loading(t)
	a.seat(3, wire.Defenders) // never loads
	a.red.field(man(0, 0))
	a.blue.enterUnready(man(2, 0)) // never deploys
	a.wait(a.ticks(a.rules.LoadWait))
	expect(a, "after the wait for loading", a.stage.Phase, wire.Deployment)
	a.wait(a.ticks(a.rules.DeployTime))
	expect(a, "after the time to deploy", a.stage.Phase, wire.Fighting)
	for _, x := range []float64{300, 2} { // blue has not heard yet
		a.wait(1)
		a.blue.moveTo(0, x, 0)
	}
	expect(a, "the correction", firstCorrection(a.blue), "")
	a.red.swing(sword)
	expect(a, "a hit on the dawdler", a.red.hit(sword, 1, 1), "")
}

func TestLateJoinerDeploysWhileTheOthersFight(t *testing.T) {
	a := newArena(t)
	late := a.seat(3, wire.Defenders)
	late.enterUnready(man(500, 0))
	late.moveTo(0, 1, 0)
	late.swing(0)
	a.red.swing(sword)
	expect(a, "a hit by the joiner", late.hit(0, 1, 1), wire.ReasonDeploying)
	expect(a, "a hit on the joiner", a.red.hit(sword, 5, 1), wire.ReasonDeploying)
	expect(a, "a hit between the others", a.red.hit(sword, foe, 1), "")
	late.say(&wire.Ready{})
	a.wait(1)
	expect(a, "a hit once it is ready", a.red.hit(sword, 5, 1), "")
}

func (a *arena) ownerOfParty(id wire.PartyID) wire.ClientID { return a.parties[id-1].info.Owner }

func TestTroopsPassToTheSeniorAllyAndBack(t *testing.T) {
	a := newArena(t)
	green, grey := a.seat(3, wire.Attackers), a.seat(4, wire.Attackers)
	grey.field()
	green.field()
	a.wait(1)
	a.drop(a.red)
	expect(a, "the owner", a.ownerOfParty(1), 3)
	expect(a, "the host", a.stage.Host, 2)
	a.wait(1)
	green.moveTo(sword, 12, 0) // from where it showed the man, under the same index
	expect(a, "the correction", firstCorrection(green), "")
	expect(a, "what the other ally sees", grey.sees(sword).X, 12)
	a.blue.kill(0, swordToBlue+1)

	a.wait(45 * rate)
	a.red.resume(sword, horse, foe)
	messages := a.red.TakeMessages()
	expect(a, "the owner now", a.ownerOfParty(1), 1)
	expect(a, "the host now", a.stage.Host, 2)
	expect(a, "the horse's end", only[*wire.Removed](messages)[0].Fate, wire.Killed)
	expect(a, "where the man is", only[*wire.Spawned](messages)[0].Agents[0].At.Position, man(12, 0).At.Position)

	a.wait(1)
	green.TakeMessages()
	green.moveTo(sword, 13, 0)
	expect(a, "messages about the former owner's move", len(green.TakeMessages()), 0)
	expect(a, "its hit", green.hit(sword, foe, 1), wire.ReasonLate)
	expect(a, "violations", len(a.Violations()), 0)
	expect(a, "what it sees", green.sees(sword).X, 12)

	green.TakeMessages()
	green.pose(sword, wire.Stance{MainHand: 1})
	expect(a, "messages about its late stance", len(green.TakeMessages()), 0)
	green.stances[sword] = stance.StateOf(&wire.Stance{MainHand: 1}, a.now)
	expect(a, "the stance that it is then sent", green.seesPosed(sword), wire.Stance{})
}

func TestTroopsWithNoAllyStandStill(t *testing.T) {
	a := newArena(t)
	a.wait(1)
	a.red.upload(sword, motion.Sample{Tick: a.now, State: motion.State{Velocity: [3]int16{50}}})
	a.drop(a.red)
	a.wait(rate)
	expect(a, "the owner", a.ownerOfParty(1), 0)
	expect(a, "where the enemy sees him", a.blue.sees(swordToBlue).X, 0)
	a.blue.swing(0)
	expect(a, "a hit on him", a.blue.hit(0, swordToBlue, 1), "")
	a.seat(3, wire.Attackers).field()
	expect(a, "the owner once an ally has come", a.ownerOfParty(1), 3)
}

func TestWhoOwnsAnNPCParty(t *testing.T) {
	a := newArena(t)
	lord := wire.Field{Lord: "lord", Side: wire.Defenders, Reserves: 5, Agents: []wire.Agent{man(9, 9)}}
	answer := func(p *player, wave wire.Field) wire.Reason { p.bring(wave); return take[*wire.Fielded](p)[0].Reason }
	junior := a.seat(4, wire.Attackers)
	junior.field()
	junior.TakeMessages()
	expect(a, "an enemy fielding it", answer(junior, lord), wire.ReasonNotOwner)
	expect(a, "the side's leader fielding it", answer(a.blue, lord), "")
	expect(a, "the same lord again", answer(a.blue, lord), wire.ReasonDuplicate)
	expect(a, "a wave for a player's party", answer(a.blue, wire.Field{Party: 1}), wire.ReasonNotOwner)

	a.Unseat(a.blue.Member, wire.Left)
	a.wait(1)
	expect(a, "with no player on its side, the owner", a.ownerOfParty(4), 1)
	expect(a, "the host's wave", answer(a.red, wire.Field{Party: 4, Agents: lord.Agents}), "")
	green := a.seat(3, wire.Defenders)
	green.field()
	expect(a, "once one has joined, the owner", a.ownerOfParty(4), 3)
	expect(a, "a wave that was on its way", answer(a.red, wire.Field{Party: 4}), wire.ReasonLate)
	green.say(&wire.Retreat{Party: 4})
	a.wait(1)
	expect(a, "the reason", a.Result().Reason, wire.ReasonRetreat)
}

func TestWavesShareTheAgentLimit(t *testing.T) {
	a := newArena(t, func(r *Rules) { r.MaxAgents = 8 })
	a.blue.bring(wire.Field{Lord: "lord", Side: wire.Defenders, Agents: []wire.Agent{man(0, 0), man(0, 0)}})
	a.red.field(man(0, 0), man(0, 0))
	expect(a, "the excess", take[*wire.Fielded](a.red)[0].Holes[0], wire.Hole{Position: 1, Reason: wire.ReasonTooManyAgents, Value: 9, Limit: 8})
	a.red.kill(sword, foe)
	a.red.field(man(0, 0))
	expect(a, "holes when it is sent again", len(take[*wire.Fielded](a.red)[0].Holes), 0)
}

func TestWaveIsAppliedOnceAcrossABreak(t *testing.T) {
	a := newArena(t)
	wave := &wire.Field{Wave: 1, Agents: []wire.Agent{man(0, 0)}}
	a.red.say(wave)
	a.drop(a.red)
	a.red.resume()
	expect(a, "the answer again", take[*wire.Fielded](a.red)[0].First, agentmap.Index(5))
	expect(a, "the wave again", a.Handle(a.red.Member, wave), errUnexpected)
	expect(a, "agents", len(a.living), 6)
}

func TestMenRefusedForTheLimitAreStillToCome(t *testing.T) {
	a := newArena(t, func(r *Rules) { r.MaxAgents = 5 })
	a.blue.bring(wire.Field{Reserves: 2})
	a.blue.say(&wire.Withdraw{Agents: []agentmap.Index{0, 1, 2}})
	a.red.field(man(0, 0), man(0, 0), man(0, 0))
	a.red.TakeMessages()
	a.blue.bring(wire.Field{Reserves: 1, Agents: []wire.Agent{man(0, 0), man(0, 0)}})
	expect(a, "the reserves that the others hear of", take[*wire.Party](a.red)[0].Reserves, 3)
	a.blue.field(man(0, 0))
	a.wait(1)
	expect(a, "the result", a.Result(), nil)
}

func TestHeirThatIsBehindCatchesUpBeforeItTakesOver(t *testing.T) {
	a := newArena(t)
	heir := a.seat(3, wire.Attackers)
	heir.field()
	heir.SetBehind(true)
	a.red.mount(sword, horse, true)
	heir.TakeMessages()
	a.drop(a.red)
	mounted := false
	for _, message := range heir.TakeMessages() {
		switch m := message.(type) {
		case *wire.Spawned:
			mounted = mounted || m.Agents[0].Mount != 0
		case *wire.Party:
			expect(a, "it knew of the mounting by then", mounted, true)
			return
		}
	}
	t.Error("it was not told of the party")
}

func TestCaretakersMessagesInFlightAreNoFault(t *testing.T) {
	a := newArena(t)
	a.red.say(&wire.Object{ID: 1})
	a.drop(a.red) // blue is now the host, and leads both sides
	a.red.resume()
	a.blue.say(&wire.Object{ID: 1, State: []byte("late")})
	a.blue.bring(wire.Field{Lord: "lord", Side: wire.Attackers})
	expect(a, "violations", len(a.Violations()), 0)
	expect(a, "what was applied", len(a.objects[1].State)+len(a.parties), 2)
}

func TestACaretakerMayStrikeAManWhereItsOwnGameHasTakenHim(t *testing.T) {
	a := newArena(t)
	green := a.seat(3, wire.Attackers)
	green.field(man(-30, 0))
	a.wait(1)
	a.drop(a.red)
	a.wait(1)
	a.red.resume(sword, horse, foe)
	const swordToGreen = 1
	strike := func(afterS int) wire.Reason {
		for range afterS * rate {
			a.wait(1)
			green.moveTo(0, -30, 0)
			green.sees(swordToGreen)
		}
		green.swing(0)
		return green.hit(0, swordToGreen, 1)
	}
	expect(a, "the verdict while it may not have heard", strike(5), "")
	expect(a, "the verdict long after", strike(16), wire.ReasonOutOfReach)
}

func TestAnHeirMayStrikeAManWhereItWasShownHim(t *testing.T) {
	a := newArena(t)
	green := a.seat(3, wire.Attackers)
	green.field(man(-1, 0))
	const swordToGreen = 1
	a.wait(1)
	green.sees(swordToGreen)
	a.wait(2 * rate)
	a.red.drive(sword, 2*rate, 0.3, 0) // of which green is sent nothing
	a.drop(a.red)
	green.moveTo(0, -1, 0)
	green.swing(0)
	expect(a, "the verdict", green.hit(0, swordToGreen, 1), "")
}

func TestDeathInAnUnansweredWaveIsToldAsItWas(t *testing.T) {
	a := newArena(t)
	a.red.field(man(0, 0))
	a.drop(a.red)
	a.blue.kill(0, 5)
	a.red.waves--
	a.red.resume()
	expect(a, "the fate", take[*wire.Removed](a.red)[0].Fate, wire.Killed)
}

func TestACaretakerThatHearsLateOfTwoSpellsMayBeginEachWhereItWasTold(t *testing.T) {
	a := newArena(t)
	green := a.seat(3, wire.Attackers)
	green.field(man(-30, 0))
	const swordToGreen = 1
	a.wait(1)
	a.drop(a.red)
	a.wait(1)
	a.red.resume(sword, horse, foe)
	a.red.drive(sword, 4*rate, 0.3, 0)
	a.drop(a.red)
	correctionAt := func(x, y float64) wire.Reason {
		a.wait(1)
		green.moveTo(swordToGreen, x, y)
		return firstCorrection(green)
	}
	expect(a, "where the first spell began", correctionAt(0, 0), "")
	expect(a, "where the second began", correctionAt(36, 0), "")
	expect(a, "where he has never been", correctionAt(0, 36), wire.ReasonTooFast)
}

func TestAPlayerWhoComesBackMayNotRetraceHisTroopsSteps(t *testing.T) {
	a := newArena(t)
	a.red.drive(sword, 4*rate, 0.3, 0)
	a.drop(a.red)
	a.red.resume(sword, horse, foe)
	a.wait(2)
	a.red.moveTo(sword, 0, 0)
	expect(a, "the correction", firstCorrection(a.red), wire.ReasonTooFast)
}
