package simulation

import (
	"slices"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/netcode/wire"
)

// record is what all the games did and heard in one scene. It says what may have happened by a
// time, which can be well before any of them hears of it.
type record struct {
	soldiers map[string]*soldier
	// removals were heard of, or asked for.
	removals firsts[string]
	retreats firsts[client.ID]
	// departures are when games heard that parties were gone. A place uses their IDs again.
	departures map[client.PartyID][]time.Duration
	// blows are by victim, and leave out those that are known not to have counted.
	blows       map[string][]*tried
	shieldDrops firsts[string]
	// mountings are by horse, and then by rider.
	mountings map[string]firsts[string]
	pickUps   map[client.DropID][]time.Duration
	recruits  firsts[string]
	// raftClaims and raftSinkings are by client.
	raftClaims, raftSinkings firsts[client.ID]
}

// firsts holds the first time of each thing.
type firsts[Key comparable] map[Key]time.Duration

func (f firsts[Key]) with(key Key, at time.Duration) firsts[Key] {
	if f == nil {
		f = firsts[Key]{}
	}
	if !f.by(key, at) {
		f[key] = at
	}
	return f
}

func (f firsts[Key]) by(key Key, at time.Duration) bool {
	first, found := f[key]
	return found && first <= at
}

func (f firsts[Key]) othersBy(key Key, at time.Duration) (count int) {
	for other, first := range f {
		if other != key && first <= at {
			count++
		}
	}
	return count
}

func (h *history) sceneRecords() map[client.BattleID]*record {
	records := map[client.BattleID]*record{}
	for _, d := range h.diaries {
		if records[d.scene] == nil {
			records[d.scene] = &record{
				soldiers: h.soldiers, departures: map[client.PartyID][]time.Duration{}, blows: map[string][]*tried{}, mountings: map[string]firsts[string]{},
				pickUps: map[client.DropID][]time.Duration{},
			}
		}
		records[d.scene].add(d)
	}
	return records
}

func (r *record) add(d *diary) {
	refused := map[deed]bool{}
	for _, e := range all[client.Refused](d.entries) {
		refused[deedOf(e)] = e.Reason != wire.ReasonInterrupted
	}
	for _, e := range d.entries {
		switch what := e.what.(type) {
		case client.Removed:
			r.removals = r.removals.with(d.names[what.Agent], e.at)
		case withdrew:
			r.removals = r.removals.with(what.name, e.at)
		case workedRaft:
			r.raftClaims = r.raftClaims.with(d.client, e.at)
		case sankRaft:
			r.raftSinkings = r.raftSinkings.with(d.client, e.at)
		case retreated:
			r.retreats = r.retreats.with(d.client, e.at)
		case client.PartyChanged:
			if what.Gone {
				r.departures[what.ID] = append(r.departures[what.ID], e.at)
			}
		case sentWave:
			r.addArmy(what.army, e.at)
		case tried:
			if what.subject != client.OfHit || !refused[what.deed] {
				r.addDeed(&what, e.at)
			}
		}
	}
}

func (r *record) addArmy(army client.Army, at time.Duration) {
	for _, recruit := range army.Agents {
		r.recruits = r.recruits.with(recruit.Troop, at)
		if recruit.Mounted {
			horse := army.Agents[recruit.Mount].Troop
			r.mountings[horse] = r.mountings[horse].with(recruit.Troop, at)
		}
	}
}

func (r *record) addDeed(t *tried, at time.Duration) {
	switch t.subject {
	case client.OfHit:
		r.blows[t.other.name] = append(r.blows[t.other.name], t)
	case client.OfMount:
		r.mountings[t.other.name] = r.mountings[t.other.name].with(t.agent.name, at)
	case client.OfDrop:
		r.shieldDrops = r.shieldDrops.with(t.agent.name, at)
	case client.OfPickUp:
		id := client.DropID(t.number)
		r.pickUps[id] = append(r.pickUps[id], at)
	}
}

// mayBeGone reports whether an agent that a game had at one time may have fallen or been withdrawn by another.
func (r *record) mayBeGone(agent seen, seenAt, at time.Duration) bool {
	if agent.name == "" {
		return false
	}
	if agent.party.Gone { // the removal of its agents is on its way
		return true
	}
	for party, departures := range r.departures {
		// A horse joins its rider's party, which the game may not have heard.
		mayBeIn := party == agent.party.ID || r.mayBeRidden(agent.name, "", at)
		if mayBeIn && slices.ContainsFunc(departures, func(goneAt time.Duration) bool { return goneAt > seenAt && goneAt <= at }) {
			return true
		}
	}
	return r.removals.by(agent.name, at) || r.damageBy(agent.name, false, at) >= r.soldiers[agent.name].recruit.Health
}

func (r *record) mayLackShield(name string, at time.Duration) bool {
	return r.shieldDrops.by(name, at) || r.damageBy(name, true, at) >= shieldHealth
}

func (r *record) damageBy(victim string, blocked bool, at time.Duration) (damage int) {
	for _, t := range r.blows[victim] {
		if t.blocked == blocked && t.beganAt <= at {
			damage += t.damage
		}
	}
	return damage
}

// mayBeRidden reports whether anybody but one man has been put on a horse.
func (r *record) mayBeRidden(horse, except string, at time.Duration) bool {
	return r.mountings[horse].othersBy(except, at) > 0
}

func (r *record) claimsTo(drop client.DropID, at time.Duration) (count int) {
	for _, claimedAt := range r.pickUps[drop] {
		if claimedAt <= at {
			count++
		}
	}
	return count
}

func (r *record) recruitsBy(at time.Duration) int { return r.recruits.othersBy("", at) }
