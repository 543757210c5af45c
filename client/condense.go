package client

import (
	"maps"
	"slices"
)

// subject is what an event is about, for events of which only the last matters.
type subject struct {
	topic  string
	number uint32
}

func subjectOf(event Event) (subject, bool) {
	switch e := event.(type) {
	case MemberChanged:
		return subject{"member", uint32(e.ID)}, true
	case PartyChanged:
		return subject{"party", uint32(e.ID)}, true
	case ObjectChanged:
		return subject{"object", uint32(e.ID)}, true
	case Acquired:
		return subject{"owner", uint32(e.Agent)}, true
	case Relinquished:
		return subject{"owner", uint32(e.Agent)}, true
	case Hurt:
		return subject{"damaged object", uint32(e.Object)}, e.Object != 0 && e.Claim == 0
	case StageChanged:
		return subject{topic: "stage"}, true
	case TimeScaleChanged:
		return subject{topic: "time scale"}, true
	case Interrupted:
		return subject{topic: "link"}, true
	}
	return subject{}, false
}

// condenseBattle keeps only what changes the game's picture of the battle. What remains is
// bounded by the agents that the game knows, those now alive, and its own requests.
func condenseBattle(events []Event) []Event {
	dropped, pickedUp := map[DropID]bool{}, map[DropID]bool{}
	spawned, removed, changed, lastWord := map[Index]bool{}, map[Index]bool{}, map[Index]bool{}, map[subject]int{}
	for i, event := range events {
		switch e := event.(type) {
		case Spawned:
			spawned[e.Index] = true
		case Removed:
			removed[e.Agent] = true
		case ItemDropped:
			dropped[e.ID] = true
		case PickedUp:
			pickedUp[e.ID] = !e.Ours
		}
		if about, supersedes := subjectOf(event); supersedes {
			lastWord[about] = i
		}
	}
	var summary CaughtUp
	var kept []Event
	var data []DataChanged
	for i, event := range events {
		about, superseded := subjectOf(event)
		keep := !superseded || lastWord[about] == i
		switch e := event.(type) {
		case Acted:
			summary.ActionsShed++
			keep = false
		case Hurt:
			if e.Object == 0 {
				changed[e.Victim], keep = true, e.Claim != 0
			}
			if !keep {
				summary.HitsMerged++
			}
		case DataChanged:
			data, keep = append(data, e), false
		case ItemDropped:
			keep = !pickedUp[e.ID]
			if !keep && e.FromAgent {
				changed[e.Agent] = true
			}
		case PickedUp:
			keep = e.Ours || !dropped[e.ID]
			if !keep && e.Winner != 0 {
				changed[e.Agent] = true
			}
		case StanceChanged:
			changed[e.Agent], keep = true, false
		case Equipped:
			changed[e.Agent], keep = true, false
		case Mounted:
			changed[e.Rider], keep = true, false
		case CaughtUp:
			for _, agent := range e.Changed {
				changed[agent] = true
			}
			summary.ActionsShed += e.ActionsShed
			summary.HitsMerged += e.HitsMerged
			keep = false
		case Spawned:
			keep = !removed[e.Index]
		case VisualsArrived:
			keep = !removed[e.Agent]
		case Acquired:
			keep = keep && !removed[e.Agent]
		case Relinquished:
			keep = keep && !removed[e.Agent]
		case Removed:
			keep = !spawned[e.Agent]
		}
		if keep {
			kept = append(kept, event)
		}
	}
	summary.Changed = slices.DeleteFunc(slices.Sorted(maps.Keys(changed)), func(agent Index) bool { return removed[agent] })
	return append(append(kept, mergeDataChanges(data)...), summary)
}
