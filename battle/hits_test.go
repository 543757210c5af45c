package battle

import (
	"slices"
	"testing"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

func TestAcceptedHitReachesEverybodyInTheirOwnIndices(t *testing.T) {
	a := newArena(t)
	a.red.swing(sword)
	expect(a, "the verdict", a.red.hit(sword, foe+1, 60), "")
	messages := a.blue.TakeMessages()
	expect(a, "the swing", messages[0].(*wire.Action).Agent, swordToBlue)
	expect(a, "the damage", *messages[1].(*wire.Damage), wire.Damage{Attacker: swordToBlue, Victim: 1, Damage: 60, Health: 40, Tick: uint32(a.now)})
}

func TestRefusedHits(t *testing.T) {
	for name, c := range map[string]struct {
		before           func(a *arena)
		attacker, victim agentmap.Index
		damage           int32
		want             wire.Reason
		waivable         bool
	}{
		"above the weapon":   {func(a *arena) { a.red.swing(sword) }, sword, foe, 61, wire.ReasonOverDamage, true},
		"above the engine":   {func(a *arena) { a.red.say(&wire.Action{Weapon: 1, Tick: uint32(a.now)}) }, sword, foe, 2001, wire.ReasonOverDamage, true},
		"out of reach":       {func(a *arena) { a.red.swing(sword) }, sword, foe + 2, 1, wire.ReasonOutOfReach, true},
		"no swing":           {func(*arena) {}, sword, foe, 1, wire.ReasonNoSwing, true},
		"only a block":       {func(a *arena) { a.red.say(&wire.Action{Kind: wire.Block, Tick: uint32(a.now)}) }, sword, foe, 1, wire.ReasonNoSwing, true},
		"a swing long ago":   {func(a *arena) { a.red.swing(sword); a.wait(4 * rate) }, sword, foe, 1, wire.ReasonNoSwing, true},
		"twice":              {func(a *arena) { a.red.swing(sword); a.red.hit(sword, foe, 1) }, sword, foe, 1, wire.ReasonDuplicate, true},
		"from the long dead": {func(a *arena) { a.blue.kill(0, swordToBlue); a.wait(6 * rate) }, sword, foe, 1, wire.ReasonLate, false},
		"from the withdrawn": {func(a *arena) { a.red.say(&wire.Withdraw{Agents: []agentmap.Index{sword}}) }, sword, foe, 1, wire.ReasonAttackerDead, true},
		"from the forgotten": {func(a *arena) { a.blue.kill(0, swordToBlue); a.wait(11 * rate) }, sword, foe, 1, wire.ReasonLate, false},
		"from the just dead": {func(a *arena) { a.red.swing(sword); a.blue.kill(0, swordToBlue); a.wait(3) }, sword, foe, 1, wire.ReasonLate, false},
		"on the dead":        {func(a *arena) { a.red.kill(sword, foe); a.red.swing(sword) }, sword, foe, 1, wire.ReasonLate, false},
		"another's agent":    {func(a *arena) { a.blue.swing(0) }, foe, foe + 1, 1, wire.ReasonNotOwner, false},
		"on nobody":          {func(a *arena) { a.red.swing(sword) }, sword, 1<<32 - 1, 1, wire.ReasonNoSuchAgent, false},
		"from nobody":        {func(*arena) {}, 99, foe, 1, wire.ReasonNoSuchAgent, false},
	} {
		for _, mode := range []Mode{Enforce, Observe} {
			t.Run(name+"/"+string(mode), func(t *testing.T) {
				a := newArena(t, func(r *Rules) { r.Mode, r.LoneBlows = mode, c.want != wire.ReasonNoSwing })
				a.red.bring(wire.Field{Reserves: 1})
				c.before(a)
				a.blue.TakeMessages()
				expect(a, "the verdict", a.red.hit(c.attacker, c.victim, c.damage), c.want)
				expect(a, "blue hears of it", len(a.blue.TakeMessages()) > 0, mode == Observe && c.waivable)
			})
		}
	}
}

func TestCadence(t *testing.T) {
	a := newArena(t)
	landed := func(tries int) (count int) {
		for range tries {
			a.red.swing(sword)
			if a.red.hit(sword, foe, 1) == "" {
				count++
			}
		}
		return count
	}
	expect(a, "hits at once", landed(30), 10)
	a.wait(rate)
	expect(a, "hits a second later", landed(30), 5)
}

func TestOneSwingHitsSeveralButNotAll(t *testing.T) {
	a := newArena(t, func(r *Rules) { r.MaxVictims = 2 })
	a.red.swing(sword)
	expect(a, "the first", a.red.hit(sword, foe, 1), "")
	expect(a, "its own horse", a.red.hit(sword, horse, 1), "")
	expect(a, "the third", a.red.hit(sword, foe+1, 1), wire.ReasonTooManyHit)
}

// gallopPast has a blue horse pass red's swordsman at 21 m/s. It returns the horse's index, so many ticks after the pass.
// Red is sent its movement until so many ticks after the pass.
func gallopPast(a *arena, ticksAfter, sentUntil int) agentmap.Index {
	const index, metresPerTick, lead = 5, 0.7, 40 * rate
	a.blue.bring(wire.Field{Tick: uint32(a.now), Agents: []wire.Agent{{Kind: wire.Horse, Health: 250, At: man(-lead*metresPerTick, 1).At}}})
	for tick := 1 - lead; tick <= ticksAfter; tick++ {
		a.wait(1)
		a.red.moveTo(sword, 0, 0)
		a.blue.upload(index, motion.Sample{Tick: a.now, State: motion.State{Position: man(float64(tick)*metresPerTick, 1).At.Position, Velocity: [3]int16{179}}})
		for range logChunkEntries / rate { // as other agents would, so that the log forgets on time
			a.positions.append(&pastPosition{}, a.now)
		}
		if tick <= sentUntil {
			a.red.sees(index)
		}
	}
	return index
}

func TestLagCompensation(t *testing.T) {
	for name, c := range map[string]struct {
		sincePass, claimAge, viewLag int
		want                         wire.Reason
	}{
		"seen 600 ms late":            {18, 0, 18, ""},
		"the same without the lag":    {18, 0, 0, wire.ReasonOutOfReach},
		"seen 2 s late":               {60, 0, 60, wire.ReasonOutOfReach},
		"held up 9 s by resending":    {9*rate + 18, 9 * rate, 18, ""},
		"held up past the history":    {11 * rate, 11 * rate, 0, wire.ReasonTooOld},
		"dated ahead, to meet it yet": {-30, -30, 0, wire.ReasonOutOfReach},
	} {
		a := newArena(t)
		victim := gallopPast(a, c.sincePass, c.sincePass)
		a.red.say(&wire.Action{Tick: uint32(a.now.Add(-c.claimAge))})
		expect(a, name, a.red.claim(wire.Hit{Victim: victim, Damage: 1, ViewLagTicks: uint8(c.viewLag)}, c.claimAge), c.want)
	}
}

func TestAClaimIsJudgedByWhatItsSenderWasSent(t *testing.T) {
	// The horse is shown for a second past its last sample, and then stands still.
	const lastToEndNearby = -motion.HorizonTicks
	for name, c := range map[string]struct {
		sincePass, sentUntil, claimAge int
		want                           wire.Reason
	}{
		"shown standing here for 5 s":              {5 * rate, lastToEndNearby, 0, ""},
		"the same, and then held up for 9 s":       {14 * rate, lastToEndNearby, 9 * rate, ""},
		"known to have been sent on its way":       {5 * rate, 2 * rate, 0, wire.ReasonOutOfReach},
		"sent all along":                           {5 * rate, 5 * rate, 0, wire.ReasonOutOfReach},
		"sent nothing for longer than the history": {24 * rate, lastToEndNearby, 0, wire.ReasonOutOfReach},
	} {
		a := newArena(t)
		victim := gallopPast(a, c.sincePass, c.sentUntil)
		a.red.say(&wire.Action{Tick: uint32(a.now.Add(-c.claimAge))})
		expect(a, name, a.red.claim(wire.Hit{Victim: victim, Damage: 1, ViewLagTicks: 6}, c.claimAge), c.want)
	}
}

func TestAnAttackersOwnWordNarrowsItsReachAndNeverWidensIt(t *testing.T) {
	// Red was last heard of a third of a second ago, and could have run 3.7 m since.
	for name, c := range map[string]struct {
		victimX, statedX float64
		want             wire.Reason
	}{
		"with no word, 8 m off":     {8, 0, ""},
		"by its word, 8 m off":      {8.5, 0.5, wire.ReasonOutOfReach},
		"by its word, 7 m off":      {7.5, 0.5, ""},
		"having run up":             {9, 3, ""},
		"as far as it could have":   {10.7, 3.6, wire.ReasonOutOfReach},
		"farther than it could run": {21, 20, wire.ReasonOutOfReach},
	} {
		a := newArena(t)
		a.blue.bring(wire.Field{Tick: uint32(a.now), Agents: []wire.Agent{man(c.victimX, 0)}})
		a.red.sees(foe + 3)
		a.wait(10)
		a.red.swing(sword)
		expect(a, name, a.red.claim(wire.Hit{Victim: foe + 3, Damage: 1, Impact: man(c.statedX, 0).At.Position}, 0), c.want)
	}
}

func TestClaimAheadOfItsMovement(t *testing.T) {
	a := newArena(t)
	a.wait(8 * rate) // red has run 48 m, and its movement has been lost
	a.red.say(&wire.Action{Tick: uint32(a.now), At: man(48, 0).At})
	expect(a, "the verdict", a.red.hit(sword, foe+2, 1), "")
	expect(a, "where the attacker is now seen", a.blue.sees(swordToBlue).X, 48)
	expect(a, "a hit back where it was", a.red.hit(sword, foe, 1), wire.ReasonOutOfReach)
}

func TestActionsNeedAnOwnerAndAWeapon(t *testing.T) {
	a := newArena(t, observing, func(r *Rules) { r.UnarmedDamage = 0 })
	for action, want := range map[wire.Action]wire.Reason{
		{Agent: foe}: wire.ReasonNotOwner, {Agent: horse}: wire.ReasonNoWeapon, {Weapon: 200}: wire.ReasonNoWeapon, {Kind: 9}: wire.ReasonMalformed,
	} {
		a.red.say(&action)
		expect(a, "the refusal", take[*wire.Refusal](a.red)[0].Reason, want)
	}
	for range 10_000 {
		a.red.swing(sword)
	}
	expect(a, "actions relayed in a flood", len(a.blue.TakeMessages()), 2*(actionsPerS+2*actionsPerAgentS))
}

func TestFloodWithinTheRulesIsShedFromItsSenderAlone(t *testing.T) {
	a := newArena(t)
	a.relayedPerS = relayedPerKbit * 500
	flooder := a.seat(3, wire.Attackers)
	flooder.field(slices.Repeat([]wire.Agent{man(0, 0)}, 1500)...)
	honest, shed, relayed := 0, 0, 0
	for tick := range agentmap.Index(10 * rate) {
		a.wait(1)
		for i := range agentmap.Index(150) {
			flooder.swing((tick*150 + i) % 1500)
		}
		a.red.say(&wire.Action{Kind: wire.Block, Tick: uint32(a.now.Add(-int(tick % 2)))})
		messages := a.blue.TakeMessages()
		for _, action := range only[*wire.Action](messages) {
			relayed++
			if action.Kind == wire.Block {
				honest++
			}
		}
		for _, summary := range only[*wire.CaughtUp](messages) {
			shed += int(summary.ActionsShed)
		}
		a.wait(int(tick % 2))
	}
	if honest != 10*rate || relayed > 28_000 || shed < 15_000 {
		t.Errorf("%d honest actions of %d relayed, and %d shed", honest, relayed, shed)
	}
}

func TestOnesOwnVictimMayHaveGoneUnseenForLong(t *testing.T) {
	a := newArena(t)
	a.red.field(man(1, 0))
	const comrade = 5
	a.wait(9 * rate) // both have run 48 m, and their movement has not got through
	a.red.say(&wire.Action{Tick: uint32(a.now), At: man(48, 0).At})
	expect(a, "the verdict", a.red.hit(sword, comrade, 1), "")
}
