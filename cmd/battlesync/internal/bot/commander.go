package bot

import (
	"context"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/standin"
	"github.com/battlesync/battlesync/netcode/wire"
)

const (
	frameTime = time.Second / 30
	// longestStep keeps a stalled frame from becoming a leap.
	longestStep = 100 * time.Millisecond
)

// commander plays one battle.
type commander struct {
	*standin.Game[struct{}]
	bot  *bot
	self client.ID
	// persons are the members who are no bots, and author is the one whose army is mirrored.
	persons map[client.ID]bool
	author  client.ID
	ground  ground
	// lastSeen is where the persons' agents were on the frame before.
	lastSeen map[client.Index]client.Vec3
	recruiting
	fighting

	caughtUp   bool
	playedAt   time.Time
	fightingAt time.Time
	// told has the reasons for refusals that have been printed.
	told map[client.Reason]bool
}

// sighted is an agent, where the bot sees it on this frame.
type sighted struct {
	client.Agent
	seen client.Sighting
}

func newCommander(b *bot, battle *client.Battle) *commander {
	c := &commander{
		bot: b, self: b.player.ID(), persons: map[client.ID]bool{}, lastSeen: map[client.Index]client.Vec3{}, playedAt: time.Now(), told: map[client.Reason]bool{},
		recruiting: newRecruiting(), fighting: newFighting(),
	}
	c.Game = standin.New[struct{}](battle, c)
	return c
}

func (c *commander) play(ctx context.Context) {
	c.bot.say("In battle %d with the %s, on the scene %s.", c.ID(), c.Side().Name(), c.Scene())
	// The bot sees nobody until it has entered. A reserve keeps its side from being beaten until the mirror comes.
	if err := c.Enter(client.Army{Reserves: 1}, nil); err == nil {
		_ = c.Ready() // it fails only once the battle is over
	}
	frames := time.NewTicker(frameTime)
	defer frames.Stop()
	for c.Ended == nil {
		select {
		case <-ctx.Done():
			return
		case <-frames.C:
			c.Frame(time.Now())
		}
		if c.caughtUp && c.Ended == nil && !c.hasCompany() {
			c.bot.say("Everybody else has gone, so the bot leaves the battle.")
			leaving, cancel := context.WithTimeout(ctx, answerTimeout)
			defer cancel()
			_ = c.Leave(leaving) // during a break, it takes effect later
			return
		}
	}
}

// hasCompany counts a person who is away only until another comes to the lobby, as an author does whose game has crashed and kept no identity.
func (c *commander) hasCompany() bool {
	isAwaited := false
	for _, m := range c.Members() {
		switch {
		case !c.persons[m.ID] || m.Presence == client.Left || m.Presence == client.Dropped:
		case m.Presence == client.Away:
			isAwaited = true
		default:
			return true
		}
	}
	for id, person := range c.bot.people() {
		isAwaited = isAwaited && (c.persons[id] || person.Away)
	}
	return isAwaited
}

func (c *commander) Hear(event client.Event) {
	switch e := event.(type) {
	case client.CaughtUp:
		c.caughtUp = true
		clear(c.claims) // those of a break get no verdict
	case client.MemberChanged:
		c.persons[e.ID] = !e.Spectator && !c.bot.isBot(e.ID)
	case client.StageChanged:
		if e.Phase == client.Fighting && c.fightingAt.IsZero() {
			c.fightingAt = time.Now()
			c.bot.say("The fighting has begun.")
		}
	case client.TroopsOffered:
		c.bot.say("Taking %d lent agents.", len(e.Agents))
		_ = c.AcceptTroops(e.Offer) // it fails only once the battle is over
	case client.Mustered:
		c.musters = append(c.musters, e)
	case client.Fielded:
		c.onFielded(e)
	case client.Unspawned:
		c.bot.say("%s", e.Message())
	case client.Hurt:
		delete(c.claims, e.Claim)
	case client.Refused:
		delete(c.claims, e.Claim)
		c.tellRefusal(e.Reason)
	case client.Corrected:
		c.tellRefusal(e.Reason)
		delete(c.walkers, e.Agent)
		_ = c.Move(e.Agent, e.To) // it fails only if the agent has changed hands since
	case client.Relinquished:
		delete(c.walkers, e.Agent)
	case client.Removed:
		delete(c.walkers, e.Agent)
		delete(c.nextSwingS, e.Agent)
		delete(c.lastSeen, e.Agent)
	case client.Ended:
		c.tellEnding(e)
	}
}

func (c *commander) tellRefusal(reason client.Reason) {
	if !c.told[reason] && reason != wire.ReasonLate { // as when the victim had just fallen
		c.told[reason] = true
		c.bot.say("The server has refused something as %s.", reason)
	}
}

func (c *commander) tellEnding(end client.Ended) {
	switch {
	case end.Err != nil:
		c.bot.say("Out of the battle: %v.", end.Err)
	case end.Result.Winner == client.NoSide:
		c.bot.say("The battle has ended with no winner (%s).", end.Result.Reason)
	default:
		c.bot.say("The %s have won (%s).", end.Result.Winner.Name(), end.Result.Reason)
	}
}

func (c *commander) Play(now time.Time) {
	elapsed := now.Sub(c.playedAt)
	c.playedAt = now
	if !c.caughtUp {
		return
	}
	viewTime := c.ViewTime(now)
	var agents []sighted
	for _, agent := range c.Agents() {
		if seen, alive := c.Sample(agent.Index, viewTime); alive {
			agents = append(agents, sighted{agent, seen})
		}
	}
	c.survey(agents, now, elapsed)
	c.recruit(agents, now)
	if elapsedS := min(elapsed, longestStep).Seconds() * c.TimeScale().Scale; elapsedS > 0 && !c.fightingAt.IsZero() {
		c.fight(agents, elapsedS)
	}
}

// survey notes where the persons' agents stand. It leaves out what is not solid ground: a deck, a fall, a jump to another
// place, and the guess at where an agent has gone of whom there is no news.
func (c *commander) survey(agents []sighted, now time.Time, elapsed time.Duration) {
	const fastestMPerS, staleAfter = 30, 500 * time.Millisecond
	for _, a := range agents {
		if !c.persons[a.Owner] || a.Mounted || a.seen.Deck != 0 {
			continue
		}
		at := a.seen.Position
		before, known := c.lastSeen[a.Index]
		c.lastSeen[a.Index] = at
		levelM := levelDistanceM(before, at)
		walks := levelM <= fastestMPerS*min(elapsed, longestStep).Seconds() && before.Distance(at) <= 1.5*levelM && now.Sub(a.seen.Heard) < staleAfter
		if known && (at == before || walks) {
			c.ground.add(at)
		}
	}
}
