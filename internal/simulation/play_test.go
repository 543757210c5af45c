package simulation

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/netcode/motion"
)

// fighter is what a game has under way in a scene.
type fighter struct {
	ours, others []*puppet // of this frame
	arrows       []arrow
	seized       *puppet
	seizedUntil  time.Duration
	forgedIn     *motion.Sender
	forgedSlot   motion.Slot
	// retreated is set once it has told its own party to go.
	retreated bool
}

// play is a frame after its events. In a calm, every agent stands still.
func (s *seat) play() {
	s.ours, s.others = s.ours[:0], s.others[:0]
	viewTime := s.battle.ViewTime(time.Now())
	s.keepTime()
	if s.storming && !s.watching && s.caughtUpOnce() {
		s.steerRaft()
	}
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
		s.landArrows()
		if len(s.ours) > 0 && s.scale > 0 {
			s.fight(pick(s.dice, s.ours...))
		}
	}
	if s.storming && s.dice.every(pick(s.dice, 60.0, 120)) || s.storming && (s.place || s.watching) && s.dice.every(20) {
		s.leave()
	}
}

func (s *seat) walk(p *puppet) {
	const walkMPerS = 3
	s.carry(p)
	at := &p.pose.Position
	if shown, alive := s.battle.Sample(p.index, s.battle.ViewTime(time.Now())); p.mounted && alive {
		*at = shown.Position // where he will stand when he is off his horse
	} else if stepM := walkMPerS * s.frameS(); s.storming && !p.sentry && !p.mounting && at.Distance(p.goal) > stepM {
		p.pose.Yaw = math.Atan2(p.goal.Y-at.Y, p.goal.X-at.X)
		at.X, at.Y = at.X+stepM*math.Cos(p.pose.Yaw), at.Y+stepM*math.Sin(p.pose.Yaw)
	} else if s.storming && s.dice.every(2) {
		p.goal = s.somewhere(p.roamM)
	}
	p.pose.Flags = p.flags(s.number)
	s.move(p)
}

func (s *seat) show(p *puppet, at time.Time) {
	seen, _ := s.battle.Sample(p.index, at)
	if seen.Position != p.pose.Position { // a large army's movement can still be arriving long after the last event
		s.lastEventAt = s.now()
	}
	p.pose = seen.Pose
	if soldierIn(seen.Flags) != p.shownAs {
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
		s.reinforce(s.raiseArmy())
	}
	s.resizeArmy()
	for side, leader := range []client.ID{client.Attackers: s.stage.AttackersLeader, client.Defenders: s.stage.DefendersLeader} {
		if leader == s.diary.client && !s.place && (d.every(25) || s.stage.Phase != client.Fighting && d.every(1.5)) {
			army := s.raiseArmy()
			wave, err := b.FieldLord(fmt.Sprint("lord ", s.next()), client.Side(side), army, army.Agents)
			s.sent(wave, army, err)
		}
	}
	switch {
	case d.every(120):
		s.retreat()
	case d.every(5):
		s.expect(b.PutObject(client.Object{ID: s.tryObject(), Position: s.somewhere(fieldRadiusM), State: fmt.Append(nil, s.next()), RadiusM: 2}))
	case d.every(20):
		s.expect(b.RemoveObject(s.tryObject()))
	case d.every(10):
		s.expect(b.PutDrop(client.Drop{Tag: uint32(s.next()), Position: s.somewhere(fieldRadiusM), Item: "purse"}))
	case d.every(5) && b.IsHost():
		pairs := map[string]string{pick(d, "rain", "hour"): fmt.Sprint(s.next())}
		s.request(func(ctx context.Context) error { return b.SetData(ctx, client.ModOptions, pairs) })
	}
}

func (s *seat) reinforce(army client.Army) {
	wave, err := s.battle.Reinforce(army, army.Agents)
	s.sent(wave, army, err)
}

func (s *seat) retreat() {
	s.retreated = true
	s.note(s.diary, retreated{})
	s.expect(pick(s.dice, s.battle.Retreat, s.battle.Surrender)(0))
}

// tryObject picks an object to change, which may be somebody else's.
func (s *seat) tryObject() client.ObjectID {
	id := client.ObjectID(s.dice.between(1, 4))
	ours := slices.ContainsFunc(s.battle.Objects(), func(o client.Object) bool { return o.ID == id && o.Owner == s.diary.client })
	if !ours {
		s.note(s.diary, touched{id})
	}
	return id
}

func (s *seat) caughtUpOnce() bool {
	return s.live || slices.ContainsFunc(s.entries, func(e entry) bool { _, is := e.what.(client.CaughtUp); return is })
}

func (s *seat) sent(wave client.Wave, army client.Army, err error) {
	s.expect(err)
	if err == nil {
		s.note(s.diary, sentWave{wave, army})
	}
}

// remark is for the journal alone.
func (s *seat) remark(format string, args ...any) { s.note(s.diary, fmt.Sprintf(format, args...)) }
