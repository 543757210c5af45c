package bench

import (
	"math"
	"math/rand/v2"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/standin"
)

// How men move among walls and on decks.
const (
	climbMPerS, dropMPerS = 1.8, 5
	arrivedM              = 0.4
	// A man runs to a spot that is further than runBeyondM, and faces no foe who is more than storeyM above or below him.
	runBeyondM, storeyM = 3, 2
)

// area is a level rectangle, relative to a prop or, with none, to the scene.
type area struct {
	by                        *prop
	minX, maxX, minY, maxY, z float64
}

// leg is one part of a man's orders. He keeps to the last, and to one that awaits a prop, until waitS after that has opened.
type leg struct {
	area
	spot   client.Vec3
	awaits *prop
	waitS  float64
	// deed is counted when he leaves it.
	deed string
}

// orders are where a man is to go, in a siege or at sea.
type orders struct {
	legs []leg
	// stand is where he wants to be while he keeps to a leg.
	stand client.Vec3
	// engine is what he works, and pile where he fetches stones. Either may be nil.
	engine, pile *prop
	swims        bool
}

// post returns a leg somewhere in the area.
func (a area) post(random *rand.Rand) leg {
	return leg{area: a, spot: client.Vec3{X: standin.Between(random, a.minX, a.maxX), Y: standin.Between(random, a.minY, a.maxY), Z: a.z}}
}

func (a area) nearest(to client.Vec3) client.Vec3 {
	return client.Vec3{X: min(max(to.X, a.minX), a.maxX), Y: min(max(to.Y, a.minY), a.maxY), Z: a.z}
}

// deck returns what a man in the area stands on, or nil.
func (a area) deck() *prop {
	if a.by != nil && a.by.Carries {
		return a.by
	}
	return nil
}

// waypoint returns a leg at one point. The deed may be empty.
func waypoint(by *prop, x, y, z float64, deed string) leg {
	return leg{area: area{by, x, x, y, y, z}, spot: client.Vec3{X: x, Y: y, Z: z}, deed: deed}
}

func (l leg) until(opens *prop, waitS float64) leg {
	l.awaits, l.waitS = opens, waitS
	return l
}

func (o *orders) give(legs ...leg) { o.legs, o.stand = legs, legs[0].spot }

// musterAtPosts returns a bot's army, all on foot. order gives the man at each position his orders, and says whether he is an archer.
func (w *warfare) musterAtPosts(b *bot, order func(position, men int) (o orders, archer bool)) (roster []*soldier) {
	men := b.honestMen(w.armies[b.seat].agents())
	newMan := func(o orders, archer bool) *soldier {
		s := w.newMan(b, b.party, client.Vec3{}, !archer)
		s.orders, s.Pose.Position = o, b.frameOf(o.legs[0].by).ToWorld(o.legs[0].spot)
		s.orders.give(o.legs...)
		s.press.runMPerS = standin.Between(w.fight.random, slowestRunMPerS, fastestRunMPerS)
		b.stepOnto(s, o.legs[0].deck())
		w.arm(s)
		s.animate(w.fight, 0)
		return s
	}
	for position := range men {
		roster = append(roster, newMan(order(position, men)))
	}
	roster[0].Hero, roster[0].Health = true, heroHealth
	if b.cheats() {
		b.cheater = newCheater(b, func() *soldier { return newMan(orders{legs: roster[0].orders.legs[:1]}, false) })
		roster = append(roster, b.cheater.tools...)
	}
	return roster
}

// stepOnto has a man stand on a deck, or with nil on the ground, where he is in the bot's game.
func (b *bot) stepOnto(s *soldier, deck *prop) {
	if deck == s.deck {
		return
	}
	drive := &s.body.Drive
	turned := client.ObjectPose{Yaw: b.frameOf(s.deck).Yaw - b.frameOf(deck).Yaw}.ToWorld(client.Vec3{X: drive[0], Y: drive[1]})
	drive[0], drive[1] = turned.X, turned.Y
	s.deck, s.onDeck = deck, b.frameOf(deck).PoseToLocal(s.Pose)
}

// march moves a bot's props on, and then its men by their orders.
func (w *warfare) march(b *bot, elapsedS float64) {
	if !w.fight.fighting {
		return
	}
	stepS := w.beginFrame(b, elapsedS)
	b.driveProps(stepS)
	for _, s := range b.soldiers {
		if !s.tool {
			w.followOrders(b, s, stepS)
			s.animate(w.fight, stepS)
		}
	}
}

func (w *warfare) followOrders(b *bot, s *soldier, stepS float64) {
	o, now := &s.orders, &s.orders.legs[0]
	keeps := len(o.legs) == 1 || now.awaits != nil
	s.body.decideInS -= stepS
	if s.body.decideInS <= 0 {
		w.chooseStand(b, s, keeps)
	}
	arrived := b.walkTo(s, b.frameOf(now.by).ToWorld(o.stand), keeps, stepS)
	if arrived {
		b.stepOnto(s, now.deck())
	}
	if now.awaits != nil && b.showsOpen(now.awaits) {
		now.waitS -= stepS
	}
	if arrived && !keeps || now.waitS < 0 {
		if now.deed != "" {
			w.fight.tally.deeds[now.deed]++
		}
		o.give(o.legs[1:]...)
	}
}

// chooseStand is a man's decision, about as often as in the reference battle. One who keeps to a leg steps about there, or squares up to a foe.
func (w *warfare) chooseStand(b *bot, s *soldier, keeps bool) {
	random, p, now := w.fight.random, &s.press, &s.orders.legs[0]
	s.decide(random, w.frontM)
	p.foe = w.crowd.nearestFoe(s, sightM)
	foe := b.sightingOf(p.foe)
	if foe == nil || math.IsInf(b.lookAt(foe, s), 1) || math.Abs(foe.pose.Position.Z-s.Pose.Position.Z) > storeyM {
		p.foe = nil
	}
	if !keeps {
		return
	}
	stand, aboutM := now.spot, leashM
	if p.foe != nil {
		guardM := standin.Between(random, closestGuardM, farthestGuardM)
		stand = b.frameOf(now.by).ToLocal(foe.pose.Position.Toward(s.Pose.Position, guardM/max(foe.pose.Position.Distance(s.Pose.Position), guardM)))
		aboutM /= 2
	}
	stand.X, stand.Y = stand.X+standin.Between(random, -aboutM, aboutM), stand.Y+standin.Between(random, -aboutM, aboutM)
	s.orders.stand = now.nearest(stand)
}

// walkTo takes a man toward a point of the scene, over whatever he stands on. He climbs or drops on the way.
func (b *bot) walkTo(s *soldier, goal client.Vec3, stops bool, stepS float64) (arrived bool) {
	frame, pose := b.frameOf(s.deck), s.ownPose()
	way := standin.Way(pose.Position, frame.ToLocal(goal))
	levelM, speed, riseMPerS := math.Hypot(way.X, way.Y), s.press.runMPerS, climbMPerS
	if stops && levelM < runBeyondM {
		speed = min(2*levelM, frontSpeedMPerS)
	}
	if way.Z < 0 {
		riseMPerS = dropMPerS
	}
	speed = min(speed, riseMPerS*levelM/max(math.Abs(way.Z), 1e-9)) / max(levelM, 1e-9)
	lookRad := pose.Yaw + s.body.Target[2]/turnPerS
	if foe := b.sightingOf(s.press.foe); foe != nil {
		lookRad = standin.BearingRad(pose.Position, frame.ToLocal(foe.pose.Position))
	} else if !stops || levelM >= runBeyondM {
		lookRad = math.Atan2(way.Y, way.X)
	}
	if s.downForS <= 0 {
		pose.Position.Z += min(max(way.Z, -riseMPerS*stepS), riseMPerS*stepS)
	}
	s.stride(client.Vec3{X: way.X * speed, Y: way.Y * speed}, client.Vec3{}, lookRad, frame.Yaw, stepS)
	b.carry(s)
	return way.Distance(client.Vec3{}) < arrivedM
}

// carry puts a man on a deck where the bot's game has that deck.
func (b *bot) carry(s *soldier) {
	if s.deck != nil {
		s.Pose = b.frameOf(s.deck).PoseToWorld(s.onDeck)
	}
}
