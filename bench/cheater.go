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

	dashS, farBehindM = 2.0, 40
	// The small cheats: running a little too fast for some seconds, and striking from a little too far.
	slightSpeedShare, slightDashS = 1.3, 5
	slightlyTooFarM               = 2
)

// toolPost is where a trick's tool starts.
type toolPost int

const (
	// withHero is beside the cheater's hero, and on his deck if he has one.
	withHero toolPost = iota
	onGround
	farBehind
	onBarge
)

// trick is one kind of cheat. Each has a soldier of its own, its tool, so that what viewers see can be laid to it.
type trick struct {
	name    string
	attempt func(c *cheater, tool *soldier) (tried bool)
	post    toolPost
	// After each attempt the tool runs for dashS, at dashShare of the limit.
	dashShare, dashS float64
}

var tricks = []trick{
	{name: "speed", attempt: (*cheater).dash, post: onGround, dashShare: 2, dashS: dashS},
	{name: "teleport", attempt: (*cheater).teleport, post: onGround},
	{name: "out_of_reach", attempt: fromAfar(client.Melee), post: farBehind},
	{name: "over_damage", attempt: blows(1, 1, client.Hit{Damage: weaponMaxDamage + 1}, 0)},
	{name: "too_often", attempt: blows(flurryHits, 1, client.Hit{Damage: cheatDamage}, honestRules.AttackBurst)},
	{name: "dead_attacker", attempt: (*cheater).strikeFromTheGrave},
	{name: "twice", attempt: blows(1, 2, client.Hit{Damage: cheatDamage}, 1)},
	{name: "slight_speed", attempt: (*cheater).dash, post: onGround, dashShare: slightSpeedShare, dashS: slightDashS},
	{name: "slight_reach", attempt: (*cheater).overreach},
	{name: "lone_too_often", attempt: blows(0, flurryHits, client.Hit{Damage: cheatDamage}, honestRules.AttackBurst)},
	{name: "unarmed_damage", attempt: blows(0, 1, client.Hit{Kind: client.Unarmed, Damage: honestRules.UnarmedDamage + 1}, 0)},
	{name: "passive_reach", attempt: fromAfar(client.Passive), post: farBehind},
	{name: "many_pierced", attempt: (*cheater).skewer},
	{name: "off_flight", attempt: (*cheater).shootBackwards},
	{name: "fast_launch", attempt: (*cheater).launchTooFast},
	{name: "unhorse_without_hit", attempt: (*cheater).pullDown, post: farBehind},
	{name: "over_equip", attempt: (*cheater).overequip},
	{name: "lone_wish", attempt: (*cheater).wishAndDash, post: onGround, dashShare: 2, dashS: dashS},
	{name: "relocate", attempt: (*cheater).relocate, post: onGround},
	{name: "fast_object", attempt: (*cheater).raceRaft},
	{name: "deck_speed", attempt: (*cheater).dashOnDeck, post: onBarge, dashShare: 2, dashS: dashS},
	{name: "far_work", attempt: (*cheater).workFromAfar},
}

// cheater makes a bot cheat, beside its honest play.
type cheater struct {
	bot   *bot
	tools []*soldier // by trick
	// It races the raft, and runs on the barge.
	raft, barge       *prop
	raftRad, bargeRad float64
	due               float64
	attempts          int
	trying            *trick
	lastFallen        *soldier
	// wishUntilS is when it takes back its wish for faster time.
	wishUntilS float64
}

func (b *bot) cheats() bool { return b.seat >= len(b.fight.bots)-b.fight.options.Cheaters }

// honestMen returns how many of an army's men are left once a cheater has taken its tools.
func (b *bot) honestMen(men int) int {
	if b.cheats() {
		return max(men-len(tricks), 1)
	}
	return men
}

func newCheater(b *bot, newMan func() *soldier) *cheater {
	c := &cheater{bot: b}
	c.layOutProps()
	for _, t := range tricks {
		tool := newMan()
		tool.tool, tool.spared, tool.Weapons[0].Ranged = true, true, true
		switch t.post {
		case onGround:
			b.stepOnto(tool, nil)
		case farBehind:
			b.stepOnto(tool, nil)
			tool.Pose.Position.Y += b.rearward() * farBehindM
		case onBarge:
			tool.Pose.Position = c.barge.Position
			b.stepOnto(tool, c.barge)
		}
		c.tools = append(c.tools, tool)
	}
	return c
}

func (c *cheater) move(elapsedS float64) {
	b := c.bot
	c.moveProps(elapsedS)
	for i, tool := range c.tools {
		pose, speedMPerS := tool.ownPose(), 0.0
		if c.dashes(&tricks[i], tool) {
			speedMPerS = tricks[i].dashShare * honestRules.FootSpeedMPerS
		}
		runOrShuffle(&pose.Position, &pose.MoveYaw, speedMPerS, elapsedS)
		b.carry(tool)
	}
	if c.wishUntilS > 0 && b.fight.nowS > c.wishUntilS {
		c.wishUntilS = 0
		b.fight.fail(b.game.SetTimeScale(1))
	}
	if fallen := b.party.fallen; len(fallen) > 0 {
		c.lastFallen = fallen[len(fallen)-1]
	}
}

// runOrShuffle goes straight on at a speed or, with none, slowly round in a small circle.
func runOrShuffle(at *client.Vec3, headingRad *float64, speedMPerS, elapsedS float64) {
	const shuffleMPerS = 0.5
	if speedMPerS == 0 {
		speedMPerS = shuffleMPerS
		*headingRad += 2 * elapsedS
	}
	sin, cos := math.Sincos(*headingRad)
	at.X += cos * speedMPerS * elapsedS
	at.Y += sin * speedMPerS * elapsedS
}

func (c *cheater) dashes(t *trick, tool *soldier) bool {
	return tool.suspicion != nil && c.bot.fight.nowS-tool.suspicion.sinceS < t.dashS
}

func (c *cheater) cheat(elapsedS float64) {
	c.due = min(c.due+float64(len(tricks))*elapsedS/cheatRoundS, 2)
	if c.due < 1 {
		return
	}
	c.due--
	turn := c.attempts % len(tricks)
	c.attempts++
	c.trying = &tricks[turn]
	tried := c.trying.attempt(c, c.tools[turn])
	if tried {
		c.bot.fight.tally.cheatsSent[c.trying.name]++
	}
}

// round counts how often the trick being tried has had its turn before.
func (c *cheater) round() int { return (c.attempts - 1) / len(c.tools) }
