package stats

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/battlesync/battlesync/netcode/wire"
)

// The register has so many players, and so many of the latest refusals of each.
const maxRegistered, refusalsPerPlayer = 1000, 20

// Acquaintance is what the server remembers of a player, also after it has left. Its JSON is shown and stored, so keys are only ever added.
type Acquaintance struct {
	Player wire.PlayerID `json:"player"`
	Name   string        `json:"name"`
	// Tag tells it from others of its name, and is empty while there are none.
	Tag       string     `json:"tag"`
	Address   netip.Addr `json:"address"`
	FirstSeen time.Time  `json:"first_seen"`
	LastSeen  time.Time  `json:"last_seen"`
	// Departure is how its last stay ended: left, dropped, or the reason of the server's goodbye. It is empty if that is not known.
	Departure string `json:"departure"`
	// IsDemo marks one of the demo's bots.
	IsDemo   bool              `json:"demo"`
	Refusals map[string]uint64 `json:"refusals"`
	// Recent is oldest first in the register, and newest first in what Find returns. List leaves it out.
	Recent []Refusal `json:"recent,omitzero"`
}

// Register remembers the players who were here last. It is safe for concurrent use, and its zero value is ready.
type Register struct {
	mu      sync.Mutex
	players map[wire.PlayerID]*Acquaintance
	// namesakes are by folded name, and each list is ordered by player ID.
	namesakes map[string][]*Acquaintance
	isUnsaved bool
}

// Came notes a player's hello. The address may be invalid.
func (r *Register) Came(player wire.PlayerID, name string, address netip.Addr) {
	r.change(player, name, func(a *Acquaintance) { a.Address, a.Departure = address, "" })
}

// Went notes the end of a player's session.
func (r *Register) Went(player wire.PlayerID, name, departure string) {
	r.change(player, name, func(a *Acquaintance) { a.Departure = departure })
}

// MarkAsDemo notes that a player is one of the demo's bots.
func (r *Register) MarkAsDemo(player wire.PlayerID) {
	r.change(player, "", func(a *Acquaintance) { a.IsDemo = true })
}

func (r *Register) countRefusal(entry Refusal, isListed bool) {
	r.change(entry.Player, entry.Name, func(a *Acquaintance) {
		a.Refusals[string(entry.Reason)]++
		if isListed {
			a.Recent = appendBounded(a.Recent, entry, refusalsPerPlayer)
		}
	})
}

// change keeps the name that it has, if it is given none.
func (r *Register) change(player wire.PlayerID, name string, apply func(*Acquaintance)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	a, now := r.players[player], time.Now().UTC()
	if a == nil {
		a = &Acquaintance{Player: player, Name: name, FirstSeen: now}
		r.add(a)
	} else if name != "" && name != a.Name {
		r.removeName(a)
		a.Name = name
		r.addName(a)
	}
	a.LastSeen, r.isUnsaved = now, true
	apply(a)
}

func (r *Register) add(a *Acquaintance) {
	if r.players == nil {
		r.players, r.namesakes = map[wire.PlayerID]*Acquaintance{}, map[string][]*Acquaintance{}
	}
	if len(r.players) >= maxRegistered {
		r.forgetOldest()
	}
	if a.Refusals == nil {
		a.Refusals = map[string]uint64{}
	}
	r.players[a.Player] = a
	r.addName(a)
}

func (r *Register) forgetOldest() {
	var oldest *Acquaintance
	for _, a := range r.players {
		if oldest == nil || oldest.IsDemo || !a.IsDemo && a.LastSeen.Before(oldest.LastSeen) {
			oldest = a
		}
	}
	delete(r.players, oldest.Player)
	r.removeName(oldest)
}

// Tag is empty for a player who is not known, or has no namesake.
func (r *Register) Tag(player wire.PlayerID) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if a := r.players[player]; a != nil {
		return a.Tag
	}
	return ""
}

// Find returns a copy.
func (r *Register) Find(player wire.PlayerID) (_ Acquaintance, isKnown bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	a := r.players[player]
	if a == nil {
		return Acquaintance{Player: player, Refusals: map[string]uint64{}, Recent: []Refusal{}}, false
	}
	found := a.clone(true)
	slices.Reverse(found.Recent)
	for i := range found.Recent {
		found.Recent[i].Tag = a.Tag
	}
	return found, true
}

// List returns copies, with the player who was seen last first.
func (r *Register) List() []Acquaintance { return r.copies(false) }

func (r *Register) copies(withRecent bool) []Acquaintance {
	r.mu.Lock()
	all := make([]Acquaintance, 0, len(r.players))
	for _, a := range r.players {
		all = append(all, a.clone(withRecent))
	}
	r.mu.Unlock()
	slices.SortFunc(all, func(a, b Acquaintance) int {
		return cmp.Or(b.LastSeen.Compare(a.LastSeen), cmp.Compare(a.Player, b.Player))
	})
	return all
}

func (a *Acquaintance) clone(withRecent bool) Acquaintance {
	copied := *a
	copied.Refusals, copied.Recent = maps.Clone(a.Refusals), nil
	if withRecent {
		copied.Recent = append([]Refusal{}, a.Recent...)
	}
	return copied
}
