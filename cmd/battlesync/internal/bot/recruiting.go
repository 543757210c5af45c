package bot

import (
	"cmp"
	"slices"
	"time"

	"github.com/battlesync/battlesync/client"
)

const (
	// groundPatience is how long into the fighting the bot waits for ground that nobody stands on.
	groundPatience = 5 * time.Second
	// visualsPatience is how long it waits for an agent's visuals.
	visualsPatience = 30 * time.Second
	// firstTag leaves the numbers below it to the author. Each bot has tagsPerBot of those above.
	firstTag, tagsPerBot, botsApart = 1 << 30, 1 << 20, 1 << 10
	// plainHealth and plainDamage are of a mustered man who has no model at all.
	plainHealth, plainDamage = 100, 30
)

type recruiting struct {
	// models are the author's agents as they were first seen, in that order. The first so many are mirrored.
	models     []*model
	modelOf    map[client.Index]*model
	mirrored   int
	isReleased bool // whether the reserve that held the bot's place is given up
	takenTags  map[uint32]bool
	tagsGiven  uint32
	musters    []client.Mustered
	nextLookAt time.Time
}

type model struct {
	client.Agent
	seenAt time.Time
}

func newRecruiting() recruiting {
	return recruiting{modelOf: map[client.Index]*model{}, takenTags: map[uint32]bool{}}
}

// recruit fields the mirror of whatever is new in the author's army, and the men who are mustered.
func (c *commander) recruit(agents []sighted, now time.Time) {
	c.study(agents, now)
	isPatient := c.fightingAt.IsZero() || now.Sub(c.fightingAt) < groundPatience
	if len(c.models) == 0 && !isPatient && !c.isReleased && c.author != 0 {
		c.bot.say("You have no agents, so there is nothing to mirror yet.")
		c.release()
	}
	waiting := c.models[c.mirrored:]
	isUndressed := func(m *model) bool { return m.HasVisuals && m.Visuals == nil && now.Sub(m.seenAt) < visualsPatience }
	if len(waiting)+len(c.musters) == 0 || len(c.ground.spots) == 0 || now.Before(c.nextLookAt) || slices.ContainsFunc(waiting, isUndressed) {
		return
	}
	c.nextLookAt = now.Add(replanEvery)
	camp := c.pitchCamp(agents)
	for _, call := range c.musters {
		c.answerMuster(call, camp)
	}
	c.musters = nil
	if len(waiting) > 0 && !c.fightingAt.IsZero() && (camp.clear >= len(waiting) || !isPatient) {
		c.mirror(waiting, camp)
	}
}

// study notes the author's agents, so that even one who falls before the mirror comes is in it.
func (c *commander) study(agents []sighted, now time.Time) {
	authors := map[client.PartyID]bool{}
	for _, party := range c.Parties() {
		if c.author == 0 && c.persons[party.Player] {
			c.author = party.Player
		}
		authors[party.ID] = party.Player == c.author && c.author != 0
	}
	for _, a := range agents {
		c.takenTags[a.Tag] = true
		if m := c.modelOf[a.Index]; m != nil {
			m.Visuals = a.Visuals
		} else if authors[a.Party] {
			c.modelOf[a.Index] = &model{a.Agent, now}
			c.models = append(c.models, c.modelOf[a.Index])
		}
	}
}

func (c *commander) newTag() uint32 {
	for {
		c.tagsGiven++
		if tag := firstTag + uint32(c.self)%botsApart*tagsPerBot + c.tagsGiven; !c.takenTags[tag] {
			return tag
		}
	}
}

func (m *model) recruit(tag uint32) client.Recruit {
	return client.Recruit{
		Kind: m.Kind, Troop: m.Troop, Tag: tag, Health: m.Health, MaxHealth: m.MaxHealth, Hero: m.Hero,
		Weapons: m.Weapons, Stance: m.Stance, Visuals: m.Visuals,
	}
}

func (c *commander) mirror(models []*model, camp *camp) {
	var army client.Army
	positionOf := map[client.Index]int{}
	for position, m := range models {
		positionOf[m.Index] = position
		army.Agents = append(army.Agents, m.recruit(c.newTag()))
	}
	for position, m := range models {
		if horse, comes := positionOf[m.Mount]; m.Mounted && comes {
			army.Agents[position].Mounted, army.Agents[position].Mount = true, horse
		}
	}
	c.mirrored, c.isReleased = len(c.models), true
	c.bot.say("Fielding a mirror of %d of your agents.", len(models))
	c.field(army, camp)
}

// answerMuster gives each man the troop and the tag that are called for, and the rest from the author's man of that troop, or else from the first.
func (c *commander) answerMuster(call client.Mustered, camp *camp) {
	if !slices.ContainsFunc(c.Parties(), func(p client.Party) bool { return p.ID == call.Party && p.Owner == c.self }) {
		return // its new owner is called instead
	}
	army := client.Army{Party: call.Party, Muster: call.Muster}
	for _, reserve := range call.Troops {
		like := c.modelFor(reserve.Troop)
		for i := range uint32(reserve.Count) {
			man := like.recruit(reserve.FirstTag + i)
			man.Troop, man.Hero = reserve.Troop, man.Hero && like.Troop == reserve.Troop
			if horse := c.modelOf[like.Mount]; like.Mounted && like.Troop == reserve.Troop && horse != nil {
				man.Mounted, man.Mount = true, len(army.Agents)
				army.Agents = append(army.Agents, horse.recruit(c.newTag()))
			}
			army.Agents = append(army.Agents, man)
		}
	}
	c.bot.say("Bringing %d mustered agents for party %d.", len(army.Agents), call.Party)
	c.field(army, camp)
}

func (c *commander) modelFor(troop string) *model {
	var first *model
	for _, m := range c.models {
		if m.Kind == client.Foot && m.Troop == troop {
			return m
		} else if m.Kind == client.Foot {
			first = cmp.Or(first, m)
		}
	}
	return cmp.Or(first, &model{Agent: client.Agent{Health: plainHealth, Weapons: []client.Weapon{{MaxDamage: plainDamage}}}})
}

func (c *commander) field(army client.Army, camp *camp) {
	for i := range army.Agents {
		if !army.Agents[i].Mounted {
			army.Agents[i].Pose.Position = camp.take()
		}
	}
	for i, rider := range army.Agents {
		if rider.Mounted {
			army.Agents[i].Pose = army.Agents[rider.Mount].Pose
		}
	}
	if _, err := c.Reinforce(army, make([]struct{}, len(army.Agents))); err != nil {
		c.bot.say("They cannot be fielded: %v.", err)
		c.release()
	}
}

func (c *commander) onFielded(e client.Fielded) {
	switch {
	case e.Reason != "":
		c.bot.say("The server has refused the bot's agents as %s.", e.Reason)
	case len(e.Holes) > 0:
		c.bot.say("The server has refused %d of the bot's agents, the first as %s.", len(e.Holes), e.Holes[0].Reason)
	default:
		return
	}
	if len(c.Waves[e.Wave]) > 0 && c.isReleased {
		c.release()
	}
}

// release gives up the bot's reserves, which would keep the battle from ending. The server counts men who find no room among them.
func (c *commander) release() {
	c.isReleased = true
	_, _ = c.Reinforce(client.Army{}, nil) // it fails only once the battle is over
}
