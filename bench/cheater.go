package bench

import (
	"math"

	"github.com/battlesync/battlesync/client"
)

const (
	// Each trick is tried once in a round.
	cheatRoundS = 3
	// cheatDamage marks a cheat's hits: no honest blow is so light.
	cheatDamage = 1

	dashS      = 2.0
	teleportM  = 100
	farBehindM = 40
	flurryHits = 30

	// The small cheats: running a little too fast for some seconds, and striking from a little too far.
	slightSpeedShare, slightDashS = 1.3, 5
	slightlyTooFarM               = 2
)

// trick is one kind of cheat. Each has a soldier of its own, its tool, so that what viewers see can be laid to it.
type trick struct {
	name    string
	attempt func(c *cheater, tool *soldier) (tried bool)
}

// The tricks whose tools need more than an attempt.
const speedTrick, reachTrick, slightSpeedTrick = 0, 2, 8

var tricks = []trick{
	speedTrick: {"speed", (*cheater).dash},
	{"teleport", (*cheater).teleport},
	reachTrick: {"out_of_reach", blows(1, 1, cheatDamage, 0)},
	{"over_damage", blows(1, 1, weaponMaxDamage+1, 0)},
	{"too_often", blows(flurryHits, 1, cheatDamage, honestRules.AttackBurst)},
	{"no_swing", blows(0, 1, cheatDamage, 0)},
	{"dead_attacker", (*cheater).strikeFromTheGrave},
	{"twice", blows(1, 2, cheatDamage, 1)},
	slightSpeedTrick: {"slight_speed", (*cheater).hurry},
	{"slight_reach", (*cheater).overreach},
}

// cheater makes a bot cheat, beside its honest play.
type cheater struct {
	bot        *bot
	tools      []*soldier // by trick
	due        float64
	attempts   int
	name       string // of the trick being tried
	lastFallen *soldier
}

func newCheater(b *bot, newMan func() *soldier) *cheater {
	c := &cheater{bot: b}
	for range tricks {
		tool := newMan()
		tool.tool, tool.spared = true, true
		c.tools = append(c.tools, tool)
	}
	c.tools[reachTrick].Pose.Position.Y += b.rearward() * farBehindM
	return c
}

func (c *cheater) move(elapsedS float64) {
	const shuffleMPerS = 0.5
	b := c.bot
	for i, tool := range c.tools {
		speed := c.dashMPerS(i, tool)
		if speed == 0 {
			speed = shuffleMPerS
			tool.Pose.MoveYaw += 2 * elapsedS
		}
		sin, cos := math.Sincos(tool.Pose.MoveYaw)
		tool.Pose.Position.X += cos * speed * elapsedS
		tool.Pose.Position.Y += sin * speed * elapsedS
	}
	if fallen := b.party.fallen; len(fallen) > 0 {
		c.lastFallen = fallen[len(fallen)-1]
	}
}

// dashMPerS returns how fast a trick's tool runs just now, or 0 if it does not.
func (c *cheater) dashMPerS(trick int, tool *soldier) float64 {
	if tool.suspicion == nil {
		return 0
	}
	switch sinceS := c.bot.fight.nowS - tool.suspicion.sinceS; {
	case trick == speedTrick && sinceS < dashS:
		return 2 * honestRules.FootSpeedMPerS
	case trick == slightSpeedTrick && sinceS < slightDashS:
		return slightSpeedShare * honestRules.FootSpeedMPerS
	}
	return 0
}

func (c *cheater) cheat(elapsedS float64) {
	c.due = min(c.due+float64(len(tricks))*elapsedS/cheatRoundS, 2)
	if c.due < 1 {
		return
	}
	c.due--
	turn := c.attempts % len(tricks)
	c.attempts++
	c.name = tricks[turn].name
	tried := tricks[turn].attempt(c, c.tools[turn])
	if tried {
		c.bot.fight.tally.cheatsSent[c.name]++
	}
}

// dash turns a corner each time, so that the tool runs round a square.
func (c *cheater) dash(tool *soldier) bool {
	tool.Pose.MoveYaw = float64(c.attempts/len(c.tools)%4) * math.Pi / 2
	c.suspect(tool, 0).watchFrom(tool.Pose.Position, tool.Pose.MoveYaw)
	return true
}

// hurry waits for its last dash to end.
func (c *cheater) hurry(tool *soldier) bool {
	return c.dashMPerS(slightSpeedTrick, tool) == 0 && c.dash(tool)
}

// overreach strikes the man on foot who is shown just so far beyond the limit of reach.
func (c *cheater) overreach(tool *soldier) bool {
	const withinM = 0.25
	b, wantedM := c.bot, honestRules.ReachM+slightlyTooFarM
	for _, seen := range b.watched {
		foe := seen.soldier
		if foe.party.side == b.side || foe.spared || foe.mount != nil || seen.pose.Position.Distance(tool.Pose.Position) > 2*wantedM {
			continue
		}
		if distanceM := b.lookAt(seen, tool); distanceM >= wantedM && distanceM <= wantedM+withinM {
			c.suspect(tool, 0)
			b.act(tool, client.Swing)
			b.hit(tool, seen, client.Hit{Damage: cheatDamage})
			return true
		}
	}
	return false
}

func (c *cheater) teleport(tool *soldier) bool {
	eastM := -math.Copysign(teleportM, tool.Pose.Position.X)
	c.suspect(tool, 0).watchFrom(tool.Pose.Position, math.Atan2(0, eastM))
	tool.Pose.Position.X += eastM
	return true
}

// blows is a trick of so many swings, with so many hits to each, of which the rules allow so many.
func blows(swings, hitsEach, damage, allowed int) func(*cheater, *soldier) bool {
	return func(c *cheater, tool *soldier) bool {
		foe, _ := c.bot.nearestFoe(tool, false)
		if foe == nil {
			return false
		}
		c.suspect(tool, allowed)
		for range max(swings, 1) {
			if swings > 0 {
				c.bot.act(tool, client.Swing)
			}
			for range hitsEach {
				c.bot.hit(tool, foe, client.Hit{Damage: damage})
			}
		}
		return true
	}
}

// strikeFromTheGrave uses by turns its tool, withdrawn in mid-swing, and a man who has fallen.
func (c *cheater) strikeFromTheGrave(tool *soldier) bool {
	const beyondDoubtS = 0.2
	if s := c.lastFallen; s != nil && c.attempts/len(c.tools)%2 == 1 && c.bot.fight.nowS-s.goneAtS > beyondDoubtS {
		tool = s
	} else if !tool.gone {
		c.bot.act(tool, client.Swing)
		c.bot.withdraw(tool)
	}
	return blows(0, 1, cheatDamage, 0)(c, tool)
}
