package roam

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/netcode/wire"
)

const fightSpan = 2 * time.Second

// armySizes are all different, so that no two clients number the soldiers alike.
var armySizes = []int{2, 3, 5, 8, 12}

// fight takes the seated bots through a battle to its result. The lord, if any, defends.
func (s *scene) fight(lord string, spectator *bot) error {
	data, err := s.setData()
	if err != nil {
		return err
	}
	if err := s.deploy(lord); err != nil {
		return err
	}
	if spectator != nil {
		if err := s.spectate(spectator); err != nil {
			return err
		}
	}
	if err := s.assemble(); err != nil {
		return err
	}
	err = s.await("the fighting to begin", func() bool {
		return every(s.seats, func(st *seat) bool { return st.game.Stage().Phase == client.Fighting })
	})
	if err != nil {
		return err
	}
	s.striking = true
	s.pause(s.about(fightSpan))
	s.settle()
	for _, st := range s.seats {
		if got := st.game.Data()[client.ModOptions]; !maps.Equal(got, data) {
			st.bot.desync("has the battle data %v, and not %v", got, data)
		}
	}
	return s.decide()
}

// leader waits for the stage to name one of the seats.
func (s *scene) leader(role func(client.Stage) client.ID) (st *seat, err error) {
	err = s.await("a host or a leader", func() bool {
		st = s.seatOf(role(s.seats[0].game.Stage()))
		return st != nil
	})
	return st, err
}

func (s *scene) setData() (map[string]string, error) {
	host, err := s.leader(func(stage client.Stage) client.ID { return stage.Host })
	if err != nil {
		return nil, err
	}
	data := map[string]string{"host": host.bot.name, "weather": fmt.Sprint(s.random.Uint32())}
	s.outcome.BattleDataWrites++
	return data, s.ask(func(ctx context.Context) error { return host.game.SetData(ctx, client.ModOptions, data) })
}

// line returns posts that face the other side's, from the middle outwards.
func line(side client.Side, men int) (posts []client.Vec3) {
	const halfGapM, fileM = 0.7, 0.8
	x := halfGapM
	if side == client.Attackers {
		x = -x
	}
	for i := range men {
		posts = append(posts, client.Vec3{X: x, Y: fileM * float64((i+1)/2*(i%2*2-1))})
	}
	return posts
}

func (s *scene) deploy(lord string) error {
	sizes := s.random.Perm(len(armySizes))
	for i, st := range s.seats {
		posts := line(st.side, armySizes[sizes[i]])
		if err := st.enter(posts, posts); err != nil {
			return err
		}
	}
	if lord != "" {
		leader, err := s.leader(func(stage client.Stage) client.ID {
			if stage.Phase == client.Loading { // the lead may pass on until everybody has entered
				return 0
			}
			return stage.DefendersLeader
		})
		if err != nil {
			return err
		}
		posts := line(client.Defenders, armySizes[sizes[len(s.seats)]])
		p, army := s.muster(leader, client.Defenders, posts, posts)
		if _, err := leader.game.FieldLord(lord, client.Defenders, army, p.soldiers); err != nil {
			return err
		}
	}
	return together(s.World, s.seats, func(st *seat) error { return st.game.Ready() })
}

func (s *scene) spectate(b *bot) error {
	id := s.seats[0].game.ID()
	if err := s.await("a battle in the tree", func() bool { return b.tree[leaf("battles", id)].Battle != nil }); err != nil {
		return err
	}
	if err := s.admit(b, client.NoSide, func(ctx context.Context) (*client.Battle, error) { return b.client.Spectate(ctx, id) }); err != nil {
		return err
	}
	s.outcome.Spectators++
	b.seat.enteredAt = time.Now()
	return b.seat.game.FocusAt(client.Vec3{})
}

// decide has one side lose in one of three ways, and wants everybody to get that result.
func (s *scene) decide() error {
	victors := s.parties[s.random.IntN(len(s.parties))]
	losers := slices.DeleteFunc(slices.Clone(s.parties), func(p *party) bool { return p.side == victors.side })
	reason := []client.Reason{wire.ReasonDefeat, wire.ReasonRetreat, wire.ReasonSurrender}[s.random.IntN(3)]
	if reason == wire.ReasonDefeat {
		s.rout(losers)
	}
	s.ending = true
	for _, p := range losers {
		switch champion := victors.soldiers[0]; reason {
		case wire.ReasonDefeat:
			victors.owner.swing(champion)
			victors.owner.hit(champion, p.soldiers[0], fullHealth)
		case wire.ReasonRetreat:
			s.fail(p.owner.game.Retreat(p.id))
		default:
			s.fail(p.owner.game.Surrender(p.id))
		}
	}
	s.within(func() bool { return every(s.seats, func(st *seat) bool { return st.game.Ended != nil }) })
	if slices.ContainsFunc(s.seats, func(st *seat) bool { return st.game.Ended == nil }) {
		return fmt.Errorf("%w for the result", errStalled)
	}
	var agreed *client.Result
	for _, st := range s.seats {
		switch result := &st.game.Ended.Result; {
		case st.game.Ended.Err != nil || result.Winner != victors.side || result.Reason != reason || !s.hasTrueCasualties(result):
			st.bot.desync("got %+v for a %s, with side %v the winner", *st.game.Ended, reason, victors.side)
		case agreed == nil:
			agreed = result
		case !reflect.DeepEqual(result, agreed):
			st.bot.desync("got the result %+v, and another %+v", *result, *agreed)
		}
		st.vacate()
	}
	s.outcome.Battles++
	return nil
}

// rout has all but the heroes flee.
func (s *scene) rout(parties []*party) {
	for _, p := range parties {
		for _, man := range p.soldiers[1:] {
			if man.stands() {
				man.routed = true
				s.fail(p.owner.game.Rout(p.owner.indices[man]))
			}
		}
	}
	s.settle()
}

func (s *scene) hasTrueCasualties(result *client.Result) bool {
	return len(result.Parties) == len(s.parties) && every(s.parties, func(p *party) bool {
		want := client.TroopCount{Troop: p.troop}
		for _, man := range p.soldiers {
			switch {
			case man.routed:
				want.Routed++
			case man.health > 0:
				want.Survivors++
			case man.isHero():
				want.Wounded++
			default:
				want.Killed++
			}
		}
		return slices.ContainsFunc(result.Parties, func(c client.Casualties) bool {
			return c.Side == p.side && slices.Equal(c.Troops, []client.TroopCount{want})
		})
	})
}
