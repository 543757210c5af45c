package bench

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/server"
)

// These run on virtual time.

func TestDemoIsABattleWithOneCheater(t *testing.T) {
	skipIfShort(t)
	var log strings.Builder
	config := server.Config{Password: "x", Log: zerolog.New(zerolog.SyncWriter(&log))}
	onVirtualTime(t, config, Options{Password: "x", Seed: 1}, func(t *testing.T, base Options) {
		o := base.forDemo()
		f := newFight(o, newStartLine(o), 0, nil)
		testkit.Must(t, f.show(t.Context()))
		result := f.bots[0].ended.Result
		expectWithin(t, "the start", f.fightBeganS, 0, 3)
		expectWithin(t, "the length", f.nowS, 60, 120)
		expectWithin(t, "the fallen", float64(f.countFallen()), 100, 300)
		if result.Winner == client.NoSide || result.Winner == f.script.(*pitched).beaten || len(result.Players) != len(demoNames) {
			t.Errorf("the result is %+v", result)
		}
		if len(f.tally.rejections) > 0 {
			t.Errorf("honest play was refused: %+v", f.tally.rejections)
		}
		landed, refusedCheats := map[client.HitKind]int{}, 0
		for _, b := range f.bots {
			for _, event := range b.ledger.sent {
				if event.isHit && !event.refused {
					landed[client.HitKind(event.kind)]++
				} else if event.isHit && event.detail >= weaponMaxDamage {
					refusedCheats++
				}
			}
		}
		if min(landed[client.Melee], landed[client.Missile], landed[client.Charge]) < 20 || refusedCheats < 2 {
			t.Errorf("hits by kind: %v; refused cheats: %d", landed, refusedCheats)
		}
		for _, s := range f.soldiers {
			if s.Troop == "footman" && s.goneAtS > 25 && s.goneAtS < 35 && math.Abs(s.Pose.Position.Y) > lineY/2 {
				t.Errorf("a footman fell at %v, far from where the lines meet", s.Pose.Position)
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
	onVirtualTime(t, server.Config{}, Options{Seed: 2}, func(t *testing.T, o Options) {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		stopped := make(chan error, 1)
		go func() { stopped <- demo(ctx, o) }()
		time.Sleep(5 * time.Second)
		visitor, err := client.Dial(ctx, o.Server, client.Options{Name: "Ira", Socket: o.newSocket()})
		testkit.Must(t, err)
		defer visitor.Close()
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
		for _, name := range demoNames {
			if !slices.ContainsFunc(next.Members(), func(m client.Member) bool { return m.Name == name }) {
				t.Errorf("%s is not in the second battle: %+v", name, next.Members())
			}
		}
		stop()
		testkit.Must(t, <-stopped)
	})
}

func TestDemoGivesUpWithTheCause(t *testing.T) {
	onVirtualTime(t, server.Config{Password: "x"}, Options{}, func(t *testing.T, o Options) {
		if err := demo(t.Context(), o); err == nil || !strings.Contains(err.Error(), "password") {
			t.Errorf("got %v", err)
		}
	})
}
