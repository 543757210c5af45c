package battle

import (
	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/wire"
)

// Follows reports whether a member is subscribed to a topic. Each new link starts with all.
func (m *Member) Follows(topic wire.Topics) bool { return m.ignored&topic == 0 }

// Subscribe starts or stops topics. Those that start come with their present state, battle data aside.
// Whatever its topics, a member hears who is there, who comes and goes, and what concerns its own agents.
func (m *Member) Subscribe(topics wire.Topics, off bool) {
	if off {
		m.ignored |= topics
		if topics&wire.TopicActions != 0 {
			for _, a := range m.battle.living {
				m.streams.Stances.Drop(a.stanceSlot)
			}
		}
		return
	}
	started := m.ignored & topics &^ wire.TopicData
	m.ignored &^= topics
	if started == 0 || !m.Viewing() {
		return
	}
	for _, a := range m.battle.living {
		m.miss(a)
		if a.owner == m || !m.knows(a) {
			continue
		}
		if started&wire.TopicActions != 0 {
			m.streamStance(a)
		}
		if started&wire.TopicMovement == 0 {
			continue
		}
		m.streams.Movement.Drop(a.slot)
		m.streams.Movement.Add(a.slot, m.indexOf(a))
		if a.visuals != nil {
			m.queueVisuals(a)
		}
	}
	for id, o := range m.battle.objects {
		if started&wire.TopicMovement != 0 {
			m.streamObject(o, false)
		}
		m.missObject(id)
	}
	m.catchingUp = true
	m.catchUp()
}

// Tell queues a message of the driver's behind the battle's own.
// It also reaches a member that has a new link and has not resumed.
func (m *Member) Tell(message wire.Message) {
	if m.relinked {
		m.messages = append(m.messages, message)
	}
}

// IDsOf converts a member's references to agents, living or not. It fails for one that never was.
func (m *Member) IDsOf(indices []agentmap.Index) (ids []agentmap.ID, ok bool) {
	for _, index := range indices {
		if !m.entered || !m.everExisted(index) {
			return nil, false
		}
		ids = append(ids, m.view.ID(index))
	}
	return ids, true
}

// IndicesOf is the inverse of IDsOf. It fails while the member has not been told of every agent.
func (m *Member) IndicesOf(ids []agentmap.ID) (indices []agentmap.Index, ok bool) {
	if len(ids) > 0 && !m.current() {
		return nil, false
	}
	for _, id := range ids {
		indices = append(indices, m.view.Index(id))
	}
	return indices, true
}
