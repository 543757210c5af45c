package scene

import (
	"time"

	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/stats"
)

// Report is what any scene says of itself, once a second.
type Report struct {
	Strength
	Links map[wire.ClientID]stats.Reading `json:",omitempty"`
}

// Strength has the keys of the HTTP API.
type Strength struct {
	Phase     string `json:"phase"`
	Agents    int    `json:"agents"`
	Attackers int    `json:"attackers"`
	Defenders int    `json:"defenders"`
}

// Report returns the latest.
func (s *Scene) Report() *Report { return s.report.Load() }

// publishReport leaves a report that nobody changes afterwards.
func (s *Scene) publishReport(now time.Time) {
	phase, agents, men := s.battle.Strength()
	report := &Report{
		Strength: Strength{Phase: phase.String(), Agents: agents, Attackers: men[wire.Attackers], Defenders: men[wire.Defenders]},
		Links:    map[wire.ClientID]stats.Reading{},
	}
	for _, st := range s.seats {
		if st.conn != nil {
			report.Links[st.ID.Client] = st.gauge.Read(st.conn, now)
		}
	}
	s.report.Store(report)
	s.reportedAt = now
}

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
