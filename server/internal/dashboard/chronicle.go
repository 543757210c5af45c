package dashboard

import (
	"cmp"
	"slices"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/stats"
)

const (
	// A chronicle lists so many deaths and refusals. One player gets a share of those, so that it crowds nobody out.
	maxDeaths, maxListedRefusals, maxRefusalsOfOne = 5000, 2000, 200
	// Refusals of one player for one reason within runS of the first are listed as one.
	runS = 2
	// A refusal stays on the map for flagS, and so many do.
	flagS, maxFlags = 2.5, 200
)

// death is an agent's, killed or wounded, as docs/api.md describes it.
type death struct {
	TimeS float64     `json:"t"`
	Agent agentmap.ID `json:"agent"`
	Troop string      `json:"troop"`
	Hero  bool        `json:"hero,omitempty"`
	Horse bool        `json:"horse,omitempty"`
	Fate  string      `json:"fate"`
	// Client and Name are those of its party. An NPC lord's has no client.
	Client wire.ClientID `json:"client"`
	Name   string        `json:"name"`
	Side   string        `json:"side"`
	At     [2]int32      `json:"at"`
}

type pastRefusal struct {
	TimeS float64 `json:"t"`
	frameRefusal
}

type listedRefusal struct {
	pastRefusal
	Name  string `json:"name"`
	Count int    `json:"count"`
}

// chronicle remembers what has happened in a replay so far, which the battle itself does not.
type chronicle struct {
	deaths   []death
	refusals []listedRefusal
	// omitted counts what the lists had no room for.
	omitted int
	// runs has the position in refusals of each player's latest for a reason.
	runs     map[run]int
	listedOf map[wire.ClientID]int

	// flags are the latest refusals that name an agent, and lastRefusals the very last of each living agent.
	flags        []pastRefusal
	lastRefusals map[agentmap.ID]pastRefusal

	// picture is from depictedAtS. spare is the one before, whose memory is used again.
	picture, spare battle.Picture
	depictedAtS    float64
}

type run struct {
	client wire.ClientID
	reason wire.Reason
}

func newChronicle() chronicle {
	return chronicle{runs: map[run]int{}, listedOf: map[wire.ClientID]int{}, lastRefusals: map[agentmap.ID]pastRefusal{}}
}

// note follows each tick. It looks for deaths as often as the live map does.
func (c *chronicle) note(b *battle.Battle, timeS float64) {
	if timeS-c.depictedAtS >= 0.99/framesPerS {
		c.findDeaths(b, timeS)
	}
	for _, v := range b.Violations() {
		if v.Reason == wire.ReasonLate { // nobody's fault
			continue
		}
		refused := pastRefusal{stats.Rounded(timeS), frameRefusalOf(v)}
		c.list(refused, b)
		if v.NamesAgent {
			c.flags, c.lastRefusals[v.ID] = append(c.flags[max(len(c.flags)+1-maxFlags, 0):], refused), refused
		}
	}
}

func (c *chronicle) list(refused pastRefusal, b *battle.Battle) {
	key := run{refused.Client, refused.Reason}
	if at, has := c.runs[key]; has && refused.TimeS-c.refusals[at].TimeS < runS {
		c.refusals[at].Count++
		return
	}
	if len(c.refusals) == maxListedRefusals || c.listedOf[refused.Client] == maxRefusalsOfOne {
		c.omitted++
		return
	}
	listed := listedRefusal{pastRefusal: refused, Count: 1}
	for _, m := range b.Members() {
		if m.Info().ID == refused.Client {
			listed.Name = m.Info().Name
		}
	}
	c.runs[key], c.refusals = len(c.refusals), append(c.refusals, listed)
	c.listedOf[refused.Client]++
}

func (c *chronicle) findDeaths(b *battle.Battle, timeS float64) {
	c.picture, c.spare, c.depictedAtS = c.spare, c.picture, timeS
	b.Depict(&c.picture)
	before, now := c.spare.Agents, c.picture.Agents
	for i := range before { // both ascend
		for len(now) > 0 && now[0].ID < before[i].ID {
			now = now[1:]
		}
		if len(now) == 0 || now[0].ID != before[i].ID {
			c.noteRemoval(&before[i], timeS)
		}
	}
}

func (c *chronicle) noteRemoval(a *battle.Figure, timeS float64) {
	delete(c.lastRefusals, a.ID)
	fate, isKnown := c.picture.Fates[a.ID]
	if !isKnown || fate != wire.Killed && fate != wire.Wounded {
		return
	}
	at := positionOf(a, c.spare.Tick.Add(-showLagTicks))
	d := death{TimeS: stats.Rounded(timeS), Agent: a.ID, Troop: a.Troop, Hero: a.Hero, Horse: a.Horse, Fate: fate.String(), At: [2]int32(at[:2])}
	for _, p := range c.picture.Parties {
		if p.ID == a.Party {
			d.Client, d.Name, d.Side = p.Player, p.Name, p.Side.Name()
		}
	}
	if len(c.deaths) == maxDeaths { // the oldest who is no hero makes room
		oldest := max(slices.IndexFunc(c.deaths, func(d death) bool { return !d.Hero }), 0)
		c.deaths = slices.Delete(c.deaths, oldest, oldest+1)
		c.omitted++
	}
	c.deaths = append(c.deaths, d)
}

// framePast is what a reader who had played up to a frame would have, beyond that frame.
type framePast struct {
	Fallen   []fallen      `json:"fallen"`
	Refusals []pastRefusal `json:"refusals"`
	// Speeds has two integers for each agent that moves: its ID, and its speed in cm/s.
	Speeds []int32 `json:"speeds"`
}

type fallen struct {
	At   [2]int32 `json:"at"`
	Side string   `json:"side"`
}

func (c *chronicle) past(b *battle.Battle, timeS float64, tickRateHz int) *framePast {
	c.findDeaths(b, timeS)
	past := &framePast{Fallen: []fallen{}, Refusals: []pastRefusal{}, Speeds: []int32{}}
	for _, d := range c.deaths {
		if d.Horse {
			d.Side = ""
		}
		past.Fallen = append(past.Fallen, fallen{d.At, d.Side})
	}
	for _, refused := range c.lastRefusals {
		if timeS-refused.TimeS >= flagS {
			past.Refusals = append(past.Refusals, refused)
		}
	}
	slices.SortFunc(past.Refusals, func(a, b pastRefusal) int {
		return cmp.Or(cmp.Compare(a.TimeS, b.TimeS), cmp.Compare(*a.Agent, *b.Agent))
	})
	for _, refused := range c.flags {
		if timeS-refused.TimeS < flagS {
			past.Refusals = append(past.Refusals, refused)
		}
	}
	if c.picture.TimePercent == 0 {
		return past
	}
	ticksPerBattleS := float64(tickRateHz) * wire.NormalPercent / float64(c.picture.TimePercent)
	for i := range c.picture.Agents {
		a := &c.picture.Agents[i]
		if speed := centimetres(travelPerTickM(a, c.picture.Tick) * ticksPerBattleS); speed > 0 {
			past.Speeds = append(past.Speeds, int32(a.ID), speed)
		}
	}
	return past
}
