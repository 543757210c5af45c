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

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/internal/testkit"
)

func TestANodeIsKilled(t *testing.T) {
	c := start(t, 2)
	a, b := c.duel()
	x, y := c.duel()
	node, key := c.nodeOf(a)
	node.kill()
	a.expectEnd(0, "aborted")
	b.expectEnd(0, "aborted")
	expect(t, "the result by its key", get[struct{ Reason string }](c.lobby, "/api/results/"+key).Reason, "aborted")
	c.awaitNodes(1)
	win(x, y)
	win(c.fight(a, b))
	c.expectResults(lost, won, won)
}

func TestANodeDrains(t *testing.T) {
	c := start(t, 1)
	a, b := c.duel()
	c.nodes[0].signal(syscall.SIGTERM)
	await(t, "it to drain", func() bool { return c.lobby.status().Nodes[0].Draining })
	x, y := c.dial(), c.dial()
	expectRefusal(t, c.challenge(x, y), "no_capacity", "no battle server")
	hasty := c.startNode("--drain-time=1s")
	c.awaitNodes(2)
	c.fight(x, y)
	win(a, b)
	c.nodes[0].awaitCleanExit()

	hasty.signal(syscall.SIGTERM)
	x.expectEnd(0, "aborted")
	hasty.awaitCleanExit()
	c.expectResults(won, lost)
	c.awaitNodes(0)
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
	a, _ := c.duel()
	c.awaitRecords(1)
	c.lobby.kill()
	c.nodes[0].kill()
	c.startLobby()
	a.expectEnd(0, "aborted")
	c.expectResults(lost)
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
	c.expectResults(lost)
	win(a, b)
	gate.Unlock()
	c.expectResults(won)
	expect(t, "whether the node has said so", strings.Contains(node.logged(), "NATS is away"), true)
	c.awaitNodes(1)
	win(c.fight(a, b))
}
