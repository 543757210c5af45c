//go:build unix

package clustertest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/netsim"
)

type cluster struct {
	testing.TB
	dir         string
	nats, lobby *process
	nodes       []*process
}

// newCluster has started nothing yet.
func newCluster(t testing.TB) *cluster {
	if test, ok := t.(*testing.T); ok {
		test.Parallel()
	}
	return &cluster{TB: t, dir: t.TempDir()}
}

func start(t testing.TB, nodes int, nodeFlags ...string) *cluster {
	c := newCluster(t)
	c.startNATS("")
	c.startLobby()
	for range nodes {
		c.startNode(nodeFlags...)
	}
	c.awaitNodes(nodes)
	return c
}

func (c *cluster) write(name, text string) (path string) {
	path = filepath.Join(c.dir, name)
	testkit.Must(c, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// startNATS and startLobby take the address and the files of the one before.
func (c *cluster) startNATS(moreConfig string) {
	listen := "127.0.0.1:-1"
	if c.nats != nil {
		listen = c.nats.Listen
	}
	config := c.write("nats.conf", fmt.Sprintf("listen: %q\njetstream { store_dir: %q }\n%s", listen, filepath.Join(c.dir, "nats"), moreConfig))
	c.nats = launch(c, "RUN_AS_NATS="+config, os.Args[0])
}

func (c *cluster) serve(role, listen string, flags ...string) *process {
	return launch(c, "BATTLESYNC_CONFIG=off", program, slices.Concat([]string{
		"serve", "--role", role, "--nats", "nats://" + c.nats.Listen, "--listen", listen, "--http", "127.0.0.1:0", "--discovery", "off", "--data", c.dir, "--stop-with-stdin",
	}, flags)...)
}

func (c *cluster) startLobby(flags ...string) {
	listen := "127.0.0.1:0"
	if c.lobby != nil {
		listen = c.lobby.Listen
	}
	c.lobby = c.serve("lobby", listen, flags...)
}

func (c *cluster) startNode(flags ...string) *process {
	c.nodes = append(c.nodes, c.serve("battle", "127.0.0.1:0", flags...))
	return c.nodes[len(c.nodes)-1]
}

func (c *cluster) awaitNodes(count int) {
	c.Helper()
	await(c, "the lobby to see its nodes", func() bool { s := c.lobby.status(); return s.NATS && len(s.Nodes) == count })
}

// nodeOf returns the process that has a battle, and the battle's key.
func (c *cluster) nodeOf(g *game) (_ *process, key string) {
	c.Helper()
	for _, scene := range c.lobby.status().Scenes {
		for _, node := range c.nodes {
			if scene.ID == uint32(g.battle.ID()) && strings.Contains(node.Join, "#"+scene.Node) {
				return node, scene.Key
			}
		}
	}
	c.Fatal("the battle is on no node")
	return nil, ""
}

// expectResults waits for the lobby's store to have these, oldest first.
func (c *cluster) expectResults(want ...string) {
	c.Helper()
	var got []string
	defer func() {
		if c.Failed() {
			c.Log("results:", got)
		}
	}()
	await(c, fmt.Sprint("the results ", want), func() bool {
		got = nil
		testkit.Must(c, store.Read(c.dir, func(r store.Result) error {
			got = append(got, fmt.Sprintf("%s %s %d", r.Winner, r.Reason, len(r.Players)))
			return nil
		}))
		return slices.Equal(got, want)
	})
}

const won, lost = "attackers defeat 2", " aborted 2"

type game struct {
	*client.Client
	t      testing.TB
	socket *netsim.Shaped
	battle *client.Battle
}

func (c *cluster) context() context.Context {
	ctx, cancel := context.WithTimeout(c.Context(), patience)
	c.Cleanup(cancel)
	return ctx
}

func (c *cluster) dial() *game {
	c.Helper()
	socket, err := netcode.ListenUDP("127.0.0.1:0")
	testkit.Must(c, err)
	g := &game{t: c, socket: netsim.Shape(socket, netsim.Link{}, 1)}
	g.Client, err = client.Dial(c.context(), c.lobby.Join, client.Options{Socket: g.socket})
	testkit.Must(c, err)
	c.Cleanup(func() { go g.Close() }) // which takes seconds if its server has gone
	return g
}

func (c *cluster) challenge(a, b *game) (err error) {
	challenged := make(chan error, 1)
	go func() {
		var err error
		a.battle, err = a.Challenge(c.context(), b.ID(), "Sargot")
		challenged <- err
	}()
	heard[client.Challenged](c, b)
	b.battle, err = b.Accept(c.context(), a.ID())
	return errors.Join(err, <-challenged)
}

// fight starts a battle of one man against one.
func (c *cluster) fight(a, b *game) (_, _ *game) {
	c.Helper()
	testkit.Must(c, c.challenge(a, b))
	a.enter()
	b.enter()
	seen(a, func(e client.PartyChanged) bool { return e.Player == b.ID() && !e.Deploying })
	return a, b
}

func (c *cluster) duel() (a, b *game) { return c.fight(c.dial(), c.dial()) }

func (g *game) enter() {
	g.t.Helper()
	man := client.Recruit{Health: 100, Weapons: []client.Weapon{{MaxDamage: 100}}}
	testkit.Must(g.t, errors.Join(g.battle.Enter(client.Army{Agents: []client.Recruit{man}}), g.battle.Ready()))
}

// strike returns once the server has accepted the blow.
func (g *game) strike(damage int) {
	g.t.Helper()
	_, actErr := g.battle.Act(client.Action{})
	_, err := g.battle.Hit(client.Hit{Victim: 1, Damage: damage})
	testkit.Must(g.t, errors.Join(actErr, err))
	g.battle.Flush(time.Now())
	if damage < 100 {
		seen[client.Hurt](g, nil)
	}
}

func (g *game) expectEnd(winner client.Side, reason client.Reason) {
	g.t.Helper()
	ended := seen[client.Ended](g, nil)
	expect(g.t, "the end", fmt.Sprint(ended.Err, ended.Result.Winner, ended.Result.Reason), fmt.Sprint(nil, winner, reason))
}

func win(a, b *game) {
	a.t.Helper()
	a.strike(100)
	a.expectEnd(client.Attackers, "defeat")
	b.expectEnd(client.Attackers, "defeat")
}

// breakLink returns once the game has lost its links, and has its battle back.
func (g *game) breakLink() {
	g.t.Helper()
	g.socket.SetLinks(netsim.Link{Loss: 1}, netsim.Link{Loss: 1})
	seen[client.Interrupted](g, nil)
	g.socket.SetLinks(netsim.Link{}, netsim.Link{})
	seen[client.CaughtUp](g, nil)
}

// seen plays until a battle has an event.
func seen[T client.Event](g *game, fits func(T) bool) (found T) {
	g.t.Helper()
	await(g.t, fmt.Sprintf("%T", found), func() (ok bool) {
		for _, event := range g.battle.Poll() {
			if e, is := event.(T); is && !ok && (fits == nil || fits(e)) {
				found, ok = e, true
			} else if ended, is := event.(client.Ended); is {
				g.t.Fatalf("waiting for %T, the battle ended: %+v", found, ended)
			}
		}
		g.battle.Flush(time.Now())
		return ok
	})
	return found
}

// heard waits for one of the lobby's events.
func heard[T client.Event](c *cluster, g *game) T {
	c.Helper()
	for ctx := c.context(); ; {
		event, err := g.Next(ctx)
		testkit.Must(c, err)
		if wanted, ok := event.(T); ok {
			return wanted
		}
	}
}

func expectRefusal(t testing.TB, err error, reason client.Reason, detail string) {
	t.Helper()
	if refusal := (*client.RefusedError)(nil); !errors.As(err, &refusal) || refusal.Reason != reason || !strings.Contains(refusal.Detail, detail) {
		t.Fatalf("got %v, want a refusal for %s, with %q", err, reason, detail)
	}
}
