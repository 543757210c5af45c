// Package troops is how the console's player behaves: its agents walk where they are told, and fight when they are let.
package troops

import (
	"errors"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/standin"
	"github.com/battlesync/battlesync/netcode/wire"
)

const (
	// PaceMPerS is well within the default speed limit.
	PaceMPerS = 4

	reachM      = 1.5
	swingEveryS = 0.8
	// longestStep keeps a stalled frame from becoming a leap.
	longestStep = 100 * time.Millisecond
)

// Game keeps nothing of an agent, since the client has all that a console shows.
type Game = standin.Game[struct{}]

// Troops are all the agents and objects that one player simulates in a scene. They are not safe for concurrent use.
type Troops struct {
	battle     *Game
	self       client.ID
	walks      map[client.Index]Way
	nextSwingS map[client.Index]float64
	fighting   bool
	puts       map[client.ObjectID]client.Object
	voyages    map[client.ObjectID]Voyage

	steppedAt              time.Time
	timeScale, battleTimeS float64
}

// Way is where an agent is to walk. To is relative to the Deck, unless that is 0.
type Way struct {
	To         client.Vec3
	Deck       client.ObjectID
	SpeedMPerS float64
}

// Arrival is the end of an Object's voyage or, if that is 0, of an Agent's walk.
type Arrival struct {
	Agent        client.Index
	Object, Deck client.ObjectID
	At           client.Vec3
}

// New returns troops that stand still.
func New(battle *Game, self client.ID) *Troops {
	return &Troops{
		battle: battle, self: self, walks: map[client.Index]Way{}, nextSwingS: map[client.Index]float64{},
		puts: map[client.ObjectID]client.Object{}, voyages: map[client.ObjectID]Voyage{}, steppedAt: time.Now(), timeScale: 1,
	}
}

// Ranks returns copies of a man in ranks of ten, a metre apart, the first of them where he is.
func Ranks(man client.Recruit, count int) []client.Recruit {
	const perRank = 10
	men := slices.Repeat([]client.Recruit{man}, count)
	for i := range men {
		men[i].Pose.Position.X += float64(i % perRank)
		men[i].Pose.Position.Y += float64(i / perRank)
	}
	return men
}

// WithHorses mounts each man. The horses follow the men in the list, and have the same health.
func WithHorses(men []client.Recruit) []client.Recruit {
	agents := slices.Clone(men)
	for i, man := range men {
		agents[i].Mounted, agents[i].Mount = true, len(agents)
		agents = append(agents, client.Recruit{Kind: client.Horse, Troop: "horse", Health: man.Health, Pose: man.Pose})
	}
	return agents
}

// Walk sends an agent to a point. It does not fight on the way.
func (t *Troops) Walk(agent client.Index, way Way) { t.walks[agent] = way }

// Relocate puts an agent elsewhere, which ends its walk.
func (t *Troops) Relocate(index client.Index, to client.Vec3) error {
	agent, alive := t.battle.Agent(index)
	if !alive {
		return nil
	}
	t.stopWalks(carrier(agent))
	seen, _ := t.battle.Sample(index, time.Now())
	return t.battle.Relocate(index, client.Pose{Position: to, Yaw: seen.Yaw})
}

// UnderWay reports whether any agent or object is on its way. In a pause none is.
func (t *Troops) UnderWay() bool { return len(t.walks)+len(t.voyages) > 0 && t.timeScale > 0 }

// Fight has every man go for his nearest foe, once the fighting has begun.
func (t *Troops) Fight() { t.fighting = true }

// Halt ends all walks, voyages and fighting.
func (t *Troops) Halt() {
	t.fighting = false
	clear(t.walks)
	clear(t.voyages)
}

// damage is the most that an agent's weapon in slot 0 does.
func damage(agent client.Agent) int {
	if len(agent.Weapons) == 0 {
		return 0
	}
	return int(agent.Weapons[0].MaxDamage)
}

// Observe must get each of the scene's events before the next Step.
func (t *Troops) Observe(event client.Event) {
	switch e := event.(type) {
	case client.Corrected: // going on would only be refused again
		t.stopWalks(e.Agent)
		if seen, _ := t.battle.Sample(e.Agent, time.Now()); seen.Deck == 0 { // a Move would take it off its deck
			_ = t.battle.Move(e.Agent, e.To) // it fails only if the agent has changed hands since
		}
	case client.Removed:
		delete(t.nextSwingS, e.Agent)
	case client.Refused:
		t.fighting = t.fighting && (e.Reason != wire.ReasonNoCombat || e.Observed)
	case client.TimeScaleChanged:
		t.timeScale = e.Scale
	case client.ObjectChanged:
		if e.Removed || e.Owner != t.self {
			t.forget(e.ID)
		}
	}
}

// stopWalks stops an agent, and whoever rides it.
func (t *Troops) stopWalks(moved client.Index) {
	maps.DeleteFunc(t.walks, func(index client.Index, _ Way) bool {
		walker, _ := t.battle.Agent(index)
		return carrier(walker) == moved
	})
}

// Step plays one frame, in battle time.
func (t *Troops) Step(now time.Time) (arrivals []Arrival, err error) {
	elapsedS := min(now.Sub(t.steppedAt), longestStep).Seconds() * t.timeScale
	t.steppedAt, t.battleTimeS = now, t.battleTimeS+elapsedS
	if elapsedS <= 0 {
		return nil, nil
	}
	arrivals, err = t.stepVoyages(elapsedS)
	viewTime := t.battle.ViewTime(now)
	for _, index := range slices.Sorted(maps.Keys(t.walks)) {
		way := t.walks[index]
		agent, alive := t.battle.Agent(index)
		_, hasDeck := t.battle.SampleObject(way.Deck, viewTime)
		if !alive || agent.Owner != t.self || way.Deck != 0 && !hasDeck {
			delete(t.walks, index)
			continue
		}
		arrived, moveErr := t.advance(carrier(agent), way, elapsedS, viewTime)
		err = errors.Join(err, moveErr)
		if arrived {
			delete(t.walks, index)
			arrivals = append(arrivals, Arrival{Agent: index, At: way.To, Deck: way.Deck})
		}
	}
	if t.fighting {
		err = errors.Join(err, t.fight(viewTime, elapsedS))
	}
	return arrivals, err
}

// carrier is the agent to move, since a rider is where its horse is.
func carrier(agent client.Agent) client.Index {
	if agent.Mounted {
		return agent.Mount
	}
	return agent.Index
}

func (t *Troops) advance(agent client.Index, way Way, elapsedS float64, viewTime time.Time) (arrived bool, err error) {
	seen, alive := t.battle.Sample(agent, viewTime)
	deck, hasDeck := t.battle.SampleObject(way.Deck, viewTime)
	if !alive || way.Deck != 0 && !hasDeck {
		return false, nil
	}
	pose := deck.PoseToLocal(seen.Pose) // no deck is one at the origin
	from, to, stepM := pose.Position, way.To, way.SpeedMPerS*elapsedS
	pose.Position = to
	arrived = from.Distance(to) <= stepM
	if !arrived {
		pose.Position, pose.Yaw = from.Toward(to, stepM/from.Distance(to)), math.Atan2(to.Y-from.Y, to.X-from.X)
		pose.MoveYaw = pose.Yaw
	}
	if way.Deck != 0 {
		return arrived, t.battle.MoveOn(agent, way.Deck, pose)
	}
	return arrived, t.battle.Move(agent, pose)
}
