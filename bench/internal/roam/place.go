package roam

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/netcode/wire"
)

// A visitor's hero walks from a door to the table at the origin, while a groom stays outside, far from everybody.
const doorM, tableM, stablesM = 5, 1, 45

func (b *bot) goTo(place client.Place) func(context.Context) (*client.Battle, error) {
	return func(ctx context.Context) (*client.Battle, error) {
		return b.client.Visit(ctx, place.Location, place.Name)
	}
}

// visit takes the cast to the town of its first, where no other story can be.
func (l *lobby) visit(cast []*bot) error {
	s := newScene(l)
	err := together(l.World, cast, func(b *bot) error {
		if err := s.admit(b, client.NoSide, b.goTo(cast[0].town())); err != nil {
			return err
		}
		sin, cos := math.Sincos(l.random.Float64() * 2 * math.Pi)
		out := func(m float64) client.Vec3 { return client.Vec3{X: m * cos, Y: m * sin} }
		return b.seat.enter([]client.Vec3{out(doorM), out(stablesM)}, []client.Vec3{out(tableM), out(stablesM)})
	})
	if err != nil {
		return err
	}
	if err := s.assemble(); err != nil {
		return err
	}
	l.pause(time.Duration(s.seats[0].hero().walkS() * float64(time.Second)))
	if err := together(l.World, s.seats, (*seat).dropPrize); err != nil {
		return err
	}
	s.settle()
	for _, p := range s.drops {
		if p.winner != nil {
			p.judge(cast)
		}
	}
	l.outcome.Visits += len(cast)
	if len(cast) == 1 {
		l.outcome.VisitsAlone++
	}
	return together(l.World, s.seats, func(st *seat) error {
		if lying := st.game.Drops(); len(lying) > 0 {
			st.bot.desync("still sees %s on the ground", lying[0].Item)
		}
		st.vacate()
		return l.ask(st.game.Leave)
	})
}

// dropPrize lays down a purse or the hero's weapon, for which all visitors then race.
func (st *seat) dropPrize() error {
	p := newPrize(fmt.Sprint("the prize of ", st.bot.name))
	drop := client.Drop{Tag: uint32(len(st.drops)), Item: p.item}
	st.drops = append(st.drops, p)
	seen := st.bot.post(kindDrop, p.item, st.inboxes(nil)...)
	if drop.Tag%2 == 0 {
		st.sent(st.game.PutDrop(drop))
	} else {
		st.sent(st.game.DropWeapon(st.indices[st.hero()], 0, drop))
	}
	err := st.await("a drop", seen.arrived)
	if err != nil {
		return err
	}
	var rivals []*bot
	for _, rival := range st.seats {
		rivals = append(rivals, rival.bot)
	}
	if p.winner, err = st.race(st.shuffled(rivals), wire.ReasonTaken, func(b *bot) error { return b.seat.pickUp(p) }); err != nil {
		return err
	}
	if len(rivals) > 1 {
		st.outcome.PickUpRaces++
	}
	st.within(func() bool { return every(rivals, p.knownTo) })
	return nil
}

// pickUp waits for the verdict, and returns a refusal as an error.
func (st *seat) pickUp(p *prize) error {
	const spareSlot = 1
	st.outcome.EventsSent++
	st.sent(st.game.PickUp(st.indices[st.hero()], p.id, spareSlot))
	err := st.await("the verdict on a pick-up", func() bool { _, judged := st.pickUps[p.id]; return judged })
	if reason := st.pickUps[p.id]; reason != "" {
		return &client.RefusedError{Reason: reason, Detail: "a pick-up was refused"}
	}
	return err
}

func (st *seat) onDropped(e client.ItemDropped) {
	st.inbox.receive(stream{kindDrop, e.By}, e.Item)
	if int(e.Tag) < len(st.drops) {
		st.drops[e.Tag].id = e.ID
	}
}

func (st *seat) onPickedUp(e client.PickedUp) {
	winner := st.seatOf(e.Winner)
	if int(e.Tag) >= len(st.drops) || winner == nil || winner.party == nil || st.game.Bodies[e.Agent] != winner.hero() {
		st.bot.desync("was told that %s of player %d picked up %s", nameOf(st.game.Bodies[e.Agent]), e.Winner, e.Item)
		return
	}
	p := st.drops[e.Tag]
	p.told[st.bot] = append(p.told[st.bot], e.Winner)
	if e.Ours {
		st.pickUps[e.ID] = ""
	}
}
