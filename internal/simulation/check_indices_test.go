package simulation

import (
	"time"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/client"
)

// checkIndices wants a viewer's indices and the agents to pair off for good, through breaks and
// restarts, and whatever comes under an index to be about that agent.
func checkIndices(h *history, fail failFunc) {
	type seatKey struct {
		client client.ID
		scene  client.BattleID
	}
	type numbering struct {
		names   map[client.Index]string
		indices map[string]client.Index
		heardAt map[string]time.Duration
	}
	numberings := map[seatKey]numbering{}
	for _, d := range h.diaries {
		n, key := numbering{map[client.Index]string{}, map[string]client.Index{}, map[string]time.Duration{}}, seatKey{d.client, d.scene}
		if earlier, found := numberings[key]; found && d.resumed {
			n = earlier
		}
		for at, c := range all[created](d.entries) {
			if name, used := n.names[c.index]; used && name != c.name {
				fail("at %v, %v has index %d for %s, and had it for %s", at, d, c.index, c.name, name)
			}
			if index, known := n.indices[c.name]; known && index != c.index && !h.mayHaveUndone(n.heardAt[c.name], at) {
				fail("at %v, %v has %s at index %d, and had it at %d", at, d, c.name, c.index, index)
			}
			n.names[c.index], n.indices[c.name], n.heardAt[c.name] = c.name, c.index, at
		}
		for range all[sentWave](d.entries) { // a game that never entered leaves the numbering as it was
			numberings[key] = n
		}
	}
	checkReferences(h, fail)
	for _, c := range h.chronicles {
		ids := map[string]agentmap.ID{}
		for i := range c.ticks {
			for _, a := range c.ticks[i].Agents {
				if id, known := ids[a.Troop]; known && id != a.ID && !c.lost[id] || c.names[a.ID] != a.Troop {
					fail("at %v, battle %d has %s under the ID %d, which is not its one and only", c.ticks[i].at, c.id, a.Troop, a.ID)
				}
				ids[a.Troop] = a.ID
			}
		}
	}
}

func checkReferences(h *history, fail failFunc) {
	actors, subjects, claims := map[uint16]string{}, map[string]string{}, h.claims()
	for _, d := range h.diaries {
		for _, a := range all[acted](d.entries) {
			actors[a.variant] = a.name
		}
		for _, l := range all[modMessage](d.entries) {
			subjects[l.text] = l.about
		}
	}
	for _, d := range h.diaries {
		for _, e := range d.entries {
			// A viewer may be told of an agent that it never saw, such as an archer who fell before it came.
			means := func(index client.Index, name string) {
				if known := d.names[index]; known != "" && known != name {
					fail("at %v, %v got %+v about %s, under the index of %s", e.at, d, e.what, name, known)
				}
			}
			switch what := e.what.(type) {
			case client.Acted:
				means(what.Agent, actors[what.Variant])
			case client.Hurt:
				if c, found := claims[d.blowOf(what)]; found {
					means(what.Victim, c.victim)
				}
			case client.Received:
				for _, index := range what.Agents {
					means(index, subjects[what.Channel])
				}
			case reread:
				means(what.Index, what.Troop)
			case shown:
				if what.number != 0 {
					means(what.index, soldierName(what.number))
				}
			}
		}
	}
}
