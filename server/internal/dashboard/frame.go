package dashboard

import (
	"math"
	"slices"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/stats"
)

// showLagTicks is about the age of the newest samples, so that little has to be predicted.
const showLagTicks = 3

// frame is a line of a stream, as docs/api.md describes it.
type frame struct {
	TimeS          float64         `json:"t"`
	Phase          string          `json:"phase,omitempty"`
	TimeScale      *float64        `json:"time_scale,omitempty"`
	Members        []frameMember   `json:"members,omitzero"`
	Parties        []frameParty    `json:"parties,omitzero"`
	Spawned        []frameSpawn    `json:"spawned,omitempty"`
	Changed        []frameChange   `json:"changed,omitempty"`
	Moves          []int32         `json:"moves,omitempty"`
	Removed        []frameRemoval  `json:"removed,omitempty"`
	Objects        []frameObject   `json:"objects,omitempty"`
	ObjectMoves    []int64         `json:"object_moves,omitempty"`
	RemovedObjects []wire.ObjectID `json:"removed_objects,omitempty"`
	Hits           []frameHit      `json:"hits,omitempty"`
	Refusals       []frameRefusal  `json:"refusals,omitempty"`
	Past           *framePast      `json:"past,omitempty"`
	End            *frameEnd       `json:"end,omitempty"`
}

type frameMember struct {
	Client    wire.ClientID `json:"client"`
	Name      string        `json:"name"`
	Side      string        `json:"side"`
	Presence  string        `json:"presence"`
	Spectator bool          `json:"spectator"`
	Stalled   bool          `json:"stalled,omitempty"`
}

type frameParty struct {
	ID       wire.PartyID  `json:"id"`
	Name     string        `json:"name"`
	Side     string        `json:"side"`
	Player   wire.ClientID `json:"player"`
	Owner    wire.ClientID `json:"owner"`
	Men      int           `json:"men"`
	Reserves uint32        `json:"reserves"`
	Kills    uint32        `json:"kills"`
}

type frameSpawn struct {
	ID        agentmap.ID `json:"id"`
	Horse     bool        `json:"horse,omitempty"`
	Hero      bool        `json:"hero,omitempty"`
	Troop     string      `json:"troop"`
	MaxHealth int32       `json:"max_health"`
}

type frameChange struct {
	ID     agentmap.ID  `json:"id"`
	Party  wire.PartyID `json:"party"`
	Health int32        `json:"health"`
	Mount  *agentmap.ID `json:"mount,omitempty"`
}

type frameRemoval struct {
	ID   agentmap.ID `json:"id"`
	Fate string      `json:"fate"`
}

type frameHit struct {
	Attacker agentmap.ID `json:"attacker"`
	Victim   agentmap.ID `json:"victim"`
	Damage   int32       `json:"damage"`
	Kind     string      `json:"kind"`
	Shield   bool        `json:"shield,omitempty"`
}

type frameRefusal struct {
	Client   wire.ClientID `json:"client"`
	Agent    *agentmap.ID  `json:"agent,omitempty"`
	Object   wire.ObjectID `json:"object,omitempty"`
	Reason   wire.Reason   `json:"reason"`
	Subject  string        `json:"subject"`
	Value    float64       `json:"value"`
	Limit    float64       `json:"limit"`
	Observed bool          `json:"observed"`
	To       []int32       `json:"to,omitempty"`
}

type frameEnd struct {
	Winner string      `json:"winner"`
	Reason wire.Reason `json:"reason"`
	Detail string      `json:"detail,omitempty"`
}

// framer makes one stream's frames, each against the moment that it had before.
type framer struct {
	shown *moment
	// positions and spare are by position in a picture's Agents.
	positions, spare []position
	moves            []int32
	objects          map[wire.ObjectID]shownObject
	// predictedTo is the tick that agents are shown at. It stands still in a pause.
	predictedTo motion.Tick
}

// position is x, y and z in centimetres, and yaw in degrees.
type position [4]int32

func centimetres(metres float64) int32 { return int32(math.Round(metres * 100)) }

func positionOf(a *battle.Figure, predictedTo motion.Tick) position {
	aheadTicks := max(predictedTo.Since(a.Sample.Tick), -showLagTicks)
	if a.Deck != 0 { // the picture has it at the same moment as its deck
		aheadTicks = 0
	}
	at := a.Sample.Predict(float64(aheadTicks))
	return position{centimetres(at.X), centimetres(at.Y), centimetres(at.Z), int32(a.Sample.Yaw) * 360 / motion.YawSteps}
}

// travelPerTickM is how far the map moves an agent at a tick, leaving out its height.
func travelPerTickM(a *battle.Figure, now motion.Tick) float64 {
	aheadTicks := float64(max(now.Add(-showLagTicks).Since(a.Sample.Tick), -showLagTicks))
	from, to := a.Sample.Predict(aheadTicks-1), a.Sample.Predict(aheadTicks)
	return math.Hypot(to.X-from.X, to.Y-from.Y)
}

// frame's result is valid until the next call.
func (r *framer) frame(m *moment) *frame {
	f := &frame{TimeS: stats.Rounded(m.timeS), Past: m.past, End: m.end}
	if m.Fates == nil { // no picture was taken
		return f
	}
	before := r.shown
	if before == nil {
		before = &moment{Picture: battle.Picture{Phase: wire.Ended, TimePercent: wire.NormalPercent}}
	}
	if m.TimePercent != before.TimePercent {
		f.TimeScale = new(float64(m.TimePercent) / wire.NormalPercent)
	}
	if m.TimePercent > 0 || before.TimePercent > 0 {
		r.predictedTo = m.Tick.Add(-showLagTicks)
	}
	if m.Phase != before.Phase {
		f.Phase = m.Phase.String()
	}
	if !slices.Equal(m.Members, before.Members) {
		f.Members = []frameMember{}
		for _, p := range m.Members {
			f.Members = append(f.Members, frameMember{p.ID, p.Name, p.Side.Name(), p.Presence.String(), p.Spectator, p.Stalled})
		}
	}
	if !slices.Equal(m.Parties, before.Parties) {
		for _, p := range m.Parties {
			f.Parties = append(f.Parties, frameParty{p.ID, p.Name, p.Side.Name(), p.Player, p.Owner, p.Men, p.Reserves, p.Kills})
		}
	}
	r.addAgents(f, before.Agents, m)
	r.addObjects(f, m.Objects)
	addEvents(f, m)
	r.shown = m
	return f
}

// addAgents walks both lists together, since both ascend.
func (r *framer) addAgents(f *frame, before []battle.Figure, m *moment) {
	next, positions, lastMoved := 0, r.spare[:0], agentmap.ID(0)
	removeBelow := func(id int64) {
		for ; next < len(before) && int64(before[next].ID) < id; next++ {
			fate, known := m.Fates[before[next].ID]
			if !known {
				fate = wire.Withdrawn
			}
			f.Removed = append(f.Removed, frameRemoval{before[next].ID, fate.String()})
		}
	}
	f.Moves = r.moves[:0]
	for i := range m.Agents {
		a := &m.Agents[i]
		removeBelow(int64(a.ID))
		var was *battle.Figure
		var from position
		if next < len(before) && before[next].ID == a.ID {
			was, from = &before[next], r.positions[next]
			next++
		} else {
			f.Spawned = append(f.Spawned, frameSpawn{a.ID, a.Horse, a.Hero, a.Troop, a.MaxHealth})
		}
		if was == nil || a.Party != was.Party || a.Health != was.Health || a.Mounted != was.Mounted || a.Mount != was.Mount {
			change := frameChange{ID: a.ID, Party: a.Party, Health: a.Health}
			if a.Mounted {
				change.Mount = &a.Mount
			}
			f.Changed = append(f.Changed, change)
		}
		to := positionOf(a, r.predictedTo)
		positions = append(positions, to)
		if was == nil || to != from {
			f.Moves, lastMoved = append(f.Moves, int32(a.ID-lastMoved), to[0]-from[0], to[1]-from[1], to[2]-from[2], to[3]-from[3]), a.ID
		}
	}
	removeBelow(math.MaxInt64)
	r.positions, r.spare, r.moves = positions, r.positions, f.Moves
}

func addEvents(f *frame, m *moment) {
	for _, s := range m.strikes {
		f.Hits = append(f.Hits, frameHit{s.Attacker, s.Victim, s.Damage, s.Kind.String(), s.OnShield})
	}
	for _, v := range m.violations {
		f.Refusals = append(f.Refusals, frameRefusalOf(v))
	}
}

func frameRefusalOf(v battle.Violation) frameRefusal {
	refused := frameRefusal{Client: v.Client, Reason: v.Reason, Subject: v.Subject.String(), Value: stats.Rounded(v.Value), Limit: stats.Rounded(v.Limit), Observed: v.Observed}
	refused.Object = stats.RefusedObject(&v)
	if v.NamesAgent {
		refused.Agent = &v.ID
	}
	if to := v.To.Metres(); v.Subject == wire.OfMove && v.Reason != wire.ReasonNotOwner || v.Subject == wire.OfPlacement && v.To != (motion.Point{}) {
		refused.To = []int32{centimetres(to.X), centimetres(to.Y)}
	}
	return refused
}
