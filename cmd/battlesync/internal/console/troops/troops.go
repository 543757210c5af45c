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

	reachM     = 1.5
	swingEvery = 800 * time.Millisecond
	// longestStep keeps a stalled frame from becoming a leap.
	longestStep = 100 * time.Millisecond
)

// Game keeps nothing of an agent, since the client has all that a console shows.
type Game = standin.Game[struct{}]

// Troops are all the agents that one player simulates in a scene. They are not safe for concurrent use.
type Troops struct {
	battle    *Game
	self      client.ID
	walks     map[client.Index]walk
	swungAt   map[client.Index]time.Time
	fighting  bool
	steppedAt time.Time
}

type walk struct {
	to         client.Vec3
	speedMPerS float64
}

// Arrival is the end of a walk.
type Arrival struct {
	Agent client.Index
	At    client.Vec3
}

// New returns troops that stand still.
func New(battle *Game, self client.ID) *Troops {
	return &Troops{battle: battle, self: self, walks: map[client.Index]walk{}, swungAt: map[client.Index]time.Time{}, steppedAt: time.Now()}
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

// Walk sends an agent to a point. It does not fight on the way.
func (t *Troops) Walk(agent client.Index, to client.Vec3, speedMPerS float64) {
	t.walks[agent] = walk{to, speedMPerS}
}

// Walking reports whether any agent is on its way.
func (t *Troops) Walking() bool { return len(t.walks) > 0 }

// Fight has every man go for his nearest foe, once the fighting has begun.
func (t *Troops) Fight() { t.fighting = true }

// Halt ends all walking and fighting.
func (t *Troops) Halt() {
	t.fighting = false
	clear(t.walks)
}

// Damage is the most that an agent's weapon in slot 0 does.
func Damage(agent client.Agent) int {
	if len(agent.Weapons) == 0 {
		return 0
	}
	return int(agent.Weapons[0].MaxDamage)
}

// Observe must get each of the scene's events before the next Step.
func (t *Troops) Observe(event client.Event) {
	switch e := event.(type) {
	case client.Corrected: // going on would only be refused again
		maps.DeleteFunc(t.walks, func(index client.Index, _ walk) bool {
			walker, _ := t.battle.Agent(index)
			return carrier(walker) == e.Agent
		})
		_ = t.battle.Move(e.Agent, e.To) // it fails only if the agent has changed hands since
	case client.Removed:
		delete(t.swungAt, e.Agent)
	case client.Refused:
		t.fighting = t.fighting && (e.Reason != wire.ReasonNoCombat || e.Observed)
	}
}

// Step plays one frame.
func (t *Troops) Step(now time.Time) (arrivals []Arrival, err error) {
	elapsedS := min(now.Sub(t.steppedAt), longestStep).Seconds()
	t.steppedAt = now
	viewTime := t.battle.ViewTime(now)
	for _, index := range slices.Sorted(maps.Keys(t.walks)) {
		w := t.walks[index]
		agent, alive := t.battle.Agent(index)
		if !alive || agent.Owner != t.self {
			delete(t.walks, index)
			continue
		}
		arrived, moveErr := t.advance(carrier(agent), w.to, w.speedMPerS*elapsedS, viewTime)
		err = errors.Join(err, moveErr)
		if arrived {
			delete(t.walks, index)
			arrivals = append(arrivals, Arrival{index, w.to})
		}
	}
	if t.fighting {
		err = errors.Join(err, t.fight(now, viewTime, PaceMPerS*elapsedS))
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

func (t *Troops) advance(agent client.Index, to client.Vec3, stepM float64, viewTime time.Time) (arrived bool, err error) {
	seen, alive := t.battle.Sample(agent, viewTime)
	if !alive {
		return false, nil
	}
	pose, from := seen.Pose, seen.Position
	pose.Position = to
	arrived = from.Distance(to) <= stepM
	if !arrived {
		pose.Position, pose.Yaw = from.Toward(to, stepM/from.Distance(to)), math.Atan2(to.Y-from.Y, to.X-from.X)
		pose.MoveYaw = pose.Yaw
	}
	return arrived, t.battle.Move(agent, pose)
}
