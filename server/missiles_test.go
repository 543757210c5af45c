package server

import (
	"testing"
	"time"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/wire"
)

func TestAMissileStrikesAFewAlongItsFlight(t *testing.T) {
	for name, velocity := range map[string]client.Vec3{"aimed": {X: 60, Z: 2}, "with no velocity": {}} {
		t.Run(name, func(t *testing.T) {
			onRig(t, Config{}, func(w *rig) {
				const aside = 6
				a, b := w.fight(standing(client.Vec3{}), standing(
					client.Vec3{X: 30}, client.Vec3{X: 31.5}, client.Vec3{X: 33}, client.Vec3{X: 34}, client.Vec3{X: 35}, client.Vec3{X: 20, Y: 22},
				))
				origin := client.Vec3{X: 0.4, Z: 1.6}
				shot := a.act(w, client.Action{Kind: client.Release, Weapon: bow, Origin: origin, Velocity: velocity})
				w.play(600 * time.Millisecond)
				seen := last[client.Acted](w, b)
				expect(w, "the velocity that others see", seen.Velocity, velocity)
				if velocity != (client.Vec3{}) {
					expectNear(w, "the origin", seen.Origin, origin, 0.02)
				}
				strikes := func(victim client.Index, blocked bool) client.Reason {
					return a.verdictOn(w, client.Hit{Kind: client.Missile, Shot: shot, Victim: victim, Damage: 40, Blocked: blocked, Shield: shield})
				}
				expect(w, "a shield", strikes(1, true), "")
				expect(w, "its bearer", strikes(1, false), "")
				expect(w, "him again", strikes(1, false), wire.ReasonDuplicate)
				expect(w, "a man far to the side", strikes(aside, false), wire.ReasonOffFlight)
				for victim := client.Index(2); victim <= 4; victim++ {
					expect(w, "a man in the file", strikes(victim, false), "")
				}
				expect(w, "a fifth", strikes(5, false), wire.ReasonDuplicate)
			})
		})
	}
}

func TestAMissileHitsNobodyOffItsFlight(t *testing.T) {
	rules := battle.DefaultRules()
	rules.RequireAim = true
	onRig(t, Config{Rules: &rules}, func(w *rig) {
		a, _ := w.fight(standing(client.Vec3{}), standing(client.Vec3{X: 40}))
		for way, c := range map[string]struct {
			velocity client.Vec3
			want     client.Reason
		}{
			"at him": {client.Vec3{X: 60, Z: 3}, ""}, "away": {client.Vec3{X: -60}, wire.ReasonOffFlight}, "past him": {client.Vec3{X: 58, Y: 15}, wire.ReasonOffFlight},
			"over him": {client.Vec3{X: 42, Z: 42}, wire.ReasonOffFlight}, "into the ground": {client.Vec3{X: 55, Z: -20}, wire.ReasonOffFlight},
			"too slowly": {client.Vec3{X: 10}, wire.ReasonOffFlight},
		} {
			shot := a.act(w, client.Action{Kind: client.Release, Weapon: bow, Velocity: c.velocity})
			w.play(time.Second)
			expect(w, "a missile shot "+way, a.verdictOn(w, client.Hit{Kind: client.Missile, Shot: shot, Victim: 1, Damage: 1}), c.want)
		}
		release := func(action client.Action) client.Reason {
			action.Kind, action.Weapon = client.Release, bow
			return a.refusalOf(w, func() { a.act(w, action) })
		}
		expect(w, "a release with no velocity", release(client.Action{}), wire.ReasonOffFlight)
		expect(w, "one from beside the victim", release(client.Action{Origin: client.Vec3{X: 39}, Velocity: client.Vec3{X: 1}}), wire.ReasonOutOfReach)
		expect(w, "one that is too fast", release(client.Action{Velocity: client.Vec3{X: 300}}), wire.ReasonBadFlight)
		refused := last[client.Refused](w, a)
		expect(w, "its numbers", [2]float64{refused.Value, refused.Limit}, [2]float64{300, 205})
	})
}

func weaponsOf(g *game, index client.Index) (weapons [wire.MaxWeapons]client.Weapon) {
	agent, _ := g.battle.Agent(index)
	copy(weapons[:], agent.Weapons)
	return weapons
}

func TestArchersChangeOwnerWithWhatTheyHaveLeft(t *testing.T) {
	for _, follows := range []bool{true, false} {
		onRig(t, Config{}, func(w *rig) {
			const archers = 38
			a, b := w.fight(standing(make([]client.Vec3, archers)...), standing(client.Vec3{X: 40}))
			ally := w.join(a.battle.ID(), client.Attackers, client.Army{})
			w.play(time.Second)
			if !follows {
				testkit.Must(w, ally.battle.Unsubscribe(w.Context(), "scene/actions"))
			}
			for volley := range client.Index(5) {
				for archer := volley; archer < archers; archer++ {
					a.act(w, client.Action{Agent: archer, Kind: client.Release, Weapon: bow})
				}
				w.play(time.Second)
			}
			testkit.Must(w, a.battle.Equip(0, sword, client.Weapon{Item: 1, MaxDamage: 100, Usage: 2}))
			w.play(time.Second)
			a.cut()
			w.play(15 * time.Second)
			expect(w, "archers taken over", len(eventsOf[client.Acquired](ally)), archers)
			for archer := range client.Index(archers) {
				expect(w, "arrows left", weaponsOf(ally, archer)[quiver].Ammo, uint16(30-min(archer+1, 5)))
			}
			ally.act(w, client.Action{Kind: client.Release, Weapon: bow})
			a.mend()
			w.play(10 * time.Second)
			want := weaponsOf(ally, 0)
			expect(w, "the first one's", [2]int{int(want[quiver].Ammo), int(want[sword].Usage)}, [2]int{28, 2})
			expect(w, "as his first owner has him again", weaponsOf(a, 0), want)
			expect(w, "and his enemy", weaponsOf(b, 1), want)
		})
	}
}

func TestAGuestsManTakesAStoneAndThrowsIt(t *testing.T) {
	const extraSlot = 4
	stone := client.Weapon{Item: 9, MaxDamage: 400, Ranged: true, Ammo: 1}
	for name, take := range map[string]func(w *rig, b *game){
		"by Equip": func(w *rig, b *game) { testkit.Must(w, b.battle.Equip(0, extraSlot, stone)) },
		"by a drop": func(w *rig, b *game) {
			testkit.Must(w, b.battle.PutDrop(client.Drop{Position: client.Vec3{X: 5, Z: 8}, Weapon: stone}))
			w.play(time.Second)
			testkit.Must(w, b.battle.PickUp(0, last[client.ItemDropped](w, b).ID, extraSlot))
			w.play(time.Second)
		},
	} {
		t.Run(name, func(t *testing.T) {
			onRig(t, Config{}, func(w *rig) {
				a, b := w.fight(standing(client.Vec3{}), standing(client.Vec3{X: 5, Z: 8}))
				take(w, b)
				testkit.Must(w, b.battle.SetStance(0, client.Stance{MainHand: extraSlot + 1}))
				shot := b.act(w, client.Action{Kind: client.Release, Weapon: extraSlot, Velocity: client.Vec3{X: -4}})
				w.play(1300 * time.Millisecond)
				expect(w, "the verdict", b.verdictOn(w, client.Hit{Kind: client.Missile, Shot: shot, Victim: 1, Damage: 400}), "")
				expectNoComplaint(w, b)
				expect(w, "his hand, to the other", last[client.StanceChanged](w, a).Stance.MainHand, extraSlot+1)
				expect(w, "the slot, to the other", weaponsOf(a, 1)[extraSlot], client.Weapon{Item: 9, MaxDamage: 400, Ranged: true})
			})
		})
	}
}

func TestEquipKeepsToTheLimitsAndOutlastsABreak(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, b := w.fight(standing(client.Vec3{}), standing(client.Vec3{X: 1}))
		b.hit(w, client.Hit{Victim: 1, Damage: 100, Blocked: true, Shield: shield})
		a.onTick = func() { testkit.Must(w, a.battle.Equip(0, shield, client.Weapon{Item: 2, ShieldHealth: 500})) }
		w.play(time.Second)
		a.onTick = nil
		expect(w, "a shield that is said again on every frame", weaponsOf(b, 1)[shield].ShieldHealth, 400)
		expect(w, "news of it", len(eventsOf[client.Equipped](b)), 0)

		before := weaponsOf(a, 0)
		tooStrong := func() { testkit.Must(w, a.battle.Equip(0, shield, client.Weapon{Item: 8, ShieldHealth: 100_001})) }
		expect(w, "a shield above the limit", a.refusalOf(w, tooStrong), wire.ReasonBadAgent)
		w.play(2 * time.Second)
		expect(w, "what he has then", weaponsOf(a, 0), before)

		w.duringABreak(a, func() {
			testkit.Must(w, a.battle.Equip(0, 4, client.Weapon{Item: 7, MaxDamage: 30}))
			a.act(w, client.Action{Kind: client.Release, Weapon: bow})
		})
		expect(w, "after a break", weaponsOf(b, 1), weaponsOf(a, 0))
		expect(w, "the new weapon and the arrows", [2]int{int(weaponsOf(b, 1)[4].Item), int(weaponsOf(b, 1)[quiver].Ammo)}, [2]int{7, 29})
	})
}
