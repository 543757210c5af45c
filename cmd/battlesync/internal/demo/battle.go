package demo

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/standin"
)

const (
	// A side breaks when it is down to this share of its men. After lastStandS, the weaker one does.
	breakingShare = 0.3
	lastStandS    = 100
	flightS       = 7
)

// battle is what the bots of one battle share. One goroutine plays them all.
type battle struct {
	Demo
	location string
	random   *rand.Rand
	bots     []*bot
	soldiers []*soldier // by tag
	failure  error

	nowS, beganS float64
	fighting     bool
	// beaten is the side that has been running since brokeAtS, or NoSide.
	beaten   client.Side
	brokeAtS float64
}

func (d Demo) newBattle(number int) *battle {
	return &battle{Demo: d, location: locations[number%len(locations)], random: rand.New(rand.NewPCG(d.Seed, uint64(number)))}
}

func (f *battle) fight(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	players, present, err := f.gather(ctx)
	defer standin.Dismiss(players)
	if err != nil || len(players) < 2 { // too few may play until a ban is lifted
		return err
	}
	scenes, err := standin.Meet(ctx, players, f.location)
	if err != nil {
		return err
	}
	for seat, scene := range scenes {
		f.bots = append(f.bots, newBot(f, seat, present[seat], players[seat], scene))
	}
	f.play(ctx)
	if !f.fighting && !slices.ContainsFunc(f.bots, (*bot).isRemoved) {
		f.fail(errors.New("the battle did not start"))
	}
	return f.failure
}

func (f *battle) play(ctx context.Context) {
	frames, epoch := time.NewTicker(frameInterval), time.Now()
	defer frames.Stop()
	for ctx.Err() == nil && f.failure == nil && slices.ContainsFunc(f.bots, (*bot).isPlaying) {
		<-frames.C
		now := time.Now()
		f.nowS = now.Sub(epoch).Seconds()
		if !f.fighting && !slices.ContainsFunc(f.bots, func(b *bot) bool { return b.failure == nil && b.game.Stage().Phase != client.Fighting }) {
			f.fighting, f.beganS = true, f.nowS
		}
		if f.fighting && f.beaten == client.NoSide {
			f.weighSides()
		}
		for _, b := range f.bots {
			b.frame(now)
		}
	}
}

func (f *battle) fail(err error) { f.failure = cmp.Or(f.failure, err) }

// sinceS is the time since the fighting began.
func (f *battle) sinceS() float64 { return f.nowS - f.beganS }

func (f *battle) weighSides() {
	men, standing := map[client.Side]float64{}, map[client.Side]float64{}
	for _, s := range f.soldiers {
		if s.Kind == client.Foot {
			men[s.side]++
			if !s.gone {
				standing[s.side]++
			}
		}
	}
	weaker := slices.MinFunc([]client.Side{client.Attackers, client.Defenders}, func(a, b client.Side) int { return int(standing[a] - standing[b]) })
	if standing[weaker] < breakingShare*men[weaker] || f.sinceS() > lastStandS {
		f.beaten, f.brokeAtS = weaker, f.nowS
	}
}
