package simulation

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/netcode/wire"
)

// checkResults wants each battle to have one result, which tells what happened, is stored once, and is what every member got.
func checkResults(h *history, fail failFunc) {
	stored := map[client.BattleID][]store.Result{}
	for _, r := range h.stored {
		stored[client.BattleID(r.Battle)] = append(stored[client.BattleID(r.Battle)], r)
	}
	if len(stored) != len(h.chronicles) {
		fail("%d battles were fought, and %d have stored results", len(h.chronicles), len(stored))
	}
	for id, c := range h.chronicles {
		if c.result == nil || len(stored[id]) != 1 {
			fail("battle %d has the result %+v, and %d stored", id, c.result, len(stored[id]))
			continue
		}
		if kept, given := outlineStored(stored[id][0]), outline(c.result); !slices.Equal(kept, given) {
			fail("battle %d is stored as %v, and ended as %v", id, kept, given)
		}
		auditResult(c, fail)
	}
	for _, d := range h.diaries {
		if c := h.chronicles[d.scene]; d.scene != 0 {
			checkEnding(h, d, c, fail)
		}
	}
}

func outline(r *client.Result) []string {
	lines := []string{r.Winner.Name(), string(r.Reason)}
	for _, p := range r.Parties {
		for _, t := range p.Troops {
			lines = append(lines, fmt.Sprint(t))
		}
	}
	slices.Sort(lines[2:])
	return lines
}

func outlineStored(r store.Result) []string {
	lines := []string{r.Winner, r.Reason}
	for _, p := range r.Parties {
		for _, t := range p.Troops {
			lines = append(lines, fmt.Sprint(t))
		}
	}
	slices.Sort(lines[2:])
	return lines
}

func auditResult(c *chronicle, fail failFunc) {
	counted := map[string]client.TroopCount{}
	for _, p := range c.result.Parties {
		for _, t := range p.Troops {
			if _, twice := counted[t.Troop]; twice {
				fail("battle %d counts %s twice", c.id, t.Troop)
			}
			counted[t.Troop] = t
		}
	}
	for id, name := range c.names {
		if _, isCounted := counted[name]; c.lost[id] || c.inDoubt[id] && !isCounted {
			continue
		}
		want := client.TroopCount{Troop: name}
		switch fate, removed := c.fates[name]; {
		case !removed || fate == client.Withdrawn:
			want.Survivors = 1
		case fate == client.Killed:
			want.Killed = 1
		case fate == client.Wounded:
			want.Wounded = 1
		default:
			want.Routed = 1
		}
		if counted[name] != want {
			fail("battle %d counts %+v, and not %+v", c.id, counted[name], want)
		}
	}
	last := c.at(c.endedAt)
	for i := range last.Agents {
		a, r := &last.Agents[i], c.result
		if !a.Horse && r.Winner != client.NoSide && r.Reason != wire.ReasonAborted && last.partyOf(a).Side != r.Winner {
			fail("battle %d was won by the %v while %s stood", c.id, r.Winner, a.Troop)
		}
	}
}

// checkEnding takes nil for a place.
func checkEnding(h *history, d *diary, c *chronicle, fail failFunc) {
	for _, e := range d.entries {
		switch what := e.what.(type) {
		case client.Removed:
			if c == nil {
				continue
			}
			if fate, known := c.fates[d.names[what.Agent]]; known && fate != what.Fate && !h.mayHaveUndone(e.at, math.MaxInt64) {
				fail("at %v, %v has %s as %v, and the server as %v", e.at, d, d.names[what.Agent], what.Fate, fate)
			}
		case client.Ended:
			refusal, refused := errors.AsType[*client.RefusedError](what.Err)
			if what.Err == nil && (c == nil || !bytes.Equal(canonical(&what.Result), canonical(h.signedResult(c)))) {
				fail("at %v, %v got a result that is not the server's: %+v", e.at, d, what.Result)
			} else if refused && refusal.Reason == wire.ReasonBattleFailed {
				fail("at %v, %v: %v", e.at, d, what.Err)
			}
		case *checkpoint:
			if c != nil && c.result != nil && c.endedAt < what.at {
				fail("at %v, %v has no result of a battle that ended at %v", e.at, d, c.endedAt)
			}
		}
	}
}

// signedResult adds the key and the players' IDs, which the store has and a replay has not.
func (h *history) signedResult(c *chronicle) *client.Result {
	i := slices.IndexFunc(h.stored, func(r store.Result) bool { return client.BattleID(r.Battle) == c.id })
	if i < 0 || c.result == nil {
		return nil
	}
	signed := *c.result
	signed.Key, signed.Players = h.stored[i].Key, slices.Clone(signed.Players)
	for place, stored := range h.stored[i].Players[:min(len(signed.Players), len(h.stored[i].Players))] {
		signed.Players[place].PlayerID = wire.PlayerID(stored.Player)
	}
	return &signed
}

// canonical makes no difference between an empty list and none.
func canonical(r *client.Result) []byte {
	return bytes.ReplaceAll(asJSON(r), []byte("[]"), []byte("null"))
}
