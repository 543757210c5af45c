// Package standin stands in for Bannerlord and a mod, wherever the project needs a player: one game loop, with behaviours plugged in.
package standin

import (
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/battlesync/battlesync/client"
)

// Behaviour is what one kind of stand-in does: a benchmark's bot, the demo's, the console's player or the simulation's.
type Behaviour interface {
	// Hear gets each event. A Fielded's agents are in Bodies by then, and its wave is still in Waves.
	Hear(client.Event)
	// Play moves and fights for one frame.
	Play(now time.Time)
}

// Game is one player's stay in a scene. Body is what its behaviour keeps of an agent. It is not safe for concurrent use.
type Game[Body any] struct {
	*client.Battle
	// Bodies are by this player's indices, and outlast their agents. The behaviour adds those that are Spawned.
	Bodies map[client.Index]Body
	// Waves are those that the server has yet to answer.
	Waves map[client.Wave][]Body
	// Ended is nil until the scene is over.
	Ended *client.Ended

	behaviour Behaviour
}

func New[Body any](battle *client.Battle, behaviour Behaviour) *Game[Body] {
	return &Game[Body]{Battle: battle, Bodies: map[client.Index]Body{}, Waves: map[client.Wave][]Body{}, behaviour: behaviour}
}

// Frame is the loop that the guides give a mod: hear what has happened, play, and send.
func (g *Game[Body]) Frame(now time.Time) {
	for _, event := range g.Poll() {
		g.Hear(event)
	}
	g.Play(now)
}

// Hear is the first part of a Frame, for one event.
func (g *Game[Body]) Hear(event client.Event) {
	switch e := event.(type) {
	case client.Fielded:
		maps.Insert(g.Bodies, g.Fielded(e))
		defer delete(g.Waves, e.Wave)
	case client.Ended:
		g.Ended = &e
	}
	g.behaviour.Hear(event)
}

// Play is the rest of a Frame.
func (g *Game[Body]) Play(now time.Time) {
	if g.Ended == nil {
		g.behaviour.Play(now)
		g.Flush(now)
	}
}

// Fielded yields the agents of a wave that the server has accepted.
func (g *Game[Body]) Fielded(e client.Fielded) iter.Seq2[client.Index, Body] {
	return func(yield func(client.Index, Body) bool) {
		for position, body := range g.Waves[e.Wave] {
			refused := e.Reason != "" || slices.ContainsFunc(e.Holes, func(h client.Hole) bool { return int(h.Position) == position })
			if !refused && !yield(e.First+client.Index(position), body) {
				return
			}
		}
	}
}

// Enter takes a body for each of the army's agents, as Reinforce and FieldLord do. A roster's indices are known at once.
func (g *Game[Body]) Enter(army client.Army, bodies []Body) error {
	for position, body := range bodies {
		g.Bodies[client.Index(position)] = body
	}
	g.Waves[0] = bodies
	return g.Battle.Enter(army)
}

func (g *Game[Body]) Reinforce(army client.Army, bodies []Body) (client.Wave, error) {
	wave, err := g.Battle.Reinforce(army)
	if err == nil {
		g.Waves[wave] = bodies
	}
	return wave, err
}

func (g *Game[Body]) FieldLord(lord string, side client.Side, army client.Army, bodies []Body) (client.Wave, error) {
	wave, err := g.Battle.FieldLord(lord, side, army)
	if err == nil {
		g.Waves[wave] = bodies
	}
	return wave, err
}

// Strike swings the weapon in slot 0, and claims the hit.
func (g *Game[Body]) Strike(hit client.Hit) (client.Claim, error) {
	if _, err := g.Act(client.Action{Agent: hit.Attacker, Kind: client.Swing}); err != nil {
		return 0, err
	}
	return g.Hit(hit)
}
