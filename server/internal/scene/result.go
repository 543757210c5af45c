package scene

import (
	"fmt"
	"slices"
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
	for _, a := range result.Agents {
		record.Agents = append(record.Agents, storedAgent(&a))
	}
	return record
}

func storedAgent(a *wire.AgentResult) store.Agent {
	kills, damage := a.Score()
	agent := store.Agent{
		Tag: a.Tag, Troop: a.Troop, Party: uint32(a.Party), Hero: a.Hero, Horse: a.Kind == wire.Horse, Fate: a.Fate.String(),
		Health: int64(a.Health), MaxHealth: int64(a.MaxHealth), Kills: int64(kills), Damage: damage, Weapons: []store.Weapon{},
	}
	if a.FelledBy > 0 {
		agent.FelledBy = new(int(a.FelledBy) - 1)
	}
	for _, w := range a.Weapons {
		agent.Weapons = append(agent.Weapons, store.Weapon{Item: w.Item, Kind: w.Kind.String(), Kills: int64(w.Kills), Damage: w.Damage})
	}
	return agent
}

func toldAgent(a *store.Agent) wire.AgentResult {
	agent := wire.AgentResult{
		Party: wire.PartyID(a.Party), Troop: a.Troop, Tag: a.Tag, Hero: a.Hero, Fate: named(a.Fate, wire.Standing), Health: int32(a.Health), MaxHealth: int32(a.MaxHealth),
	}
	if a.Horse {
		agent.Kind = wire.Horse
	}
	if a.FelledBy != nil {
		agent.FelledBy = uint32(*a.FelledBy + 1)
	}
	for _, w := range a.Weapons {
		agent.Weapons = append(agent.Weapons, wire.WeaponScore{Item: w.Item, Kind: named(w.Kind, wire.Surroundings), Kills: uint32(w.Kills), Damage: w.Damage})
	}
	return agent
}

// Signed returns a copy of a result with what only the scene knows: its key, and its players' IDs.
func (s Opening) Signed(result *wire.Result, playerIDs map[wire.ClientID]wire.PlayerID) *wire.Result {
	signed := *result
	signed.Key, signed.Players = s.Key, slices.Clone(result.Players)
	for i := range signed.Players {
		signed.Players[i].PlayerID = playerIDs[signed.Players[i].ID]
	}
	return &signed
}

// ToldResult is the inverse of StoredResult.
func ToldResult(record *store.Result) *wire.Result {
	side := func(name string) wire.Side { return named(name, wire.Defenders) }
	result := &wire.Result{Winner: side(record.Winner), Reason: wire.Reason(record.Reason), Unsaved: record.Unsaved, Key: record.Key}
	for _, p := range record.Players {
		member := wire.Member{ID: wire.ClientID(p.Client), Name: p.Name, Side: side(p.Side), Presence: named(p.Presence, wire.Surrendered)}
		result.Players = append(result.Players, wire.Score{Member: member, Kills: uint32(p.Kills), Damage: p.Damage, PlayerID: wire.PlayerID(p.Player)})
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
	for _, a := range record.Agents {
		result.Agents = append(result.Agents, toldAgent(&a))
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
