//go:build unix

package clustertest

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/server"
)

// serveToStrangers runs a node in this process, to which every player seems to come from the internet.
func (c *cluster) serveToStrangers(role server.Role) (join string) {
	socket, err := netcode.ListenUDP("127.0.0.1:0")
	testkit.Must(c, err)
	config := server.Config{DataDir: c.dir, Cluster: server.ClusterConfig{Role: role, NATS: "nats://" + c.nats.Listen, DrainTime: time.Millisecond}}
	s, err := server.New(testkit.FromAfar{Socket: socket}, config)
	testkit.Must(c, err)
	ctx, cancel := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() { s.Serve(ctx) })
	c.Cleanup(func() { cancel(); serving.Wait() })
	return s.JoinString(socket.LocalAddr().String())
}

func TestAStrangerNeedsTheLobbysKeyAndThenOnlyItsTickets(t *testing.T) {
	c := newCluster(t)
	c.startNATS("")
	nodeJoin := c.serveToStrangers(server.BattleRole)
	c.lobby = &process{}
	c.lobby.Join = c.serveToStrangers(server.LobbyRole)
	keyless, _, _ := strings.Cut(c.lobby.Join, "-")
	for join, want := range map[string]client.Reason{keyless: "not_invited", nodeJoin: "bad_ticket"} {
		_, err := client.Dial(c.context(), join, client.Options{})
		if refusal, ok := errors.AsType[*client.RefusedError](err); !ok || refusal.Reason != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	a, b := c.dial(), c.dial()
	await(c, "the lobby to see its node", func() bool {
		place, err := a.Visit(c.context(), "Sargot", "Arena")
		if err != nil {
			time.Sleep(time.Second)
		}
		return err == nil && place.Leave(c.context()) == nil
	})
	win(c.fight(a, b))
	c.expectResults(won)
}
