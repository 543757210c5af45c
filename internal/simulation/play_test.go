package simulation

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/battlesync/battlesync/client"
)

// fighter is what a game has under way in a scene.
type fighter struct {
	ours, others []*puppet // of this frame
	arrows       []arrow
	seized       *puppet
	seizedUntil  time.Duration
}

type arrow struct {
	landsAt        time.Duration
	shot           client.Shot
	archer, victim *puppet
}

// play is a frame after its events. In a calm, every agent stands still.
func (s *seat) play() {
	s.ours, s.others = s.ours[:0], s.others[:0]
	viewTime := s.battle.ViewTime(time.Now())
	for _, p := range s.sortedPuppets() {
		if p.ours {
			s.ours = append(s.ours, p)
			s.walk(p)
		} else {
			s.others = append(s.others, p)
			s.show(p, viewTime)
		}
	}
	s.keepSeizing()
	if s.storming && !s.watching {
		s.command()
		if len(s.ours) > 0 {
			s.fight(pick(s.dice, s.ours...))
		}
	}
	s.battle.Flush(time.Now())
	if s.storming && s.dice.every(pick(s.dice, 60.0, 120)) || s.storming && (s.place || s.watching) && s.dice.every(20) {
		s.leave()
	}
}

func (s *seat) walk(p *puppet) {
	const walkMPerS = 3
	at := &p.pose.Position
	if shown, alive := s.battle.Sample(p.index, time.Now()); p.mounted && alive {
		*at = shown.Position // where he will stand when he is off his horse
	} else if stepM := walkMPerS * frameSpan.Seconds(); s.storming && !p.sentry && at.Distance(p.goal) > stepM {
		p.pose.Yaw = math.Atan2(p.goal.Y-at.Y, p.goal.X-at.X)
		at.X, at.Y = at.X+stepM*math.Cos(p.pose.Yaw), at.Y+stepM*math.Sin(p.pose.Yaw)
	} else if s.storming && s.dice.every(2) {
		p.goal = s.somewhere()
	}
	p.pose.Flags = p.flags(s.number)
	s.expect(s.battle.Move(p.index, p.pose))
}

func (s *seat) show(p *puppet, at time.Time) {
	seen, _ := s.battle.Sample(p.index, at)
	if p.pose = seen.Pose; soldierIn(seen.Flags) != p.shownAs {
		p.shownAs = soldierIn(seen.Flags)
		s.note(s.diary, shown{p.index, p.shownAs})
	}
}

// command does what takes no agent.
func (s *seat) command() {
	b, d := s.battle, s.dice
	if s.resumed && !s.caughtUpOnce() {
		return
	}
	if d.every(6) || len(s.ours) == 0 && d.every(2) {
		army := s.raiseArmy()
		wave, err := b.Reinforce(army)
		s.sent(wave, army, err)
	}
	for side, leader := range []client.ID{client.Attackers: s.stage.AttackersLeader, client.Defenders: s.stage.DefendersLeader} {
		if leader == s.diary.client && !s.place && (d.every(25) || s.stage.Phase != client.Fighting && d.every(1.5)) {
			army := s.raiseArmy()
			wave, err := b.FieldLord(fmt.Sprint("lord ", s.next()), client.Side(side), army)
			s.sent(wave, army, err)
		}
	}
	switch {
	case d.every(120):
		s.expect(pick(d, b.Retreat, b.Surrender)(0))
	case d.every(5):
		s.expect(b.PutObject(client.Object{ID: client.ObjectID(d.between(1, 4)), Position: s.somewhere(), State: fmt.Append(nil, s.next()), RadiusM: 2}))
	case d.every(20):
		s.expect(b.RemoveObject(client.ObjectID(d.between(1, 4))))
	case d.every(10):
		s.expect(b.PutDrop(client.Drop{Tag: uint32(s.next()), Position: s.somewhere(), Item: "purse"}))
	case d.every(5) && b.IsHost():
		pairs := map[string]string{pick(d, "rain", "hour"): fmt.Sprint(s.next())}
		s.request(func(ctx context.Context) error { return b.SetData(ctx, client.ModOptions, pairs) })
	}
}

func (s *seat) caughtUpOnce() bool {
	return s.live || slices.ContainsFunc(s.entries, func(e entry) bool { _, is := e.what.(client.CaughtUp); return is })
}

func (s *seat) sent(wave client.Wave, army client.Army, err error) {
	if s.expect(err); err == nil {
		s.waves[wave] = army
		s.note(s.diary, sentWave{wave, army})
	}
}

// fight has one agent do something. It goes on through breaks, as a game may.
//
//nolint:gocritic // cases that read alike are separate throws of the dice
func (s *seat) fight(p *puppet) {
	b, d := s.battle, s.dice
	for len(s.arrows) > 0 && s.arrows[0].landsAt <= s.now() {
		a := s.arrows[0]
		s.arrows = s.arrows[1:]
		s.hit(a.archer, a.victim, client.Hit{Kind: client.Missile, Shot: a.shot}, "")
	}
	if p.recruit.Kind == client.Horse {
		return
	}
	near := s.nearest(p, func(*puppet) bool { return true })
	switch {
	case d.every(0.15):
		s.act(p, pick(d, client.Block, client.Swing))
	case d.every(0.3) && near != nil:
		s.act(p, client.Swing)
		s.hit(p, near, client.Hit{Blocked: d.chance(0.2), Shield: shieldSlot, Wounds: d.chance(0.3)}, "")
	case d.every(1) && len(s.others) > 0 && !p.sentry:
		s.arrows = append(s.arrows, arrow{s.now() + 300*time.Millisecond, s.act(p, client.Release), p, pick(d, s.others...)})
	case d.every(3):
		s.hit(p, p, client.Hit{Kind: client.Heal}, "")
	case d.every(1.5):
		s.cheat(p)
	case d.every(1):
		s.ride(p)
	case d.every(1):
		s.changeStance(p)
	case d.every(1.5):
		s.write(s.diary, b.Send, pick(d, slices.Concat(s.ours, s.others)...))
	case d.every(8):
		s.expect(pick(d, b.Withdraw, b.Rout)(p.index))
	case d.every(8):
		s.expect(b.DropWeapon(p.index, shieldSlot, client.Drop{Tag: uint32(s.next()), Position: p.pose.Position, Item: "shield"}))
	case d.every(1):
		for _, drop := range b.Drops() {
			if drop.Position.Distance(p.pose.Position) < 3 {
				s.expect(b.PickUp(p.index, drop.ID, shieldSlot))
				break
			}
		}
	}
}

// nearest returns a fit agent within a sword's reach, or nil.
func (s *seat) nearest(to *puppet, fit func(*puppet) bool) (found *puppet) {
	leastM := 4.0
	for _, p := range slices.Concat(s.others, s.ours) {
		if awayM := p.pose.Position.Distance(to.pose.Position); p != to && awayM < leastM && fit(p) {
			found, leastM = p, awayM
		}
	}
	return found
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
		s.remark("dismounts %s", p.name)
		s.expect(s.battle.Dismount(p.index))
	} else if horse := s.nearest(p, func(h *puppet) bool { return h.recruit.Kind == client.Horse }); horse != nil {
		s.remark("puts %s on %s", p.name, horse.name)
		_ = s.battle.Mount(p.index, horse.index) // fails while an earlier mounting awaits its answer
	}
}

func (s *seat) act(p *puppet, kind client.ActionKind) client.Shot {
	action := client.Action{Agent: p.index, Kind: kind, Weapon: swordSlot, Variant: uint16(s.next())}
	if kind == client.Release {
		action.Weapon = bowSlot
	}
	shot, err := s.battle.Act(action)
	s.expect(err)
	s.note(s.diary, acted{action.Variant, p.name, s.live && !s.stage.Alone})
	return shot
}

func (s *seat) hit(attacker, victim *puppet, hit client.Hit, cheat string) blow {
	hit.Attacker, hit.Victim, hit.Damage = attacker.index, victim.index, hit.Damage+attacker.nextDamage()
	claim, err := s.battle.Hit(hit)
	made := blow{attacker.name, hit.Damage}
	if s.expect(err); err == nil {
		s.note(s.diary, claimed{blow: made, claim: claim, victim: victim.name, cheat: cheat})
	}
	return made
}

// remark is for the journal alone.
func (s *seat) remark(format string, args ...any) { s.note(s.diary, fmt.Sprintf(format, args...)) }
