package simulation

import (
	"maps"
	"time"

	"github.com/battlesync/battlesync/client"
)

// checkpoint is the whole system at rest: nothing is on its way.
type checkpoint struct {
	at      time.Duration
	status  status
	census  map[string]int
	lobbies []lobbyView
	scenes  []sceneView
}

type lobbyView struct {
	*diary
	seat          client.BattleID
	told, entries map[string]client.Entry
	loot          []client.Loot
}

type sceneView struct {
	*diary
	agents  map[string]agentView // by name
	puppets map[client.Index]puppet
	shared
}

// agentView is an agent by the client's getters.
type agentView struct {
	client.Agent
	pose client.Pose
}

// shared is what every viewer of a scene has alike.
type shared struct {
	Stage   client.Stage
	Members []client.Member
	Parties []client.Party
	Objects []client.Object
	Drops   []client.Drop
	Data    map[string]map[string]string
}

func (w *world) takeCheckpoint() *checkpoint {
	c := &checkpoint{at: w.now(), census: takeCensus(w.host.server), status: w.host.status()}
	for _, p := range w.players {
		g := p.game
		if g == nil {
			continue
		}
		view := lobbyView{diary: g.lobby, told: maps.Clone(g.entries), entries: map[string]client.Entry{}, loot: g.client.Loot()}
		for _, e := range g.client.Entries("lobby") {
			view.entries[e.Path] = e
		}
		if g.seat != nil {
			view.seat, c.scenes = g.seat.scene, append(c.scenes, g.seat.view())
		}
		c.lobbies = append(c.lobbies, view)
	}
	return c
}

func (s *seat) view() sceneView {
	b := s.battle
	v := sceneView{
		diary: s.diary, agents: map[string]agentView{}, puppets: map[client.Index]puppet{},
		shared: shared{b.Stage(), b.Members(), b.Parties(), b.Objects(), b.Drops(), b.Data()},
	}
	for _, a := range b.Agents() {
		seen, _ := b.Sample(a.Index, b.ViewTime(time.Now()))
		v.agents[a.Troop] = agentView{a, seen.Pose}
	}
	for index, p := range s.puppets {
		v.puppets[index] = *p
	}
	return v
}

// keep also marks the checkpoint in the diaries that were open at it.
func (w *world) keep(c *checkpoint) {
	w.checkpoints = append(w.checkpoints, c)
	for _, v := range c.lobbies {
		w.note(v.diary, c)
	}
	for _, v := range c.scenes {
		w.note(v.diary, c)
	}
}
