package server

import (
	"errors"
	"testing"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/wire"
)

func TestEveryKindOfBlowCounts(t *testing.T) {
	const foe = 1
	type story func(w *rig, a *game) client.Hit
	swinging := func(action client.Action, hit client.Hit, later time.Duration) story {
		return func(w *rig, a *game) client.Hit {
			a.act(w, action)
			w.play(later)
			return hit
		}
	}
	alone := func(hit client.Hit) story { return func(*rig, *game) client.Hit { return hit } }
	for name, c := range map[string]struct {
		story
		want client.Reason
	}{
		"a blow that was held for 4 s":          {swinging(client.Action{}, client.Hit{Victim: foe, Damage: 100}, 4*time.Second), ""},
		"a blow above its swing's weapon":       {swinging(client.Action{Weapon: bow}, client.Hit{Victim: foe, Damage: 81}, time.Second), wire.ReasonOverDamage},
		"a lance long after a kick that missed": {swinging(client.Action{Weapon: client.NoWeapon}, client.Hit{Victim: foe, Damage: 100}, 4*time.Second), ""},
		"a kick with slot -1":                   {swinging(client.Action{Weapon: client.NoWeapon}, client.Hit{Victim: foe, Damage: 50}, 0), ""},
		"a kick above the limit":                {swinging(client.Action{Weapon: client.NoWeapon}, client.Hit{Victim: foe, Damage: 51}, 0), wire.ReasonOverDamage},
		"a bash with a shield":                  {swinging(client.Action{Weapon: shield}, client.Hit{Victim: foe, Damage: 20}, 0), ""},
		"a punch after a drop": {func(w *rig, a *game) client.Hit {
			testkit.Must(w, a.battle.DropWeapon(0, sword, client.Drop{}))
			a.act(w, client.Action{Weapon: sword})
			return client.Hit{Victim: foe, Damage: 20}
		}, ""},
		"a held blow with a weapon that has gone since": {func(w *rig, a *game) client.Hit {
			a.act(w, client.Action{Weapon: sword})
			testkit.Must(w, a.battle.DropWeapon(0, sword, client.Drop{}))
			w.play(4 * time.Second)
			return client.Hit{Victim: foe, Damage: 100}
		}, wire.ReasonOverDamage},
		"a claim that names nothing":         {alone(client.Hit{Victim: foe, Damage: 100}), ""},
		"one above every weapon":             {alone(client.Hit{Victim: foe, Damage: 101}), wire.ReasonOverDamage},
		"one above the weapon that it names": {alone(client.Hit{Victim: foe, Damage: 81, WithWeapon: true, Weapon: bow}), wire.ReasonOverDamage},
		"one out of reach":                   {alone(client.Hit{Victim: foe + 2, Damage: 1}), wire.ReasonOutOfReach},
		"a couched lance":                    {alone(client.Hit{Kind: client.Passive, Victim: foe + 1, Damage: 100, WithWeapon: true}), ""},
		"a fist":                             {alone(client.Hit{Kind: client.Unarmed, Victim: foe, Damage: 50}), ""},
		"a fist at a pike's length":          {alone(client.Hit{Kind: client.Unarmed, Victim: foe + 1, Damage: 1}), wire.ReasonOutOfReach},
		"drowning":                           {alone(client.Hit{Kind: client.Surroundings, Damage: 500}), ""},
		"drowning, said as a fall":           {alone(client.Hit{Kind: client.Fall, Damage: 500}), ""},
		"a ram": {func(w *rig, a *game) client.Hit {
			testkit.Must(w, errors.Join(
				a.battle.PutObject(client.Object{ID: 1, Position: client.Vec3{X: 4}, RadiusM: 4, Weapon: client.Weapon{MaxDamage: 900}}),
				a.battle.PutObject(client.Object{ID: 2, Position: client.Vec3{X: 12}, MaxHealth: 5000}),
			))
			return client.Hit{Object: 2, Engine: 1, Damage: 900}
		}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			onRig(t, Config{}, func(w *rig) {
				a, _ := w.fight(standing(client.Vec3{}), standing(client.Vec3{X: 1}, client.Vec3{X: 5.5}, client.Vec3{X: 9}))
				expect(w, "the verdict", a.verdictOn(w, c.story(w, a)), c.want)
				expect(w, "refusals", len(eventsOf[client.Refused](a)) > 0, c.want != "")
			})
		})
	}
}

func TestBlowsKeepOneCadenceWithOrWithoutSwings(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, b := w.fight(standing(client.Vec3{}), standing(client.Vec3{X: 1}))
		for i := range 40 {
			if i%2 == 0 {
				a.act(w, client.Action{})
			}
			a.hit(w, client.Hit{Kind: []client.HitKind{client.Melee, client.Unarmed}[i%2], Victim: 1, Damage: 1})
		}
		w.play(3 * time.Second)
		expect(w, "blows at once", len(eventsOf[client.Hurt](b)), 10)
		a.events = nil
		for range 40 {
			a.hit(w, client.Hit{Kind: client.Passive, Victim: 1, Damage: 1})
			w.play(700 * time.Millisecond)
		}
		expectNoComplaint(w, a)
		expect(w, "and 40 lances", len(eventsOf[client.Hurt](b)), 50)
	})
}

func TestAHitCarriesItsEffectAndARemovalItsBlow(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		victims := standing(client.Vec3{X: 1}, client.Vec3{X: 2})
		victims.Agents[0].Health = 150
		a, b := w.fight(standing(client.Vec3{}), victims)
		near, far := w.join(a.battle.ID(), client.Attackers, standing(client.Vec3{Y: 30})), w.join(a.battle.ID(), client.Attackers, standing(client.Vec3{Y: 200}))
		w.play(2 * time.Second)
		effect := client.Effect{Direction: client.Vec3{X: 3, Y: -4, Z: 1}, BodyPart: 7, DamageType: 2, Data: 1<<63 | 5, KnockDown: true}
		struckAt := time.Now()
		for range 2 {
			a.hit(w, client.Hit{Victim: 1, Damage: 100, Effect: effect})
		}
		w.play(time.Second)
		expectWhole := func(who string, got client.Effect, at time.Time) {
			w.Helper()
			expectNear(w, who+"'s direction", got.Direction, client.Vec3{X: 0.588, Y: -0.784, Z: 0.196}, 0.02)
			got.Direction = effect.Direction
			expect(w, who+"'s effect", got, effect)
			expect(w, who+"'s time is within a tick", struckAt.Sub(at).Abs() <= frameTime+time.Millisecond, true)
		}
		for who, g := range map[string]*game{"the attacker": a, "the victim": b, "a neighbour": near} {
			hurt := last[client.Hurt](w, g)
			expectWhole(who, hurt.Effect, hurt.At)
		}
		expect(w, "a far viewer's effect", last[client.Hurt](w, far).Effect, client.Effect{KnockDown: true})
		removed := last[client.Removed](w, far)
		expectWhole("the killing blow", removed.Blow.Effect, removed.Blow.At)
		expect(w, "the killer", [2]any{removed.Felled, removed.Killer}, [2]any{true, last[client.Hurt](w, far).Attacker})
	})
}

func TestUnhorsingARiderWhoHasJustFallenIsNoError(t *testing.T) {
	const rider = 1
	onRig(t, Config{}, func(w *rig) {
		a, b := w.fight(standing(client.Vec3{X: 7, Y: 1}), cavalry(7))
		testkit.Must(w, b.battle.Withdraw(0))
		w.play(time.Second)
		a.hit(w, client.Hit{Victim: rider, Damage: 5})
		testkit.Must(w, a.battle.Dismount(rider))
	})
}

func TestABlowUnhorsesAnotherPlayersRider(t *testing.T) {
	const rider, horse = 1, 2
	for name, c := range map[string]struct {
		strike func(w *rig, a *game)
		off    bool
	}{
		"by its effect": {func(w *rig, a *game) {
			a.hit(w, client.Hit{Victim: rider, Damage: 5, Effect: client.Effect{Unhorse: true}})
		}, true},
		"by a Dismount after a blow on the horse": {func(w *rig, a *game) {
			a.strike(w, 0, horse, 5)
			testkit.Must(w, a.battle.Dismount(rider))
		}, true},
		"but not by a blow that is refused": {func(w *rig, a *game) {
			a.hit(w, client.Hit{Victim: rider, Damage: 999, Effect: client.Effect{Unhorse: true}})
			testkit.Must(w, a.battle.Dismount(rider))
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			onRig(t, Config{}, func(w *rig) {
				a, b := w.fight(standing(client.Vec3{X: 50, Y: 1}), cavalry(7))
				var at client.Vec3
				b.onTick = func() { // he gallops until he hears that he is off, and the horse goes on
					at.X += 15 * frameTime.Seconds()
					testkit.Must(w, b.battle.Move(1, client.Pose{Position: at}))
				}
				for a.sees(horse).Position.X < 49 {
					w.play(frameTime)
				}
				c.strike(w, a)
				w.play(3 * time.Second)
				late := w.joinAndWait(a)
				for g, index := range map[*game]client.Index{a: rider, b: 0, late: rider} {
					man, _ := g.battle.Agent(index)
					expect(w, "he is off", !man.Mounted, c.off)
				}
				expectNoComplaint(w, b)
				if c.off {
					expect(w, "his owner is told that he was thrown", last[client.Mounted](w, b).Thrown, true)
					expectNear(w, "where he lies", a.sees(rider).Position, b.sees(0).Position, 0.05)
				}
			})
		})
	}
}
