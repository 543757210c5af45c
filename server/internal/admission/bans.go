package admission

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/netip"
	"slices"
	"time"

	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/storage"
)

// banKind files bans among the store's records, by player ID.
const banKind = "ban"

// Ban is stored, and shown, as this JSON.
type Ban struct {
	Player wire.PlayerID `json:"player"`
	Name   string        `json:"name"`
	// Address is as Household gives it, or empty.
	Address string    `json:"address"`
	Message string    `json:"message"`
	At      time.Time `json:"at"`
}

// Household names an IPv4 address, or an IPv6 address's /64.
func Household(address netip.Addr) string {
	if address.Is6() {
		return netip.PrefixFrom(address, 64).Masked().String()
	}
	return address.String()
}

type Bans struct {
	byPlayer  map[wire.PlayerID]*Ban
	byAddress map[string][]*Ban
}

func LoadBans(records []store.Record) (*Bans, error) {
	stored, err := storage.DecodeRecords[Ban](records, banKind)
	bans := &Bans{map[wire.PlayerID]*Ban{}, map[string][]*Ban{}}
	for _, b := range stored {
		bans.Add(b)
	}
	return bans, err
}

// Add replaces any ban of that player, and returns the record to keep.
func (l *Bans) Add(b *Ban) store.Record {
	record := l.Remove(b.Player)
	l.byPlayer[b.Player] = b
	if b.Address != "" {
		l.byAddress[b.Address] = append(l.byAddress[b.Address], b)
	}
	record.Data, _ = json.Marshal(b) // plain fields
	return record
}

func (l *Bans) Remove(player wire.PlayerID) store.Record {
	if old := l.byPlayer[player]; old != nil {
		delete(l.byPlayer, player)
		l.byAddress[old.Address] = slices.DeleteFunc(l.byAddress[old.Address], func(b *Ban) bool { return b == old })
		if len(l.byAddress[old.Address]) == 0 {
			delete(l.byAddress, old.Address)
		}
	}
	return store.Record{Kind: banKind, Key: string(player)}
}

// Find returns a ban of the player or the address, or nil.
func (l *Bans) Find(player wire.PlayerID, address netip.Addr) *Ban {
	if shared := l.byAddress[Household(address)]; len(shared) > 0 {
		return cmp.Or(l.byPlayer[player], shared[0])
	}
	return l.byPlayer[player]
}

// All is newest first.
func (l *Bans) All() []*Ban {
	return slices.SortedFunc(maps.Values(l.byPlayer), func(a, b *Ban) int { return cmp.Or(b.At.Compare(a.At), cmp.Compare(a.Player, b.Player)) })
}

func (b *Ban) Goodbye() wire.Goodbye {
	return GoodbyeWith(wire.ReasonBanned, "the admin has banned you from this server", b.Message)
}

// GoodbyeWith leaves the detail out if the admin's message needs the room. The reason still says what happened.
func GoodbyeWith(reason wire.Reason, detail, message string) wire.Goodbye {
	switch both := detail + ": " + message; {
	case len(both) > wire.MaxTextBytes:
		detail = message
	case message != "":
		detail = both
	}
	return wire.Goodbye{Reason: reason, Detail: detail}
}

// Of returns the ban of that very player, or nil.
func (l *Bans) Of(player wire.PlayerID) *Ban { return l.byPlayer[player] }

func (l *Bans) Len() int { return len(l.byPlayer) }
