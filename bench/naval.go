package bench

import (
	"math"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/standin"
	"github.com/battlesync/battlesync/netcode/motion"
)

// Each player has a ship. They sail north in pairs, an attacker to the west of a defender, on a weaving course.
const (
	shipHalfLengthM, shipHalfBeamM, deckHeightM = 14, 3, 2
	shipMPerS, fastestShipMPerS, shipMPerS2     = 7, 9, 2.5
	shipTurnRadPerS                             = 0.25
	// A ship steers for where its course will be in helmAheadS.
	helmAheadS               = 2
	pairsApartM              = 70
	weaveM, weaveEveryS      = 12, 26
	startGapM, alongsideGapM = 40, 7
	grappleM                 = 9

	// A man within railM of the side goes over it if he is knocked back. He then loses drownDamage each time that he could act.
	railM, drownDamage, swimDepthM = 0.5, 20, 1.2
)

// naval is the script of a battle at sea: the ships close while their archers shoot, and then grapple and board.
type naval struct {
	warfare
	ships []*prop // by seat
}

func newNaval(f *fight) *naval {
	n := &naval{warfare: warfare{melee: newMelee(f), floorM: func(_, _ float64) float64 { return 0 }}}
	for seat, b := range f.bots {
		start := n.course(seat, 0)
		ship := f.newProp(b, client.Object{Position: start, Yaw: standin.BearingRad(start, n.course(seat, helmAheadS)), RadiusM: shipHalfLengthM + 1, Carries: true})
		ship.drive, n.ships = n.sailing(ship, seat), append(n.ships, ship)
	}
	return n
}

// course returns where a ship should be. A pair is alongside after a third of the battle, or of a minute.
func (n *naval) course(seat int, atS float64) client.Vec3 {
	scale := min(n.fight.options.Duration.Seconds()/warfareDuration.Seconds(), 1)
	closed := min(atS/(scale*warfareDuration.Seconds()/3), 1)
	gapM := alongsideGapM + (startGapM-alongsideGapM)*scale*(1+math.Cos(math.Pi*closed))/2
	pair, east := float64(seat/2), float64(seat%2)-0.5
	return client.Vec3{X: pair*pairsApartM + east*gapM + weaveM*math.Sin(2*math.Pi*atS/weaveEveryS+pair), Y: shipMPerS * atS}
}

// quarry returns the other ship of a seat's pair, or nil.
func (n *naval) quarry(seat int) *prop {
	if other := seat ^ 1; other < len(n.ships) {
		return n.ships[other]
	}
	return nil
}

// sailing steers a ship by its course, and rocks it. It grapples once its owner shows the quarry alongside.
func (n *naval) sailing(p *prop, seat int) func(*bot, float64) {
	speedMPerS := 0.0
	return func(b *bot, stepS float64) {
		mark := n.course(seat, n.timeS+helmAheadS)
		wantedMPerS := min(math.Hypot(mark.X-p.Position.X, mark.Y-p.Position.Y)/helmAheadS, fastestShipMPerS)
		speedMPerS += min(max(wantedMPerS-speedMPerS, -shipMPerS2*stepS), shipMPerS2*stepS)
		offRad := motion.WrapAngle(standin.BearingRad(p.Position, mark) - p.Yaw)
		p.Yaw = motion.WrapAngle(p.Yaw + min(max(2*offRad, -shipTurnRadPerS), shipTurnRadPerS)*stepS)
		sin, cos := math.Sincos(p.Yaw)
		p.Position = standin.Moved(p.Position, client.Vec3{X: cos, Y: sin}, speedMPerS*stepS)

		rock := func(value *float64, height, everyS float64) {
			*value += (height*math.Sin(2*math.Pi*n.timeS/everyS+float64(seat)) - *value) * min(4*stepS, 1)
		}
		rock(&p.Position.Z, 0.4, 4)
		rock(&p.Pitch, 0.05, 5)
		rock(&p.Roll, 0.1, 7)
		if quarry := n.quarry(seat); quarry != nil && b.frameOf(quarry).Position.Distance(p.Position) < grappleM {
			p.setState(openByte, 1)
		}
	}
}

func deckOf(ship *prop) area {
	return area{ship, -shipHalfLengthM, shipHalfLengthM, -shipHalfBeamM, shipHalfBeamM, deckHeightM}
}

// muster has three in ten of a crew shoot. Half of an attacker's board, his hero first, and a fifth of a defender's.
func (n *naval) muster(b *bot) ([]*soldier, int) {
	random, ship, quarry := n.fight.random, n.ships[b.seat], n.quarry(b.seat)
	return n.musterAtPosts(b, func(position, _ int) (orders, bool) {
		post, role := deckOf(ship).post(random), position%10
		boards, side := role < 5, -1.0
		if b.side == client.Defenders {
			boards, side = role == 1 || role == 2, 1
		}
		if !boards || quarry == nil {
			return orders{legs: []leg{post}}, role >= 7
		}
		return orders{legs: []leg{
			post.until(ship, standin.Between(random, 0, n.fight.options.Duration.Seconds()/4)),
			waypoint(ship, post.spot.X, side*shipHalfBeamM, deckHeightM, ""),
			waypoint(quarry, post.spot.X, -side*shipHalfBeamM, deckHeightM, boarded),
			deckOf(quarry).post(random),
		}}, false
	}), 0
}

func (n *naval) move(b *bot, elapsedS float64) {
	n.march(b, elapsedS)
	for _, s := range b.soldiers {
		if s.deck != nil && s.knockedForS > 0 && !s.Hero && !s.tool && math.Abs(s.onDeck.Position.Y) > shipHalfBeamM-railM {
			n.fallOverboard(b, s)
		}
	}
}

// fallOverboard leaves a man behind in the sea. He counts as one of the battle's fallen.
func (n *naval) fallOverboard(b *bot, s *soldier) {
	outside := s.onDeck.Position
	outside.Y += math.Copysign(2, outside.Y)
	splash := b.frameOf(s.deck).ToWorld(outside)
	s.body.Drive[0] += shipMPerS
	b.stepOnto(s, nil)
	s.orders = orders{swims: true}
	s.orders.give(area{nil, splash.X - 1, splash.X + 1, splash.Y, splash.Y + 2, -swimDepthM}.post(n.fight.random))
	n.armies[b.seat].kills--
	n.fight.tally.deeds[overboard]++
}

func (n *naval) battle(b *bot, elapsedS float64) {
	for _, s := range b.soldiers {
		if s.orders.swims && s.fielded && s.Pose.Position.Z < 0 && s.body.readyAtS <= b.battleS() {
			n.harm(b, s, drownDamage)
			s.body.readyAtS = b.battleS() + actionCooldownS
		}
	}
	n.warfare.battle(b, elapsedS)
}
