package client

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// Agent is a living agent, anybody's. Do not change its slices.
type Agent struct {
	Index Index
	Party PartyID
	// Owner simulates it now; with 0, it stands still.
	Owner             ID
	Side              Side
	Kind              Kind
	Troop             string
	Tag               uint32
	Health, MaxHealth int
	Hero              bool
	Weapons           []Weapon
	Stance            Stance
	// Mounted agents ride the horse Mount.
	Mounted bool
	Mount   Index
	// Visuals are nil until they have arrived. Without HasVisuals, none will.
	Visuals    []byte
	HasVisuals bool
}

// mirror is the battle as the server has told it. It may be ahead of the events that the game has polled.
type mirror struct {
	stage   Stage
	members map[ID]Member
	parties map[PartyID]Party
	scenery
	agents map[Index]*agent
	drops  map[DropID]Drop
	data   battleData
	// nextIndex is the first that may yet be announced. Below it, an unknown agent is gone.
	nextIndex Index
	// early lists agents whose movement or visuals have overtaken their announcement.
	early []Index
	// changed lists agents that were described afresh, for the next CaughtUp.
	changed []Index
	// unconfirmed is set while the present state arrives after a break. What it does not mention is gone.
	unconfirmed struct {
		members  map[ID]Member
		parties  map[PartyID]Party
		objects  map[ObjectID]*object
		agents   map[Index]*agent
		drops    map[DropID]Drop
		nextWave Wave
	}
	looks      [wire.MaxLooks][]byte
	updates    int64
	moved      []*agent
	prefetched motion.Tick // means nothing
	frames     motion.FrameReader
}

type agent struct {
	announced, gone bool
	mover           *mover // while it is ours
	// horse is its present or last one, and rider its present one.
	horse, rider *agent
	mountedAt    motion.Tick
	// Any sample on foot up to walkedUntil is from before he got on that horse.
	walkedUntil motion.Tick
	heardAt     time.Time
	track       motion.Track

	Agent
	loan    wire.Loan
	wasOurs bool
	// visualsQueuedOn numbers a connection, from 1.
	visualsQueuedOn int
	agentStance
	// lastPose stands in while the track is empty.
	lastPose Pose
	// inScene is where it was last put in the scene, in case it steps onto a deck that has not been announced.
	inScene Pose
	// sampledDeck is where the game was last given it, as in wire.Hit's VictimDeck.
	sampledDeck uint16
	// struckAt is when this client last claimed a blow on it or on its horse.
	struckAt time.Time
}

// Agent looks a living agent up.
func (b *Battle) Agent(index Index) (Agent, bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if a := b.announcedAgent(index); a != nil {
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

func (b *Battle) announcedAgent(index Index) *agent {
	if a := b.agents[index]; a != nil && a.announced {
		return a
	}
	return nil
}

// expect returns an agent, announced or not. It returns nil for one that is gone,
// and fails if too many are waiting for their announcement.
func (b *Battle) expect(index Index) (a *agent, ok bool) {
	if index >= agentmap.Limit {
		return b.expectPart(index)
	}
	a = b.agents[index]
	if a != nil || index < b.nextIndex {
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
	a := b.agents[index]
	if a != nil {
		a.gone = true
		b.part(a)
		if a.announced {
			b.fallen.add(a)
		}
	}
	delete(b.agents, index)
	delete(b.unconfirmed.agents, index)
	delete(b.withdrawals, index)
	b.removeMover(index)
}

func (b *Battle) remove(event Removed) {
	known := b.announcedAgent(event.Agent) != nil
	b.forget(event.Agent)
	if known {
		b.queue.push(event)
	}
}

func (b *Battle) onMember(member Member) {
	delete(b.unconfirmed.members, member.ID)
	if member != b.members[member.ID] {
		b.queue.push(MemberChanged{member})
	}
	b.members[member.ID] = member
	if member.Presence == Left || member.Presence == Dropped {
		delete(b.members, member.ID)
	}
}

func (b *Battle) dropUnconfirmedMembers() {
	for _, member := range sortedValues(b.unconfirmed.members) {
		member.Presence = Left
		b.onMember(member)
	}
}

func (a *agent) describe(d *wire.Agent) {
	a.Kind, a.Troop, a.Tag, a.Hero, a.Weapons = d.Kind, d.Troop, d.Tag, d.Hero, d.Weapons
	a.Health, a.MaxHealth = int(d.Health), int(max(d.Health, d.MaxHealth))
	a.HasVisuals = d.VisualsBytes > 0
}

func (b *Battle) onSpawned(m *wire.Spawned) {
	for i := range m.Agents {
		b.onSpawn(&m.Agents[i])
	}
	b.nextIndex = max(b.nextIndex, m.Next)
	b.early = slices.DeleteFunc(b.early, func(index Index) bool {
		if a := b.agents[index]; index < b.nextIndex && a != nil && !a.announced {
			a.gone = true
			delete(b.agents, index)
		}
		return index < b.nextIndex
	})
}

// onSpawn takes the description of an agent, new or not.
func (b *Battle) onSpawn(s *wire.Spawn) {
	a := b.agents[s.Index]
	if a == nil {
		a = &agent{heardAt: time.Now()}
		b.agents[s.Index] = a
	}
	before, isNew, afterBreak := a.Agent, !a.announced, b.unconfirmed.agents != nil
	delete(b.unconfirmed.agents, s.Index)
	party, now := b.parties[s.Party], b.clock.moment(time.Now())
	a.describe(&s.Agent)
	a.Party, a.loan = s.Party, s.Loan
	owner, tenure := b.holderOf(a)
	if a.mover == nil { // or else the game has the last word
		b.describeStance(a, s.Index, &s.Stance)
	} else if owner == b.self && a.mover.tenure == tenure {
		b.keepEquipment(a.mover, before.Weapons, afterBreak)
	}
	a.announced, a.Index, a.Owner, a.Side, a.lastPose = true, s.Index, owner, party.Side, poseOf(s.At)
	if horse := b.announcedAgent(Index(s.Mount) - 1); horse != a.ridden() {
		a.setRide(horse, horse != nil, now.Tick.Add(-2*motion.HorizonTicks))
		if horse != nil { // he was fielded on foot, and then put on it
			a.walkedUntil = now.Tick
		}
	}
	switch {
	case isNew:
		a.Visuals = nil
		pose := a.lastPose
		if owner != b.self { // its samples may have overtaken this
			pose = a.poseAt(b.viewMoment())
		}
		b.queue.push(Spawned{a.Agent, b.shown(a, pose)})
		if before.Visuals != nil {
			b.onVisuals(&wire.Visuals{Agent: s.Index, Data: before.Visuals})
		}
	case a.Health != before.Health || a.Mounted != before.Mounted || a.Mount != before.Mount ||
		a.Party != before.Party || !slices.Equal(a.Weapons, before.Weapons):
		b.changed = append(b.changed, s.Index)
	}
	b.settleOwner(a)
	if afterBreak && a.mover != nil && a.mover.horse != a.ridden() { // a mounting or a dismounting was lost
		b.refuseMount(s.Index, wire.ReasonInterrupted)
		b.changed = append(b.changed, s.Index)
		a.mover.ride(a.ridden(), now)
	}
	if afterBreak && s.Undressed && a.wasOurs {
		b.queueVisuals(a)
	}
}

func (b *Battle) onVisuals(m *wire.Visuals) {
	if m.Look > 0 && m.Look <= wire.MaxLooks {
		if m.Data != nil {
			b.looks[m.Look-1] = m.Data
		}
		m.Data = b.looks[m.Look-1]
	}
	if a, _ := b.expect(m.Agent); a != nil && a.Visuals == nil {
		a.Visuals = m.Data
		if a.announced {
			b.queue.push(VisualsArrived{m.Agent, m.Data})
		}
	}
}

func (b *Battle) onCaughtUp(m *wire.CaughtUp) {
	if gone := b.unconfirmed; gone.agents != nil {
		for _, index := range slices.Sorted(maps.Keys(gone.agents)) {
			if gone.agents[index].announced {
				b.remove(Removed{Agent: index, Fate: Withdrawn})
			}
		}
		for _, id := range slices.Sorted(maps.Keys(gone.objects)) {
			b.onObject(&wire.Object{ID: id, Removed: true})
		}
		for _, id := range slices.Sorted(maps.Keys(gone.drops)) {
			b.onPickUp(&wire.PickUp{ID: id})
		}
		for _, party := range gone.parties {
			party.Gone, party.Owner = true, 0
			b.onParty(party)
		}
		b.unconfirmed.agents = nil
		b.goLive(gone.nextWave)
	}
	b.queue.push(CaughtUp{Changed: slices.Compact(b.changed), ActionsShed: int(m.ActionsShed), HitsMerged: int(m.HitsMerged)})
	b.changed = nil
}
