package simulation

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/standin"
)

// seat is a game's stay in a scene. Its picture comes from events alone, as docs/client.md tells a game to build it.
type seat struct {
	*game
	*diary
	battle *standin.Game[client.Recruit]

	loadedAt, readyAt time.Duration
	entered, ready    bool
	// live is set from a CaughtUp until an Interrupted.
	live    bool
	stage   client.Stage
	puppets map[client.Index]*puppet
	fighter
	rafting
	playing
}

// puppet is an agent in a game's picture.
type puppet struct {
	*soldier
	index client.Index
	looks
	ours bool
	// party is as the game last looked it up.
	party client.Party
	// pose and goal count while it is ours.
	pose client.Pose
	goal client.Vec3
	// onRaft counts while it is aboard.
	aboard bool
	onRaft client.Pose
	// shownAs is the number in the flags that it was last shown with.
	shownAs uint16
	// These are set while its game awaits the answer.
	leaving, mounting, dropping bool
	// It may attack, and heal itself, from these battle times on.
	attacksAt, healsAt time.Duration
}

// looks is what events say of an agent.
type looks struct {
	health  int
	mounted bool
	mount   client.Index
	stance  client.Stance
	visuals string
}

func looksOf(a client.Agent) looks {
	return looks{a.Health, a.Mounted, a.Mount, a.Stance, string(a.Visuals)}
}

func (g *game) takeSeat(b *client.Battle) {
	s := &seat{game: g, diary: g.openDiary(b.ID()), puppets: map[client.Index]*puppet{}, playing: playing{scale: 1}}
	s.battle = standin.New[client.Recruit](b, s)
	s.place, s.watching = b.Place() != "", b.Place() == "" && b.Side() == client.NoSide
	s.loadedAt = g.now() + g.dice.spanMs(0, pick(g.dice, 300, 300, 4000))
	s.readyAt = s.loadedAt + g.dice.spanMs(0, 1500)
	g.seat = s
}

func (s *seat) Hear(event client.Event) {
	if changed, is := event.(client.ObjectChanged); is && changed.Moved { // too many to keep
		s.lastEventAt = s.now()
	} else {
		s.hear(s.diary, event)
	}
	s.onEvent(event)
}

func (s *seat) Play(time.Time) {
	if s.seat != s || s.now() < s.loadedAt {
		return
	}
	if !s.entered {
		s.enter()
	}
	if !s.ready && !s.watching && s.now() >= s.readyAt {
		s.ready = true
		s.expect(s.battle.Ready())
	}
	s.play()
}

// expect takes the error of a call that the documentation says must work.
func (s *seat) expect(err error) {
	if err != nil {
		s.note(s.diary, surprise{err})
	}
}

func (s *seat) enter() {
	s.entered = true
	switch {
	case s.watching && s.battle.Resume() != nil:
		_ = s.battle.Enter(client.Army{}, nil) // fails after Spectate, which has entered
	case s.watching:
	case s.battle.HasEntered():
		s.resumed = true
		s.expect(s.battle.Resume())
	default:
		roster := s.raiseRoster()
		s.note(s.diary, sentWave{0, roster})
		s.expect(s.battle.Enter(roster, roster.Agents))
	}
}

func (s *seat) leave() {
	s.seat, s.seeking = nil, true
	g := s.game
	g.task(10*time.Second, func(ctx context.Context) func() {
		_ = s.battle.Leave(ctx) // after a break it takes effect all the same
		return func() { g.seeking = false }
	})
}

func (s *seat) onEvent(event client.Event) {
	switch e := event.(type) {
	case client.StageChanged:
		s.stage = e.Stage
	case client.TimeScaleChanged:
		s.scale = e.Scale
	case client.ObjectChanged:
		if e.ID == raftID {
			s.onRaft(e)
		}
	case client.Interrupted:
		s.live = false
	case client.Refused:
		if e.Subject == client.OfObject && e.Object == raftID {
			s.onRaftRefused()
		}
		s.onRefused(e)
	case client.ItemDropped:
		if e.FromAgent {
			s.change(e.Agent, func(p *puppet) { p.dropping = false })
		}
	case client.CaughtUp:
		s.live = true
		for _, index := range e.Changed {
			if a, alive := s.battle.Agent(index); alive {
				s.note(s.diary, reread{a})
				s.change(index, func(p *puppet) { p.health, p.mounted, p.mount, p.stance = a.Health, a.Mounted, a.Mount, a.Stance })
			}
		}
	case client.Ended:
		s.seat = nil
	case client.Fielded:
		s.onFielded(e)
	case client.Spawned:
		s.create(e.Index, e.Troop).looks = looksOf(e.Agent)
	case client.VisualsArrived:
		s.change(e.Agent, func(p *puppet) { p.visuals = string(e.Visuals) })
	case client.Removed:
		delete(s.puppets, e.Agent)
		for _, p := range s.puppets {
			if p.mounted && p.mount == e.Agent {
				p.mounted, p.mount = false, 0
			}
		}
	case client.Hurt:
		if !e.Blocked && e.Object == 0 {
			s.change(e.Victim, func(p *puppet) { p.health = e.Health })
		}
	case client.Mounted:
		s.change(e.Rider, func(p *puppet) {
			p.mounted, p.mount, p.mounting = e.On, 0, false
			if e.On {
				p.mount = e.Horse
			}
		})
	case client.StanceChanged:
		s.change(e.Agent, func(p *puppet) { p.stance = e.Stance })
	case client.Acquired:
		s.change(e.Agent, func(p *puppet) { p.ours, p.pose, p.goal, p.aboard = true, e.Pose, e.Pose.Position, false })
	case client.Relinquished:
		s.change(e.Agent, func(p *puppet) { p.ours, p.leaving, p.mounting = false, false, false })
	case client.Corrected:
		s.change(e.Agent, func(p *puppet) { p.pose, p.aboard = e.To, false })
	}
}

func (s *seat) onRefused(e client.Refused) {
	switch e.Subject {
	case client.OfMount:
		s.change(e.Agent, func(p *puppet) { p.mounting = false })
	case client.OfDrop:
		s.change(e.Agent, func(p *puppet) { p.dropping = false })
	}
}

func (s *seat) onFielded(e client.Fielded) {
	accepted := maps.Collect(s.battle.Fielded(e))
	for index, r := range s.battle.Fielded(e) {
		p := s.create(index, r.Troop)
		p.ours, p.pose, p.goal, p.looks = true, r.Pose, r.Pose.Position, looks{health: r.Health, visuals: string(r.Visuals)}
		if _, hasHorse := accepted[e.First+client.Index(r.Mount)]; r.Mounted && hasHorse {
			p.mounted, p.mount = true, e.First+client.Index(r.Mount)
		}
	}
}

func (s *seat) create(index client.Index, name string) *puppet {
	s.note(s.diary, created{index, name})
	s.names[index] = name
	s.puppets[index] = &puppet{soldier: s.soldiers[name], index: index}
	return s.puppets[index]
}

func (s *seat) change(index client.Index, change func(*puppet)) {
	if p := s.puppets[index]; p != nil {
		change(p)
	}
}

// sortedPuppets keeps the order of a map out of the game's choices.
func (s *seat) sortedPuppets() (all []*puppet) {
	for _, index := range slices.Sorted(maps.Keys(s.puppets)) {
		all = append(all, s.puppets[index])
	}
	return all
}
