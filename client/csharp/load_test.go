package csharp_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/server"
)

// startDuel has a C# player and a Go player fight, with blows so light that few fall. The arguments go to Fighter.cs.
func startDuel(t *testing.T, p platform, men int, args ...string) (ira *conversation, gus *goFighter) {
	h := newHost(t, server.Config{Password: password})
	ira = p.converse(t, append([]string{"Fight", "Ira", filepath.Join(t.TempDir(), "identity")}, args...)...)
	ira.ask("connect", h.newPath(lossyLink, 1).join)
	ira.ask("open", "derthert")
	battle := client.BattleID(count(ira, "start"))
	ira.ask("enter", 1, 0, men)
	gus = newGoFighter(t, "Gus", h.newPath(lossyLink, 2))
	gus.enter(drillArmy(2, men))(gus.player.Join(t.Context(), battle, client.Defenders))
	awaitAnswer(t, "agents", exactly(2*men), ira, gus)
	ira.ask("fight", 1)
	gus.ask("fight", 1)
	return ira, gus
}

// endDuel holds the two to one picture, and to having had nothing refused.
func endDuel(t *testing.T, ira *conversation, gus *goFighter) {
	ira.ask("hold")
	gus.ask("hold")
	awaitAnswer(t, "picture", func() string { return gus.ask("picture") }, ira)
	for name, f := range map[string]fighter{"C#": ira, "Go": gus} {
		if faults := f.ask("faults"); faults != "" {
			t.Errorf("%s was refused: %.1000s", name, faults)
		}
	}
	ira.finish()
}

// Each side has 400 agents that change stance six times a second. Each must also learn the other's timings.
func TestABusyArmysStancesGoBothWaysWithNoRefusal(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p platform) {
		ira, gus := startDuel(t, p, 400)
		ira.ask("animate", 6)
		gus.ask("animate", 6)
		for _, f := range []fighter{ira, gus} {
			awaitCount(t, f, "stances", func(n int) bool { return n > 400*6*10 })
			awaitCount(t, f, "hits", func(n int) bool { return n > 100 })
		}
		for name, f := range map[string]fighter{"C#": ira, "Go": gus} {
			timed, mistimed := count(f, "timed"), count(f, "mistimed")
			awaitCount(t, f, "timed", func(n int) bool { return n > timed+2000 })
			timed, mistimed = count(f, "timed")-timed, count(f, "mistimed")-mistimed
			if mistimed > timed/10 {
				t.Errorf("%s was told the right progress %d times, and a wrong one %d times", name, timed, mistimed)
			}
		}
		endDuel(t, ira, gus)
	})
}

func TestAClockThatIsThreePercentOffCostsNoHit(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p platform) {
		for _, rate := range []float64{1.03, 0.97} {
			t.Run(fmt.Sprint(rate), func(t *testing.T) {
				t.Parallel()
				ira, gus := startDuel(t, p, 70, fmt.Sprint(rate))
				// That takes about 40 s, in which a clock that is not followed gets further off than the server allows.
				for hits := 150; hits <= 750; hits += 150 {
					awaitCount(t, ira, "hits", func(n int) bool { return n > hits })
				}
				endDuel(t, ira, gus)
			})
		}
	})
}
