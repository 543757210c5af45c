package bench

import (
	"cmp"
	"slices"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/standin"
)

const (
	flurryHits = 30
	// No margin for lag brings a victim who is afarM away within reach.
	afarM = 20
)

// blows is a trick of so many swings, with so many hits to each, of which the rules allow so many. With no swing, the hits stand alone.
func blows(swings, hitsEach int, hit client.Hit, allowed int) func(*cheater, *soldier) bool {
	return func(c *cheater, tool *soldier) bool {
		foe, _ := c.bot.nearestFoe(tool, false)
		if foe == nil {
			return false
		}
		c.suspect(tool, allowed)
		for range max(swings, 1) {
			if swings > 0 {
				c.bot.act(tool, client.Action{Kind: client.Swing})
			}
			for range hitsEach {
				c.bot.hit(tool, foe, hit)
			}
		}
		return true
	}
}

// foeBetween returns an enemy man, on foot or riding, who is shown at a distance within a range. It may be nil.
func (c *cheater) foeBetween(tool *soldier, leastM, mostM float64, riding bool) *sighting {
	b := c.bot
	for _, seen := range b.watched {
		foe := seen.soldier
		if foe.party.side == b.side || foe.spared || (foe.mount != nil) != riding || seen.pose.Position.Distance(tool.Pose.Position) > 2*mostM {
			continue
		}
		if distanceM := b.lookAt(seen, tool); distanceM >= leastM && distanceM <= mostM {
			return seen
		}
	}
	return nil
}

// strikeBetween claims a hit on a man on foot at such a distance.
func (c *cheater) strikeBetween(tool *soldier, kind client.HitKind, leastM, mostM float64) bool {
	foe := c.foeBetween(tool, leastM, mostM, false)
	if foe != nil {
		c.suspect(tool, 0)
		c.bot.hit(tool, foe, client.Hit{Kind: kind, Damage: cheatDamage})
	}
	return foe != nil
}

func fromAfar(kind client.HitKind) func(*cheater, *soldier) bool {
	return func(c *cheater, tool *soldier) bool {
		return c.strikeBetween(tool, kind, afarM, honestRules.MissileRangeM)
	}
}

// overreach strikes a man who is shown just so far beyond the limit of reach.
func (c *cheater) overreach(tool *soldier) bool {
	const withinM = 0.25
	wantedM := honestRules.ReachM + slightlyTooFarM
	return c.strikeBetween(tool, client.Melee, wantedM, wantedM+withinM)
}

// strikeFromTheGrave uses by turns its tool, withdrawn in mid-swing, and a man who has fallen.
func (c *cheater) strikeFromTheGrave(tool *soldier) bool {
	const beyondDoubtS = 0.2
	if s := c.lastFallen; s != nil && c.round()%2 == 1 && c.bot.fight.nowS-s.goneAtS > beyondDoubtS {
		tool = s
	} else if !tool.gone {
		c.bot.act(tool, client.Action{Kind: client.Swing})
		c.bot.withdraw(tool)
	}
	return blows(0, 1, client.Hit{Damage: cheatDamage}, 0)(c, tool)
}

// shootAt releases a missile straight at a point or, at a negative speed, straight away from it.
func (c *cheater) shootAt(tool *soldier, mark client.Vec3, speedMPerS float64) client.Hit {
	velocity := standin.Moved(client.Vec3{}, standin.Way(tool.Pose.Position, mark), speedMPerS/max(tool.Pose.Position.Distance(mark), 1e-6))
	shot := c.bot.act(tool, client.Action{Kind: client.Release, Origin: tool.hand(), Velocity: velocity})
	return client.Hit{Kind: client.Missile, Shot: shot, Damage: cheatDamage}
}

// skewer claims too many victims for one missile: the nearest foe, and those nearest to him.
func (c *cheater) skewer(tool *soldier) bool {
	b, allowed := c.bot, 1+honestRules.MaxPierced
	first, _ := b.nearestFoe(tool, false)
	foes := slices.DeleteFunc(slices.Clone(b.watched), func(seen *sighting) bool { return seen.soldier.party.side == b.side || seen.soldier.spared })
	if first == nil || len(foes) < 2*allowed {
		return false
	}
	mark := first.pose.Position
	slices.SortFunc(foes, func(x, y *sighting) int {
		return cmp.Compare(x.pose.Position.Distance(mark), y.pose.Position.Distance(mark))
	})
	c.suspect(tool, allowed)
	hit := c.shootAt(tool, mark, arrowMPerS)
	for _, foe := range foes[:2*allowed] {
		b.hit(tool, foe, hit)
	}
	return true
}

// shootBackwards claims a victim behind its missile, who is near enough to have been reached at once.
func (c *cheater) shootBackwards(tool *soldier) bool {
	const leastM, mostM = 7, 10
	foe := c.foeBetween(tool, leastM, mostM, false)
	if foe != nil {
		c.suspect(tool, 0)
		c.bot.hit(tool, foe, c.shootAt(tool, foe.pose.Position, -arrowMPerS))
	}
	return foe != nil
}

func (c *cheater) launchTooFast(tool *soldier) bool {
	c.suspect(tool, 0)
	c.shootAt(tool, tool.hand(), 1.1*honestRules.MissileSpeedMPerS)
	return true
}

// pullDown says that it has unhorsed a rider, after a claim that cannot count. One that its army has just struck would be fair game.
func (c *cheater) pullDown(tool *soldier) bool {
	const struckLatelyS = 5
	b := c.bot
	foe := c.foeBetween(tool, afarM, honestRules.MissileRangeM, true)
	if foe == nil || foe.soldier.mayBeThrown || foe.struckS > 0 && b.fight.nowS-foe.struckS < struckLatelyS {
		return false
	}
	foe.soldier.pulledAt = c.suspect(tool, 0).attempt
	b.hit(tool, foe, client.Hit{Damage: cheatDamage})
	b.fight.fail(b.game.Dismount(foe.index))
	return true
}

// overequip takes up a shield that is stronger than any agent may spawn with.
func (c *cheater) overequip(tool *soldier) bool {
	c.suspect(tool, 0)
	c.bot.fight.fail(c.bot.game.Equip(tool.index, shieldSlot, client.Weapon{Item: 2001, ShieldHealth: int32(honestRules.MaxHealth) + 1}))
	return true
}
