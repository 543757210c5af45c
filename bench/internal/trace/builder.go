package trace

import (
	"cmp"
	"slices"
	"strings"
)

const maxSpanS = 24 * 60 * 60

// builder gathers rows by agent and checks them against each other.
type builder struct {
	tracks           []*track // in order of first row
	trackByName      map[string]*track
	earliest, latest sample
}

// track is one agent's rows, with the name and player as the file spells them.
type track struct {
	name, player string
	horse        bool
	samples      []sample
}

func (b *builder) add(r *row) error {
	if len(b.tracks) == 0 || r.TimeS < b.earliest.TimeS {
		b.earliest = r.sample
	}
	if len(b.tracks) == 0 || r.TimeS > b.latest.TimeS {
		b.latest = r.sample
	}
	if b.latest.TimeS-b.earliest.TimeS > maxSpanS {
		return errorAt(r.line, "t spans over 24 h, from %.15g on line %d to %.15g on line %d; is it in seconds?",
			b.earliest.TimeS, b.earliest.line, b.latest.TimeS, b.latest.line)
	}
	t := b.trackByName[r.agent]
	switch {
	case t == nil:
		t = &track{name: strings.Clone(r.agent), player: strings.Clone(r.player), horse: r.horse}
		b.trackByName[t.name] = t
		b.tracks = append(b.tracks, t)
	case t.horse != r.horse:
		return errorAt(r.line, "agent %s changes kind since line %d; a horse and a rider need a name each",
			quote(t.name), t.samples[0].line)
	case t.player != r.player:
		return errorAt(r.line, "agent %s changes player from %s on line %d to %s; names must be unique across players",
			quote(t.name), quote(t.player), t.samples[0].line, quote(r.player))
	}
	t.samples = append(t.samples, r.sample)
	return nil
}

// finish uses the builder up. It needs at least one row.
func (b *builder) finish(hasYaw bool) (*Trace, error) {
	trace := &Trace{
		Agents:    make([]Agent, len(b.tracks)),
		StartS:    b.earliest.TimeS,
		DurationS: b.latest.TimeS - b.earliest.TimeS,
	}
	positionOf := map[string]int{"": -1}
	for position, player := range orderedPlayers(b.tracks) {
		positionOf[player] = position
		trace.Players = append(trace.Players, player)
	}
	for i, t := range b.tracks {
		points, err := t.takePoints(trace.StartS)
		if err != nil {
			return nil, err
		}
		if !hasYaw {
			faceTravel(points)
		}
		trace.Agents[i] = Agent{Name: t.name, Player: positionOf[t.player], Horse: t.horse, Points: points}
	}
	slices.SortStableFunc(trace.Agents, func(a, b Agent) int {
		return cmp.Compare(a.Points[0].TimeS, b.Points[0].TimeS)
	})
	return trace, nil
}

// takePoints orders the samples and drops duplicates. It releases them, so that
// a large file is never in memory twice.
func (t *track) takePoints(startS float64) ([]Point, error) {
	samples := t.samples
	t.samples = nil
	// Shift first: rounding can make two times equal.
	for i := range samples {
		samples[i].TimeS -= startS
	}
	slices.SortFunc(samples, func(a, b sample) int {
		return cmp.Or(cmp.Compare(a.TimeS, b.TimeS), cmp.Compare(a.line, b.line))
	})
	points := make([]Point, 0, len(samples))
	for i, s := range samples {
		if i == 0 || s.TimeS != samples[i-1].TimeS {
			points = append(points, s.Point)
		} else if other := samples[i-1]; s.Point != other.Point {
			what := "positions"
			if s.X == other.X && s.Y == other.Y && s.Z == other.Z {
				what = "yaws"
			}
			return nil, errorAt(s.line, "agent %s has two different %s at t=%.15g, here and on line %d",
				quote(t.name), what, startS+s.TimeS, other.line)
		}
	}
	return points, nil
}

func orderedPlayers(tracks []*track) []string {
	var players []string
	numberOf := map[string]float64{}
	allNumbers := true
	for _, t := range tracks {
		if _, seen := numberOf[t.player]; seen || t.player == "" {
			continue
		}
		number, _, err := parseNumber(t.player)
		numberOf[t.player] = number
		allNumbers = allNumbers && err == nil
		players = append(players, t.player)
	}
	if allNumbers {
		// Neighbouring 64-bit account IDs are one float64; their digits break the tie.
		slices.SortFunc(players, func(a, b string) int {
			return cmp.Or(cmp.Compare(numberOf[a], numberOf[b]), cmp.Compare(a, b))
		})
	}
	return players
}
