package simulation

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"time"

	"github.com/battlesync/battlesync/client"
)

// pointer matches what would tell two equal runs apart.
var pointer = regexp.MustCompile(`0x[0-9a-f]+`)

// journal tells a run in order of time, for a person to search.
func (h *history) journal() []byte {
	type line struct {
		at   time.Duration
		text string
	}
	var lines []line
	for at, c := range all[cue](h.cues) {
		lines = append(lines, line{at, fmt.Sprintf("p%d script %+v", c.player, c.what)})
	}
	for _, d := range h.diaries {
		lines = append(lines, line{d.opened, fmt.Sprintf("p%d scene %d opened as client %d", d.player, d.scene, d.client)})
		for _, e := range d.entries {
			lines = append(lines, line{e.at, fmt.Sprintf("p%d scene %d %T %+v", d.player, d.scene, e.what, brief(e.what))})
		}
	}
	for _, id := range slices.Sorted(maps.Keys(h.chronicles)) {
		c := h.chronicles[id]
		var before tick
		for _, now := range c.ticks {
			if !slices.Equal(now.Members, before.Members) {
				lines = append(lines, line{now.at, fmt.Sprintf("server scene %d members %+v", c.id, now.Members)})
			}
			for _, s := range now.strikes {
				lines = append(lines, line{now.at, fmt.Sprintf("server scene %d verdict %+v on %s", c.id, c.blowOf(s), c.names[s.Victim])})
			}
			before = now
		}
		lines = append(lines, line{c.endedAt, fmt.Sprintf("server scene %d result %+v", c.id, c.result)})
	}
	slices.SortStableFunc(lines, func(a, b line) int { return cmp.Compare(a.at, b.at) })
	text := fmt.Appendf(nil, "%+v\n%+v\n", h.script.config, *h.script.config.Rules)
	for _, l := range lines {
		text = fmt.Appendf(text, "%8.3f %s\n", l.at.Seconds(), l.text)
	}
	return pointer.ReplaceAll(text, nil)
}

// brief leaves out what is long and opaque.
func brief(what any) any {
	switch what := what.(type) {
	case *checkpoint:
		return what.at
	case client.Spawned:
		what.Visuals = nil
		return what
	case reread:
		what.Visuals = nil
		return what
	case client.VisualsArrived:
		return what.Agent
	case client.Received:
		return []any{what.Channel, what.Agents}
	case client.EntryChanged:
		return string(asJSON(what.Entry))
	case client.Ended:
		return []any{what.Err, what.Result}
	case tried:
		return []any{what.subject, what.number, what.agent.name, what.other.name, what.from}
	case surprise:
		return what.err
	case sentWave:
		summary := []any{what.wave}
		for _, r := range what.army.Agents {
			summary = append(summary, r.Troop)
		}
		return summary
	}
	return what
}
