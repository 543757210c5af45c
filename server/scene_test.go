package server

import (
	"bytes"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/netsim"
	"github.com/battlesync/battlesync/netcode/wire"
)

func expectTags(w *rig, g *game, want map[client.Index]uint32) {
	w.Helper()
	agents := g.battle.Agents()
	if len(agents) != len(want) || slices.ContainsFunc(agents, func(a client.Agent) bool {
		return want[a.Index] != a.Tag || !slices.Equal(a.Visuals, []byte{byte(a.Tag)})
	}) {
		w.Errorf("got %+v, want %v", agents, want)
	}
}

func TestEachViewerHasItsOwnIndices(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, b := w.duel()
		wave, err := a.battle.Reinforce(army(1, 150))
		testkit.Must(w, errors.Join(err, b.battle.Withdraw(2, 3, 4)))
		a.strike(w, 0, 4, 30)
		w.play(time.Second)
		late := w.join(a.battle.ID(), client.Defenders, army(2, 50))
		w.play(2 * time.Second)

		fielded := last[client.Fielded](w, a)
		expect(w, "the wave", [2]uint32{uint32(fielded.Wave), uint32(fielded.First)}, [2]uint32{uint32(wave), 8})
		expectTags(w, a, map[client.Index]uint32{0: 100, 1: 101, 2: 102, 3: 200, 4: 201, 8: 150, 9: 50, 10: 51})
		expectTags(w, b, map[client.Index]uint32{0: 200, 1: 201, 5: 100, 6: 101, 7: 102, 8: 150, 9: 50, 10: 51})
		expectTags(w, late, map[client.Index]uint32{0: 50, 1: 51, 2: 100, 3: 101, 4: 102, 5: 200, 6: 201, 10: 150})
		hurt, _ := late.battle.Agent(6)
		expect(w, "the health that a late joiner gets", hurt.Health, 70)
	})
}

func TestEveryFieldOfAPoseReachesViewers(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, b := w.duel()
		for _, change := range []func(*client.Pose){
			func(p *client.Pose) { p.Position.X = 1.5 }, func(p *client.Pose) { p.Position.Y = -2 }, func(p *client.Pose) { p.Position.Z = 1.0 / 64 },
			func(p *client.Pose) { p.Yaw = -math.Pi / 2 }, func(p *client.Pose) { p.Pitch = math.Pi / 8 }, func(p *client.Pose) { p.MoveYaw = math.Pi / 4 },
			func(p *client.Pose) { p.Input[0] = -1 }, func(p *client.Pose) { p.Input[1] = 1.0 / 16 }, func(p *client.Pose) { p.Flags = 0xbeef },
		} {
			pose := a.sees(1)
			change(&pose)
			testkit.Must(w, a.battle.Move(1, pose))
			w.play(1500 * time.Millisecond)
			expect(w, "the pose", b.sees(6), pose)
		}
		_, err := a.battle.Act(client.Action{Agent: 1, Kind: client.Block, Variant: 9})
		testkit.Must(w, err)
		sentAt := time.Now()
		w.play(time.Second)
		acted := last[client.Acted](w, b)
		expect(w, "the action", acted.Action, client.Action{Agent: 6, Kind: client.Block, Variant: 9})
		expect(w, "its place", acted.Pose, client.Pose{Position: a.sees(1).Position, Yaw: -math.Pi / 2, Pitch: math.Pi / 8})
		expect(w, "its time is right to a tick", sentAt.Sub(acted.At).Abs() <= frameTime, true)
	})
}

func TestJumpOnASlowLinkIsCorrectedExactlyOnce(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, b := w.duel()
		var pose client.Pose
		obeyed, farthestSeenM := 0, 0.0
		a.onTick = func() {
			for _, correction := range eventsOf[client.Corrected](a)[obeyed:] {
				pose.Position = correction.To.Position
				obeyed++
			}
			pose.Position.Y += 0.1
			testkit.Must(w, a.battle.Move(0, pose))
		}
		b.onTick = func() { farthestSeenM = max(farthestSeenM, b.sees(5).Position.X) }
		w.play(5 * time.Second)
		pose.Position.X += 100
		w.play(5 * time.Second)
		expect(w, "corrections", obeyed, 1)
		expect(w, "the reason", last[client.Corrected](w, a).Reason, wire.ReasonTooFast)
		expect(w, "how much of the jump was seen", farthestSeenM, 0)
		expect(w, "it is seen to walk on", b.sees(5).Position.Distance(pose.Position) < 1.5, true)
		expect(w, "the counter", w.server.Stats().Refusals["too_fast"], 1)
	})
}

func TestStandingStillBanksNoTeleportButAnOutageCountsInFull(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, b := w.duel()
		w.play(time.Minute)
		testkit.Must(w, a.battle.Move(0, client.Pose{Position: client.Vec3{X: 8}}))
		w.play(time.Second)
		expect(w, "corrections after the teleport", len(eventsOf[client.Corrected](a)), 1)

		a.cut()
		var pose client.Pose
		a.onTick = func() { pose.Position.X += 0.3; testkit.Must(w, a.battle.Move(1, pose)) }
		w.play(3 * time.Second)
		a.mend()
		w.play(3 * time.Second)
		expect(w, "corrections after the outage", len(eventsOf[client.Corrected](a)), 1)
		expect(w, "the runner is seen", b.sees(6).Position.X > 45, true)
	})
}

func TestMovementThatOvertakesItsSpawnEndsUpRight(t *testing.T) {
	onRig(t, Config{BudgetKbps: 200}, func(w *rig) {
		a, b := w.duel()
		// The announcement of so large a wave takes seconds, and movement has its share of the link meanwhile.
		_, err := a.battle.Reinforce(army(1000, 1000))
		testkit.Must(w, err)
		a.onTick = func() {
			if len(eventsOf[client.Fielded](a)) == 2 {
				testkit.Must(w, a.battle.Move(1007, client.Pose{Position: client.Vec3{X: 2}}))
			}
		}
		w.play(15 * time.Second)
		expect(w, "where it is seen", b.sees(1007).Position.X, 2)
		expect(w, "refusals", len(w.server.Stats().Refusals), 0)
	})
}

func TestOnlyTheServersVerdictChangesHealth(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, b := w.duel()
		tooHard, fair := a.strike(w, 0, 3, 101), a.strike(w, 1, 3, 100)
		victim, _ := a.battle.Agent(3)
		expect(w, "health before the verdict", victim.Health, 100)
		w.play(time.Second)
		refused := last[client.Refused](w, a)
		refused.At = time.Time{}
		expect(w, "the refusal", refused, client.Refused{Subject: client.OfHit, Claim: tooHard, Reason: wire.ReasonOverDamage, Value: 101, Limit: 100})
		expect(w, "the attacker's view", undated(last[client.Hurt](w, a)), client.Hurt{Attacker: 1, Victim: 3, Damage: 100, Claim: fair})
		expect(w, "the victim's view", undated(last[client.Hurt](w, b)), client.Hurt{Attacker: 6, Victim: 0, Damage: 100})
		expect(w, "hits that it heard of", len(eventsOf[client.Hurt](b)), 1)
		death := last[client.Removed](w, b)
		expect(w, "the death", death, client.Removed{Fate: client.Killed, Felled: true, Killer: 6, Blow: client.Blow{Damage: 100, At: death.Blow.At}, By: client.Credit{Party: 1, Side: client.Attackers, Tag: 101}})
		testkit.Must(w, b.battle.Move(0, client.Pose{})) // a game may not have polled yet
		expect(w, "moving another's", errors.Is(b.battle.Move(5, client.Pose{}), client.ErrNotOwned), true)
		expect(w, "moving to nowhere", errors.Is(b.battle.Move(1, client.Pose{Yaw: math.NaN()}), client.ErrBadPose), true)
	})
}

func TestGoodbyeAndTimeoutAreToldApart(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, b := w.duel()
		ally := w.join(a.battle.ID(), client.Defenders, army(1, 50))
		w.play(time.Second)
		ally.Close()
		w.play(time.Second)
		expect(w, "after a goodbye", last[client.MemberChanged](w, a).Presence, client.Left)
		expect(w, "its agent", last[client.Removed](w, a), client.Removed{Agent: 8, Fate: client.Withdrawn})

		b.cut()
		w.play(7 * time.Second)
		expect(w, "after a silence", last[client.MemberChanged](w, a).Presence, client.Away)
		w.play(DefaultConfig().Grace)
		expect(w, "after the grace period", last[client.MemberChanged](w, a).Presence, client.Dropped)
		expectResult(w, a, client.Attackers, wire.ReasonAbandoned)
		expect(w, "players", w.server.Stats().Players, 1)

		oldID, oldSession := b.ID(), b.Session()
		b.mend()
		w.play(3 * time.Second)
		expect(w, "the end for the one who dropped", last[client.Ended](w, b).Err, client.ErrNewGame)
		events := b.Poll()
		expect(w, "what it is told", events[len(events)-2], client.Event(client.Reconnected{NewGame: true}))
		expect(w, "the result that it missed", events[len(events)-1].(client.ResultArrived).Result.Reason, wire.ReasonAbandoned)
		expect(w, "it has a new ID and token", b.ID() != oldID && b.Session() != oldSession, true)
	})
}

func TestAllGetTheResultAndAreThenFree(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		w.link = netsim.Link{Delay: 50 * time.Millisecond, Jitter: 30 * time.Millisecond, Loss: 0.1}
		a, b := w.duel()
		watcher := w.join(a.battle.ID(), client.Defenders, client.Army{})
		for victim := range client.Index(5) {
			a.strike(w, 0, 3+victim, 100)
		}
		w.play(3 * time.Second)
		for _, g := range []*game{a, b, watcher} {
			expect(w, "the result is the same", reflect.DeepEqual(expectResult(w, g, client.Attackers, wire.ReasonDefeat), last[client.Ended](w, a).Result), true)
		}
		expect(w, "battles", w.server.Stats().Scenes, 0)
		w.meet(b, watcher, "")
	})
}

func TestPanicEndsOneBattleOnly(t *testing.T) {
	faultyLog := zerolog.New(io.Discard).Hook(zerolog.HookFunc(func(_ *zerolog.Event, _ zerolog.Level, message string) {
		if message == "rule broken" {
			panic("planted")
		}
	}))
	onRig(t, Config{Log: faultyLog}, func(w *rig) {
		a, b := w.duel()
		c, d := w.duel()
		a.strike(w, 0, 3, 5000)
		c.strike(w, 0, 3, 1)
		w.play(time.Second)
		expect(w, "the parties of the failed battle", len(expectResult(w, a, client.NoSide, wire.ReasonAborted).Parties), 2)
		expect(w, "the other battle", last[client.Hurt](w, d).Health, 99)
		expect(w, "hits that crossed over", len(eventsOf[client.Hurt](b)), 0)
		w.meet(a, b, "")
	})
}

func TestStoppingTellsEverybody(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, silent := w.duel()
		idler := w.dial()
		silent.socket.SetLinks(deadLink, deadLink)
		start := time.Now()
		w.stop()
		expect(w, "it stopped promptly", time.Since(start) < 4*time.Second, true)
		w.play(time.Second)
		expectResult(w, a, client.NoSide, wire.ReasonAborted)
		expectRefusal(w, idler.Poll()[0].(client.Disconnected).Err, wire.ReasonShutdown)
	})
}

// brawl has the attacker's many men deal 630 events a second, and kill one of each other now and then.
func brawl(w *rig, a *game) (stop func()) {
	_, err := a.battle.Reinforce(army(400, 1000))
	testkit.Must(w, err)
	w.play(time.Second)
	frame := client.Index(0)
	a.onTick = func() {
		frame++
		if frame%30 == 0 && frame < 3000 {
			a.strike(w, 0, 308+frame/30, 100)
		}
		for i := range client.Index(7) {
			a.strike(w, 8+(frame*7+i)%300, 3+i%5, int(frame%200/199))
			_, err := a.battle.Act(client.Action{Agent: 8 + (frame*7+i)%300, Kind: client.Block})
			testkit.Must(w, err)
		}
	}
	return func() { a.onTick = nil }
}

// expectInStep replays a game's events, and holds the outcome against another's agents.
func expectInStep(w *rig, g, other *game) {
	w.Helper()
	healths := map[client.Index]int{0: 100, 1: 100, 2: 100, 3: 100, 4: 100}
	for _, event := range g.events {
		switch e := event.(type) {
		case client.Spawned:
			healths[e.Index] = e.Health
		case client.Hurt:
			healths[e.Victim] = e.Health
		case client.Removed:
			delete(healths, e.Agent)
		case client.CaughtUp:
			for _, index := range e.Changed {
				if agent, alive := g.battle.Agent(index); alive {
					healths[index] = agent.Health
				}
			}
		}
	}
	want := map[uint32]int{}
	for _, agent := range other.battle.Agents() {
		want[agent.Tag] = agent.Health
	}
	for index, health := range healths {
		agent, _ := g.battle.Agent(index)
		expect(w, "a health", health, want[agent.Tag])
	}
	expect(w, "agents", len(healths), len(want))
	expect(w, "actions were shed", slices.ContainsFunc(eventsOf[client.CaughtUp](g), func(e client.CaughtUp) bool { return e.ActionsShed > 0 }), true)
}

func TestViewerOnANarrowLinkCatchesUp(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, b := w.duel()
		stop := brawl(w, a)
		fight, random := a.onTick, rand.New(rand.NewPCG(1, 1))
		a.onTick = func() { // with these, the events take more than the link has
			fight()
			for range 10 {
				_, err := a.battle.Act(client.Action{Agent: 8 + client.Index(random.IntN(300)), Kind: client.Block, Variant: uint16(random.Uint32())})
				testkit.Must(w, err)
			}
		}
		b.socket.SetLinks(slowLink, netsim.Link{Delay: slowLink.Delay, RateKbps: 64})
		w.play(40 * time.Second)
		if age := time.Since(last[client.Acted](w, b).At); age > 4*time.Second {
			w.Errorf("its newest action is %v old", age)
		}
		stop()
		w.play(5 * time.Second)
		expectInStep(w, b, a)
		expect(w, "deaths", len(eventsOf[client.Removed](b)), 40)
	})
}

func TestGameThatStandsStillCatchesUp(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, b := w.duel()
		b.frozen = true
		stop := brawl(w, a)
		w.play(5 * time.Minute)
		stop()
		b.frozen = false
		w.play(time.Second)
		expectInStep(w, b, a)
		expect(w, "its queue stayed small", len(b.events) < 20_000, true)
	})
}

func TestARefusalInTheLogNamesItsAgents(t *testing.T) {
	var log bytes.Buffer
	config := Config{Log: zerolog.New(zerolog.SyncWriter(&log)), Rules: new(battle.DefaultRules())}
	config.Rules.Mode = battle.Observe
	onRig(t, config, func(w *rig) {
		archers := army(1, 7)
		archers.Agents[0].Troop = "archer"
		a, _ := w.fight(archers, army(2, 200))
		a.strike(w, 0, 2, 500)
		w.play(time.Second)
	})
	const want = `"troop":"archer","tag":7,"victim_troop":"","victim_tag":201,"value":500,"limit":100,"observed":true,"message":"rule broken; it would be refused"`
	if !strings.Contains(log.String(), want) {
		t.Error(log.String())
	}
}
