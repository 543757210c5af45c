package server

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/netip"
	"slices"
	"time"

	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/campaign"
)

// banKind files bans among the store's records, by player ID.
const banKind = "ban"

// ban is stored, and shown, as this JSON.
type ban struct {
	Player wire.PlayerID `json:"player"`
	Name   string        `json:"name"`
	// Address is as household gives it, or empty.
	Address string    `json:"address"`
	Message string    `json:"message"`
	At      time.Time `json:"at"`
}

// household names an IPv4 address, or an IPv6 address's /64.
func household(address netip.Addr) string {
	if address.Is6() {
		return netip.PrefixFrom(address, 64).Masked().String()
	}
	return address.String()
}

type banList struct {
	byPlayer  map[wire.PlayerID]*ban
	byAddress map[string][]*ban
}

func loadBans(records []campaign.Record) (*banList, error) {
	stored, err := decodeRecords[ban](records, banKind)
	bans := &banList{map[wire.PlayerID]*ban{}, map[string][]*ban{}}
	for _, b := range stored {
		bans.add(b)
	}
	return bans, err
}

// add replaces any ban of that player, and returns the record to keep.
func (l *banList) add(b *ban) store.Record {
	record := l.remove(b.Player)
	if l.byPlayer[b.Player] = b; b.Address != "" {
		l.byAddress[b.Address] = append(l.byAddress[b.Address], b)
	}
	record.Data, _ = json.Marshal(b) // plain fields
	return record
}

func (l *banList) remove(player wire.PlayerID) store.Record {
	if old := l.byPlayer[player]; old != nil {
		delete(l.byPlayer, player)
		if l.byAddress[old.Address] = slices.DeleteFunc(l.byAddress[old.Address], func(b *ban) bool { return b == old }); len(l.byAddress[old.Address]) == 0 {
			delete(l.byAddress, old.Address)
		}
	}
	return store.Record{Kind: banKind, Key: string(player)}
}

// find returns a ban of the player or the address, or nil.
func (l *banList) find(player wire.PlayerID, address netip.Addr) *ban {
	if shared := l.byAddress[household(address)]; len(shared) > 0 {
		return cmp.Or(l.byPlayer[player], shared[0])
	}
	return l.byPlayer[player]
}

// all is newest first.
func (l *banList) all() []*ban {
	return slices.SortedFunc(maps.Values(l.byPlayer), func(a, b *ban) int { return cmp.Or(b.At.Compare(a.At), cmp.Compare(a.Player, b.Player)) })
}

func (b *ban) goodbye() wire.Goodbye {
	return withMessage(wire.ReasonBanned, "the host has banned you from this server", b.Message)
}

func withMessage(reason wire.Reason, detail, message string) wire.Goodbye {
	if message != "" {
		detail += ": " + message
	}
	return wire.Goodbye{Reason: reason, Detail: detail}
}

// expel ends a player's session.
func (l *lobby) expel(p *session, goodbye wire.Goodbye) {
	if p.guest != nil {
		l.hangUp(p, goodbye, wire.ReasonNoSuchPlayer)
	}
	l.forget(p, "player removed: "+string(goodbye.Reason))
}
