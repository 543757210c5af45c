package stats

import (
	"slices"
	"time"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/wire"
)

// So many refusals are listed in all, and so many are added for one player in a second. Refused connections count as one player.
const listedRefusals, listedRefusalsPerS = 200, 20

// Refusal is a refusal as the dashboard lists it.
type Refusal struct {
	At time.Time `json:"at"`
	Source
	Client   wire.ClientID `json:"client"`
	Tag      string        `json:"tag"`
	Reason   wire.Reason   `json:"reason"`
	Subject  string        `json:"subject"`
	Agent    *agentmap.ID  `json:"agent,omitempty"`
	Object   wire.ObjectID `json:"object,omitempty"`
	Value    float64       `json:"value"`
	Limit    float64       `json:"limit"`
	Observed bool          `json:"observed"`
}

// Source says who broke a rule, and where.
type Source struct {
	Battle wire.BattleID `json:"battle"`
	// Key is the battle's, and empty in a place. AtS is the moment in its replay.
	Key    string        `json:"key"`
	AtS    float64       `json:"at_s"`
	Player wire.PlayerID `json:"player"`
	Name   string        `json:"name"`
}

// refusalList has the latest refusals, oldest first. The Recorder's lock guards it.
type refusalList struct {
	entries                 []Refusal
	listed, addedThisSecond map[wire.PlayerID]int
}

func newRefusalList() refusalList {
	return refusalList{listed: map[wire.PlayerID]int{}, addedThisSecond: map[wire.PlayerID]int{}}
}

// add makes room at the cost of whoever has the most entries, so that one noisy player pushes nobody else out.
func (l *refusalList) add(entry Refusal) (added bool) {
	if l.addedThisSecond[entry.Player] == listedRefusalsPerS {
		return false
	}
	l.addedThisSecond[entry.Player]++
	l.listed[entry.Player]++
	l.entries = append(l.entries, entry)
	if len(l.entries) <= listedRefusals {
		return true
	}
	most := 0
	for _, count := range l.listed {
		most = max(most, count)
	}
	oldest := slices.IndexFunc(l.entries, func(r Refusal) bool { return l.listed[r.Player] == most })
	noisiest := l.entries[oldest].Player
	l.entries = slices.Delete(l.entries, oldest, oldest+1)
	l.listed[noisiest]--
	if l.listed[noisiest] == 0 {
		delete(l.listed, noisiest)
	}
	return true
}

// Refusals returns the latest, newest first.
func (r *Recorder) Refusals() []Refusal {
	r.mu.Lock()
	recent := append([]Refusal{}, r.refusals.entries...)
	r.mu.Unlock()
	slices.Reverse(recent)
	for i := range recent {
		recent[i].Tag = r.Players.Tag(recent[i].Player)
	}
	return recent
}
