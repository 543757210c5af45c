package console

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/cmd/battlesync/internal/console/record"
	"github.com/battlesync/battlesync/cmd/battlesync/internal/console/troops"
	"github.com/battlesync/battlesync/internal/standin"
	"github.com/battlesync/battlesync/netcode/wire"
)

const frameTime = time.Second / 30

// scene is the battle or the place that the player is in, with its game loop.
type scene struct {
	*client.Battle
	console *Console
	self    client.ID
	done    chan struct{} // closed after its last event
	// Only the goroutine that runs the commands uses these, once the scene is open.
	ignored wire.Topics
	lastTag uint32
	// shotDamages has the most that each missile may claim.
	shotDamages map[client.Shot]int

	// mu is held for each frame.
	mu     sync.Mutex
	game   *troops.Game
	troops *troops.Troops
	news   objectNews
	// troopOffers are those that are open, oldest first.
	troopOffers []client.TroopOffer
	// stalled skips the frames.
	stalled bool
	// watch sees each event after it is printed.
	watch func(client.Event)
}

// open makes a battle the present scene, and starts its game loop.
func (c *Console) open(battle *client.Battle, ignored wire.Topics) record.Fields {
	if battle.HasEntered() {
		_ = battle.Resume() // it fails only for a spectator, who has just entered
	}
	self := c.player.ID()
	s := &scene{Battle: battle, console: c, self: self, done: make(chan struct{}), ignored: ignored, shotDamages: map[client.Shot]int{}, news: objectNews{}}
	s.game = standin.New[struct{}](battle, s)
	s.troops = troops.New(s.game, self)
	c.lobby.catchUp()
	c.remember(func(m *memory) { m.scene, m.seat = s, 0 })
	c.announce(inScene, record.SceneOpened, record.Seat(battle))
	c.inScenes.Go(func() {
		defer close(s.done)
		frames := time.NewTicker(frameTime)
		defer frames.Stop()
		for s.game.Ended == nil {
			<-frames.C
			s.betweenFrames(s.frame)
		}
	})
	return record.Of("battle", battle.ID())
}

func (s *scene) frame() {
	if !s.stalled {
		s.game.Frame(time.Now())
	}
}

func (s *scene) Hear(event client.Event) {
	s.troops.Observe(event)
	printed, prints := event, true
	switch e := event.(type) {
	case client.Ended:
		s.troops.Halt()
		s.console.close(s, e)
	case client.ObjectChanged:
		printed, prints = s.news.hear(e, time.Now())
	case client.Hurt:
		s.news.hurt(e)
	case client.Mustered:
		s.answerMuster(e)
	case client.TroopsOffered:
		s.troopOffers = append(s.troopOffers, e.Offer)
	case client.TroopOfferEnded:
		s.troopOffers = slices.DeleteFunc(s.troopOffers, func(offer client.TroopOffer) bool { return offer == e.Offer })
	}
	if prints {
		s.announce(printed)
	}
	if s.watch != nil {
		s.watch(event)
	}
}

func (s *scene) announce(event client.Event) {
	name, fields := record.Event(event)
	s.console.announce(inScene, name, fields)
}

func (s *scene) Play(now time.Time) {
	arrivals, err := s.troops.Step(now)
	if err != nil && !errors.Is(err, client.ErrNotOwned) { // an agent may change hands within a frame
		s.console.end(err)
	}
	for _, arrival := range arrivals {
		if arrival.Object != 0 {
			s.console.announce(inScene, record.ObjectArrived, record.Of("object", arrival.Object, "at", record.Position(arrival.At)))
		} else {
			s.console.announce(inScene, record.Arrived, record.Of("agent", arrival.Agent, "at", record.Position(arrival.At), "deck", record.Optional(arrival.Deck)))
		}
	}
	for _, event := range s.news.due(now) {
		s.announce(event)
	}
}

func (c *Console) close(s *scene, end client.Ended) {
	c.remember(func(m *memory) {
		if m.scene == s {
			m.scene = nil
		}
		if end.Err == nil {
			m.result = &end.Result
		}
	})
}

func (s *scene) betweenFrames(act func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	act()
}

func (s *scene) underWay() (underWay bool) {
	s.betweenFrames(func() { underWay = s.troops.UnderWay() })
	return underWay
}

// verdict is what an event says of a request.
type verdict struct {
	fields record.Fields
	err    error
}

// ask makes a request that the server answers with an event, and waits until judge knows that event.
// Both functions run between frames.
func (s *scene) ask(ctx context.Context, request func() error, judge func(client.Event) *verdict) (_ record.Fields, err error) {
	verdicts := make(chan *verdict, 1)
	s.betweenFrames(func() {
		if err = request(); err == nil {
			s.watch = func(event client.Event) {
				if v := judge(event); v != nil {
					verdicts <- v
					s.watch = nil
				}
			}
		}
	})
	if err != nil {
		return nil, err
	}
	defer s.betweenFrames(func() { s.watch = nil })
	select {
	case v := <-verdicts:
		return v.fields, v.err
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-s.done:
	}
	if len(verdicts) == 0 {
		return nil, refuse(reasonNotInScene, "the scene ended before the answer came")
	}
	v := <-verdicts
	return v.fields, v.err
}

// ruling is no verdict if the server only observes, since the request then goes through.
func ruling(e client.Refused) *verdict {
	if e.Observed {
		return nil
	}
	return &verdict{err: brokenRule("the server refused it", e.Reason, e.Value, e.Limit)}
}

func brokenRule(what string, reason client.Reason, value, limit float64) error {
	if value == 0 && limit == 0 {
		return refuse(reason, "%s", what)
	}
	return refuse(reason, "%s: it measured %.6g, and the limit is %.6g", what, value, limit)
}

// needsScene makes a handler of a command that works only in a scene.
func needsScene(run func(*call, *scene) (record.Fields, error)) handler {
	return func(c *call) (record.Fields, error) {
		if s := c.recall().scene; s != nil {
			return run(c, s)
		}
		if c.pending.waiting() {
			return nil, refuse(reasonNotInScene, "%s is still waiting; wait scene_opened holds a script until there is a scene", c.pending.command)
		}
		return nil, refuse(reasonNotInScene, "you are in no battle or place")
	}
}
