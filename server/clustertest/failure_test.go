//go:build unix

package clustertest

import (
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/internal/testkit"
)

// fightsOn wants a duel to go on after its break, from the wound that the attacker gave before it.
func fightsOn(a, b *game) {
	for _, g := range []*game{a, b} {
		wasBroken := false
		seen(g, func(event client.Event) bool {
			_, isBroken := event.(client.Interrupted)
			_, isBack := event.(client.CaughtUp)
			wasBroken = wasBroken || isBroken
			return wasBroken && isBack
		})
		wounded := slices.IndexFunc(g.battle.Agents(), func(agent client.Agent) bool { return agent.Health == agent.MaxHealth-wound })
		expect(g.t, "whether the wound has lasted", wounded >= 0, true)
	}
	win(a, b)
}

const wound = 7

// woundedDuel returns once the duel would outlast its node.
func (c *cluster) woundedDuel() (a, b *game) {
	a, b = c.duel()
	a.strike(wound)
	await(c, "its records", func() bool {
		return !slices.ContainsFunc(get[struct{ Scenes []struct{ Durable bool } }](c.lobby, "/api/status").Scenes, func(s struct{ Durable bool }) bool { return !s.Durable })
	})
	return a, b
}

func TestANodeIsKilled(t *testing.T) {
	c := start(t, 2)
	a, b := c.woundedDuel()
	x, y := c.duel()
	node, _ := c.nodeOf(a)
	killedAt := time.Now()
	node.kill()
	fightsOn(a, b)
	t.Logf("both were fighting again after %.1f s", time.Since(killedAt).Seconds())
	win(x, y)
	win(c.fight(a, b))
	c.expectResults(won, won, won)
}

func TestABattleWaitsForANodeUntilTheGracePeriodIsOver(t *testing.T) {
	c := newCluster(t)
	c.startNATS("")
	c.startLobby("--grace=4s")
	c.startNode()
	c.awaitNodes(1)
	a, b := c.woundedDuel()
	status, _ := c.nodes[0].call("POST", "/api/restart", "")
	expect(t, "the restart's status", status, 202)
	fightsOn(a, b)

	c.awaitNodes(1)
	c.fight(a, b)
	c.nodes[0].kill()
	result := seen[client.Ended](a, nil).Result
	expect(t, "the reason, and the parties that are counted", fmt.Sprint(result.Reason, " ", len(result.Parties)), "aborted 2")
	c.expectResults(won, lost)
}

func TestANodeDrains(t *testing.T) {
	c := start(t, 1)
	a, b := c.woundedDuel()
	c.nodes[0].signal(syscall.SIGTERM)
	await(t, "it to drain", func() bool { return c.lobby.status().Nodes[0].Draining })
	x, y := c.dial(), c.dial()
	expectRefusal(t, c.challenge(x, y), "no_capacity", "no battle server")
	hasty := c.startNode("--drain-time=1s")
	c.nodes[0].awaitCleanExit()
	fightsOn(a, b)

	c.fight(x, y)
	hasty.signal(syscall.SIGTERM)
	x.expectEnd(0, "aborted")
	hasty.awaitCleanExit()
	c.expectResults(won, lost)
	c.awaitNodes(0)
}

func TestTheLobbyNodeShowsABattlesMap(t *testing.T) {
	c := start(t, 1)
	a, b := c.duel()
	frames := make(chan string)
	go func() {
		_, answer := c.lobby.call("GET", fmt.Sprintf("/api/battles/%d/stream", a.battle.ID()), "")
		frames <- answer
	}()
	for range 5 {
		a.strike(1)
		time.Sleep(200 * time.Millisecond)
	}
	win(a, b)
	lines := strings.Split(strings.TrimSpace(<-frames), "\n")
	if len(lines) < 2 || !strings.Contains(lines[0], "Player 1") || !strings.Contains(lines[len(lines)-1], `"winner":"attackers"`) {
		t.Errorf("the stream is %q", lines)
	}
}

func TestNATSIsKilled(t *testing.T) {
	c := start(t, 2)
	a, b := c.duel()
	x, y := c.duel()
	node, _ := c.nodeOf(a)
	c.nats.kill()
	win(a, b)
	y.breakLink() // which also takes longer than a node may be silent
	x.strike(1)
	expectRefusal(t, c.challenge(c.dial(), c.dial()), "no_capacity", "cannot be reached")

	// The result is on that node's disk alone, and NATS comes back with nothing.
	node.kill()
	testkit.Must(t, os.RemoveAll(filepath.Join(c.dir, "nats")))
	c.startNode()
	c.startNATS("")
	c.expectResults(won)
	await(t, "the first battle's players to be free", func() bool { return len(c.lobby.status().Scenes) == 1 })
	c.awaitNodes(2)
	win(c.fight(a, b))
	win(x, y)
	c.expectResults(won, won, won)
}

func TestTheLobbyGoesAndComesBack(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			c := start(t, 1)
			a, b := c.duel()
			x, y := c.duel()
			alone := c.dial()
			testkit.Must(t, c.startAlone(alone))
			c.awaitRecords(3)
			c.lobby.signal(signal)
			<-c.lobby.exited
			win(a, b)
			x.strike(1)
			c.nats.kill() // the stream keeps the result
			c.startNATS("")

			c.startLobby()
			for _, g := range []*game{x, y, alone} {
				expect(t, "whether it is a new game", heard[client.Reconnected](c, g).NewGame, false)
			}
			c.expectResults(won)
			_, err := c.dial().OpenEncounter(c.context(), client.Meeting{Side: client.Attackers, Lords: []string{fmt.Sprint("lord_", alone.ID())}})
			expectRefusal(t, err, "lord_engaged", "")
			y.breakLink()
			c.lobby.call("POST", fmt.Sprintf("/api/battles/%d/end", x.battle.ID()), `{"winner": "defenders"}`)
			y.expectEnd(client.Defenders, "aborted")
			win(c.fight(a, b))
			c.expectResults(won, "defenders aborted 2", won)
		})
	}
}

func TestANodeIsKilledWhileTheLobbyIsAway(t *testing.T) {
	c := start(t, 1)
	a, b := c.woundedDuel()
	c.lobby.kill()
	c.nodes[0].kill()
	c.startLobby()
	c.startNode()
	fightsOn(a, b)
	c.expectResults(won)
}

// awaitRecords waits until the lobby has its scenes on disk.
func (c *cluster) awaitRecords(scenes int) {
	db, err := store.Open(c.dir, store.Hooks{})
	testkit.Must(c, err)
	await(c, "the lobby's records", func() bool {
		records, err := db.Records()
		return err == nil && len(slices.DeleteFunc(records, func(r store.Record) bool { return r.Kind != "remote_scene" })) == scenes
	})
	testkit.Must(c, db.Close())
}

// gateway passes connections on to NATS, except while it is locked.
func (c *cluster) gateway() (address string, gate *sync.RWMutex) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(c, err)
	c.Cleanup(func() { _ = listener.Close() })
	gate = new(sync.RWMutex)
	pass := func(to, from net.Conn) {
		_, _ = io.Copy(gated{to, gate}, from)
		_ = to.Close()
	}
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			if far, err := net.Dial("tcp", c.nats.Listen); err == nil {
				go pass(near, far)
				go pass(far, near)
			}
		}
	}()
	return listener.Addr().String(), gate
}

type gated struct {
	to   io.Writer
	gate *sync.RWMutex
}

func (g gated) Write(data []byte) (int, error) {
	g.gate.RLock()
	defer g.gate.RUnlock()
	return g.to.Write(data)
}

func TestABattleOutlivesItsNodeBeingCutOff(t *testing.T) {
	c := start(t, 0)
	address, gate := c.gateway()
	node := c.startNode("--nats", address)
	c.awaitNodes(1)
	a, b := c.duel()
	gate.Lock()
	c.startNode()
	await(t, "the lobby to find that it still answers", func() bool { return strings.Contains(c.lobby.logged(), "has lost NATS") })
	b.breakLink()
	win(a, b)
	expect(t, "the battles of the other node", strings.Contains(c.nodes[1].logged(), "battle resumed"), false)
	gate.Unlock()
	c.expectResults(won)
	expect(t, "whether the node has said so", strings.Contains(node.logged(), "NATS is away"), true)
	c.awaitNodes(2)
	win(c.fight(a, b))
}

// The node stands still, so that neither NATS nor the lobby node hears from it, and then wakes with the battle in its memory.
func TestANodeThatWasGivenUpYieldsNoSecondHistory(t *testing.T) {
	c := start(t, 1)
	a, b := c.woundedDuel()
	c.startNode()
	c.nodes[0].signal(syscall.SIGSTOP)
	fightsOn(a, b)
	c.expectResults(won)
	c.nodes[0].signal(syscall.SIGCONT)
	c.nodes[0].call("POST", fmt.Sprintf("/api/battles/%d/end", a.battle.ID()), `{"winner": "defenders"}`)
	await(t, "the old scene to stop", func() bool { return len(c.nodes[0].status().Scenes) == 0 })
	expect(t, "whether it came to a result there", strings.Contains(c.nodes[0].logged(), "battle ended"), false)
	win(c.fight(a, b))
	c.expectResults(won, won)
}
