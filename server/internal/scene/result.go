package scene

import (
	"fmt"
	"time"

	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/netcode/wire"
)

// StoredResult is a scene's result as the store has it.
func (s Opening) StoredResult(ended time.Time, result *wire.Result, playerIDs map[wire.ClientID]wire.PlayerID) store.Result {
	record := store.Result{
		Key: s.Key, Battle: uint32(s.ID), Lobby: s.Lobby, Location: s.Location, Scene: s.Scene, Started: s.Opened, Ended: ended.UTC(),
		Winner: result.Winner.Name(), Reason: string(result.Reason), Players: []store.Player{}, Parties: []store.Party{}, Objects: []store.Object{},
	}
	for _, p := range result.Players {
		record.Players = append(record.Players, store.Player{
			Client: uint32(p.ID), Player: string(playerIDs[p.ID]), Name: p.Name, Side: p.Side.String(), Presence: p.Presence.String(), Kills: int64(p.Kills), Damage: p.Damage,
		})
	}
	for _, p := range result.Parties {
		party := store.Party{Party: uint32(p.Party), Name: p.Name, Client: uint32(p.Player), Side: p.Side.String(), Reserves: int64(p.Reserves), Troops: []store.Troop{}}
		for _, t := range p.Troops {
			party.Troops = append(party.Troops, store.Troop{
				Troop: t.Troop, Survivors: int64(t.Survivors), Killed: int64(t.Killed), Wounded: int64(t.Wounded), Routed: int64(t.Routed),
			})
		}
		record.Parties = append(record.Parties, party)
	}
	for _, o := range result.Objects {
		record.Objects = append(record.Objects, store.Object{Object: uint32(o.ID), Health: int64(o.Health), MaxHealth: int64(o.MaxHealth)})
	}
	return record
}

// ToldResult is the inverse of StoredResult.
func ToldResult(record *store.Result) *wire.Result {
	side := func(name string) wire.Side { return named(name, wire.Defenders) }
	result := &wire.Result{Winner: side(record.Winner), Reason: wire.Reason(record.Reason), Unsaved: record.Unsaved}
	for _, p := range record.Players {
		member := wire.Member{ID: wire.ClientID(p.Client), Name: p.Name, Side: side(p.Side), Presence: named(p.Presence, wire.Surrendered)}
		result.Players = append(result.Players, wire.Score{Member: member, Kills: uint32(p.Kills), Damage: p.Damage})
	}
	for _, p := range record.Parties {
		party := wire.Casualties{Party: wire.PartyID(p.Party), Name: p.Name, Player: wire.ClientID(p.Client), Side: side(p.Side), Reserves: uint32(p.Reserves)}
		for _, t := range p.Troops {
			party.Troops = append(party.Troops, wire.TroopCount{
				Troop: t.Troop, Survivors: uint32(t.Survivors), Killed: uint32(t.Killed), Wounded: uint32(t.Wounded), Routed: uint32(t.Routed),
			})
		}
		result.Parties = append(result.Parties, party)
	}
	for _, o := range record.Objects {
		result.Objects = append(result.Objects, wire.ObjectHealth{ID: wire.ObjectID(o.Object), Health: int32(o.Health), MaxHealth: int32(o.MaxHealth)})
	}
	return result
}

// named returns the value up to last that has a name, or else 0.
func named[T interface {
	~uint8
	fmt.Stringer
}](name string, last T) T {
	for value := range last + 1 {
		if value.String() == name {
			return value
		}
	}
	return 0
}
