package simulation

import (
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
)

// tally counts what happened over several seeds, so that a simulation which has gone idle cannot pass.
type tally map[string]int

const largeArmySeconds, largeArmiesShrunk = "seconds of large armies in company", "large armies that shrank"

const resumedBattles = "resumptions of battles"

var essentials = []string{
	"bursts of loss", "duplication", "reordering", "damage", "outage", "narrow link", crash, quit, stall, newAddress, serverKilled, powerCut, resumedBattles,
	"Interrupted", "resumed games", "Acquired", "Relinquished", "Mounted", "Corrected", "Removed", "Received", "Traded", "LootWon", "PickedUp",
	"TimeScaleChanged", "Equipped", "boarded", "workedRaft", "sankRaft", "relocated",
	"actions shed", "hits merged", "holes", "forged", "teleported", overDamage, outOfReach, secondHit,
	"views of battles", "views of places", "results heard",
	largeArmySeconds, largeArmiesShrunk, "refused as late", "refused as interrupted",
}

func init() {
	if underRaceDetector {
		return
	}
	for _, name := range transients { // or else a renamed type would leak unseen
		essentials = append(essentials, "held "+name)
	}
}

func (t tally) add(h *history) {
	t["battles"] += len(h.chronicles)
	for _, c := range h.chronicles {
		t.addLargeArmies(c)
		t["spawns undone by power cuts"] += len(c.lost)
		for i := range c.ticks {
			if c.ticks[i].isResumed {
				t[resumedBattles]++
			}
		}
	}
	for _, c := range all[cue](h.cues) {
		if w, isWeather := c.what.(weather); isWeather {
			t[w.kind]++
		} else {
			t[c.what.(mishap).kind]++
		}
	}
	for _, c := range h.checkpoints {
		for _, v := range c.scenes {
			t["agents compared"] += len(v.agents)
			if v.place {
				t["views of places"]++
			} else {
				t["views of battles"]++
			}
		}
		for _, name := range transients {
			t["held "+name] += c.census[name]
		}
	}
	for _, d := range h.diaries {
		if d.resumed {
			t["resumed games"]++
		}
		for _, e := range d.entries {
			t.addEntry(e.what)
		}
	}
}

// addLargeArmies looks once a second at who owns manyAgents, and has somebody to show them to.
func (t tally) addLargeArmies(c *chronicle) {
	var before map[client.ID]int
	for at := time.Duration(0); len(c.ticks) > 0 && at < c.endedAt; at += time.Second {
		now, owned := c.at(at), map[client.ID]int{}
		for i := range now.Agents {
			owned[now.partyOf(&now.Agents[i]).Owner]++
		}
		delete(owned, 0)
		for owner, count := range owned {
			switch {
			case len(owned) < 2:
			case count >= manyAgents:
				t[largeArmySeconds]++
			case before[owner] >= manyAgents:
				t[largeArmiesShrunk]++
			}
		}
		before = owned
	}
}

func (t tally) addEntry(what any) {
	t[reflect.TypeOf(what).Name()]++
	switch what := what.(type) {
	case client.CaughtUp:
		t["actions shed"] += what.ActionsShed
		t["hits merged"] += what.HitsMerged
	case client.Fielded:
		t["holes"] += len(what.Holes)
	case client.Refused:
		t["refused as "+string(what.Reason)]++
	case client.Ended:
		if what.Err == nil {
			t["results heard"]++
		}
	case claimed:
		if what.cheat != "" {
			t[what.cheat]++
		}
	}
}

// tallyMark begins each line of a tally in a verbose run's output.
const tallyMark = "tally:"

// takeFrom adds the tally in another process's output, and returns the other lines.
func (t tally) takeFrom(test *testing.T, output string) (rest string) {
	for line := range strings.Lines(output) {
		_, entry, isTally := strings.Cut(line, tallyMark)
		if !isTally {
			rest += line
			continue
		}
		digits, what, _ := strings.Cut(strings.TrimSpace(entry), " ")
		count, err := strconv.Atoi(digits)
		testkit.Must(test, err)
		t[what] += count
	}
	return rest
}
