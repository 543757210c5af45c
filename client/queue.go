package client

import (
	"maps"
	"slices"
)

// condenseAt events are some 20 s of a full battle.
const condenseAt = 16384

// eventQueue holds a battle's events for a game that may stand still for minutes.
type eventQueue struct {
	events    []Event
	condensed int // its length after it was last condensed
}

func (q *eventQueue) push(event Event) {
	if len(q.events) >= q.condensed+condenseAt {
		q.condense()
	}
	q.events = append(q.events, event)
}

func (q *eventQueue) take() []Event {
	events := q.events
	*q = eventQueue{}
	return events
}

// condense keeps only what changes the game's picture of the battle. What remains is
// bounded by the agents that the game knows, those now alive, and its own requests.
func (q *eventQueue) condense() {
	spawned, removed, lastWord := map[Index]bool{}, map[Index]bool{}, map[ID]int{}
	for i, event := range q.events {
		switch e := event.(type) {
		case Spawned:
			spawned[e.Index] = true
		case Removed:
			removed[e.Agent] = true
		case MemberChanged:
			lastWord[e.ID] = i
		}
	}
	summary, kept := CaughtUp{Healths: map[Index]int{}}, q.events[:0]
	for i, event := range q.events {
		keep := true
		switch e := event.(type) {
		case Acted:
			summary.ActionsShed++
			keep = false
		case Hurt:
			summary.Healths[e.Victim] = e.Health
			if keep = e.Claim != 0; !keep {
				summary.HitsMerged++
			}
		case CaughtUp:
			maps.Copy(summary.Healths, e.Healths)
			summary.ActionsShed += e.ActionsShed
			summary.HitsMerged += e.HitsMerged
			keep = false
		case Spawned:
			keep = !removed[e.Index]
		case VisualsArrived:
			keep = !removed[e.Agent]
		case Removed:
			keep = !spawned[e.Agent]
		case MemberChanged:
			keep = lastWord[e.ID] == i
		}
		if keep {
			kept = append(kept, event)
		}
	}
	maps.DeleteFunc(summary.Healths, func(agent Index, _ int) bool { return removed[agent] })
	q.events = append(slices.Clone(kept), summary)
	q.condensed = len(q.events)
}
