package battle

import (
	"cmp"
	"slices"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/stance"
	"github.com/battlesync/battlesync/netcode/wire"
)

// Member is a player in a battle: the owner of some agents, and a viewer of the rest.
type Member struct {
	battle *Battle
	info   wire.Member
	party  *party // its own, once it has entered; a spectator has none
	view   agentmap.View

	seatedAt, resumedAt motion.Tick

	entered bool
	// linked is false while messages to it would go nowhere. It keeps its agents until it is also away.
	linked, away              bool
	hasLed                    [wire.Defenders + 1]bool
	ignored                   wire.Topics
	wasAlone, catchingUpAlone bool
	aloneUntil                motion.Tick

	agents []owned // living, by its index for them
	// restingThrough is the latest tick at which it vouched for its resting agents.
	restingThrough motion.Tick
	lag            lag
	shots          []*shot // oldest first
	nextWave       uint32
	answers        []answer // the latest, in case its link has lost them

	pacing

	spawns, loans, actions, relayed, hits, harm, objectUpdates, objectSearches, drops, relocations, stalePictures, uploads, stanceChanges bucket
	// animationQuota is how many more animations it may have numbered.
	animationQuota int

	focus *wire.Focus
	// focusPoint is where it looked at the last tick, if it is focused.
	focusPoint [1]motion.Point
	focused    bool
	// hasFoci is set while it goes by where the others were looking.
	hasFoci bool

	// These belong to its present link.
	streams      *stance.Streams
	stanceFrames *stance.Reader
	outbox
}

type owned struct {
	index agentmap.Index
	*agent
}

// Entered reports whether the member's roster has arrived.
func (m *Member) Entered() bool { return m.entered }

// Viewing reports whether the member has entered or resumed on its present link.
func (m *Member) Viewing() bool { return m.entered && m.linked }

// plays reports whether the member has entered with a party.
func (m *Member) plays() bool { return m.party != nil }

func (m *Member) card() *wire.Member {
	card := m.info
	if m.away && card.Presence != wire.Left && card.Presence != wire.Dropped {
		card.Presence = wire.Away
	}
	return &card
}

// agentAt returns the living or lately removed agent that the member means by an index, or nil.
func (m *Member) agentAt(index agentmap.Index) *agent { return m.battle.agents[m.view.ID(index)] }

func (m *Member) indexOf(a *agent) agentmap.Index { return m.view.Index(a.id) }

// everExisted tells an agent that is long gone from one that never was.
func (m *Member) everExisted(index agentmap.Index) bool {
	return m.view.ID(index) < m.battle.ids.Issued()
}

func (m *Member) positionOf(a *agent) (int, bool) {
	return slices.BinarySearchFunc(m.agents, m.indexOf(a), func(o owned, index agentmap.Index) int { return cmp.Compare(o.index, index) })
}

func (m *Member) gain(a *agent) {
	i, _ := m.positionOf(a)
	m.agents = slices.Insert(m.agents, i, owned{m.indexOf(a), a})
}

func (m *Member) lose(a *agent) {
	if i, found := m.positionOf(a); found {
		m.agents = slices.Delete(m.agents, i, i+1)
	}
}
