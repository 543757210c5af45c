package csharp_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/netsim"
	"github.com/battlesync/battlesync/server"
)

// fighter is a player in either language.
type fighter interface{ ask(words ...any) string }

func count(f fighter, what string) int {
	number, _ := strconv.Atoi(f.ask(what))
	return number
}

// eventually waits until nothing is amiss.
func eventually(t testing.TB, what string, amiss func() string) {
	t.Helper()
	for deadline := time.Now().Add(40 * time.Second); amiss() != ""; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%s: %s", what, amiss())
		}
	}
}

func awaitCount(t testing.TB, f fighter, what string, holds func(int) bool) {
	t.Helper()
	eventually(t, what, func() string {
		if got := count(f, what); !holds(got) {
			return fmt.Sprint(got)
		}
		return ""
	})
}

func awaitAnswer(t testing.TB, what string, want func() string, fighters ...fighter) {
	t.Helper()
	eventually(t, what, func() string {
		wanted := strings.Split(want(), ";")
		for i, f := range fighters {
			got := strings.Split(f.ask(what), ";")
			for part := range max(len(got), len(wanted)) {
				if part >= min(len(got), len(wanted)) || got[part] != wanted[part] {
					return fmt.Sprintf("player %d has %.200q, not %.200q", i, strings.Join(got[part:], ";"), strings.Join(wanted[part:], ";"))
				}
			}
		}
		return ""
	})
}

func exactly(value any) func() string { return func() string { return fmt.Sprint(value) } }

func TestMixedBattleEndsInOneState(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p platform) { fightMixedBattle(t, p, false) })
}

func TestMixedBattleOutlastsGamesThatKeepFreezing(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p platform) { fightMixedBattle(t, p, true) })
}

// Ira and Bo play in C#, and Gus and Hal in Go. Each C# picture is made of the game's own objects.
func fightMixedBattle(t *testing.T, p platform, hitching bool) {
	h := newHost(t, server.Config{Password: password, Timeout: 3 * time.Second})
	iraPath, boPath, halPath, saves := h.newPath(lossyLink, 1), h.newPath(lossyLink, 2), h.newPath(lossyLink, 3), t.TempDir()
	startGame := func(name string, over *path) (*conversation, string) {
		game := p.converse(t, "Fight", name, filepath.Join(saves, name))
		if hitching {
			game.ask("hitch")
		}
		return game, game.ask("connect", over.join)
	}
	ira, iraID := startGame("Ira", iraPath)
	bo, _ := startGame("Bo", boPath)
	gus, hal := newGoFighter(t, "Gus", h.newPath(lossyLink, 4)), newGoFighter(t, "Hal", halPath)

	ira.ask("open", "derthert")
	battle := client.BattleID(count(ira, "start"))
	ira.ask("enter", 1, 0, 350)
	gus.enter(drillArmy(3, 21))(gus.player.Join(t.Context(), battle, client.Attackers))
	bo.ask("join", battle, 2)
	bo.ask("enter", 2, 0, 7)
	hal.enter(drillArmy(4, 140))(hal.player.Join(t.Context(), battle, client.Defenders))
	bo.ask("lord", 6, 0, 70, "derthert")
	all := []fighter{ira, bo, gus, hal}
	awaitAnswer(t, "agents", exactly(350+21+7+140+70), all...)
	awaitAnswer(t, "host", exactly(iraID), all...)
	if got := hal.battle.Data()[client.ModOptions]["weather"]; got != "rain" {
		t.Errorf("the host's battle data reached Go as %q", got)
	}

	// Agents that are named in one's indices are the same agents in another's.
	bo.ask("name", 10_349, 40_003, 20_001)
	testkit.Must(t, gus.battle.Send(client.Message{Channel: "orders", To: client.ToHost, Agents: []client.Index{20, 21}}))
	awaitAnswer(t, "modMessages", exactly(fmt.Sprint(count(ira, "host")+1, " 10349 40003 20001")), gus, hal)
	eventually(t, "the host's mod messages", func() string {
		if got := ira.ask("modMessages"); !strings.Contains(got, " 10349 40003 20001") || !strings.Contains(got, fmt.Sprint(gus.player.ID(), " 30020 10000")) {
			return "it has only " + got
		}
		return ""
	})
	for _, f := range all {
		f.ask("fight", 30)
	}
	awaitCount(t, ira, "agents", func(n int) bool { return n < 585 })

	// The C# host drops, and Go takes her army over. Then Go drops, and C# takes over.
	iraPath.cut()
	awaitAnswer(t, "host", exactly(gus.player.ID()), bo, gus, hal)
	awaitCount(t, gus, "owned", func(n int) bool { return n > 200 })
	awaitCount(t, ira, "breaks", func(n int) bool { return n > 0 })
	iraPath.mend()
	awaitCount(t, gus, "owned", func(n int) bool { return n <= 21 })
	ira.ask("wave", 1, 350, 28)
	halPath.cut()
	awaitCount(t, bo, "owned", func(n int) bool { return n > 77 })
	halPath.mend()
	awaitCount(t, bo, "owned", func(n int) bool { return n <= 77 })

	// Ira's game crashes, and is started again with what it had saved.
	if faults := ira.ask("faults"); faults != "" {
		t.Errorf("before her crash, Ira was refused: %s", faults)
	}
	ira.kill()
	ira, _ = startGame("Ira", iraPath)
	ira.ask("resume")
	ira.ask("fight", 30)
	awaitCount(t, ira, "owned", func(n int) bool { return n > 200 })
	all[0] = ira
	for _, f := range []fighter{ira, bo, hal} {
		awaitCount(t, f, "hits", func(n int) bool { return n > 0 })
	}

	for _, f := range all {
		f.ask("hold")
	}
	awaitAnswer(t, "picture", func() string { return gus.ask("picture") }, all...)
	bo.ask("retreat")
	hal.ask("retreat")
	awaitAnswer(t, "result", func() string { return "1 retreat " + strings.TrimPrefix(gus.ask("result"), "1 retreat ") }, all...)
	for i, f := range all {
		if faults := f.ask("faults"); faults != "" {
			t.Errorf("player %d was refused: %.1000s", i, faults)
		}
	}
	ira.finish()
	bo.finish()
}

// BenchmarkFrame has a C# game with 250 agents fight beside seven Go players, over the internet link at 512 kbit/s.
// The 2,000 agents change animation 2,500 times a second, and act 550 times. It reports what the library takes of each of the game's frames,
// and the error of what the game is shown.
func BenchmarkFrame(b *testing.B) {
	internet := netsim.Link{Delay: 50 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.02}
	for _, p := range []platform{dotnet, mono} {
		b.Run(p.name, func(b *testing.B) {
			p.require(b)
			h := newHost(b, server.Config{Password: password, BudgetKbps: 512})
			game := p.converse(b, "Fight", "Ira", filepath.Join(b.TempDir(), "identity"))
			game.ask("connect", h.newPath(internet, 1).join)
			game.ask("open", "derthert")
			battle, all := client.BattleID(count(game, "start")), []fighter{game}
			game.ask("enter", 1, 0, 250)
			for army := 2; army <= 8; army++ {
				bot := newGoFighter(b, "bot", h.newPath(internet, uint64(army)))
				bot.enter(drillArmy(army, 250))(bot.player.Join(b.Context(), battle, []client.Side{client.Defenders, client.Attackers}[army%2]))
				all = append(all, bot)
			}
			awaitAnswer(b, "agents", exactly(2000), all...)
			for _, f := range slices.Backward(all) {
				f.ask("fight", 2) // so that few fall
			}
			time.Sleep(10 * time.Second) // for the runtime to optimise the code
			game.ask("measure")
			time.Sleep(20 * time.Second)
			figures := strings.Fields(game.ask("figures"))
			for i, unit := range []string{"ms/frame-p50", "ms/frame-p99", "ms/frame-mean", "m-near-p99", "m-far-p99", "stances-told/s", "actions-told/s"} {
				value, err := strconv.ParseFloat(figures[i], 64)
				testkit.Must(b, err)
				b.ReportMetric(value, unit)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(count(game, "agents")), "agents")
			if faults := game.ask("faults"); faults != "" {
				b.Errorf("refused: %.1000s", faults)
			}
		})
	}
}
