package battle

import (
	"errors"
	"math"
	"slices"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/stance"
	"github.com/battlesync/battlesync/netcode/wire"
)

var errIncoherent = errors.New("the saved state contradicts itself")

// restorer builds a battle from its saved state.
type restorer struct {
	*Battle
	saved *Saved
	// posedAt is the earliest that a saved position can be from, and longAgo is before all that the rules remember.
	posedAt, longAgo motion.Tick
}

// Restore returns a battle as it was saved, at a later tick and perhaps under other rules, but at the same tick rate.
// Each member is as after Unlink. The time between counts against nobody.
func Restore(setup Setup, saved *Saved, now motion.Tick) (*Battle, error) {
	return restore(setup, saved, now, nil)
}

func restore(setup Setup, saved *Saved, now motion.Tick, original *Battle) (*Battle, error) {
	if saved.Course == nil || saved.Time == nil || saved.Roll == nil {
		return nil, errIncoherent
	}
	b := New(setup, now)
	b.original = original
	r := restorer{b, saved.Compacted(), saved.Tick.Add(-b.ticks(poseSweep)), saved.Tick.Add(-2 * b.ticks(stalestPicture))}
	for _, part := range []func() bool{r.course, r.members, r.parties, r.objects, r.deeds, r.agents, r.workers, r.drops} {
		if coherent := part(); !coherent {
			return nil, errIncoherent
		}
	}
	b.result = saved.Result
	b.AllowForPause(now.Since(saved.Tick))
	b.reassign()
	return b, nil
}

// Aborted returns the saved result, or else that of a battle which ends where it was saved. It needs nothing of the agents, whose state may be why.
func (s *Saved) Aborted(setup Setup) (*wire.Result, error) {
	bare := *s
	bare.Agents, bare.Drops = nil, nil
	b, err := Restore(setup, &bare, s.Tick)
	if err != nil {
		return nil, err
	}
	for _, condition := range s.Compacted().Conditions {
		if i, isListed := b.ledger.find(condition.ID); isListed {
			b.ledger.deeds[i].Line.Health = condition.Health
		}
	}
	b.Abort(wire.NoSide)
	return b.result, nil
}

// Members are longest-standing first.
func (b *Battle) Members() []*Member { return slices.Clone(b.members) }

// Info is what the member was seated with, and its presence.
func (m *Member) Info() wire.Member { return m.info }

func nextLease[T ~uint16 | ~uint32](last T, lease, limit int) T {
	return T(min((int(last)/lease+1)*lease, limit))
}

func (r restorer) course() bool {
	const serialLease = 4096
	c, t := r.saved.Course, &r.time
	r.stage.Phase, r.phaseEnds, r.lastLoan, r.lastMuster = c.Phase, c.PhaseEnds, c.LastLoan+serialLease, c.LastMuster+serialLease
	for i, saved := range c.Sides {
		r.sides[i] = side{saved.LastLoss, saved.AwaitsLords}
	}
	r.ids.Wave(int(nextLease(c.Issued, idLease, agentmap.Limit)))
	r.lastNumber, r.lastDrop = nextLease(c.LastObject, objectLease, math.MaxUint16), nextLease(c.LastDrop, dropLease, math.MaxInt32)

	t.told = *r.saved.Time
	t.spentSerial = max(c.SpentSerial, t.told.Serial) + serialLease
	scale := float64(t.told.Percent) / wire.NormalPercent
	t.slowest, t.fastest = min(scale, 1), max(scale, 1)
	t.set(pace{r.posedAt, t.slowest, t.fastest})
	if t.told.Percent != wire.NormalPercent { // the news may not have got out
		t.former = []formerScale{{wire.NormalPercent, t.told.Serial, r.now.Add(r.ticks(historySpan))}}
	}
	if t.told.Limited { // a pause has its whole limit again
		t.told.Until, t.told.Serial = uint32(r.now.Add(r.ticks(r.rules.MaxPause))), t.spentSerial+1
	}
	return c.Phase <= wire.Fighting && t.told.Percent <= wire.MaxPercent
}

func (r restorer) members() bool {
	byKey := map[memberKey]*Member{}
	for _, saved := range r.saved.Roll.Members {
		if saved.Info.Side > wire.Defenders || saved.RosterFirst > agentmap.Limit || saved.RosterSize > wire.MaxAgents {
			return false
		}
		m := &Member{
			battle: r.Battle, info: saved.Info, seatedAt: saved.SeatedAt, view: agentmap.ViewOf(saved.RosterFirst, saved.RosterSize), entered: saved.Entered, away: saved.Away,
			hasLed:   [...]bool{wire.Attackers: true, wire.Defenders: true}, // it may have, in the seconds that a power cut lost
			nextWave: saved.NextWave, restingThrough: r.posedAt, animationQuota: animationsPerMember,
			pacing: pacing{wishedPercent: saved.WishedPercent, wishIsRefused: saved.WishIsRefused, wishIsSpent: saved.WishIsSpent},
		}
		r.Unlink(m)
		r.Battle.members, byKey[m.key()] = append(r.Battle.members, m), m
	}
	for _, saved := range r.saved.Answers {
		if m := byKey[saved.Member]; m != nil && saved.Agents <= wire.MaxAgents {
			m.answer(&saved.Reply, saved.Agents)
		}
	}
	return len(byKey) <= 2*(wire.MaxFoci+wire.MaxSpectators)
}

func (r restorer) partyWith(id wire.PartyID) *party {
	if id == 0 || int(id) > len(r.Battle.parties) {
		return nil
	}
	return r.Battle.parties[id-1]
}

func (r restorer) parties() bool {
	b := r.Battle
	for i, saved := range r.saved.Parties {
		p := &party{
			info: saved.Info, ready: saved.Ready, hasDeployed: saved.HasDeployed, wasReady: saved.WasReady, deployBy: saved.DeployBy, unfielded: saved.Unfielded,
			owner: b.memberWith(saved.Info.Owner), troopsByID: map[string]*wire.TroopCount{}, menFielded: saved.MenFielded, menUnspawned: saved.MenUnspawned, sharing: saved.Sharing,
		}
		if p.info.Player != 0 { // one who has left is known only by this
			p.player = &Member{battle: b, info: saved.Player}
		}
		if int(p.info.ID) != i+1 || i >= wire.MaxParties || p.info.Side > wire.Defenders {
			return false
		}
		b.parties = append(b.parties, p)
	}
	for i, saved := range r.saved.Roll.Members {
		p := r.partyWith(saved.Party)
		if saved.PartyIsReplaced && p != nil {
			p = &party{info: wire.Party{ID: saved.Party, Player: saved.Info.ID, Gone: true}}
		}
		if p != nil {
			b.members[i].party, p.player = p, b.members[i]
		}
	}
	for _, saved := range r.saved.Reserves {
		if p := r.partyWith(saved.Party); p != nil && b.venue == Battlefield {
			p.reserves = &reserves{called: min(max(saved.Called, 0), wire.CountMen(saved.Troops)), calledOf: saved.Owner, serial: saved.Serial, nextCallAt: r.now}
			b.keepReserves(p, slices.Clone(saved.Troops))
		}
	}
	for _, saved := range r.saved.Scores {
		if p := r.partyWith(saved.Party); p != nil {
			p.kills, p.damage = saved.Kills, saved.Damage
		}
	}
	for _, saved := range r.saved.Troops {
		if p := r.partyWith(saved.Party); p != nil && b.venue == Battlefield { // a place uses its parties' IDs again, and has no result
			*b.troopOf(p, saved.Count.Troop) = saved.Count
		}
	}
	return !slices.ContainsFunc(b.parties, func(p *party) bool {
		return p.owner != nil && !p.owner.plays() || p.player != nil && p.player.party != p && !p.info.Gone
	})
}

func (r restorer) objects() bool {
	b := r.Battle
	for _, saved := range r.saved.Objects {
		o := &object{Object: saved.Object, owner: b.memberWith(saved.Object.Owner), posed: true, madeAt: r.longAgo, handedOverAt: r.longAgo, jumpedAt: r.longAgo}
		if o.Removed {
			if o.MaxHealth > 0 {
				b.lastHealth[o.ID] = o.health()
			}
			continue
		}
		if r.partyWith(o.Party) == nil || o.Number == 0 || b.numbered[o.Number] != nil || len(b.objects) == wire.MaxObjects {
			return false
		}
		for which, position := range [...]motion.Point{o.Position, o.Rotation} {
			o.parts[which].startAt(motion.Sample{Tick: r.posedAt, State: motion.State{Position: position}}, b)
			o.parts[which].restored = true
		}
		b.objects[o.ID], b.numbered[o.Number], b.inOrderOfAge = o, o, append(b.inOrderOfAge, o)
	}
	return true
}

func (r restorer) deeds() bool {
	for _, saved := range r.saved.Deeds {
		r.ledger.deeds = append(r.ledger.deeds, new(saved.copied()))
	}
	return len(r.ledger.deeds) <= wire.MaxResultAgents && !slices.ContainsFunc(r.ledger.deeds, func(d *deeds) bool { return len(d.Line.Weapons) > wire.MaxWeaponScores })
}

func (r restorer) agents() bool {
	b := r.Battle
	b.fates.present, b.fates.since = map[agentmap.ID]wire.Fate{}, b.now
	for _, saved := range r.saved.Fates {
		b.fates.present[saved.ID] = min(saved.Fate, wire.Routed)
	}
	living := r.saved.Agents
	if len(living) > min(len(r.saved.Conditions), len(r.saved.Poses), wire.MaxAgents) {
		return false
	}
	looks := map[uint64][]byte{}
	for _, saved := range r.saved.Looks {
		looks[saved.Number] = saved.Data
	}
	for i := range living {
		saved, condition, pose := &living[i], &r.saved.Conditions[i], &r.saved.Poses[i]
		if condition.ID != saved.ID || pose.ID != saved.ID || r.partyWith(saved.Party) == nil || r.partyWith(saved.CountedIn) == nil ||
			saved.ID >= b.ids.Issued() || len(condition.Weapons) > wire.MaxWeapons {
			return false
		}
		a := r.agent(saved, condition, pose)
		if data := looks[saved.Look]; len(data) > 0 {
			b.dress(a, data)
		}
	}
	for _, saved := range living {
		if horse := b.agents[saved.Horse-1]; horse != nil && horse.kind == wire.Horse && horse.rider == nil && saved.Declared.Kind == wire.Foot {
			r.seat(b.agents[saved.ID], horse)
		}
	}
	return true
}

// seat gives a man a rider's sample. Viewers would take one on foot for where he stands once he is thrown.
func (r restorer) seat(rider, horse *agent) {
	rider.getOn(horse, r.longAgo)
	sample := rider.accepted
	sample.Tick, sample.Yaw = sample.Tick+1, (sample.Yaw-horse.accepted.Yaw)%motion.YawSteps
	sample.Ride(r.scenePoint(horse.accepted.Position))
	r.accept(rider, &sample)
	rider.streamed = false
}

func (r restorer) agent(saved *savedAgent, condition *savedCondition, pose *savedPose) *agent {
	b, p := r.Battle, r.partyWith(saved.Party)
	a := &agent{id: saved.ID, owner: p.owner, party: p, countedIn: saved.CountedIn, fieldedBy: saved.FieldedBy, inRoster: saved.InRoster, declared: saved.Declared, handedOverAt: r.longAgo}
	a.declared.Health, a.declared.Weapons, a.declared.At = condition.Health, slices.Clone(condition.Weapons), pose.At
	a.loan = loan{to: saved.LentTo, serial: saved.Loan.Serial}
	if keeper := b.memberWith(saved.Loan.Keeper); keeper != nil && keeper.plays() {
		a.owner, a.loan.keeper = keeper, keeper
	}
	if idOf(a.owner) != a.fieldedBy { // who alone may have its visuals
		a.formerOwners = []formerOwner{{client: a.fieldedBy, until: r.longAgo}}
	}
	if i, isListed := b.ledger.find(a.id); isListed {
		a.deeds = b.ledger.deeds[i]
	}
	quota := stance.MaxAnimations
	b.putOnField(a, motion.Sample{Tick: r.posedAt, State: motion.State{Flags: pose.Flags}}, &quota)
	a.restored, a.troop = true, b.troopOf(r.partyWith(a.countedIn), a.declared.Troop)
	return a
}

func (r restorer) workers() bool {
	for _, saved := range r.saved.Objects {
		if o := r.Battle.objects[saved.Object.ID]; o != nil && o.owner != nil {
			o.worker, o.workedAt = r.Battle.agents[saved.Worker-1], r.now
		}
	}
	return true
}

func (r restorer) drops() bool {
	for _, saved := range r.saved.Drops {
		r.lying = append(r.lying, saved.Drop)
		if saved.Carried {
			r.onDecks[saved.Drop.ID] = standpoint{saved.OnDeck.Metres(), saved.SlackM}
		}
	}
	r.pickUps = r.saved.PickUps
	return len(r.lying) <= wire.MaxDrops
}

// isTrusted reports whether the owner of something that was restored may still say freely where it has got to. It can do so once.
func (b *Battle) isTrusted(restored bool, owner *Member) bool {
	return restored && owner != nil && (!owner.Viewing() || b.now.Since(owner.resumedAt) < b.ticks(stalestPicture))
}
