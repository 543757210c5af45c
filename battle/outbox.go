package battle

import (
	"maps"
	"slices"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/wire"
)

// agentsPerMessage keeps announcements small enough to be used as they arrive.
const agentsPerMessage = 128

// outbox is what a member has been told, and has yet to be told.
//
// A viewer that is behind gets no running commentary. Its actions are shed, its hits are
// merged into healths, and agents that come and go unseen are never mentioned. What is kept
// for it is thus bounded by the agents that it knows, however long it stays behind.
type outbox struct {
	messages []wire.Message
	// announced is the first ID that the viewer has not been told of, its own agents aside.
	announced agentmap.ID

	behind, catchingUp      bool
	missedRemovals          [wire.Withdrawn + 1][]agentmap.Index
	missedHealths           map[agentmap.ID]*agent
	actionsShed, hitsMerged uint32

	visualsDue []dueVisuals
	joining    bool // its first sight of the battle is still being put together
}

type dueVisuals struct {
	id    agentmap.ID
	burst bool
}

// TakeMessages returns the member's new reliable messages, which are valid until the next call into the battle.
func (m *Member) TakeMessages() []wire.Message {
	messages := m.messages
	m.messages = messages[:0]
	return messages
}

// SetBehind says whether the member's link has fallen behind with its messages.
func (m *Member) SetBehind(behind bool) {
	m.behind = behind
	m.catchingUp = m.catchingUp || behind && m.entered
	m.catchUp()
}

// TakeVisuals returns the next visuals due to the member, or nil. Those that are part
// of somebody's joining may burst above the budget.
func (m *Member) TakeVisuals() (visuals *wire.Visuals, burst bool) {
	for len(m.visualsDue) > 0 {
		due := m.visualsDue[0]
		m.visualsDue = m.visualsDue[1:]
		if a := m.battle.agents[due.id]; a != nil && a.alive {
			return &wire.Visuals{Agent: m.indexOf(a), Data: a.visuals}, due.burst
		}
	}
	return nil, false
}

func (m *Member) send(message wire.Message) { m.messages = append(m.messages, message) }

// current reports whether the member hears of things as they happen.
func (m *Member) current() bool { return m.entered && !m.catchingUp }

func (m *Member) knows(a *agent) bool { return a.id < m.announced || a.owner == m }

func (m *Member) catchUp() {
	if !m.catchingUp || m.behind {
		return
	}
	for fate, agents := range m.missedRemovals {
		for some := range slices.Chunk(agents, wire.MaxAgents) {
			m.send(&wire.Removed{Fate: wire.Fate(fate), Agents: some})
		}
	}
	summary := &wire.CaughtUp{ActionsShed: m.actionsShed, HitsMerged: m.hitsMerged}
	for _, id := range slices.Sorted(maps.Keys(m.missedHealths)) {
		summary.Healths = append(summary.Healths, wire.Health{Agent: m.view.Index(id), Health: m.missedHealths[id].declared.Health})
	}
	m.announceAgents()
	m.send(summary)
	m.outbox = outbox{messages: m.messages, announced: m.announced, visualsDue: m.visualsDue}
}

func (m *Member) announceAgents() {
	b := m.battle
	start, _ := b.placeAmongLiving(m.announced)
	batch := &wire.Spawned{}
	for _, a := range b.living[start:] {
		if a.owner == m {
			continue
		}
		if len(batch.Agents) == agentsPerMessage {
			batch.Next = m.indexOf(a)
			m.send(batch)
			batch = &wire.Spawned{}
		}
		spawn := wire.Spawn{Index: m.indexOf(a), Owner: a.owner.info.ID, Side: a.owner.info.Side, Agent: a.declared}
		spawn.At = a.placement()
		batch.Agents = append(batch.Agents, spawn)
		m.movement.Add(a.slot, spawn.Index)
		if a.visuals != nil {
			m.queueVisuals(a)
		}
	}
	if m.announced = b.ids.Issued(); len(batch.Agents) > 0 {
		batch.Next = agentmap.Index(m.announced) // past every roster, IDs and indices agree
		m.send(batch)
	}
}

func (m *Member) queueVisuals(a *agent) {
	b := m.battle
	if len(m.visualsDue) >= 2*b.rules.MaxAgents {
		m.visualsDue = slices.DeleteFunc(m.visualsDue, func(due dueVisuals) bool {
			return b.agents[due.id] == nil || !b.agents[due.id].alive
		})
	}
	m.visualsDue = append(m.visualsDue, dueVisuals{a.id, a.inRoster || m.joining})
}

func (m *Member) showRemoval(agents []*agent, fate wire.Fate) {
	var known []agentmap.Index
	for _, a := range agents {
		if m.knows(a) {
			known = append(known, m.indexOf(a))
			m.movement.Drop(m.indexOf(a))
			delete(m.missedHealths, a.id)
		}
	}
	switch {
	case len(known) == 0:
	case m.current() || agents[0].owner == m: // its own waves go on while it is behind, so these cannot wait
		m.send(&wire.Removed{Fate: fate, Agents: known})
	default:
		m.missedRemovals[fate] = append(m.missedRemovals[fate], known...)
	}
}

func (m *Member) showAction(a *agent, action wire.Action) {
	if m.current() {
		action.Agent = m.indexOf(a)
		m.send(&action)
	} else if m.entered {
		m.actionsShed++
	}
}

// showDamage takes a claim number other than 0 for the member who made the claim.
func (m *Member) showDamage(attacker, victim *agent, damage int32, claim uint32) {
	switch {
	case m.current() || claim != 0:
		m.send(&wire.Damage{Attacker: m.indexOf(attacker), Victim: m.indexOf(victim), Damage: damage, Health: victim.declared.Health, Claim: claim})
	case m.entered:
		if m.hitsMerged++; m.knows(victim) {
			if m.missedHealths == nil {
				m.missedHealths = map[agentmap.ID]*agent{}
			}
			m.missedHealths[victim.id] = victim
		}
	}
}
