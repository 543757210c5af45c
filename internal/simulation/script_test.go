package simulation

import (
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/netcode/netsim"
	"github.com/battlesync/battlesync/server"
)

const (
	stormCount = 3
	// One seed in largeEvery has large armies.
	largeEvery = 4
	frameSpan  = time.Second / 30
)

// script is all that follows from the seed alone, whatever the server and the games make of it.
type script struct {
	config           server.Config
	players, maxArmy int
	// largeArmies is how many rosters are to have over manyAgents.
	largeArmies int
	storms      [stormCount]storm
}

type storm struct {
	frames int
	cues   map[int][]cue // by frame
}

// cue is something that befalls a player: a weather or a mishap.
type cue struct {
	player int
	what   any
}

type mishap struct {
	kind string
	// span is how long the game stays down, or stands still.
	span time.Duration
}

const (
	crash      = "crash"
	quit       = "quit"
	stall      = "stall"
	newAddress = "new address"
	kick       = "kick"
	summons    = "summons"
	abort      = "abort"
)

// dice is a seeded source. Each user has its own, so that none shifts another's throws.
type dice struct{ *rand.Rand }

func newDice(seed, stream uint64) dice { return dice{rand.New(rand.NewPCG(seed, stream))} }

func (d dice) chance(p float64) bool { return d.Float64() < p }

// every is true about once in so many seconds of frames.
func (d dice) every(seconds float64) bool { return d.chance(frameSpan.Seconds() / seconds) }

func (d dice) between(least, most int) int { return least + d.IntN(most-least+1) }

func (d dice) spanMs(least, most int) time.Duration {
	return time.Duration(d.between(least*1000, most*1000)) * time.Microsecond
}

func pick[T any](d dice, from ...T) T { return from[d.IntN(len(from))] }

func framesIn(span time.Duration) int { return int(span/frameSpan) + 1 }

func newScript(seed uint64) script {
	d, rules := newDice(seed, 0), battle.DefaultRules()
	rules.MaxAgents, rules.HealPerS, rules.FriendlyFire = pick(d, 30, 80, 2040), 50, d.chance(0.7)
	rules.TimeControl = pick(d, battle.Everybody, battle.TheHost)
	rules.LoadWait, rules.DeployTime = d.spanMs(1000, 6000), d.spanMs(1000, 6000)
	s := script{
		players: d.between(3, 6), maxArmy: pick(d, 3, 8, 8, 20),
		config: server.Config{
			Rules: &rules, TickRateHz: pick(d, 10, 20, 30, 30, 30, 60), BudgetKbps: pick(d, 64, 200, 1000, 1000, server.NoBudget),
			UploadKbps: pick(d, 0, 0, 0, 400), Timeout: d.spanMs(3000, 5000), Grace: d.spanMs(6000, 40_000),
			DialogTimeout: 5 * time.Second, EncounterTimeout: 8 * time.Second,
		},
	}
	if seed%largeEvery == 0 {
		s.largeArmies, rules.MaxAgents = d.between(2, 3), battle.DefaultRules().MaxAgents
	}
	serversDice := newDice(seed, 3)
	for i := range s.storms {
		st := &s.storms[i]
		st.frames, st.cues = framesIn(d.spanMs(15_000, 30_000)), map[int][]cue{}
		if d.chance(0.7) {
			st.add(framesIn(time.Second/2), 0, mishap{kind: summons})
		}
		for player := range s.players {
			st.addWeather(d, player)
			st.addMishaps(d, player)
		}
		st.addServerMishaps(serversDice)
	}
	return s
}

func (s *storm) add(frame, player int, what any) {
	s.cues[frame] = append(s.cues[frame], cue{player, what})
}

func (s *storm) addMishaps(d dice, player int) {
	for frame := range s.frames {
		for _, m := range []struct {
			kind   string
			everyS float64
			mostMs int
		}{{crash, 50, 15_000}, {quit, 150, 5000}, {stall, 40, 6000}, {newAddress, 25, 0}, {kick, 400, 0}, {summons, 60, 0}, {abort, 400, 0}} {
			if d.every(m.everyS) {
				s.add(frame, player, mishap{m.kind, d.spanMs(0, m.mostMs)})
			}
		}
	}
}

// addWeather strings spells together. Each may spoil one direction or both.
func (s *storm) addWeather(d dice, player int) {
	usual := netsim.Link{Delay: d.spanMs(2, 120), Jitter: d.spanMs(0, 15), Loss: pick(d, 0, 0.01, 0.04)}
	for frame := 0; frame < s.frames; {
		bad, w, span := usual, weather{kind: "fair", up: usual, down: usual}, d.spanMs(500, 5000)
		switch d.IntN(12) {
		case 0, 1:
			w.kind, bad.Loss = "bursts of loss", pick(d, 0.7, 1)
		case 2:
			w.kind, bad.Duplication = "duplication", 0.5
		case 3:
			w.kind, bad.Jitter = "reordering", d.spanMs(50, 400)
		case 4:
			w.kind, w.damage = "damage", pick(d, 0.1, 0.4)
		case 5, 6:
			w.kind, bad.Loss, span = "outage", 1, d.spanMs(500, 9000)
		case 7, 8:
			w.kind, bad.RateKbps, bad.Queue, span = "narrow link", d.between(8, 80), d.spanMs(100, 1500), 2*span
		}
		directions, fair := d.IntN(4), weather{kind: "fair", up: usual, down: usual}
		if directions != 0 {
			w.up = bad
		}
		if directions != 1 {
			w.down = bad
		}
		end := frame + framesIn(span)
		for s.add(frame, player, w); w.kind == "bursts of loss"; s.add(frame, player, w) {
			gap := frame + d.between(1, 10)
			frame = gap + d.between(1, 15)
			if frame >= end {
				break
			}
			s.add(gap, player, fair)
		}
		frame = end
	}
}

func TestAScriptFollowsFromItsSeed(t *testing.T) {
	if !reflect.DeepEqual(newScript(1), newScript(1)) || reflect.DeepEqual(newScript(1), newScript(2)) {
		t.Error("one seed must give one script, and another seed another")
	}
}
