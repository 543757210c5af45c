package battle

import (
	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// Member is a player in a battle: the owner of some agents, and a viewer of the rest.
type Member struct {
	battle  *Battle
	info    wire.Member
	entered bool
	view    agentmap.View

	agents   []owned // living, by its index for them
	reserves int
	// restingThrough is the latest tick at which it vouched for its resting agents.
	restingThrough           motion.Tick
	lag                      lag
	spawns, actions, uploads bucket

	focus    *wire.Focus
	movement *motion.Sender
	outbox
}

type owned struct {
	index agentmap.Index
	*agent
}

// Movement returns the stream of others' agents to this member.
func (m *Member) Movement() *motion.Sender { return m.movement }

// Entered reports whether the member's roster has arrived.
func (m *Member) Entered() bool { return m.entered }

// Reintroduce starts the messages of a member that has not entered afresh, for a new connection.
func (m *Member) Reintroduce() {
	m.messages = nil
	for _, member := range m.battle.members {
		m.send(member.card())
	}
}

func (m *Member) card() *wire.Member {
	card := m.info
	return &card
}

// agentAt returns the living or lately removed agent that the member means by an index, or nil.
func (m *Member) agentAt(index agentmap.Index) *agent { return m.battle.agents[m.view.ID(index)] }

func (m *Member) indexOf(a *agent) agentmap.Index { return m.view.Index(a.id) }

// everExisted tells an agent that is long gone from one that never was.
func (m *Member) everExisted(index agentmap.Index) bool {
	return m.view.ID(index) < m.battle.ids.Issued()
}
