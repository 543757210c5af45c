package server

import (
	"errors"
	"math"
	"testing"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/netsim"
	"github.com/battlesync/battlesync/netcode/wire"
)

// ship sails at 7 m/s in a wide circle, and rocks.
func ship(id client.ObjectID, asideM, ageS float64) client.Object {
	const circleM = 200
	heading := ageS * 7 / circleM
	o := client.Object{ID: id, RadiusM: 16, Carries: true}
	o.SetPose(client.ObjectPose{
		Position: client.Vec3{X: (circleM - asideM) * math.Sin(heading), Y: circleM - (circleM-asideM)*math.Cos(heading), Z: 0.3 * math.Sin(ageS*1.3+asideM)},
		Yaw:      heading, Pitch: 0.04 * math.Sin(ageS*1.1), Roll: 0.1 * math.Sin(ageS*0.9+asideM),
	})
	return o
}

// convoy is two players' ships side by side, with two men on each. The first of each runs to and fro.
type convoy struct {
	*rig
	games [2]*game
	began time.Time
	// spots has where each player's men stand, and on whose ship.
	spots [2][2]spot
}

type spot struct {
	deck client.ObjectID
	at   client.Vec3
}

const shipsApartM = 8

func (w *rig) setSail() *convoy {
	c := &convoy{rig: w}
	c.games[0], c.games[1] = w.fight(standing(client.Vec3{}, client.Vec3{X: 12, Z: 2}), standing(client.Vec3{Y: shipsApartM}, client.Vec3{X: 12, Y: shipsApartM, Z: 2}))
	c.began = time.Now()
	for i, g := range c.games {
		own := client.ObjectID(1 + i)
		c.spots[i] = [2]spot{{deck: own}, {own, client.Vec3{X: 12, Z: 2}}}
		g.onTick = func() {
			ageS := time.Since(c.began).Seconds()
			g.put(w, ship(own, shipsApartM*float64(i), ageS))
			c.spots[i][0].at = runnerAt(ageS)
			for man, s := range c.spots[i] {
				testkit.Must(w, g.battle.MoveOn(client.Index(man), s.deck, client.Pose{Position: s.at}))
			}
		}
	}
	w.play(2 * time.Second)
	return c
}

// runnerAt reaches 6 m/s.
func runnerAt(ageS float64) client.Vec3 { return client.Vec3{X: 10 * math.Sin(ageS*0.6)} }

// offSpotM returns how far a game shows a man from a spot on a deck, as it shows that deck.
func (g *game) offSpotM(man client.Index, s spot) float64 {
	at := g.battle.ViewTime(time.Now())
	seen, _ := g.battle.Sample(man, at)
	deck, _ := g.battle.SampleObject(s.deck, at)
	return seen.Position.Distance(deck.ToWorld(s.at))
}

func TestMenOnADeckAreSentAndJudgedRelativeToIt(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		w.link = netsim.Link{Delay: 50 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.02}
		c := w.setSail()
		a, b := c.games[0], c.games[1]
		late := w.joinAndWait(a)
		worstM, worstShipM := 0.0, 0.0
		for range 20 * time.Second / frameTime {
			w.play(frameTime)
			for g, first := range map[*game]client.Index{b: 2, late: 0} {
				at := g.battle.ViewTime(time.Now())
				ageS := at.Sub(c.began).Seconds()
				worstM = max(worstM, g.offSpotM(first, spot{1, runnerAt(ageS)}), g.offSpotM(first+1, c.spots[0][1]))
				shown, _ := g.battle.SampleObject(1, at)
				bow, truth := client.Vec3{X: 15}, ship(1, 0, ageS)
				worstShipM = max(worstShipM, shown.ToWorld(bow).Distance(truth.Pose().ToWorld(bow)))
			}
		}
		expectNoComplaint(w, a, b)
		if worstM > 0.2 || worstShipM > 0.2 {
			t.Errorf("men were shown up to %.3f m from their spots, and the bow %.3f m from its own", worstM, worstShipM)
		}
		seen, _ := b.battle.Sample(3, time.Now())
		expect(w, "what a viewer is told of the deck", spot{seen.Deck, seen.OnDeck.Position}, c.spots[0][1])
	})
}

func TestMenFightAcrossDecksAndBoard(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		c := w.setSail()
		a, b := c.games[0], c.games[1]
		const bowman, theirBowman = 1, 3
		walk := func(s *spot, byM float64) {
			for range 30 {
				s.at.Y += byM / 30
				w.play(frameTime)
			}
		}
		mine, theirs := a.sees(bowman).Position, a.sees(theirBowman).Position
		shot := a.act(w, client.Action{Agent: bowman, Kind: client.Release, Weapon: bow, Origin: mine, Velocity: client.Vec3{X: 6*(theirs.X-mine.X) + 7, Y: 6 * (theirs.Y - mine.Y)}})
		w.play(5 * frameTime)
		expect(w, "an arrow from ship to ship", a.verdictOn(w, client.Hit{Kind: client.Missile, Shot: shot, Victim: theirBowman, Damage: 1}), "")
		walk(&c.spots[0][bowman], 3)
		expect(w, "a pike from ship to ship", a.verdictOn(w, client.Hit{Attacker: bowman, Victim: theirBowman, Damage: 1}), "")

		other, _ := a.battle.SampleObject(2, a.battle.ViewTime(time.Now()))
		c.spots[0][bowman] = spot{2, other.ToLocal(a.sees(bowman).Position)}
		walk(&c.spots[0][bowman], 4)
		expect(w, "a boarder's fist", a.verdictOn(w, client.Hit{Kind: client.Unarmed, Attacker: bowman, Victim: theirBowman, Damage: 1}), "")
		expect(w, "a blow back", b.verdictOn(w, client.Hit{Kind: client.Unarmed, Attacker: bowman, Victim: theirBowman, Damage: 1}), "")
		expect(w, "the boarder is on his spot", b.offSpotM(theirBowman, c.spots[0][bowman]) < 0.05, true)

		testkit.Must(w, b.battle.DropWeapon(bowman, sword, client.Drop{Position: b.sees(bowman).Position}))
		w.play(10 * time.Second)
		testkit.Must(w, a.battle.PickUp(bowman, last[client.ItemDropped](w, a).ID, 4))
		w.play(time.Second)
		expect(w, "a weapon that fell on the deck 70 m back", last[client.PickedUp](w, a).Ours, true)
		expectNoComplaint(w, a, b)

		walk(&c.spots[0][bowman], 9)
		expect(w, "a blow from 8 m on the same deck", a.verdictOn(w, client.Hit{Attacker: bowman, Victim: theirBowman, Damage: 1}), wire.ReasonOutOfReach)
		c.spots[1][bowman].at.X = -12
		w.play(time.Second)
		expect(w, "a leap along the deck", last[client.Corrected](w, b).Reason, wire.ReasonTooFast)
	})
}

func TestMenStayWithAShipThatChangesHandsOrSinks(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		c := w.setSail()
		a, b := c.games[0], c.games[1]
		ally := w.join(a.battle.ID(), client.Attackers, client.Army{})
		w.play(2 * time.Second)
		a.cut()
		a.onTick = nil
		w.play(12 * time.Second)
		taken := ally.object(1)
		expect(w, "the ship's new owner", taken.Owner, ally.ID())
		ally.onTick = func() { // it steers, and leaves the men where they stand
			taken.Position.Y += 7 * frameTime.Seconds()
			ally.put(w, taken.Object)
		}
		w.play(5 * time.Second)
		expect(w, "a man is still on his spot", b.offSpotM(3, c.spots[0][1]) < 0.05, true)

		ally.onTick = nil
		stood := ally.sees(1).Position
		testkit.Must(w, ally.battle.RemoveObject(1))
		w.play(2 * time.Second)
		expectNear(w, "where he is once it has gone", b.sees(3).Position, stood, 0.5)
		expectNear(w, "to a late joiner too", w.joinAndWait(b).sees(1).Position, stood, 0.5)
		expectNoComplaint(w, ally, b)
	})
}

func TestAnObjectThatCarriesHasASpeedLimit(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, b := w.duel()
		for id, step := range map[client.ObjectID]client.ObjectPose{1: {Position: client.Vec3{X: 26 * frameTime.Seconds()}}, 2: {Yaw: frameTime.Seconds()}} {
			carpet := client.Object{ID: id, RadiusM: 30, Carries: true}
			a.onTick = func() {
				carpet.Position.X, carpet.Yaw = carpet.Position.X+step.Position.X, carpet.Yaw+step.Yaw
				a.put(w, carpet)
			}
			w.play(4 * time.Second)
			refused := last[client.Refused](w, a)
			expect(w, "the refusal", [3]any{refused.Object, refused.Reason, refused.Value > refused.Limit}, [3]any{id, wire.ReasonTooFast, true})
			expect(w, "it is held back", b.object(id).Position.X < 60 && b.object(id).Yaw < 2 && b.object(id).Yaw >= 0, true)
			a.onTick = nil
			w.play(5 * time.Second)
			shown := b.object(id)
			expectNear(w, "it catches up", shown.Pose().ToWorld(client.Vec3{X: 30}), carpet.Pose().ToWorld(client.Vec3{X: 30}), 0.05)
		}
	})
}

func TestADeckInDoubtGivesOnlySoMuchLeeway(t *testing.T) {
	for name, c := range map[string]struct {
		handedOver bool
		leapsM     []float64
		want       wire.Reason
	}{
		"off a deck that has not changed hands": {false, []float64{30}, wire.ReasonTooFast},
		"off one that just has":                 {true, []float64{30}, ""},
		"further than the leeway":               {true, []float64{60}, wire.ReasonTooFast},
		"off it and back at once":               {true, []float64{35, 0}, wire.ReasonTooFast},
	} {
		onRig(t, Config{}, func(w *rig) {
			a, b := w.fight(standing(client.Vec3{}, client.Vec3{X: 1}), standing(client.Vec3{Y: 1}))
			b.put(w, client.Object{ID: 1, RadiusM: 4, Carries: true})
			w.play(time.Second)
			testkit.Must(w, a.battle.MoveOn(0, 1, client.Pose{}))
			if c.handedOver {
				testkit.Must(w, a.battle.Work(1, 1))
			}
			w.play(2 * time.Second)
			for _, leapM := range c.leapsM {
				if leapM == 0 {
					testkit.Must(w, a.battle.MoveOn(0, 1, client.Pose{}))
				} else {
					testkit.Must(w, a.battle.Move(0, client.Pose{Position: client.Vec3{X: leapM}}))
				}
				w.play(300 * time.Millisecond)
			}
			w.play(time.Second)
			var got wire.Reason
			for _, corrected := range eventsOf[client.Corrected](a) {
				got = corrected.Reason
			}
			expect(w, name, got, c.want)
		})
	}
}

func TestADeckThatHasStoppedGivesNoLeeway(t *testing.T) {
	const victim = 1
	for stopsAtM := 3.0; stopsAtM < 3.2; stopsAtM += 0.025 {
		onRig(t, Config{}, func(w *rig) {
			a, b := w.fight(standing(client.Vec3{}), standing(client.Vec3{X: stopsAtM + 10}))
			tower := client.Object{ID: 1, RadiusM: 4, Carries: true}
			b.put(w, tower)
			w.play(time.Second)
			testkit.Must(w, a.battle.MoveOn(0, tower.ID, client.Pose{}))
			b.onTick = func() {
				tower.Position.X = min(tower.Position.X+0.7*frameTime.Seconds(), stopsAtM)
				b.put(w, tower)
			}
			w.play(8 * time.Second)
			a.hit(w, client.Hit{Victim: victim, Damage: 5})
			w.play(time.Second)
			expect(w, "a blow from 10 m", last[client.Refused](w, a).Reason, wire.ReasonOutOfReach)
		})
	}
}

func TestAManWhoStopsAsHisDeckGoesIsShownWhereHeStopped(t *testing.T) {
	for frames := range 6 { // however the removal falls between his samples
		onRig(t, Config{TickRateHz: 10}, func(w *rig) {
			a, b := w.duel()
			a.put(w, client.Object{ID: 1, RadiusM: 20, Carries: true})
			w.play(time.Second)
			var pose client.Pose
			a.onTick = func() {
				pose.Position.X += 3 * frameTime.Seconds()
				pose.Position.Y = 0.2 - pose.Position.Y // so that every sample is worth sending
				testkit.Must(w, a.battle.MoveOn(0, 1, pose))
			}
			w.play(time.Second + time.Duration(frames)*frameTime)
			a.onTick = nil
			testkit.Must(w, errors.Join(a.battle.RemoveObject(1), a.battle.Move(0, pose)))
			w.play(3 * time.Second)
			for _, seen := range b.battle.Agents() {
				if seen.Owner == a.ID() && b.sees(seen.Index).Position.Distance(pose.Position) < 0.05 {
					return
				}
			}
			t.Errorf("after %d more frames, nobody is shown at %v", frames, pose.Position)
		})
	}
}

func TestANewShipMayTurnThroughHalfACircle(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, b := w.duel()
		a.socket.SetLinks(netsim.Link{Delay: 200 * time.Millisecond}, netsim.Link{Delay: 200 * time.Millisecond}) // so that several messages go before the stream
		hull := client.Object{ID: 1, RadiusM: 16, Carries: true, Yaw: math.Pi - 0.02}
		a.onTick = func() {
			a.put(w, hull)
			hull.Yaw = motion.WrapAngle(hull.Yaw + 0.2*frameTime.Seconds())
		}
		w.play(3 * time.Second)
		expectNoComplaint(w, a, b)
	})
}

func TestAShipThatIsBackAfterABreakCarriesOnFromWhereTheServerHasIt(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, b := w.duel()
		hull, heard := client.Object{ID: 1, RadiusM: 16, Carries: true}, 0
		a.onTick = func() {
			events := eventsOf[client.ObjectChanged](a)
			for _, e := range events[heard:] {
				if e.Acquired {
					hull.SetPose(e.Pose())
				}
			}
			heard = len(events)
			hull.Position.X += 9 * frameTime.Seconds()
			a.put(w, hull)
		}
		w.play(2 * time.Second)
		a.cut()
		w.play(15 * time.Second)
		sailedM := hull.Position.X
		a.mend()
		w.play(6 * time.Second)
		expect(w, "it went back", hull.Position.X < sailedM-40, true)
		expectNear(w, "where the other shows it", b.object(1).Position, hull.Position, 4)
		expectNoComplaint(w, a, b)
	})
}
