package battle

import (
	"maps"
	"slices"
	"time"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// Durability is how safe a change must be before anybody hears of it.
type Durability uint8

const (
	// Eventual changes may be told at once: health, equipment, visuals and positions.
	Eventual Durability = iota
	// Written changes must outlast the process: all that cannot be taken back.
	Written
	// Synced changes must outlast a power cut: a member's numbering, a phase, and the start of a lease.
	Synced
)

// Numbers are given out in leases. One of a new lease is told only once that is Synced,
// and a restored battle begins the next lease, so no number is ever told twice.
const idLease, objectLease, dropLease = 4096, 256, 4096

// poseSweep is the time in which every position is saved once.
const poseSweep = 2 * time.Second

// change is a set of things that have changed about an agent.
type change uint8

const (
	changedPose change = 1 << iota
	changedCondition
	changedLook
	changedStanding // its life, its party, its loan or its horse
	changedAll      = changedPose | changedCondition | changedLook | changedStanding
)

// unsaved is what has changed since it was last taken. The few and small things are compared, and the many are marked.
type unsaved struct {
	course     savedCourse
	timeSerial uint32
	members    []savedMember
	parties    []savedParty
	scores     []savedScore
	hadResult  bool

	agents  []*agent
	objects []wire.ObjectID
	drops   []wire.DropID
	// pending has the answers and pick-ups.
	pending Saved
	needs   Durability

	sweptTo agentmap.ID
	sweptAt motion.Tick
	// lastLook is the number of the latest that has been saved.
	lastLook uint64
}

func (b *Battle) noteAgent(a *agent, what change) {
	if u := b.unsaved; u != nil {
		if a.unsaved == 0 {
			u.agents = append(u.agents, a)
		}
		a.unsaved |= what
	}
}

func (b *Battle) noteObject(o *object, needs Durability) {
	if u := b.unsaved; u != nil {
		u.objects, u.needs = append(u.objects, o.ID), max(u.needs, needs)
	}
}

func (b *Battle) noteDrop(id wire.DropID) {
	if u := b.unsaved; u != nil {
		u.drops, u.needs = append(u.drops, id), max(u.needs, Written)
	}
}

// Save returns the whole state, between two ticks. TakeChanges goes on from there. Neither shares anything that the battle changes.
func (b *Battle) Save() *Saved {
	b.unsaved = &unsaved{sweptAt: b.now}
	u := b.unsaved
	for _, a := range slices.Concat(b.living, b.removed) {
		a.unsaved = 0
		b.noteAgent(a, changedAll)
		if a.visuals != nil {
			a.visuals.number = 0
		}
	}
	for _, d := range b.ledger.deeds {
		b.noteDeeds(d)
	}
	for _, p := range b.parties {
		if p.reserves != nil {
			p.reserves.isUnsaved = true
		}
	}
	u.objects = slices.Concat(slices.Collect(maps.Keys(b.objects)), slices.Collect(maps.Keys(b.lastHealth)))
	for _, dropped := range b.lying {
		u.drops = append(u.drops, dropped.ID)
	}
	u.pending.PickUps = slices.Clone(b.pickUps)
	for _, m := range b.members {
		for _, given := range m.answers {
			u.pending.Answers = append(u.pending.Answers, m.saveAnswer(given))
		}
	}
	saved, _ := b.collectChanges()
	saved.Course, saved.Time, saved.Roll, saved.Troops = new(u.course), new(b.time.told), &savedRoll{u.members}, nil
	for _, p := range b.parties {
		for _, troop := range p.troops {
			saved.Troops = append(saved.Troops, savedTroop{p.info.ID, *troop})
		}
	}
	for _, known := range []map[agentmap.ID]wire.Fate{b.fates.previous, b.fates.present} {
		for id, fate := range known {
			saved.Fates = append(saved.Fates, savedFate{id, fate})
		}
	}
	return saved
}

// TakeChanges follows End, once Save has been called. It returns nil if nothing has changed.
func (b *Battle) TakeChanges() (*Saved, Durability) {
	b.sweepPoses()
	saved, needs := b.collectChanges()
	if saved.isEmpty() {
		return nil, Eventual
	}
	return saved, needs
}

func (b *Battle) collectChanges() (*Saved, Durability) {
	u := b.unsaved
	s := new(u.pending)
	s.Tick, u.pending = b.now, Saved{}
	b.collectCourse(s)
	b.collectMembers(s)
	b.collectParties(s)
	for _, a := range u.agents {
		b.collectAgent(s, a)
	}
	for _, d := range b.ledger.unsaved {
		s.Deeds, d.isUnsaved = append(s.Deeds, d.copied()), false
	}
	b.ledger.unsaved = b.ledger.unsaved[:0]
	slices.Sort(u.objects)
	for _, id := range slices.Compact(u.objects) {
		s.Objects = append(s.Objects, b.saveObject(id))
	}
	for _, id := range u.drops {
		s.Drops = append(s.Drops, b.saveDrop(id))
	}
	needs := u.needs
	clear(u.agents)
	u.agents, u.objects, u.drops, u.needs = u.agents[:0], u.objects[:0], u.drops[:0], Eventual
	return s, needs
}

func (u *unsaved) need(durability Durability) { u.needs = max(u.needs, durability) }

func (b *Battle) collectCourse(s *Saved) {
	u := b.unsaved
	course := savedCourse{
		Phase: b.stage.Phase, PhaseEnds: b.phaseEnds, Issued: b.ids.Issued(), LastObject: b.lastNumber, LastDrop: b.lastDrop, SpentSerial: b.time.spentSerial,
		LastLoan: b.lastLoan, LastMuster: b.lastMuster,
	}
	for i, side := range b.sides {
		course.Sides[i] = savedSide{side.lastLoss, side.awaitsLords}
	}
	if old := u.course; course != old {
		s.Course, u.course = new(course), course
		u.need(Written)
		newLease := course.Issued/idLease != old.Issued/idLease || course.LastObject/objectLease != old.LastObject/objectLease || course.LastDrop/dropLease != old.LastDrop/dropLease
		if newLease || course.Phase != old.Phase {
			u.need(Synced)
		}
	}
	if told := b.time.told; told.Serial != u.timeSerial {
		s.Time, u.timeSerial = new(told), told.Serial
		u.need(Written)
	}
	if b.result != nil && !u.hadResult {
		s.Result, u.hadResult = b.result, true
		u.need(Written)
	}
}

func (m *Member) key() memberKey { return memberKey{m.info.ID, m.seatedAt} }

func (m *Member) save() savedMember {
	saved := savedMember{
		Info: m.info, SeatedAt: m.seatedAt, Entered: m.entered, Away: m.away, NextWave: m.nextWave,
		WishedPercent: m.wishedPercent, WishIsRefused: m.wishIsRefused, WishIsSpent: m.wishIsSpent,
	}
	saved.RosterFirst, saved.RosterSize = m.view.Roster()
	if m.plays() {
		saved.Party, saved.PartyIsReplaced = m.party.info.ID, m.battle.parties[m.party.info.ID-1] != m.party
	}
	return saved
}

func (m *Member) saveAnswer(given answer) savedAnswer {
	return savedAnswer{m.key(), *given.Fielded, given.agents}
}

func (b *Battle) collectMembers(s *Saved) {
	u := b.unsaved
	if slices.EqualFunc(b.members, u.members, func(m *Member, saved savedMember) bool { return m.save() == saved }) {
		return
	}
	u.members = nil
	for _, m := range b.members {
		u.members = append(u.members, m.save())
	}
	s.Roll = &savedRoll{u.members}
	u.need(Written)
}

func (b *Battle) collectParties(s *Saved) {
	u := b.unsaved
	for i, p := range b.parties {
		if i == len(u.parties) {
			u.parties, u.scores = append(u.parties, savedParty{}), append(u.scores, savedScore{})
		}
		saved := savedParty{
			Info: p.info, Ready: p.ready, HasDeployed: p.hasDeployed, WasReady: p.wasReady, DeployBy: p.deployBy, Unfielded: p.unfielded,
			MenFielded: p.menFielded, MenUnspawned: p.menUnspawned, Sharing: p.sharing,
		}
		if p.player != nil {
			saved.Player = *p.player.card()
		}
		if saved != u.parties[i] {
			s.Parties, u.parties[i] = append(s.Parties, saved), saved
			u.need(Written)
		}
		if r := p.reserves; r != nil && r.isUnsaved {
			s.Reserves, r.isUnsaved = append(s.Reserves, savedReserves{p.info.ID, slices.Clone(r.troops), r.called, r.calledOf, r.serial}), false
			u.need(Written)
		}
		if score := (savedScore{p.info.ID, p.kills, p.damage}); score != u.scores[i] {
			s.Scores, u.scores[i] = append(s.Scores, score), score
		}
	}
}

func (b *Battle) collectAgent(s *Saved, a *agent) {
	u, changed := b.unsaved, a.unsaved
	a.unsaved = 0
	if changed&changedStanding != 0 {
		s.Troops = append(s.Troops, savedTroop{a.countedIn, *a.troop})
		u.need(Written)
	}
	if !a.alive {
		s.Fates = append(s.Fates, savedFate{a.id, a.fate})
		return
	}
	if worn := a.visuals; worn != nil && worn.number == 0 {
		u.lastLook++
		worn.number, s.Looks = u.lastLook, append(s.Looks, savedLook{u.lastLook, worn.data})
	}
	if changed&(changedStanding|changedLook) != 0 {
		s.Agents = append(s.Agents, b.saveAgent(a))
	}
	if changed&changedCondition != 0 {
		s.Conditions = append(s.Conditions, savedCondition{a.id, a.declared.Health, slices.Clone(a.declared.Weapons)})
	}
	if changed&(changedStanding|changedPose) != 0 {
		a.savedPose = a.poseToSave()
		s.Poses = append(s.Poses, a.savedPose)
	}
}

func (a *agent) poseToSave() savedPose { return savedPose{a.id, a.placement(), a.accepted.Flags} }

func (b *Battle) saveAgent(a *agent) savedAgent {
	saved := savedAgent{ID: a.id, Declared: a.declared, Party: a.party.info.ID, CountedIn: a.countedIn, FieldedBy: a.fieldedBy, InRoster: a.inRoster, LentTo: a.loan.to, Loan: a.loan.told()}
	declared := &saved.Declared
	declared.Health, declared.Weapons, declared.At, declared.Mount, declared.Stance = 0, nil, wire.Placement{}, 0, b.stanceOf(a)
	if a.visuals != nil {
		saved.Look = a.visuals.number
	}
	if a.mounted {
		saved.Horse = a.horse.id + 1
	}
	return saved
}

func (b *Battle) saveObject(id wire.ObjectID) savedObject {
	o := b.objects[id]
	if o == nil {
		last := b.lastHealth[id]
		return savedObject{Object: wire.Object{ID: id, Removed: true, Health: last.Health, MaxHealth: last.MaxHealth}}
	}
	o.savedAt = o.restingPose()
	saved := savedObject{Object: o.Object}
	saved.Object.Position, saved.Object.Rotation = o.savedAt[motion.Translation], o.savedAt[motion.Rotation]
	if o.isWorked() {
		saved.Worker = o.worker.id + 1
	}
	return saved
}

func (o *object) restingPose() [motion.ObjectParts]motion.Point {
	return [...]motion.Point{o.parts[motion.Translation].accepted.Position, o.parts[motion.Rotation].accepted.Position}
}

func (b *Battle) saveDrop(id wire.DropID) savedDrop {
	i, lying := b.findDrop(id)
	if !lying {
		return savedDrop{Drop: wire.Drop{ID: id}, Gone: true}
	}
	on, carried := b.onDecks[id]
	return savedDrop{Drop: b.lying[i], Carried: carried, OnDeck: on.position.Steps(), SlackM: on.slackM}
}

// sweepPoses marks the next share of what has moved, so that no tick has all of it.
func (b *Battle) sweepPoses() {
	u, period := b.unsaved, b.ticks(poseSweep)
	start, _ := b.indexAmongLiving(u.sweptTo)
	share := (len(b.living)*min(b.now.Since(u.sweptAt), period) + period - 1) / period
	for i := range share {
		a := b.living[(start+i)%len(b.living)]
		u.sweptTo = a.id + 1
		if a.poseToSave() != a.savedPose {
			b.noteAgent(a, changedPose)
		}
	}
	if uint32(b.now)/uint32(period) != uint32(u.sweptAt)/uint32(period) {
		for _, o := range b.inOrderOfAge {
			if o.restingPose() != o.savedAt {
				b.noteObject(o, Eventual)
			}
		}
	}
	u.sweptAt = b.now
}
