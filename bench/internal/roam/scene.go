package roam

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/battlesync/battlesync/client"
)

// scene is the truth about one battle, or one stay in a place.
type scene struct {
	*lobby
	seats    []*seat
	parties  []*party
	soldiers []*soldier
	drops    []*prize // by tag
	// assembledAt is when everybody had every soldier.
	assembledAt       time.Time
	talking, striking bool
	ending            bool // a side has been told to lose
	lastVariant       uint16
}

func newScene(l *lobby) *scene { return &scene{lobby: l} }

// admit seats a bot by a request that leads into the scene.
func (s *scene) admit(b *bot, side client.Side, request func(context.Context) (*client.Battle, error)) error {
	battle, err := fetch(s.World, request)
	if err != nil {
		return err
	}
	if len(s.seats) > 0 && battle.ID() != s.seats[0].game.ID() || battle.Side() != side {
		b.desync("was put on side %v of scene %d, and not where it asked", battle.Side(), battle.ID())
	}
	b.seat = newSeat(s, b, side, battle)
	s.seats = append(s.seats, b.seat)
	return nil
}

// muster makes a party whose soldiers walk from the gates to the posts.
func (s *scene) muster(owner *seat, side client.Side, gates, posts []client.Vec3) (*party, client.Army) {
	const swayM, swayMPerS = 0.5, 1.4
	p := &party{troop: fmt.Sprint("troop_", len(s.parties)+1), side: side, owner: owner}
	var army client.Army
	for i, post := range posts {
		man := &soldier{
			tag: uint32(len(s.soldiers)), party: p, health: fullHealth,
			bornAt: time.Now(), gate: gates[i], post: post, sway: newWander(s.random, swayM, swayMPerS),
		}
		p.soldiers, s.soldiers = append(p.soldiers, man), append(s.soldiers, man)
		army.Agents = append(army.Agents, man.recruit())
	}
	s.parties = append(s.parties, p)
	s.outcome.Agents += len(posts)
	return p, army
}

// assemble waits until everybody knows every soldier, and then starts the talk.
func (s *scene) assemble() error {
	err := s.await("the rosters", func() bool {
		return every(s.seats, func(st *seat) bool { return len(st.indices) == len(s.soldiers) })
	})
	s.assembledAt, s.talking = time.Now(), err == nil
	if len(s.seats) > 1 {
		lastIn := slices.MaxFunc(s.seats, func(a, b *seat) int { return a.enteredAt.Compare(b.enteredAt) })
		s.observe(JoinS, time.Since(lastIn.enteredAt).Seconds())
	}
	return err
}

// settle stops the talk and the blows, lets them arrive, and holds each roster against the truth.
func (s *scene) settle() {
	s.talking, s.striking = false, false
	s.within(func() bool {
		return every(s.seats, func(st *seat) bool { return len(st.claims) == 0 && st.inbox.drained() && st.hasTrueRoster() })
	})
	for _, st := range s.seats {
		if !st.hasTrueRoster() {
			st.bot.desync("has the wrong soldiers, owners or health in scene %d", st.game.ID())
		}
	}
}

func (st *seat) hasTrueRoster() bool {
	agents := st.game.Agents()
	standing := slices.DeleteFunc(slices.Clone(st.soldiers), func(man *soldier) bool { return !man.stands() })
	return len(agents) == len(standing) && every(agents, func(a client.Agent) bool {
		man := st.game.Bodies[a.Index]
		return man != nil && man.stands() && a.Tag == man.tag && a.Health == man.health &&
			a.Owner == man.party.owner.bot.id && a.Side == man.party.side && a.Troop == man.party.troop
	})
}

// inboxes returns those of all seats but one, which may be nil.
func (s *scene) inboxes(except *seat) (inboxes []*inbox) {
	for _, st := range without(s.seats, except) {
		inboxes = append(inboxes, st.inbox)
	}
	return inboxes
}

func (s *scene) seatOf(id client.ID) *seat {
	if i := slices.IndexFunc(s.seats, func(st *seat) bool { return st.bot.id == id }); i >= 0 {
		return s.seats[i]
	}
	return nil
}
