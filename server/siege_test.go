package server

import (
	"errors"
	"reflect"
	"testing"
	"time"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/wire"
)

func TestSiegeFromDeploymentToResult(t *testing.T) {
	rules := battle.DefaultRules()
	rules.HealPerS = 5
	onRig(t, Config{Rules: &rules}, func(w *rig) {
		const catapult, gate = 1, 2
		wall := client.Vec3{Y: 150}
		a, b := w.dial(), w.dial()
		w.meet(a, b, "Sargot")
		garrison := army(3, 200)
		garrison.Agents[0].Weapons = append(garrison.Agents[0].Weapons, client.Weapon{ShieldHealth: 80})
		a.enter(w, army(2, 100))
		w.play(time.Second) // the order of entering decides a late joiner's indices
		testkit.Must(w, b.battle.Enter(garrison))
		w.play(time.Second)
		expect(w, "the phase", a.battle.Stage().Phase, client.Deployment)
		for man := range client.Index(3) {
			testkit.Must(w, b.battle.Move(man, client.Pose{Position: wall}))
		}
		stance := client.Stance{MainHand: 1, OffHand: 2, Channels: [2]client.Channel{{Animation: 7, Progress: 1 << 14, Flags: 1 << 63}, {Animation: -1}}}
		testkit.Must(w, errors.Join(
			b.battle.Ready(), b.battle.SetStance(0, stance),
			b.battle.PutObject(client.Object{ID: gate, Position: wall, MaxHealth: 500, State: []byte("shut")}),
			a.battle.PutObject(client.Object{ID: catapult, Weapon: client.Weapon{MaxDamage: 300, Ranged: true, BlastM: 3}}),
		))
		w.play(time.Second)
		changed := last[client.StanceChanged](w, a)
		expect(w, "the stance", changed, client.StanceChanged{Agent: 2, Stance: stance, At: changed.At})

		shot, err := a.battle.Act(client.Action{Kind: client.Release, Object: catapult})
		testkit.Must(w, err)
		w.play(4 * time.Second)
		boulder := func(hit client.Hit) {
			hit.Kind, hit.Shot, hit.Impact = client.Area, shot, wall
			a.hit(w, hit)
		}
		boulder(client.Hit{Object: gate, Damage: 300})
		boulder(client.Hit{Victim: 2, Damage: 300, Blocked: true, Shield: 1})
		boulder(client.Hit{Victim: 3, Damage: 300, Wounds: true})
		boulder(client.Hit{Victim: 4, Damage: 60})
		w.play(time.Second)
		b.hit(w, client.Hit{Kind: client.Heal, Victim: 2, Damage: 20})
		late := w.joinAndWait(a)
		expectAgreement(w, 4, a, b, late)
		bearer, _ := late.battle.Agent(2)
		healed, _ := late.battle.Agent(4)
		expect(w, "a late joiner's shield, its bearer and the healed", [3]int{int(bearer.Weapons[1].ShieldHealth), bearer.Health, healed.Health}, [3]int{0, 100, 60})
		expect(w, "its stance", bearer.Stance, stance)
		objects := late.battle.Objects()
		expect(w, "its gate", [3]any{objects[1].Health, string(objects[1].State), objects[1].Owner}, [3]any{200, "shut", b.ID()})
		expect(w, "all have the same objects", reflect.DeepEqual(objects, a.battle.Objects()) && reflect.DeepEqual(objects, b.battle.Objects()), true)

		testkit.Must(w, b.battle.Rout(0, 2))
		w.play(time.Second)
		result := expectResult(w, late, client.Attackers, wire.ReasonDefeat)
		expect(w, "the garrison", result.Parties[1].Troops[0], client.TroopCount{Wounded: 1, Routed: 2})
		expect(w, "the attacker's score", [2]int64{int64(result.Players[0].Kills), result.Players[0].Damage}, [2]int64{1, 160})
	})
}
