package simulation

import (
	"slices"
	"time"

	"github.com/battlesync/battlesync/client"
)

// What an honest game keeps to. Each is a little within the server's limit.
const (
	swordReachM, pickUpReachM, bowReachM = 4, 3, 55
	arrowFlight, longestFlight           = 300 * time.Millisecond, 15 * time.Second
	attackSpan                           = 250 * time.Millisecond
	healPerS, mostHealed                 = 40, 200
)

type arrow struct {
	// releasedAt is by the wall clock, and playedAt in battle time.
	releasedAt, playedAt time.Duration
	from, to             client.Vec3
	aimed                bool
	shot                 client.Shot
	archer, victim       *puppet
}

// fight has one agent do something. It goes on through breaks, as a game may.
//
//nolint:gocritic // cases that read alike are separate throws of the dice
func (s *seat) fight(p *puppet) {
	b, d := s.battle, s.dice
	if p.recruit.Kind == client.Horse || p.leaving || p.mounting || s.retreated && s.see(p).party.Player == s.diary.client {
		return
	}
	near, rested := s.victimOf(p), p.attacksAt <= s.played
	switch {
	case d.every(0.15):
		if rested && d.chance(0.5) {
			s.act(p, client.Swing)
		} else {
			s.act(p, client.Block)
		}
	case d.every(0.2) && near != nil:
		s.strike(p, near)
	case d.every(0.6) && rested:
		s.shoot(p)
	case d.every(3):
		s.heal(p)
	case d.every(1):
		s.cheat(p)
	case d.every(1):
		s.ride(p)
	case d.every(1):
		s.changeStance(p)
	case d.every(1.5):
		s.write(s.diary, b.Send, pick(d, slices.Concat(s.ours, s.others)...))
	case d.every(8):
		s.withdraw(p)
	case d.every(8):
		s.dropShield(p)
	case d.every(1):
		s.pickUp(p)
	case d.every(2):
		s.workRaft(p)
	case d.every(3):
		s.note(s.diary, s.try(client.OfEquip, 0, p, nil))
		s.expect(b.Equip(p.index, swordSlot, client.Weapon{Item: uint32(pick(d, 1, 7)), MaxDamage: weaponMaxDamage, Usage: uint8(d.IntN(3))}))
	case d.every(3) && s.place && !p.sentry && !p.mounted && !p.hasTeleported():
		p.pose.Position, p.aboard = s.somewhere(3*fieldRadiusM), false
		s.note(s.diary, relocated{p.name})
		s.expect(b.Relocate(p.index, p.pose))
	}
}

// strike claims a blow with a swing before it, or with none.
func (s *seat) strike(p, victim *puppet) {
	d := s.dice
	hit := client.Hit{Blocked: d.chance(0.25) && s.hasShield(victim), Shield: shieldSlot, Wounds: d.chance(0.3), Effect: client.Effect{Unhorse: d.chance(0.5)}}
	if d.chance(0.5) {
		s.act(p, client.Swing)
	} else {
		hit.Kind, p.attacksAt = pick(d, client.Melee, client.Passive), s.played+attackSpan
	}
	s.hit(p, victim, hit, "")
}

// reaches is false for a cheater that has teleported, and may not be where its game has it.
func (p *puppet) reaches(at client.Vec3, reachM float64) bool {
	return !p.hasTeleported() && p.pose.Position.Distance(at) < reachM
}

// nearest returns a fit agent within a sword's reach, or nil.
func (s *seat) nearest(to *puppet, fit func(*puppet) bool) (found *puppet) {
	leastM := float64(swordReachM)
	for _, p := range slices.Concat(s.others, s.ours) {
		if p != to && to.reaches(p.pose.Position, leastM) && fit(p) {
			found, leastM = p, p.pose.Position.Distance(to.pose.Position)
		}
	}
	return found
}

// victimOf returns whom an agent can strike now, or nil.
func (s *seat) victimOf(p *puppet) *puppet {
	return s.nearest(p, func(*puppet) bool { return p.attacksAt <= s.played })
}

func (s *seat) hasShield(p *puppet) bool {
	a, _ := s.battle.Agent(p.index)
	return len(a.Weapons) > shieldSlot && a.Weapons[shieldSlot].ShieldHealth > 0
}

func (s *seat) shoot(p *puppet) {
	targets := slices.DeleteFunc(slices.Clone(s.others), func(other *puppet) bool { return !p.reaches(other.pose.Position, bowReachM) })
	if len(targets) == 0 {
		return
	}
	victim := pick(s.dice, targets...)
	a := arrow{releasedAt: s.now(), playedAt: s.played, from: p.pose.Position, to: victim.pose.Position, aimed: s.dice.chance(0.7), archer: p, victim: victim}
	action := client.Action{Kind: client.Release, Weapon: bowSlot}
	if perS := 1 / arrowFlight.Seconds(); a.aimed {
		action.Origin, action.Velocity = a.from, client.Vec3{X: (a.to.X - a.from.X) * perS, Y: (a.to.Y - a.from.Y) * perS}
	}
	s.note(s.diary, s.try(client.OfEquip, 0, p, nil)) // after a break, the client says what he has left
	a.shot = s.perform(p, action)
	s.arrows = append(s.arrows, a)
}

// landArrows lets an arrow miss if its target is no longer there, or if a calm has held it up.
func (s *seat) landArrows() {
	for len(s.arrows) > 0 && s.played-s.arrows[0].playedAt >= arrowFlight && s.scale > 0 {
		a := s.arrows[0]
		s.arrows = s.arrows[1:]
		at := a.victim.pose.Position
		if s.puppets[a.victim.index] != nil && a.from.Distance(at) < bowReachM && (!a.aimed || a.to.Distance(at) < 1.5) && s.now()-a.releasedAt < longestFlight {
			s.claim(a.archer, a.victim, client.Hit{Kind: client.Missile, Shot: a.shot}, "", a.releasedAt)
		}
	}
}

func (s *seat) heal(p *puppet) {
	if p.healsAt <= s.played && p.lastDamage() < mostHealed {
		s.hit(p, p, client.Hit{Kind: client.Heal}, "")
		p.healsAt = s.played + time.Duration(p.lastDamage())*time.Second/healPerS
	}
}

func (s *seat) changeStance(p *puppet) {
	p.stance = client.Stance{MainHand: uint8(s.dice.IntN(3)), Channels: [2]client.Channel{{Animation: int32(s.next())}}}
	s.remark("sets the stance of %s to %v", p.name, p.stance)
	s.expect(s.battle.SetStance(p.index, p.stance))
	if a, alive := s.battle.Agent(p.index); alive && !s.live { // in a break the client drops it
		p.stance = a.Stance
	}
}

func (s *seat) ride(p *puppet) {
	if p.mounted {
		s.note(s.diary, s.try(client.OfMount, 0, p, nil))
		s.expect(s.battle.Dismount(p.index))
		return
	}
	horse := s.nearest(p, func(h *puppet) bool { return h.recruit.Kind == client.Horse })
	if horse != nil && s.battle.Mount(p.index, horse.index) == nil { // fails while an earlier mounting awaits its answer
		p.mounting = true
		s.note(s.diary, s.try(client.OfMount, 0, p, horse))
	}
}

func (s *seat) withdraw(leavers ...*puppet) {
	var indices []client.Index
	for _, p := range leavers {
		p.leaving, indices = true, append(indices, p.index)
		s.note(s.diary, withdrew{p.name})
	}
	s.expect(pick(s.dice, s.battle.Withdraw, s.battle.Rout)(indices...))
}

func (s *seat) dropShield(p *puppet) {
	if p.dropping || !s.hasShield(p) {
		return
	}
	drop := client.Drop{Tag: uint32(s.next()), Position: p.pose.Position, Item: "shield"}
	p.dropping = true
	s.note(s.diary, s.try(client.OfDrop, drop.Tag, p, nil))
	s.expect(s.battle.DropWeapon(p.index, shieldSlot, drop))
}

func (s *seat) pickUp(p *puppet) {
	for _, drop := range s.battle.Drops() {
		if p.reaches(drop.Position, pickUpReachM) {
			s.note(s.diary, s.try(client.OfPickUp, uint32(drop.ID), p, nil))
			s.expect(s.battle.PickUp(p.index, drop.ID, shieldSlot))
			return
		}
	}
}

func (s *seat) act(p *puppet, kind client.ActionKind) {
	s.perform(p, client.Action{Kind: kind, Weapon: swordSlot})
}

func (s *seat) perform(p *puppet, action client.Action) client.Shot {
	action.Agent, action.Variant = p.index, uint16(s.next())
	if action.Kind != client.Block {
		p.attacksAt = s.played + attackSpan
	}
	shot, err := s.battle.Act(action)
	s.expect(err)
	s.note(s.diary, acted{action.Variant, p.name, s.live && !s.stage.Alone})
	s.note(s.diary, s.try(client.OfAction, uint32(action.Variant), p, nil))
	return shot
}

func (s *seat) hit(attacker, victim *puppet, hit client.Hit, cheat string) {
	s.claim(attacker, victim, hit, cheat, s.now())
}

func (s *seat) claim(attacker, victim *puppet, hit client.Hit, cheat string, beganAt time.Duration) {
	hit.Attacker, hit.Victim, hit.Damage = attacker.index, victim.index, hit.Damage+attacker.nextDamage()
	claim, err := s.battle.Hit(hit)
	s.expect(err)
	if err != nil {
		return
	}
	t := s.try(client.OfHit, uint32(claim), attacker, victim)
	t.beganAt, t.blocked, t.cheats = beganAt, hit.Blocked, cheat != ""
	if hit.Kind != client.Heal {
		t.damage = hit.Damage
	}
	s.note(s.diary, claimed{blow: blow{attacker.name, hit.Damage}, claim: claim, victim: victim.name, cheat: cheat})
	s.note(s.diary, t)
}

func (s *seat) try(subject client.Subject, number uint32, agent, other *puppet) tried {
	return tried{deed: deed{subject, agent.index, number}, agent: s.see(agent), other: s.see(other), from: agent.pose.Position, beganAt: s.now()}
}

// see keeps the party of an agent that is gone, such as an archer whose arrow is in the air.
func (s *seat) see(p *puppet) seen {
	if p == nil {
		return seen{}
	}
	a, alive := s.battle.Agent(p.index)
	if alive { // the client lists no party that is gone, though it may yet have to hear of its agents' removal
		p.party.ID, p.party.Gone = a.Party, true
	}
	for _, party := range s.battle.Parties() {
		if alive && party.ID == a.Party {
			p.party = party
		}
	}
	return seen{p.name, p.party}
}
