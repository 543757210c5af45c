package server

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/netsim"
	"github.com/battlesync/battlesync/server/internal/status"
)

func playing(animation int32) client.Stance {
	return client.Stance{MainHand: 1, Channels: [2]client.Channel{1: {Animation: animation, Flags: uint64(animation) << 50}}}
}

func (g *game) stanceOf(w *rig, tag uint32) client.Stance {
	agents := g.battle.Agents()
	place := slices.IndexFunc(agents, func(a client.Agent) bool { return a.Tag == tag })
	if place < 0 {
		w.Fatalf("no agent has the tag %d", tag)
	}
	return agents[place].Stance
}

func TestStancesSpendNoneOfTheAllowanceForSwings(t *testing.T) {
	const men, framesPerChange = 400, 5
	onRig(t, Config{}, func(w *rig) {
		a, b := w.dial(), w.dial()
		w.meet(a, b, "Sargot")
		a.enter(w, army(men, 0))
		b.enter(w, army(5, 1000))
		w.play(3 * time.Second)
		frame := 0
		a.onTick = func() {
			frame++
			for man := range men {
				testkit.Must(w, a.battle.SetStance(client.Index(man), playing(int32(1+(frame+man)/framesPerChange%40))))
			}
			for blow := range 5 {
				a.strike(w, client.Index((5*frame+blow)%men), men, 0)
			}
		}
		w.play(10 * time.Second)
		a.onTick = nil
		w.play(time.Second)
		expect(w, "refusals", len(eventsOf[client.Refused](a)), 0)
		expect(w, "hits", len(eventsOf[client.Hurt](b)), 5*frame)
		if got, made := len(eventsOf[client.StanceChanged](b)), men*frame/framesPerChange; got < made {
			w.Errorf("%d changes of %d arrived", got, made)
		}
		for tag := range uint32(men) {
			expect(w, "the last stance", b.stanceOf(w, tag), a.stanceOf(w, tag))
		}
	})
}

func TestAStanceIsPlayedAtTheViewsTimeWithItsProgress(t *testing.T) {
	const duration = 2 * time.Second
	onRig(t, Config{}, func(w *rig) {
		a, b := w.duel()
		var began time.Time
		var running client.Stance
		a.onTick = func() {
			running.Channels[0].Progress = uint16(math.MaxUint16 * min(time.Since(began).Seconds()/duration.Seconds(), 1))
			testkit.Must(w, a.battle.SetStance(0, running))
		}
		// The first time through, the owner's client learns how long it lasts.
		for _, animation := range []int32{7, 8, 7} {
			running.Channels[0].Animation, began = animation, time.Now().Add(frameTime)
			w.play(time.Second)
		}
		expect(w, "changes, with no word of progress", len(eventsOf[client.StanceChanged](b)), 3)

		running.Channels[1].Animation = 9
		changedAt := time.Now().Add(frameTime)
		for len(eventsOf[client.StanceChanged](b)) == 3 {
			w.play(frameTime)
		}
		changed := last[client.StanceChanged](w, b)
		late := b.battle.ViewTime(time.Now()).Sub(changed.At)
		if late < 0 || late > frameTime || changed.At.Sub(changedAt).Abs() > frameTime {
			w.Errorf("a change of %v is dated %v, and played %v after that", changedAt, changed.At, late)
		}
		if progress := float64(changed.Stance.Channels[0].Progress) / math.MaxUint16; math.Abs(progress-0.5) > 0.04 {
			w.Errorf("the other channel is %.2f of the way through, want half", progress)
		}
	})
}

func TestStancesHoldThroughABreakAndItsHandovers(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, b := w.duel()
		ally := w.join(a.battle.ID(), client.Attackers, army(1, 300))
		w.play(2 * time.Second)
		expectAll := func(when string, want client.Stance, games ...*game) {
			for _, g := range games {
				expect(w, when, g.stanceOf(w, 100), want)
			}
		}
		testkit.Must(w, a.battle.SetStance(0, playing(1)))
		w.play(time.Second)
		a.cut()
		testkit.Must(w, a.battle.SetStance(0, playing(2)))
		w.play(8 * time.Second)
		expectAll("after the handover", playing(1), ally, b)
		testkit.Must(w, ally.battle.SetStance(eventsOf[client.Acquired](ally)[2].Agent, playing(3)))
		w.play(time.Second)
		a.mend()
		w.play(5 * time.Second)
		expectAll("once its player is back", a.stanceOf(w, 100), ally, b)
		testkit.Must(w, a.battle.SetStance(0, playing(4)))
		w.play(time.Second)
		expectAll("in the end", playing(4), a, ally, b)
	})
}

func TestAPlacedManIsNeverSeenOnHisWay(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, b := w.dial(), w.dial()
		w.meet(a, b, "Sargot")
		testkit.Must(w, errors.Join(a.battle.Enter(army(1, 0)), b.battle.Enter(army(1, 1))))
		w.play(2 * time.Second)
		seen := map[float64]int{}
		b.onTick = func() { seen[b.sees(1).Position.X]++ }
		for try := range 20 {
			time.Sleep(frameTime / 7) // frames fall anywhere between ticks
			if try%5 == 4 {
				a.frozen = true
				w.play(10 * time.Second)
				a.frozen = false
			}
			testkit.Must(w, a.battle.Move(0, client.Pose{Position: client.Vec3{X: float64(90 * (1 - try%2))}}))
			w.play(time.Second)
		}
		if len(seen) != 2 || seen[0] == 0 || seen[90] == 0 || len(eventsOf[client.Corrected](a)) > 0 {
			w.Errorf("he was seen at %v, and corrected %d times", seen, len(eventsOf[client.Corrected](a)))
		}
	})
}

func TestAStalledGamesHorseStandsWhereItStopped(t *testing.T) {
	const metresPerS = 13
	for _, keepsTime := range []bool{false, true} {
		onRig(t, Config{}, func(w *rig) {
			a, b := w.dial(), w.dial()
			w.meet(a, b, "Sargot")
			a.enter(w, client.Army{Agents: []client.Recruit{{Kind: client.Horse, Health: 200}, {Health: 100, Mounted: true}}})
			b.enter(w, army(1, 5))
			w.play(2 * time.Second)
			var pose client.Pose
			a.onTick = func() {
				pose.Position.X += metresPerS * frameTime.Seconds()
				testkit.Must(w, a.battle.Move(0, pose))
			}
			w.play(2 * time.Second)

			farthestM := 0.0
			a.frozen, b.onTick = true, func() { farthestM = max(farthestM, b.sees(1).Position.X-pose.Position.X) }
			w.play(time.Second / 2)
			for range 7 {
				if offM := max(b.sees(1).Position.Distance(pose.Position), b.sees(2).Position.Distance(pose.Position)); offM > 0.02 {
					w.Errorf("horse or rider is shown %.2f m from where they stopped", offM)
				}
				w.play(time.Second / 2)
			}
			if farthestM > 1 {
				w.Errorf("it was shown %.1f m beyond", farthestM)
			}

			if keepsTime {
				pose.Position.X += 4 * metresPerS
			}
			a.frozen = false
			w.play(2 * time.Second)
			expect(w, "corrections", len(eventsOf[client.Corrected](a)), 0)
		})
	}
}

func TestTheHostIsToldOfTheUploadThatWasFound(t *testing.T) {
	var log bytes.Buffer
	onRig(t, Config{Log: zerolog.New(zerolog.SyncWriter(&log))}, func(w *rig) {
		a, b := w.dial(), w.dial()
		narrow := slowLink
		narrow.Shared = &netsim.Bottleneck{RateKbps: 600, Queue: time.Second}
		w.meet(a, b, "Sargot")
		for _, g := range []*game{a, b} {
			g.socket.SetLinks(slowLink, narrow)
			roster := army(200, 0)
			for i := range roster.Agents {
				roster.Agents[i].Visuals = slices.Repeat([]byte{byte(i), byte(g.ID())}, 4000)
			}
			g.enter(w, roster)
		}
		w.play(20 * time.Second)
		if kbps := get[status.Status](w, "/api/status").FoundUploadKbps; kbps < 500 || kbps > 660 {
			w.Errorf("the status has %d kbit/s", kbps)
		}
	})
	if lines := strings.Count(log.String(), "the line to the players is full"); lines != 1 {
		t.Errorf("it is logged %d times", lines)
	}
}
