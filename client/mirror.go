package client

import (
	"cmp"
	"slices"
	"time"

	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// Agent is a living agent, anybody's. Do not change its slices.
type Agent struct {
	Index   Index
	Owner   ID
	Side    Side
	Kind    Kind
	Tag     uint32
	Health  int
	Weapons []Weapon
	// Visuals are nil until they have arrived.
	Visuals []byte
}

// mirror is the battle as the server has told it. It may be ahead of the events that the game has polled.
type mirror struct {
	agents map[Index]*agent
	// nextIndex is the first that may yet be announced. Below it, an unknown agent is gone.
	nextIndex Index
	// early lists agents whose movement or visuals have overtaken their announcement.
	early  []Index
	frames motion.FrameReader
}

type agent struct {
	Agent
	announced bool
	spawnPose Pose
	heardAt   time.Time
	track     motion.Track
}

// Agent looks a living agent up.
func (b *Battle) Agent(index Index) (Agent, bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if a := b.agents[index]; a != nil && a.announced {
		return a.Agent, true
	}
	return Agent{}, false
}

// Agents lists the living agents, by index.
func (b *Battle) Agents() []Agent {
	b.mu.Lock()
	defer b.mu.Unlock()
	list := make([]Agent, 0, len(b.agents))
	for _, a := range b.agents {
		if a.announced {
			list = append(list, a.Agent)
		}
	}
	slices.SortFunc(list, func(x, y Agent) int { return cmp.Compare(x.Index, y.Index) })
	return list
}

// expect returns an agent, announced or not. It returns nil for one that is gone,
// and fails if too many are waiting for their announcement.
func (b *Battle) expect(index Index) (a *agent, ok bool) {
	if a = b.agents[index]; a != nil || index < b.nextIndex {
		return a, true
	}
	if len(b.early) >= wire.MaxAgents {
		return nil, false
	}
	a = &agent{}
	b.agents[index], b.early = a, append(b.early, index)
	return a, true
}

func (b *Battle) forget(index Index) {
	delete(b.agents, index)
	b.removeMover(index)
}

func (b battleUser) onMovement(frame []byte, arrived time.Time) bool {
	header, updates, err := b.frames.Read(frame)
	if err != nil {
		return false
	}
	b.delay.observe(b.clock.moment(arrived).Since(header.Tick), header.LagTicks)
	whole := true
	for i := range updates {
		a, ok := b.expect(updates[i].Agent)
		if a != nil {
			var newest *motion.Sample
			if newest, ok = updates[i].Apply(&a.track); newest != nil {
				a.heardAt = arrived
			}
		}
		whole = whole && ok
	}
	return whole
}

func (b battleUser) onMessage(message wire.Message) {
	if b.ended {
		return
	}
	switch m := message.(type) {
	case *wire.Member:
		b.queue.push(MemberChanged{*m})
	case *wire.Fielded:
		b.onFielded(m)
	case *wire.Spawned:
		b.onSpawned(m)
	case *wire.Visuals:
		b.onVisuals(m)
	case *wire.Removed:
		for _, index := range m.Agents {
			b.forget(index)
			b.queue.push(Removed{index, m.Fate})
		}
	case *wire.Action:
		b.queue.push(Acted{Action{m.Agent, m.Kind, m.Weapon, m.Variant}, b.clock.timeOf(m.Tick), poseOf(m.At)})
	case *wire.Damage:
		b.setHealth(m.Victim, m.Health)
		b.queue.push(Hurt{m.Attacker, m.Victim, int(m.Damage), int(m.Health), Claim(m.Claim)})
	case *wire.CaughtUp:
		b.onCaughtUp(m)
	case *wire.Correction:
		b.queue.push(Corrected{m.Agent, poseOf(m.To), b.clock.timeOf(m.Tick), m.Reason, m.Value, m.Limit, m.Epoch})
	case *wire.Refusal:
		b.onRefusal(m)
	case *wire.Foci:
		b.foci = b.foci[:0]
		for _, point := range m.Points {
			b.foci = append(b.foci, point)
		}
	case *wire.Result:
		b.end(Ended{Result: *m})
	}
}

func (b *Battle) onSpawned(m *wire.Spawned) {
	for _, s := range m.Agents {
		a := b.agents[s.Index]
		if a == nil {
			a = &agent{heardAt: time.Now()}
			b.agents[s.Index] = a
		}
		visuals := a.Visuals
		a.Agent = Agent{Index: s.Index, Owner: s.Owner, Side: s.Side, Kind: s.Kind, Tag: s.Tag, Health: int(s.Health), Weapons: s.Weapons}
		a.announced, a.spawnPose = true, poseOf(s.At)
		b.queue.push(Spawned{a.Agent, a.spawnPose})
		if visuals != nil {
			b.onVisuals(&wire.Visuals{Agent: s.Index, Data: visuals})
		}
	}
	b.nextIndex = max(b.nextIndex, m.Next)
	b.early = slices.DeleteFunc(b.early, func(index Index) bool {
		if a := b.agents[index]; index < b.nextIndex && a != nil && !a.announced {
			delete(b.agents, index)
		}
		return index < b.nextIndex
	})
}

func (b *Battle) onVisuals(m *wire.Visuals) {
	if a, _ := b.expect(m.Agent); a != nil {
		if a.Visuals = m.Data; a.announced {
			b.queue.push(VisualsArrived{m.Agent, m.Data})
		}
	}
}

func (b *Battle) setHealth(index Index, health int32) {
	if a := b.agents[index]; a != nil {
		a.Health = int(health)
	}
}

func (b *Battle) onCaughtUp(m *wire.CaughtUp) {
	event := CaughtUp{Healths: map[Index]int{}, ActionsShed: int(m.ActionsShed), HitsMerged: int(m.HitsMerged)}
	for _, h := range m.Healths {
		b.setHealth(h.Agent, h.Health)
		event.Healths[h.Agent] = int(h.Health)
	}
	b.queue.push(event)
}

func (b *Battle) onRefusal(m *wire.Refusal) {
	event := Refused{
		Subject: m.Subject, Agent: m.Agent, At: b.clock.timeOf(m.Tick),
		Reason: m.Reason, Value: m.Value, Limit: m.Limit, Observed: m.Observed,
	}
	if m.Subject == OfAction {
		event.Variant = uint16(m.Claim)
	} else {
		event.Claim = Claim(m.Claim)
	}
	b.queue.push(event)
}
