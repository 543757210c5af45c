package battle

import (
	"maps"
	"slices"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// agentsPerMessage keeps announcements small enough to be used as they arrive.
const agentsPerMessage = 128

// outbox is what a member has been told on its present link, and has yet to be told.
//
// A viewer that is behind gets no running commentary. Its actions are shed, agents that have
// changed are described afresh when it catches up, and those that come and go unseen are never
// mentioned. What is kept for it is thus bounded by what it knows, however long it stays behind.
type outbox struct {
	stay     int  // numbers this link among all of the battle's
	relinked bool // the link is there, though the member may not have resumed on it
	messages []wire.Message
	// announced is the first ID that the viewer has not been told of, those that it fielded aside.
	announced agentmap.ID

	behind, catchingUp bool
	// behindAt is when it last was, if it wasBehind.
	wasBehind bool
	behindAt  motion.Tick
	missed
	lookNumbers map[*look]uint16
	visualsDue  []dueVisuals
	isDue       map[agentmap.ID]bool // of those in visualsDue
}

type missed struct {
	missedRemovals          [wire.Routed + 1][]agentmap.Index
	missedAgents            map[agentmap.ID]*agent
	missedObjects           map[wire.ObjectID]bool
	missedReserves          bool
	actionsShed, hitsMerged uint32
	// joining is set while its first sight of the battle is put together. It has dressed's visuals from before.
	joining bool
	dressed map[agentmap.Index]bool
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
	if behind {
		m.wasBehind, m.behindAt = true, m.battle.now
	}
	m.catchingUp = m.catchingUp || behind && m.Viewing()
	m.catchUp()
}

// TakeVisuals returns the next visuals due to the member, or nil. Those that are part
// of somebody's joining may burst above the budget.
func (m *Member) TakeVisuals() (visuals *wire.Visuals, burst bool) {
	for len(m.visualsDue) > 0 {
		due := m.visualsDue[0]
		m.visualsDue = m.visualsDue[1:]
		delete(m.isDue, due.id)
		if a := m.battle.agents[due.id]; a != nil && a.alive {
			return m.showLook(m.indexOf(a), a.visuals), due.burst
		}
	}
	m.visualsDue, m.isDue = nil, nil
	return nil, false
}

// recycleEvents starts new stores if messages that have not been taken still point into the old.
func (b *Battle) recycleEvents() {
	if slices.ContainsFunc(b.members, func(m *Member) bool { return len(m.messages) > 0 }) {
		b.actions, b.damages = nil, nil
	}
	b.actions, b.damages = b.actions[:0], b.damages[:0]
}

// keep appends to a store, and returns where the value is.
func keep[T any](store *[]T, value T) *T {
	*store = append(*store, value)
	return &(*store)[len(*store)-1]
}

func (m *Member) send(message wire.Message) {
	if m.linked {
		m.messages = append(m.messages, message)
	}
}

// current reports whether the member hears of things as they happen.
func (m *Member) current() bool { return m.Viewing() && !m.catchingUp }

func (m *Member) knows(a *agent) bool { return a.id < m.announced || a.fieldedIn == m.stay }

// miss notes that the viewer's picture of an agent is out of date.
func (m *Member) miss(a *agent) {
	if m.knows(a) {
		if m.missedAgents == nil {
			m.missedAgents = map[agentmap.ID]*agent{}
		}
		m.missedAgents[a.id] = a
	}
}

func (m *Member) missIfAlive(index agentmap.Index) {
	if a := m.agentAt(index); a != nil && a.alive {
		m.miss(a)
	}
}

func (m *Member) missObject(id wire.ObjectID) {
	if m.missedObjects == nil {
		m.missedObjects = map[wire.ObjectID]bool{}
	}
	m.missedObjects[id] = true
}

// reportShedding makes up, once a second, for what a viewer that is not behind was spared of another member's flood.
func (m *Member) reportShedding() {
	if b := m.battle; int(b.now)%b.tickRateHz == 0 && (m.actionsShed > 0 || len(m.missedAgents) > 0) {
		m.catchingUp = true
		m.catchUp()
	}
}

// catchUpNow does not wait for a link that is behind.
func (m *Member) catchUpNow() {
	if behind := m.behind; m.Viewing() && !m.joining && (m.catchingUp || len(m.missedAgents) > 0) {
		m.catchingUp = true
		m.SetBehind(false)
		m.SetBehind(behind)
	}
}

func (m *Member) catchUp() {
	if !m.catchingUp || m.behind {
		return
	}
	for fate, agents := range m.missedRemovals {
		for some := range slices.Chunk(agents, wire.MaxAgents) {
			m.send(&wire.Removed{Fate: wire.Fate(fate), Agents: some})
		}
	}
	if m.missedReserves {
		m.introduceParties()
	}
	for _, id := range slices.Sorted(maps.Keys(m.missedObjects)) { // before those who stand on them
		m.tellObject(id)
	}
	m.announceAgents()
	var changed []wire.Spawn
	for _, id := range slices.Sorted(maps.Keys(m.missedAgents)) {
		changed = append(changed, m.describe(m.missedAgents[id]))
	}
	m.sendSpawns(changed, 0)
	m.send(&wire.CaughtUp{ActionsShed: m.actionsShed, HitsMerged: m.hitsMerged})
	m.catchingUp, m.missed = false, missed{}
}

func (m *Member) describe(a *agent) wire.Spawn {
	spawn := wire.Spawn{Index: m.indexOf(a), Party: a.party.info.ID, Agent: a.declared, Undressed: a.declared.VisualsBytes > 0 && a.visuals == nil, Loan: a.loan.told()}
	spawn.At, spawn.Mount, spawn.Weapons, spawn.Stance = a.placement(), 0, slices.Clone(spawn.Weapons), m.battle.stanceOf(a)
	if a.mounted {
		spawn.Mount = uint32(m.indexOf(a.horse)) + 1
	}
	return spawn
}

func (m *Member) announceAgents() {
	b := m.battle
	start, _ := b.indexAmongLiving(m.announced)
	fresh := b.living[start:]
	for _, a := range fresh {
		if a.fieldedIn == m.stay {
			continue
		}
		if a.owner != m {
			m.startStreaming(a)
		}
		if a.visuals != nil && !m.dressed[m.indexOf(a)] {
			m.queueVisuals(a)
		}
	}
	spawns := make([]wire.Spawn, 0, len(fresh))
	for _, kind := range [...]wire.Kind{wire.Horse, wire.Foot} { // so that a game has each horse when its rider comes
		for _, a := range fresh {
			if a.kind == kind && a.fieldedIn != m.stay {
				spawns = append(spawns, m.describe(a))
			}
		}
	}
	m.announced = b.ids.Issued()
	m.sendSpawns(spawns, agentmap.Index(m.announced)) // past every roster, IDs and indices agree
}

func (m *Member) sendSpawns(spawns []wire.Spawn, next agentmap.Index) {
	for ; len(spawns) > agentsPerMessage; spawns = spawns[agentsPerMessage:] {
		m.send(&wire.Spawned{Agents: spawns[:agentsPerMessage]})
	}
	if len(spawns) > 0 {
		m.send(&wire.Spawned{Next: next, Agents: spawns})
	}
}

// queueVisuals queues an agent once, so that clearing out the fallen frees at least half of the queue.
func (m *Member) queueVisuals(a *agent) {
	b := m.battle
	if !m.Follows(wire.TopicMovement) || m.isDue[a.id] {
		return
	}
	if m.isDue == nil {
		m.isDue = map[agentmap.ID]bool{}
	}
	if len(m.visualsDue) >= 2*b.rules.MaxAgents {
		m.visualsDue = slices.DeleteFunc(m.visualsDue, func(due dueVisuals) bool {
			fallen := b.agents[due.id] == nil || !b.agents[due.id].alive
			if fallen {
				delete(m.isDue, due.id)
			}
			return fallen
		})
	}
	m.isDue[a.id] = true
	m.visualsDue = append(m.visualsDue, dueVisuals{a.id, a.inRoster || m.joining})
}

func (m *Member) showRemoval(agents []*agent, fate wire.Fate, felling *blow) {
	var now []agentmap.Index
	for _, a := range agents {
		if !m.knows(a) {
			continue
		}
		m.stopStreaming(a)
		delete(m.missedAgents, a.id)
		if m.current() || a.owner == m || a.fieldedIn == m.stay { // its own play goes on while it is behind
			now = append(now, m.indexOf(a))
		} else {
			m.missedRemovals[fate] = append(m.missedRemovals[fate], m.indexOf(a))
		}
	}
	if len(now) > 0 {
		m.send(&wire.Removed{Fate: fate, Agents: now, Blow: m.describeBlow(felling)})
	}
}
