package scene

import (
	"time"

	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/stats"
)

// Report is what any scene says of itself, once a second.
type Report struct {
	Strength
	// HasRecords is set once its journal has begun, and IsStale while that fails.
	HasRecords, IsStale bool                            `json:",omitempty"`
	Links               map[wire.ClientID]stats.Reading `json:",omitempty"`
	// WaitingFor has the players who have yet to load, while that holds the battle up.
	WaitingFor []wire.ClientID `json:",omitempty"`
}

// Strength has the keys of the HTTP API.
type Strength struct {
	Phase     string `json:"phase"`
	Agents    int    `json:"agents"`
	Attackers int    `json:"attackers"`
	Defenders int    `json:"defenders"`
	// Durable means that it would outlast a crash just now.
	Durable bool `json:"durable"`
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
	if k := s.keeper; k != nil {
		report.HasRecords, report.IsStale, report.Durable = k.begun, k.writer.Progress().Err != nil, k.begun && k.trouble == nil
	}
	for _, st := range s.seats {
		if st.conn != nil {
			reading := st.gauge.Read(st.conn, now)
			st.game.AddTo(&reading, st.member.Info().Stalled, s.settings.TickRateHz, now)
			report.Links[st.ID.Client] = reading
		}
		if phase == wire.Loading && s.Place == nil && !st.Member.Spectator && !st.member.Entered() {
			report.WaitingFor = append(report.WaitingFor, st.ID.Client)
		}
	}
	s.report.Store(report)
	s.reportedAt = now
}

// sourceOf says who has broken a rule just now, and where.
func (s *Scene) sourceOf(client wire.ClientID) stats.Source {
	source := stats.Source{Battle: s.ID, AtS: stats.Rounded(s.ageS()), Player: s.playerIDs[client]}
	if s.Place == nil {
		source.Key = s.Key
	}
	for _, st := range s.seats {
		if st.ID.Client == client {
			source.Player, source.Name = st.Player, st.Member.Name
		}
	}
	return source
}
