package roam

import (
	"context"
	cryptorand "crypto/rand"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/battlesync/battlesync/client"
)

// The bots' map has one battlefield, and a town for each of them.
const (
	fieldName, fieldTerrain, fieldScene = "bench field", "bench plain", "bench_plain"
	placeName, placeScene               = "tavern", "bench_tavern"
)

// lobby is one campaign, and the truth about it.
type lobby struct {
	*World
	code   string
	random *rand.Rand
	// members start with the owner, who announces first.
	members    []*bot
	byID       map[client.ID]*bot
	approaches map[[2]int]*rate.Limiter
	prizes     []*prize
	lootLying  []client.Loot
	lordsMet   int
}

func newLobby(w *World, number int) *lobby {
	return &lobby{
		// The code is not seeded, since a server remembers an earlier run's lobby and its loot.
		World: w, code: "bench-" + strings.ToLower(cryptorand.Text()[:12]), random: rand.New(rand.NewPCG(w.config.Seed, uint64(number))),
		byID: map[client.ID]*bot{}, approaches: map[[2]int]*rate.Limiter{},
	}
}

func (l *lobby) owner() *bot { return l.members[0] }

func (l *lobby) gather() error {
	var world client.World
	world.Terrains = []client.Battlefields{{Name: fieldTerrain, Scenes: []string{fieldScene}}}
	for _, b := range l.members {
		l.byID[b.id], world.Places = b, append(world.Places, b.town())
	}
	l.frames.Go(l.runFrames)
	if err := l.owner().arrive(); err != nil {
		return err
	}
	if err := l.ask(func(ctx context.Context) error { return l.owner().client.SetWorld(ctx, world) }); err != nil {
		return err
	}
	if err := together(l.World, l.members[1:], (*bot).arrive); err != nil {
		return err
	}
	// A bot that never sees the others is judged at the end.
	l.within(func() bool { return every(l.members, func(b *bot) bool { return len(b.tree) >= 2*len(l.members) }) })
	return nil
}

func (b *bot) arrive() error {
	for _, request := range []func(context.Context) error{
		func(ctx context.Context) error { _, err := b.client.Announce(ctx, b.code, ""); return err },
		func(ctx context.Context) error { return b.client.SetCharacter(ctx, b.character()) },
		func(ctx context.Context) error { return b.client.ShowItems(ctx, map[string]string{"banner": b.name}) },
		func(ctx context.Context) error { return b.client.Subscribe(ctx, "lobby") },
	} {
		if err := b.ask(request); err != nil {
			return fmt.Errorf("%s: %w", b.name, err)
		}
	}
	return nil
}

func (l *lobby) runFrames() {
	ticker := time.NewTicker(frameInterval)
	defer ticker.Stop()
	for running := true; running; {
		<-ticker.C
		l.turn.Lock()
		running = l.ctx.Err() == nil
		if running {
			for _, b := range l.members {
				b.frame(time.Now())
			}
		}
		l.turn.Unlock()
	}
}

func (l *lobby) shuffled(bots []*bot) (shuffled []*bot) {
	for _, i := range l.random.Perm(len(bots)) {
		shuffled = append(shuffled, bots[i])
	}
	return shuffled
}

// about returns a span within a third of the given one.
func (l *lobby) about(span time.Duration) time.Duration {
	return span*2/3 + time.Duration(l.random.Int64N(int64(span*2/3)))
}
