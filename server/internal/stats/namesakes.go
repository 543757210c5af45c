package stats

import (
	"cmp"
	"slices"

	"github.com/battlesync/battlesync/internal/plaintext"
	"github.com/battlesync/battlesync/netcode/wire"
)

// A tag is the start of a player ID. It is longer where that takes more, so that nobody can pick an ID to match another's tag.
const shortestTagDigits = 4

func (r *Register) addName(a *Acquaintance) {
	name := plaintext.Fold(a.Name)
	at, _ := slices.BinarySearchFunc(r.namesakes[name], a, func(x, y *Acquaintance) int { return cmp.Compare(x.Player, y.Player) })
	r.namesakes[name] = slices.Insert(r.namesakes[name], at, a)
	retag(r.namesakes[name])
}

func (r *Register) removeName(a *Acquaintance) {
	name := plaintext.Fold(a.Name)
	r.namesakes[name] = slices.DeleteFunc(r.namesakes[name], func(other *Acquaintance) bool { return other == a })
	retag(r.namesakes[name])
	if len(r.namesakes[name]) == 0 {
		delete(r.namesakes, name)
	}
}

// retag takes those of one name, ordered by player ID.
func retag(namesakes []*Acquaintance) {
	for i, a := range namesakes {
		digits := 0
		for _, neighbour := range namesakes[max(i-1, 0):min(i+2, len(namesakes))] {
			if neighbour != a {
				digits = max(digits, shortestTagDigits, sharedDigits(a.Player, neighbour.Player)+1)
			}
		}
		a.Tag = string(a.Player[:min(digits, len(a.Player))])
	}
}

func sharedDigits(a, b wire.PlayerID) (digits int) {
	for digits < min(len(a), len(b)) && a[digits] == b[digits] {
		digits++
	}
	return digits
}
