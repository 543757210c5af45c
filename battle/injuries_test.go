package battle

import (
	"testing"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

const bow, shield = 2, 4 // a slot, and one more than a slot

func (p *player) release(shot uint32) {
	p.say(&wire.Action{Kind: wire.Release, Weapon: bow, Shot: shot, Tick: uint32(p.arena.now)})
}

func TestMissiles(t *testing.T) {
	const distant agentmap.Index = 5 // 300 m off
	arrow := wire.Hit{Kind: wire.Missile, Shot: 1, Victim: distant, Damage: 40}
	with := func(change func(*wire.Hit)) wire.Hit { hit := arrow; change(&hit); return hit }
	for name, c := range map[string]struct {
		meanwhile func(a *arena)
		hit       wire.Hit
		want      wire.Reason
	}{
		"a long shot":            {func(a *arena) { a.wait(5 * rate) }, arrow, ""},
		"a dead archer's":        {func(a *arena) { a.blue.kill(0, swordToBlue); a.wait(15 * rate) }, arrow, ""},
		"on a friend":            {func(*arena) {}, with(func(h *wire.Hit) { h.Victim = horse }), ""},
		"faster than possible":   {func(a *arena) { a.wait(rate) }, arrow, wire.ReasonBadFlight},
		"too long in the air":    {func(a *arena) { a.wait(21 * rate) }, arrow, wire.ReasonBadFlight},
		"beyond all range":       {func(a *arena) { a.wait(9 * rate) }, with(func(h *wire.Hit) { h.Victim++ }), wire.ReasonBadFlight},
		"never released":         {func(a *arena) { a.wait(5 * rate) }, with(func(h *wire.Hit) { h.Shot++ }), wire.ReasonNoShot},
		"above the bow":          {func(a *arena) { a.wait(5 * rate) }, with(func(h *wire.Hit) { h.Damage++ }), wire.ReasonOverDamage},
		"as a blast":             {func(a *arena) { a.wait(5 * rate) }, with(func(h *wire.Hit) { h.Kind = wire.Area }), wire.ReasonNoWeapon},
		"spent on another":       {func(a *arena) { a.red.claim(with(func(h *wire.Hit) { h.Victim = foe }), 0); a.wait(5 * rate) }, arrow, wire.ReasonDuplicate},
		"released just too late": {func(a *arena) { a.blue.kill(0, swordToBlue); a.wait(2); a.red.release(2) }, with(func(h *wire.Hit) { h.Shot++ }), wire.ReasonLate},
	} {
		a := newArena(t, func(r *Rules) { r.MaxPierced = 0 })
		a.red.bring(wire.Field{Reserves: 1})
		a.blue.field(man(300, 0), man(700, 0))
		a.red.release(1)
		c.meanwhile(a)
		expect(a, name, a.red.claim(c.hit, 0), c.want)
	}
}

func TestAnArrowKeepsItsTimeOfFlightWhenItsReleaseIsHeldUp(t *testing.T) {
	a := newArena(t)
	a.blue.field(man(300, 0))
	released := a.now
	a.wait(11 * rate)
	a.red.say(&wire.Action{Kind: wire.Release, Weapon: 2, Shot: 1, Tick: uint32(released)})
	expect(a, "the verdict", a.red.claim(wire.Hit{Kind: wire.Missile, Shot: 1, Victim: 5, Damage: 40}, 9*rate), "")
}

func TestSiegeEngine(t *testing.T) {
	const catapult, gate = 7, 8
	a := newArena(t)
	a.red.say(&wire.Object{ID: catapult, RadiusM: 2, Weapon: wire.Weapon{MaxDamage: 80, Ranged: true, BlastM: 200}})
	a.blue.say(&wire.Object{ID: gate, Position: man(50, 8).At.Position, RadiusM: 3, MaxHealth: 80, State: []byte("shut")})
	a.blue.field(man(52, 0), man(70, 0))
	a.red.say(&wire.Action{Kind: wire.Release, Object: catapult, Shot: 1, Tick: uint32(a.now)})
	a.wait(2 * rate)
	boulder := func(victim agentmap.Index, object wire.ObjectID, impactX float64) wire.Reason {
		return a.red.claim(wire.Hit{Kind: wire.Area, Shot: 1, Victim: victim, Object: object, Damage: 80, Impact: man(impactX, 0).At.Position}, 0)
	}
	expect(a, "the first victim", boulder(4, 0, 50), "")
	expect(a, "the second", boulder(5, 0, 50), "")
	expect(a, "the second again", boulder(5, 0, 50), wire.ReasonDuplicate)
	expect(a, "one at another impact", boulder(6, 0, 70), wire.ReasonOutOfReach)
	expect(a, "the gate", boulder(0, gate, 50), "")
	expect(a, "the gate once broken", boulder(0, gate, 50), wire.ReasonLate)
	expect(a, "an object without health", boulder(0, catapult, 50), wire.ReasonNoSuchObject)

	a.blue.TakeMessages()
	a.blue.say(&wire.Action{Agent: 2, Kind: wire.Release, Object: catapult, Shot: 1, Tick: uint32(a.now.Add(-2 * rate))})
	expect(a, "working it from afar", take[*wire.Refusal](a.blue)[0].Reason, wire.ReasonOutOfReach)
}

func TestObjectsHaveAnOwnerAndOutlastIt(t *testing.T) {
	a := newArena(t)
	a.blue.bring(wire.Field{Lord: "lord", Side: wire.Defenders, Reserves: 1})
	a.blue.say(&wire.Object{ID: 8, MaxHealth: 80, State: []byte("shut")})
	a.red.say(&wire.Object{ID: 8, State: []byte("open")})
	expect(a, "another's change", take[*wire.Refusal](a.red)[0].Reason, wire.ReasonNotOwner)
	a.Unseat(a.blue.Member, wire.Left)
	a.red.say(&wire.Object{ID: 8, MaxHealth: 9000, Health: 9000, State: []byte("open")})
	late := a.seat(3, wire.Attackers)
	late.field()
	got := take[*wire.Object](late)[0]
	expect(a, "what a late joiner gets of the host's change", string(got.State), "open")
	expect(a, "its health", got.Health, 80)
}

func TestShieldsTakeBlowsAndBreak(t *testing.T) {
	a := newArena(t)
	block := func(slot uint8) wire.Reason {
		a.red.swing(sword)
		return a.red.claim(wire.Hit{Victim: foe, Damage: 30, Shield: slot}, 0)
	}
	expect(a, "the first block", block(shield), "")
	expect(a, "what the victim hears", *take[*wire.Damage](a.blue)[0], wire.Damage{Attacker: swordToBlue, Damage: 30, Health: 20, Shield: shield, Tick: uint32(a.now)})
	expect(a, "the second", block(shield), "")
	expect(a, "the third, which was on its way", block(shield), "")
	expect(a, "what that does", *take[*wire.Damage](a.blue)[1], wire.Damage{Attacker: swordToBlue, Damage: 30, Shield: shield, Tick: uint32(a.now)})
	expect(a, "a block with a sword", block(1), wire.ReasonNoShield)
	posed := wire.Stance{MainHand: 3, Channels: [2]wire.Channel{1: {Animation: 9, Flags: 1 << 63}}}
	a.blue.pose(0, posed)

	late := a.seat(3, wire.Attackers)
	late.field()
	got := take[*wire.Spawned](late)[0].Agents[2]
	expect(a, "a late joiner's health and shield", [2]int32{got.Health, got.Weapons[shield-1].ShieldHealth}, [2]int32{100, 0})
	expect(a, "its stance", [2]wire.Stance{got.Stance, a.red.seesPosed(foe)}, [2]wire.Stance{posed, posed})
}

// drive moves an agent along x and z for some ticks, from where it is, at so many metres a tick.
func (p *player) drive(agent agentmap.Index, ticks int, perTickX, perTickZ float64) {
	a := p.agentAt(agent)
	at := a.position().Metres()
	for range ticks {
		p.arena.wait(1)
		at.X, at.Z = at.X+perTickX, at.Z+perTickZ
		p.upload(agent, motion.Sample{Tick: p.arena.now, State: motion.State{Position: at.Steps(), Velocity: [3]int16{int16(perTickX * 256), 0, int16(perTickZ * 256)}}})
	}
}

func TestCharge(t *testing.T) {
	a := newArena(t)
	charge := func(attacker, victim agentmap.Index, damage int32) wire.Reason {
		return a.red.claim(wire.Hit{Kind: wire.Charge, Attacker: attacker, Victim: victim, Damage: damage}, 0)
	}
	expect(a, "a standing horse", charge(horse, foe, 20), wire.ReasonNoCharge)
	a.red.drive(horse, 4, 0.4, 0)
	expect(a, "a man", charge(sword, foe, 20), wire.ReasonNoCharge)
	expect(a, "too hard", charge(horse, foe, 501), wire.ReasonOverDamage)
	expect(a, "at a gallop, with no swing", charge(horse, foe, 20), "")
	expect(a, "the same man again", charge(horse, foe, 20), wire.ReasonDuplicate)
	expect(a, "the man behind", charge(horse, foe+1, 20), "")
	expect(a, "one far off", charge(horse, foe+2, 20), wire.ReasonOutOfReach)
}

func TestFall(t *testing.T) {
	a := newArena(t, func(r *Rules) { r.HarmPerS = 0 })
	fall := wire.Hit{Kind: wire.Fall, Damage: 30}
	expect(a, "on level ground", a.red.claim(fall, 0), wire.ReasonNoFall)
	a.red.drive(sword, 20, 0, -0.5)
	expect(a, "the correction", firstCorrection(a.red), "")
	expect(a, "from a wall", a.red.claim(fall, 0), "")
	fall.Victim = foe
	expect(a, "on another's behalf", a.red.claim(fall, 0), wire.ReasonNotOwner)
}

func TestFriendlyFireIsASetting(t *testing.T) {
	a := newArena(t, func(r *Rules) { r.FriendlyFire = false })
	a.red.swing(sword)
	expect(a, "a friend", a.red.hit(sword, horse, 1), wire.ReasonFriendlyFire)
	expect(a, "a foe", a.red.hit(sword, foe, 1), "")
	expect(a, "violations", len(a.Violations()), 0)
}

func TestHealingIsBounded(t *testing.T) {
	heal := wire.Hit{Kind: wire.Heal, Victim: sword, Damage: 40}
	off := newArena(t)
	expect(off, "by default", off.red.claim(heal, 0), wire.ReasonOverHealing)

	a := newArena(t, func(r *Rules) { r.HealPerS = 10 })
	a.blue.swing(0)
	a.blue.hit(0, swordToBlue, 60)
	expect(a, "the first", a.red.claim(heal, 0), "")
	expect(a, "the second", a.red.claim(heal, 0), wire.ReasonOverHealing)
	a.wait(3 * rate)
	expect(a, "the second, later", a.red.claim(heal, 0), "")
	told := take[*wire.Damage](a.blue)
	expect(a, "the healths", [2]int32{told[0].Health, told[1].Health}, [2]int32{80, 100})
}

func (p *player) mount(rider, horse agentmap.Index, on bool) wire.Reason {
	p.TakeMessages()
	p.say(&wire.Mount{Rider: rider, Horse: horse, On: on, Tick: uint32(p.arena.now)})
	if refusals := take[*wire.Refusal](p); len(refusals) > 0 {
		return refusals[0].Reason
	}
	return ""
}

func TestMounting(t *testing.T) {
	const horseToBlue = swordToBlue + 1
	a := newArena(t)
	expect(a, "a man", a.red.mount(sword, foe, true), wire.ReasonBadMount)
	expect(a, "from afar", a.blue.mount(2, horseToBlue, true), wire.ReasonOutOfReach)
	expect(a, "its own horse", a.red.mount(sword, horse, true), "")
	expect(a, "one that is ridden", a.blue.mount(0, horseToBlue, true), wire.ReasonHorseTaken)

	a.red.drive(horse, 70, 0.7, 0)
	a.red.swing(sword)
	expect(a, "a blow from the saddle", a.red.hit(sword, foe+2, 1), "")
	a.blue.swing(2)
	expect(a, "a blow at the rider", a.blue.hit(2, swordToBlue, 1), "")
	expect(a, "dismounting", a.red.mount(sword, horse, false), "")
	a.red.drive(sword, 20, 0.7, 0)
	expect(a, "tumbling on at a gallop", firstCorrection(a.red), "")
	a.red.drive(sword, 4*rate, 0.7, 0)
	expect(a, "keeping that speed", firstCorrection(a.red), wire.ReasonTooFast)

	expect(a, "taking the loose horse", a.blue.mount(2, horseToBlue, true), "")
	expect(a, "what its owner hears", *take[*wire.Mount](a.red)[0], wire.Mount{Rider: foe + 2, Horse: horse, On: true, Tick: uint32(a.now), Party: 2})
	a.blue.drive(horseToBlue, 10, 0.5, 0)
	expect(a, "the new owner's correction", firstCorrection(a.blue), "")
	expect(a, "the old one sees it go", a.red.sees(horse).X, 54)
}
