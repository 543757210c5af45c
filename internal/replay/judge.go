package replay

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/netcode/wire"
)

// Report is what came of fighting a replay again. Its JSON keys are those of "battlesync replay --json".
type Report struct {
	Summary
	// Verified means that every verdict, the state once a second, and any result were as recorded.
	Verified bool `json:"verified"`
	// Fault says why not.
	Fault      string    `json:"fault"`
	PlayedS    float64   `json:"played_s"`
	Hits       int       `json:"hits"`
	ResumedAtS []float64 `json:"resumed_at_s,omitzero"`
	// Refusals are those under the recorded limits, and Rejudged those under others.
	Refusals []Tally `json:"refusals"`
	Rejudged []Tally `json:"rejudged,omitzero"`
}

// Tally counts one player's refusals of one kind, and describes the one that was furthest from its limit.
type Tally struct {
	Reason  wire.Reason   `json:"reason"`
	Subject string        `json:"subject"`
	Client  wire.ClientID `json:"client"`
	Name    string        `json:"name"`
	Count   int           `json:"count"`
	AtS     float64       `json:"worst_at_s"`
	Value   float64       `json:"worst_value"`
	Limit   float64       `json:"worst_limit"`
}

// Judge plays all of a replay. With limits, it also finds what those would have refused.
func Judge(s Summary, limits *battle.Rules) (*Report, error) {
	p, report := Play(s), &Report{Summary: s, Refusals: []Tally{}}
	if limits != nil {
		p.limits = limits
		p.fields, report.Rejudged = append(p.fields, &field{p.Battle().Shadow(withLimits(s.Rules(), limits)), map[uint64]*battle.Member{}}), []Tally{}
	}
	for {
		if played, err := p.Step(); err != nil {
			return nil, err
		} else if !played {
			break
		}
		report.Hits += len(p.Battle().Strikes())
		report.Refusals = p.tally(report.Refusals, p.Battle())
		if limits != nil {
			shadow := p.fields[1]
			report.Rejudged = p.tally(report.Rejudged, shadow.Battle)
			if !slices.Equal(shadow.Strikes(), p.Battle().Strikes()) {
				return nil, fmt.Errorf("under those limits, %s cannot be followed past %.1f s", s.Path, p.TimeS())
			}
		}
	}
	report.PlayedS, report.ResumedAtS = p.TimeS(), p.ResumedAtS
	switch {
	case p.DiffersAtS > 0:
		report.Fault = fmt.Sprintf("by %.1f s the verdicts differ from those recorded", p.DiffersAtS)
	case s.State == Complete && p.Battle().Result() == nil:
		report.Fault = fmt.Sprintf("the file is damaged after %.1f s", p.TimeS())
	case p.Checks == 0:
		report.Fault = "the file ends before its first second"
	}
	report.Verified = report.Fault == ""
	for _, tallies := range [][]Tally{report.Refusals, report.Rejudged} {
		slices.SortFunc(tallies, func(a, b Tally) int {
			return cmp.Or(cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Client, b.Client))
		})
	}
	return report, nil
}

// withLimits takes the limits that observe mode waives. The others decide what the battle is, and stay as recorded.
func withLimits(r battle.Rules, limits *battle.Rules) battle.Rules {
	r.FootSpeedMPerS, r.HorseSpeedMPerS, r.FallSpeedMPerS, r.ShiftM = limits.FootSpeedMPerS, limits.HorseSpeedMPerS, limits.FallSpeedMPerS, limits.ShiftM
	r.MaxDamage, r.ReachM, r.AttacksPerS, r.AttackBurst, r.MaxVictims = limits.MaxDamage, limits.ReachM, limits.AttacksPerS, limits.AttackBurst, limits.MaxVictims
	r.MissileSpeedMPerS, r.MissileRangeM, r.MissileFlight = limits.MissileSpeedMPerS, limits.MissileRangeM, limits.MissileFlight
	r.BlastM, r.MaxChargeDamage, r.HealPerS = limits.BlastM, limits.MaxChargeDamage, limits.HealPerS
	r.UnarmedDamage, r.MaxPierced, r.HarmPerS, r.MissileDragPerM = limits.UnarmedDamage, limits.MaxPierced, limits.HarmPerS, limits.MissileDragPerM
	return r
}

func (p *Player) tally(tallies []Tally, b *battle.Battle) []Tally {
	for _, v := range b.Violations() {
		subject := v.Subject.String()
		i := slices.IndexFunc(tallies, func(t Tally) bool { return t.Reason == v.Reason && t.Client == v.Client && t.Subject == subject })
		if i < 0 {
			i, tallies = len(tallies), append(tallies, Tally{Reason: v.Reason, Subject: subject, Client: v.Client, Name: p.names[v.Client]})
		}
		t := &tallies[i]
		t.Count++
		if t.Count == 1 || math.Abs(v.Value-v.Limit) > math.Abs(t.Value-t.Limit) {
			t.AtS, t.Value, t.Limit = p.TimeS(), v.Value, v.Limit
		}
	}
	return tallies
}
