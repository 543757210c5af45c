package battle

import (
	"cmp"
	"slices"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// agent leads with what every move reads, so that a move touches few cache lines.
type agent struct {
	owner *Member
	slot  motion.Slot // while alive
	id    agentmap.ID
	mover
	// received is what the owner sent, accepted or not: its deltas build on either.
	received motion.Track

	// declared holds its present health.
	declared wire.Agent
	visuals  []byte
	inRoster bool // it came with its owner, not in a wave

	alive     bool
	fate      wire.Fate
	removedAt motion.Tick
	fighter
}

func (b *Battle) field(m *Member, wave *wire.Field) {
	count, isRoster := len(wave.Agents), !m.entered
	reply := &wire.Fielded{Wave: wave.Wave}
	first, issued := b.ids.Issued(), false
	switch {
	case m.info.Presence == wire.Retreated && (count > 0 || !isRoster):
		reply.Reason = wire.ReasonRetreated
	case !m.spawns.take(float64(count), b.now, b.perTick(spawnsPerS), wire.MaxAgents):
		reply.Reason = wire.ReasonTooOften
	case isRoster:
		m.view, issued = b.ids.Enter(count)
	default:
		_, issued = b.ids.Wave(count)
	}
	if !issued {
		reply.Reason = cmp.Or(reply.Reason, wire.ReasonTooManyAgents)
		b.report(m, wire.Refusal{Subject: wire.OfRoster, Reason: reply.Reason, Value: float64(count)})
		m.send(reply)
		return
	}

	at := b.recent(wave.Tick)
	if isRoster {
		m.entered, m.catchingUp, m.joining, m.restingThrough = true, true, true, at
	}
	if m.info.Presence == wire.Present {
		m.reserves = int(wave.Reserves)
	}
	reply.First = m.view.Index(first)
	for position := range wave.Agents {
		declared := &wave.Agents[position]
		if f := b.checkDeclared(declared); f.reason != "" {
			reply.Holes = append(reply.Holes, wire.Hole{Position: uint32(position), Reason: f.reason, Value: f.value, Limit: f.limit})
			b.report(m, f.of(wire.OfRoster, reply.First+agentmap.Index(position), at))
			continue
		}
		b.spawn(&agent{id: first + agentmap.ID(position), owner: m, declared: *declared, inRoster: isRoster}, at)
	}
	m.send(reply)
	for _, viewer := range b.members {
		if viewer.current() {
			viewer.announceAgents()
		}
	}
	m.catchUp()
}

// checkDeclared holds in both modes: the agent limit protects every player's engine.
func (b *Battle) checkDeclared(a *wire.Agent) fault {
	switch {
	case a.Kind > wire.Horse:
		return fault{wire.ReasonBadAgent, float64(a.Kind), float64(wire.Horse)}
	case a.Health <= 0 || int(a.Health) > b.rules.MaxHealth:
		return fault{wire.ReasonBadAgent, float64(a.Health), float64(b.rules.MaxHealth)}
	case a.VisualsBytes > wire.MaxVisualsBytes:
		return fault{wire.ReasonBadAgent, float64(a.VisualsBytes), wire.MaxVisualsBytes}
	case len(b.living) >= b.rules.MaxAgents:
		return fault{wire.ReasonTooManyAgents, float64(len(b.living) + 1), float64(b.rules.MaxAgents)}
	}
	return b.checkBounds(a.At.Position)
}

func (b *Battle) spawn(a *agent, at motion.Tick) {
	place := a.declared.At
	a.alive = true
	a.startAt(motion.Sample{Tick: at, State: motion.State{Position: place.Position, Yaw: place.Yaw % motion.YawSteps, Pitch: place.Pitch}}, b.rules.ShiftM)
	a.kind = a.declared.Kind
	a.slot = b.table.Add(a.accepted)
	b.agents[a.id] = a
	b.living = append(b.living, a)
	a.owner.agents = append(a.owner.agents, owned{a.owner.indexOf(a), a})
}

func (b *Battle) placeAmongLiving(id agentmap.ID) (int, bool) {
	return slices.BinarySearchFunc(b.living, id, func(a *agent, id agentmap.ID) int { return cmp.Compare(a.id, id) })
}

func (b *Battle) storeVisuals(m *Member, visuals *wire.Visuals) error {
	a := m.agentAt(visuals.Agent)
	if a == nil || !a.alive {
		return nil
	}
	if a.owner != m || a.visuals != nil || len(visuals.Data) == 0 || len(visuals.Data) != int(a.declared.VisualsBytes) {
		return ErrUnexpected
	}
	a.visuals = visuals.Data
	for _, viewer := range b.members {
		if viewer != m && viewer.knows(a) {
			viewer.queueVisuals(a)
		}
	}
	return nil
}

func (b *Battle) withdraw(m *Member, indices []agentmap.Index) {
	var leaving []*agent
	refused := false
	for _, index := range indices {
		switch a := m.agentAt(index); {
		case a == nil || !a.alive:
		case a.owner == m:
			a.alive = false // so that naming it twice does no harm
			leaving = append(leaving, a)
		case !refused:
			refused = true
			b.refuse(m, fault{reason: wire.ReasonNotOwner}.of(wire.OfRoster, index, b.now))
		}
	}
	b.remove(leaving, wire.Withdrawn, wire.ReasonRetreat)
}

func (b *Battle) retreat(m *Member) {
	if m.info.Presence == wire.Present {
		b.pullOut(m, wire.ReasonRetreat)
		m.info.Presence = wire.Retreated
		b.announce(m)
	}
}

func (b *Battle) pullOut(m *Member, why wire.Reason) {
	if m.standing() {
		b.sides[m.info.Side].lastLoss = why
	}
	m.reserves = 0
	var leaving []*agent
	for _, o := range m.agents {
		leaving = append(leaving, o.agent)
	}
	b.remove(leaving, wire.Withdrawn, why)
}

// remove takes agents of one owner off the field. If that ends the battle, why is the reason given.
func (b *Battle) remove(agents []*agent, fate wire.Fate, why wire.Reason) {
	if len(agents) == 0 {
		return
	}
	for _, a := range agents {
		a.alive, a.fate, a.removedAt, a.visuals = false, fate, b.now, nil
		b.table.Remove(a.slot)
	}
	for _, viewer := range b.members {
		viewer.showRemoval(agents, fate)
	}
	owner := agents[0].owner
	for _, a := range slices.Backward(agents) {
		if i, found := b.placeAmongLiving(a.id); found {
			b.living = slices.Delete(b.living, i, i+1)
		}
		if i, found := slices.BinarySearchFunc(owner.agents, owner.indexOf(a), func(o owned, index agentmap.Index) int { return cmp.Compare(o.index, index) }); found {
			owner.agents = slices.Delete(owner.agents, i, i+1)
		}
	}
	b.removed = append(b.removed, agents...)
	b.sides[owner.info.Side].lastLoss = why
}
