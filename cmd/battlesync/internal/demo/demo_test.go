package demo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/standin"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/netsim"
	"github.com/battlesync/battlesync/server"
)

func onVirtualTime(t *testing.T, config server.Config, d Demo, test func(t *testing.T, d Demo)) {
	withServer(t, config, d, func(t *testing.T, d Demo, _ *server.Server) { test(t, d) })
}

func withServer(t *testing.T, config server.Config, d Demo, test func(t *testing.T, d Demo, s *server.Server)) {
	if d.Password == nil {
		d.Password = func() string { return "" }
	}
	synctest.Test(t, func(t *testing.T) {
		var network netsim.Network
		var ports atomic.Uint32
		d.Join, d.Listen = "192.0.2.1:7347", func(string) (netcode.Socket, error) {
			return network.Listen(netip.AddrPortFrom(netip.MustParseAddr("192.0.2.2"), uint16(ports.Add(1)))), nil
		}
		s, err := server.New(network.Listen(netip.MustParseAddrPort(d.Join)), config)
		testkit.Must(t, err)
		var serving sync.WaitGroup
		serving.Go(func() { s.Serve(t.Context()) })
		t.Cleanup(serving.Wait)
		d.Joined = s.MarkAsDemo
		test(t, d, s)
	})
}

func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("it fights a whole battle")
	}
}

// chronicle watches a battle as a spectator.
type chronicle struct {
	*standin.Game[client.Agent]
	began  time.Time
	landed map[client.HitKind]int
	// earlyFallsY has where footmen fell as the lines met.
	earlyFallsY []float64
	shownY      map[client.Index]float64
}

func (c *chronicle) Hear(event client.Event) {
	switch e := event.(type) {
	case client.Spawned:
		c.Bodies[e.Index] = e.Agent
	case client.Hurt:
		c.landed[e.Kind]++
	case client.Removed:
		if ageS := time.Since(c.began).Seconds(); c.Bodies[e.Agent].Troop == "footman" && ageS > 25 && ageS < 35 {
			c.earlyFallsY = append(c.earlyFallsY, c.shownY[e.Agent])
		}
	}
}

func (c *chronicle) Play(now time.Time) {
	for index := range c.Bodies {
		shown, _ := c.Sample(index, c.ViewTime(now))
		c.shownY[index] = shown.Position.Y
	}
}

func (d Demo) visit(t *testing.T) *client.Client {
	socket, _ := d.Listen(d.Join)
	visitor, err := client.Dial(t.Context(), d.Join, client.Options{Name: "Ira", Password: d.Password(), Socket: socket})
	testkit.Must(t, err)
	t.Cleanup(visitor.Close)
	return visitor
}

func TestDemoIsABattleWithOneCheater(t *testing.T) {
	skipIfShort(t)
	var log strings.Builder
	config := server.Config{Password: "x", Log: zerolog.New(zerolog.SyncWriter(&log))}
	onVirtualTime(t, config, Demo{Password: func() string { return "x" }, Seed: 1}, func(t *testing.T, d Demo) {
		f, fought := d.newBattle(0), make(chan error, 1)
		go func() { fought <- f.fight(t.Context()) }()
		c := &chronicle{began: time.Now(), landed: map[client.HitKind]int{}, shownY: map[client.Index]float64{}}
		time.Sleep(time.Second)
		watched, err := d.visit(t).Spectate(t.Context(), 1)
		testkit.Must(t, err)
		for c.Game = standin.New[client.Agent](watched, c); c.Ended == nil; time.Sleep(time.Second / 5) {
			c.Frame(time.Now())
		}
		testkit.Must(t, <-fought)
		result, fallen := c.Ended.Result, uint32(0)
		for _, party := range result.Parties {
			for _, troop := range party.Troops {
				fallen += troop.Killed + troop.Wounded
			}
		}
		if f.beganS > 3 || f.nowS < 60 || f.nowS > 120 || fallen < 100 || fallen > 300 {
			t.Errorf("it began at %.0f s and ended at %.0f s, with %d fallen", f.beganS, f.nowS, fallen)
		}
		if result.Winner == client.NoSide || result.Winner == f.beaten || len(result.Players) != len(names) {
			t.Errorf("the result is %+v", result)
		}
		if min(c.landed[client.Melee], c.landed[client.Missile], c.landed[client.Charge]) < 20 {
			t.Errorf("hits by kind: %v", c.landed)
		}
		if len(c.earlyFallsY) == 0 || max(slices.Max(c.earlyFallsY), -slices.Min(c.earlyFallsY)) > lineY/2 {
			t.Errorf("footmen first fell at %.0f m from where the lines meet", c.earlyFallsY)
		}
		captain := fmt.Sprintf(`"client":%d,`, result.Players[slices.IndexFunc(result.Players, func(s client.Score) bool { return s.Name == names[3] })].ID)
		for line := range strings.Lines(log.String()) {
			if strings.Contains(line, "rule broken") && (!strings.Contains(line, captain) || !strings.Contains(line, `"agent":0,`)) {
				t.Errorf("honest play was refused: %s", line)
			}
		}
	})
	for _, reason := range []string{"too_fast", "out_of_reach", "over_damage"} {
		if !strings.Contains(log.String(), reason) {
			t.Errorf("the server refused nothing as %s:\n%s", reason, &log)
		}
	}
}

func TestDemoOutlastsAVisitorAndGoesOn(t *testing.T) {
	skipIfShort(t)
	onVirtualTime(t, server.Config{}, Demo{Seed: 2}, func(t *testing.T, d Demo) {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		stopped := make(chan error, 1)
		go func() { stopped <- d.Run(ctx) }()
		time.Sleep(5 * time.Second)
		visitor := d.visit(t)
		battle, err := visitor.Join(ctx, 1, client.Attackers)
		testkit.Must(t, err)
		testkit.Must(t, errors.Join(battle.Enter(client.Army{Agents: []client.Recruit{{Troop: "guest", Health: 1}}}), battle.Ready()))
		time.Sleep(5 * time.Second)
		testkit.Must(t, battle.Leave(ctx))

		var next *client.Battle
		for tries := 0; next == nil && tries < 30; tries++ {
			time.Sleep(5 * time.Second)
			next, err = visitor.Join(ctx, 2, client.Defenders)
		}
		testkit.Must(t, err)
		time.Sleep(time.Second)
		for _, name := range names {
			if !slices.ContainsFunc(next.Members(), func(m client.Member) bool { return m.Name == name }) {
				t.Errorf("%s is not in the second battle: %+v", name, next.Members())
			}
		}
		stop()
		testkit.Must(t, <-stopped)
	})
}

func TestDemoGivesUpWithTheCause(t *testing.T) {
	onVirtualTime(t, server.Config{Password: "x"}, Demo{}, func(t *testing.T, d Demo) {
		if err := d.Run(t.Context()); err == nil || !strings.Contains(err.Error(), "password") {
			t.Errorf("got %v", err)
		}
	})
}

func TestDemoGoesOnWithoutABannedBot(t *testing.T) {
	skipIfShort(t)
	withServer(t, server.Config{}, Demo{Seed: 3, Secret: "kept"}, func(t *testing.T, d Demo, s *server.Server) {
		handler := s.Handler(server.HTTPOptions{})
		var status struct {
			Players []struct{ Name, Player string }
			Scenes  []struct {
				ID    int
				Phase string
			}
		}
		call := func(method, path, body string) {
			r, response := httptest.NewRequest(method, "http://localhost"+path, strings.NewReader(body)), httptest.NewRecorder()
			r.RemoteAddr = "127.0.0.1:1"
			handler.ServeHTTP(response, r)
			testkit.Must(t, json.Unmarshal(response.Body.Bytes(), &status))
		}
		for run := 1; run <= 2; run++ { // the second as after a restart
			ctx, stop := context.WithCancel(t.Context())
			stopped := make(chan error, 1)
			go func() { stopped <- d.Run(ctx) }()
			time.Sleep(5 * time.Second)
			call("GET", "/api/status", "")
			for _, p := range status.Players {
				if p.Name == cheater && run == 1 {
					call("POST", "/api/bans", fmt.Sprintf(`{"player": %q}`, p.Player))
				}
			}
			time.Sleep(10 * time.Second)
			call("GET", "/api/status", "")
			if got := fmt.Sprint(status.Scenes); len(status.Players) != 3 || got != fmt.Sprintf("[{%d fighting}]", run) {
				t.Errorf("in run %d, the players are %v, and the battles %s", run, status.Players, got)
			}
			stop()
			testkit.Must(t, <-stopped)
			time.Sleep(time.Second)
		}
	})
}
