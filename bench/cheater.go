package bench

import (
	"math"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/tamper"
)

const (
	cheatsPerS = 4
	// cheatDamage marks a cheat's hits: no honest blow is so light.
	cheatDamage = 1
	// forgedFlag marks the moves of a seized agent: no owner sets it.
	forgedFlag = 0x8000

	dashS      = 2.0
	seizeS     = 0.3
	teleportM  = 100
	farBehindM = 40
	flurryHits = 30
)

// trick is one kind of cheat. Each has a soldier of its own, its tool, so that what viewers see can be laid to it.
type trick struct {
	name    string
	attempt func(c *cheater, tool *soldier) (tried bool)
}

// The tricks whose tools need more than an attempt.
const speedTrick, clockTrick, reachTrick = 0, 2, 4

var tricks = []trick{
	speedTrick: {"speed", (*cheater).dash},
	{"teleport", (*cheater).teleport},
	clockTrick: {"fast_clock", (*cheater).dash},
	{"anothers_agent", (*cheater).seize},
	reachTrick: {"out_of_reach", blows(1, 1, cheatDamage, 0)},
	{"over_damage", blows(1, 1, weaponMaxDamage+1, 0)},
	{"too_often", blows(flurryHits, 1, cheatDamage, honestRules.AttackBurst)},
	{"no_swing", blows(0, 1, cheatDamage, 0)},
	{"dead_attacker", (*cheater).strikeFromTheGrave},
	{"twice", blows(1, 2, cheatDamage, 1)},
}

// cheater makes a bot cheat, beside its honest play.
type cheater struct {
	bot      *bot
	tools    []*soldier // by trick
	due      float64
	attempts int
	name     string // of the trick being tried

	clockLead   time.Duration
	seized      *sighting
	seizedUntil float64
	lastFallen  *soldier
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
	b, f := c.bot, c.bot.fight
	for i, tool := range c.tools {
		speed := shuffleMPerS
		if s := tool.suspicion; (i == speedTrick || i == clockTrick) && s != nil && f.nowS < s.sinceS+dashS {
			speed = 2 * honestRules.FootSpeedMPerS
			if i == clockTrick {
				speed *= 0.95 // within the limit by its own clock
			}
		} else {
			tool.Pose.MoveYaw += 2 * elapsedS
		}
		sin, cos := math.Sincos(tool.Pose.MoveYaw)
		tool.Pose.Position.X += cos * speed * elapsedS
		tool.Pose.Position.Y += sin * speed * elapsedS
	}
	if f.fighting {
		c.clockLead += time.Duration(elapsedS * float64(time.Second))
		tamper.LeadClock(b.battle, c.tools[clockTrick].index, c.clockLead)
	}
	if c.seized != nil && f.nowS > c.seizedUntil {
		tamper.Seize(b.battle, c.seized.index, false)
		c.seized = nil
	}
	if fallen := b.party.fallen; len(fallen) > 0 {
		c.lastFallen = fallen[len(fallen)-1]
	}
}

func (c *cheater) cheat(elapsedS float64) {
	if c.due = min(c.due+cheatsPerS*elapsedS, 2); c.due < 1 {
		return
	}
	c.due--
	turn := c.attempts % len(tricks)
	c.attempts++
	if c.name = tricks[turn].name; tricks[turn].attempt(c, c.tools[turn]) {
		c.bot.fight.tally.cheatsSent[c.name]++
	}
}

// dash turns a corner each time, so that the tool runs round a square.
func (c *cheater) dash(tool *soldier) bool {
	tool.Pose.MoveYaw = float64(c.attempts/len(c.tools)%4) * math.Pi / 2
	c.suspect(tool, 0).watchFrom(tool.Pose.Position, tool.Pose.MoveYaw)
	return true
}

func (c *cheater) teleport(tool *soldier) bool {
	eastM := -math.Copysign(teleportM, tool.Pose.Position.X)
	c.suspect(tool, 0).watchFrom(tool.Pose.Position, math.Atan2(0, eastM))
	tool.Pose.Position.X += eastM
	return true
}

func (c *cheater) seize(tool *soldier) bool {
	b := c.bot
	victim, _ := b.nearestFoe(tool, false)
	if victim == nil {
		return false
	}
	forged := victim.pose
	forged.Position.X++
	forged.Flags |= forgedFlag
	tamper.Seize(b.battle, victim.index, true)
	_ = b.battle.Move(victim.index, forged) // fails only if the victim has just died
	c.seized, c.seizedUntil = victim, b.fight.nowS+seizeS
	victim.soldier.forgery = &attempt{trick: c.name}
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
