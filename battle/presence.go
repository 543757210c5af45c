package battle

import (
	"slices"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// Seat adds a member, who counts as still to come until its roster arrives.
func (b *Battle) Seat(info wire.Member) *Member {
	m := &Member{battle: b, info: info, seatedAt: b.now, animationQuota: animationsPerMember, pacing: pacing{wishedPercent: wire.NormalPercent}}
	b.Unlink(m)
	b.endSolitude()
	predecessor := b.memberWith(info.ID)
	b.members = append(b.members, m)
	if predecessor == nil {
		b.broadcast(m.card())
	}
	b.setStage(b.stage.Phase)
	return m
}

// memberWith may return nil. A player who leaves and joins again within a tick has two seats until the first is given up.
func (b *Battle) memberWith(id wire.ClientID) *Member {
	if i := slices.IndexFunc(b.members, func(m *Member) bool { return m.info.ID == id }); i >= 0 {
		return b.members[i]
	}
	return nil
}

// Link says that a member has a new connection. One that has entered must then resume.
func (b *Battle) Link(m *Member) {
	b.Unlink(m)
	m.relinked = true
	if !m.entered {
		b.comeBack(m)
		b.setStage(b.stage.Phase)
		m.linked = true
		m.introduceMembers()
	}
}

// Unlink says that a member's connection is lost. It keeps its agents, in case it is back at once.
func (b *Battle) Unlink(m *Member) {
	b.endProposalsOf(m)
	b.stays++
	m.linked, m.ignored, m.shots, m.outbox = false, 0, nil, outbox{stay: b.stays}
	m.openStreams()
}

// SendAway passes an unlinked member's agents on, until it resumes.
func (b *Battle) SendAway(m *Member) {
	if !m.away {
		m.away = true
		b.broadcast(m.card())
		b.reassign()
	}
}

// comeBack puts a member that was away last in line, so that the host does not change twice.
func (b *Battle) comeBack(m *Member) {
	if m.away {
		m.away = false
		b.members = append(slices.DeleteFunc(b.members, func(other *Member) bool { return other == m }), m)
		b.broadcast(m.card())
	}
}

// Unseat withdraws a member's own party and forgets it. How is wire.Left or wire.Dropped.
func (b *Battle) Unseat(m *Member, how wire.Presence) {
	b.Unlink(m)
	b.members = slices.DeleteFunc(b.members, func(other *Member) bool { return other == m })
	if b.result != nil {
		return
	}
	m.info.Presence = how
	if m.plays() {
		b.pullOut(m.party, wire.ReasonAbandoned)
	} else {
		b.sides[m.info.Side].lastLoss = wire.ReasonAbandoned
	}
	b.broadcast(m.card())
	if successor := b.memberWith(m.info.ID); successor != nil { // viewers know the two by one ID, so it comes second
		b.broadcast(successor.card())
	}
	b.endLoansTo(m)
	b.reassign()
	m.streams, m.stanceFrames, m.answers, m.agents = nil, nil, nil, nil // its party remembers it for the result
}

// resume gives a member the present state, and its survivors.
func (b *Battle) resume(m *Member, request *wire.Resume) {
	for _, o := range m.agents {
		o.restartStream()
	}
	for _, o := range b.objects {
		if o.owner == m {
			o.restartStream()
		}
	}
	b.comeBack(m)
	b.reassign()
	m.linked, m.catchingUp, m.joining, m.resumedAt = true, true, true, b.now
	for _, answer := range m.answers {
		if answer.Wave >= request.NextWave {
			m.send(answer.Fielded)
			for position := range agentmap.Index(answer.agents) {
				request.Known = append(request.Known, answer.First+position)
			}
		}
	}
	m.send(&wire.Resumed{NextWave: m.nextWave})
	slices.Sort(request.Known)
	for _, index := range slices.Compact(request.Known) {
		if a := m.agentAt(index); a == nil {
			fate := b.fates.of(m.view.ID(index))
			m.missedRemovals[fate] = append(m.missedRemovals[fate], index)
		} else if !a.alive {
			m.missedRemovals[a.fate] = append(m.missedRemovals[a.fate], index)
		}
	}
	m.dressed = map[agentmap.Index]bool{}
	for _, index := range request.Dressed {
		m.dressed[index] = true
	}
	m.introduceMembers()
	for _, taken := range b.pickUps {
		m.showPickUp(taken)
	}
	m.introduceScene()
	m.catchUp()
}

func (b *Battle) broadcast(message wire.Message) {
	for _, viewer := range b.members {
		viewer.send(message)
	}
}

func (m *Member) introduceMembers() {
	for _, member := range m.battle.members {
		m.send(member.card())
	}
	m.send(new(m.battle.stage))
	if told := m.battle.time.told; told.Serial > 0 || m.battle.time.spentSerial > 0 {
		m.send(&told)
	}
}

func (m *Member) introduceParties() {
	for _, p := range m.battle.parties {
		if !p.info.Gone {
			m.send(new(p.info))
		}
	}
}

func (m *Member) introduceScene() {
	m.introduceParties()
	for id := range m.battle.objects {
		m.missObject(id)
	}
	for _, dropped := range m.battle.lying {
		m.catchUpOnDeck(dropped.Position)
		m.send(&dropped)
	}
}

// fates remembers how agents ended for as long as a member who knew them may come back.
type fates struct {
	keepTicks         int
	present, previous map[agentmap.ID]wire.Fate
	since             motion.Tick
}

func (f *fates) add(a *agent, now motion.Tick) {
	if f.present == nil || now.Since(f.since) > f.keepTicks {
		f.present, f.previous, f.since = map[agentmap.ID]wire.Fate{}, f.present, now
	}
	f.present[a.id] = a.fate
}

func (f *fates) of(id agentmap.ID) wire.Fate {
	for _, known := range []map[agentmap.ID]wire.Fate{f.present, f.previous} {
		if fate, found := known[id]; found {
			return fate
		}
	}
	return wire.Withdrawn
}
