//go:build unix

package clustertest

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
)

func TestBenchSpreadsEvenly(t *testing.T) {
	c := start(t, 3)
	output, err := exec.Command(program, "bench", "--server", c.lobby.Join, "--battles=6", "--players=3", "--agents=30", "--duration=2s", "--json").Output()
	testkit.Must(t, err)
	var report map[string]any
	testkit.Must(t, json.Unmarshal(output, &report))
	expect(t, "events lost, and desyncs", fmt.Sprint(report["events_lost"], report["desyncs"]), "0 0")
	for _, node := range c.nodes {
		_, metrics := node.call("GET", "/metrics", "")
		expect(t, "whether a node has had two battles", strings.Contains(metrics, "battlesync_results_total 2\n"), true)
	}
	_, metrics := c.lobby.call("GET", "/metrics", "")
	expect(t, "whether the lobby has run no tick", strings.Contains(metrics, "battlesync_tick_seconds_count 0\n"), true)
	c.expectResults(slices.Repeat([]string{"attackers retreat 3"}, 6)...)
}

// startAlone starts a battle against a lord.
func (c *cluster) startAlone(g *game) (err error) {
	if _, err = g.OpenEncounter(c.context(), client.Meeting{Side: client.Attackers, Lords: []string{fmt.Sprint("lord_", g.ID())}}); err == nil {
		g.battle, err = g.StartBattle(c.context())
	}
	return err
}

func TestABurstIsSpreadUpToTheCapacity(t *testing.T) {
	c := start(t, 3, "--max-scenes=5")
	burst := func(count int) (assigned []*game, refused []*game) {
		var games []*game
		for range count {
			games = append(games, c.dial())
		}
		errs := make([]error, count)
		var all sync.WaitGroup
		for i, g := range games {
			all.Go(func() { errs[i] = c.startAlone(g) })
		}
		all.Wait()
		for i, g := range games {
			if errs[i] == nil {
				assigned = append(assigned, g)
				continue
			}
			expectRefusal(t, errs[i], "no_capacity", "all battle servers are full")
			refused = append(refused, g)
		}
		return assigned, refused
	}
	assigned, _ := burst(9)
	for _, node := range c.nodes {
		expect(t, "a node's scenes", len(node.status().Scenes), 3)
	}
	_, refused := burst(8)
	expect(t, "battles refused", len(refused), 2)

	testkit.Must(t, assigned[0].battle.Leave(c.context()))
	await(t, "a battle to end", func() bool { return len(c.lobby.status().Scenes) == 14 && len(c.lobby.status().Nodes) == 3 })
	await(t, "the refused encounter to start after all", func() bool {
		_, err := refused[0].StartBattle(c.context())
		return err == nil
	})
}

func TestANodeThatDoesNotAnswerIsPassedOver(t *testing.T) {
	c := start(t, 1)
	a, b := c.duel()
	idle := c.startNode()
	c.awaitNodes(2)
	x, y := c.dial(), c.dial()
	idle.signal(syscall.SIGSTOP)
	c.fight(x, y)
	node, _ := c.nodeOf(x)
	expect(t, "the node", node, c.nodes[0])

	// It wakes to a scene that has been assigned elsewhere, which must come to nothing.
	idle.signal(syscall.SIGCONT)
	await(t, "the late scene", func() bool { return strings.Contains(idle.logged(), "battle opened") })
	await(t, "its end", func() bool { return len(idle.status().Scenes) == 0 })
	win(x, y)
	win(a, b)
	c.expectResults(won, won)
}

func TestTheLobbyStillRulesItsScenes(t *testing.T) {
	c := newCluster(t)
	c.startNATS("")
	c.startLobby("--max-damage=50", "--grace=1s")
	_, err := c.dial().Visit(c.context(), "Sargot", "Arena")
	expectRefusal(t, err, "no_capacity", "battle server")
	node := c.startNode()
	c.awaitNodes(1)
	_, err = client.Dial(c.context(), node.Join, client.Options{})
	expectRefusal(t, err, "bad_ticket", "battle node")

	a, b := c.duel()
	a.strike(100)
	expect(t, "the limit", seen[client.Refused](a, nil).Limit, 50)
	c.lobby.call("PUT", "/api/mode", `{"mode": "observe"}`)
	watcher := c.dial()
	watcher.battle, err = watcher.Spectate(c.context(), a.battle.ID())
	testkit.Must(t, err)
	seen[client.CaughtUp](watcher, nil)
	a.strike(60)
	expect(t, "the health that a spectator sees", seen[client.Hurt](watcher, nil).Health, 40)
	await(t, "the lobby's picture", func() bool { s := c.lobby.status().Scenes[0]; return s.Agents == 2 && s.Phase == "fighting" })
	c.lobby.call("POST", fmt.Sprintf("/api/players/%d/kick", b.ID()), "")
	a.expectEnd(client.Attackers, "abandoned")

	for _, g := range []*game{a, watcher} {
		g.battle, err = g.Visit(c.context(), "Sargot", "Arena")
		testkit.Must(t, err)
		g.enter()
	}
	seen[client.Spawned](a, nil)
	testkit.Must(t, errors.Join(a.battle.Leave(c.context()), watcher.battle.Leave(c.context())))
	await(t, "the place to close", func() bool { return len(c.lobby.status().Scenes)+len(node.status().Scenes) == 0 })
	c.expectResults("attackers abandoned 2")
}

func TestTheProductDoesNotLinkTheNATSServer(t *testing.T) {
	output, err := exec.Command("go", "list", "-deps", product).Output()
	testkit.Must(t, err)
	expect(t, "the client and the server", fmt.Sprint(strings.Contains(string(output), "nats.go"), strings.Contains(string(output), "nats-server")), "true false")
}

// BenchmarkPlacement has players start battles, connect to them and leave, 64 at a time.
func BenchmarkPlacement(b *testing.B) {
	const together, battlesEach = 64, 8 // within a player's allowance
	c := start(b, 2)
	games := make(chan *game, b.N/battlesEach+1)
	for range cap(games) {
		games <- c.dial()
	}
	close(games)
	var all sync.WaitGroup
	b.ResetTimer()
	for range together {
		all.Go(func() {
			for g := range games {
				for range battlesEach {
					if _, err := g.OpenEncounter(c.context(), client.Meeting{Side: client.Attackers, Lords: []string{rand.Text()}}); err != nil {
						b.Error(err)
					} else if battle, err := g.StartBattle(c.context()); err != nil || battle.Leave(c.context()) != nil {
						b.Error(err)
					}
				}
			}
		})
	}
	all.Wait()
	b.StopTimer()
	placements := float64(cap(games) * battlesEach)
	b.ReportMetric(placements/b.Elapsed().Seconds(), "placements/s")
	c.expectResults(slices.Repeat([]string{"defenders abandoned 0"}, int(placements))...)
	for name, processes := range map[string][]*process{"lobby": {c.lobby}, "nats": {c.nats}, "nodes": c.nodes} {
		var cpu time.Duration
		for _, p := range processes {
			p.kill()
			cpu += p.command.ProcessState.UserTime() + p.command.ProcessState.SystemTime()
		}
		b.ReportMetric(cpu.Seconds()*1000/placements, name+"-cpu-ms/placement")
	}
}
