package battle

import (
	"cmp"
	"slices"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/stance"
	"github.com/battlesync/battlesync/netcode/wire"
)

// keptAnswers is more waves than can be in flight when a link breaks.
const keptAnswers = 256

type answer struct {
	*wire.Fielded
	agents int
}

// enter takes a member's first roster.
func (b *Battle) enter(m *Member, wave *wire.Field) error {
	if !m.linked || wave.Wave != 0 || wave.Party != 0 || wave.Lord != "" {
		return errUnexpected
	}
	reason, first := wire.ReasonTooManyParties, b.ids.Issued()
	switch {
	case m.info.Spectator && len(wave.Agents) > 0:
		reason = wire.ReasonSpectator
	case !b.hasRoomFor(wave.Troops):
		reason = wire.ReasonTooMany
	case m.info.Spectator || len(b.parties) < wire.MaxParties || b.reusableParty() != nil:
		reason = wire.ReasonTooManyAgents
		m.view, m.entered = b.ids.Enter(len(wave.Agents))
	}
	if !m.entered {
		b.report(m, wire.Refusal{Subject: wire.OfRoster, Reason: reason})
		m.send(&wire.Fielded{Reason: reason})
		return nil
	}
	if len(b.parties) == 0 {
		b.phaseEnds = b.now.Add(b.ticks(b.rules.LoadWait))
	}
	m.spawns = bucket{spent: float64(len(wave.Agents)), at: b.now}
	m.nextWave, m.catchingUp, m.joining, m.restingThrough = 1, true, true, b.recent(wave.Tick)
	if b.unsaved != nil {
		b.unsaved.need(Synced)
	}
	m.introduceScene()
	if m.info.Spectator {
		m.answer(&wire.Fielded{}, 0)
	} else {
		m.party = b.newParty(m, m.info.Name, m.info.Side)
		b.declareReserves(m.party, wave.Reserves, wave.Troops)
		b.reassign()
		b.field(m, m.party, wave, first, true)
	}
	m.catchUp()
	b.spreadAfresh()
	return nil
}

func (b *Battle) reinforce(m *Member, wave *wire.Field) error {
	if wave.Wave < m.nextWave {
		return errUnexpected // it has been applied
	}
	m.nextWave = wave.Wave + 1
	p, count, isNew := m.partyFor(wave.Party), len(wave.Agents), wave.Lord != ""
	var reason wire.Reason
	switch {
	case isNew:
		reason = b.checkNewParty(m, wave)
	case p == nil:
		reason = wire.ReasonNoSuchParty
	case p.info.Gone:
		reason = wire.ReasonRetreated
	case wave.Muster != 0:
		reason = p.checkMuster(m, wave)
	case !m.commands(p):
		reason = p.refusalToCommand()
	case len(wave.Troops) > 0:
		reason = wire.ReasonMalformed
	}
	if reason == "" && !m.spawns.take(float64(max(count, 1)), b.now, b.perTick(spawnsPerS), wire.MaxAgents) {
		reason = wire.ReasonTooOften
	}
	if reason == "" {
		first, issued := b.ids.Wave(count)
		reason = wire.ReasonTooManyAgents
		if issued {
			if isNew {
				p = b.newParty(nil, wave.Lord, wave.Side)
				b.declareReserves(p, wave.Reserves, wave.Troops)
				b.reassign()
			}
			b.field(m, p, wave, first, isNew)
			return nil
		}
	}
	if !reason.Blameless() {
		b.report(m, wire.Refusal{Subject: wire.OfRoster, Reason: reason, Value: float64(count)})
	}
	m.answer(&wire.Fielded{Wave: wave.Wave, Reason: reason}, 0)
	if !isNew && p != nil && p.isMustering(m, wave.Muster) {
		b.putMusterOff(p)
	}
	return nil
}

func (b *Battle) checkNewParty(m *Member, wave *wire.Field) wire.Reason {
	switch {
	case wave.Side != wire.Attackers && wave.Side != wire.Defenders:
		return wire.ReasonMalformed
	case b.leader(wave.Side) != m && m.hasLed[wave.Side]:
		return wire.ReasonLate
	case b.leader(wave.Side) != m:
		return wire.ReasonNotOwner
	case slices.ContainsFunc(b.parties, func(p *party) bool {
		return p.player == nil && p.info.Name == wave.Lord && (b.venue == Battlefield || !p.info.Gone)
	}), slices.ContainsFunc(b.setup.Armies, func(army wire.LordsArmy) bool { return army.Lord == wave.Lord }):
		return wire.ReasonDuplicate
	case !b.hasRoomFor(wave.Troops):
		return wire.ReasonTooMany
	case len(b.parties) >= wire.MaxParties-b.rules.MaxMembers && b.reusableParty() == nil: // players must still get in
		return wire.ReasonTooManyParties
	}
	return ""
}

func (m *Member) answer(reply *wire.Fielded, agents int) {
	m.answers = append(m.answers[max(len(m.answers)+1-keptAnswers, 0):], answer{reply, agents})
	if u := m.battle.unsaved; u != nil {
		u.pending.Answers = append(u.pending.Answers, m.saveAnswer(answer{reply, agents}))
	}
	m.send(reply)
}

func (b *Battle) field(m *Member, p *party, wave *wire.Field, first agentmap.ID, inRoster bool) {
	at := b.recent(wave.Tick)
	reply := &wire.Fielded{Wave: wave.Wave, First: m.view.Index(first), Party: p.info.ID}
	fielded := make([]*agent, len(wave.Agents))
	var crowdedOut []wire.Reserve
	census := b.census(p.info.Side)
	for position := range wave.Agents {
		declared := &wave.Agents[position]
		f := cmp.Or(b.checkDeclared(declared), b.checkRoom(p, declared.Troop))
		if f.reason == "" {
			f = b.checkTerms(p, declared, census)
			if b.rules.Mode == Observe {
				b.passes(m, f.of(wire.OfRoster, reply.First+agentmap.Index(position), at))
				f = fault{}
			}
		}
		if f.reason != "" {
			reply.Holes = append(reply.Holes, wire.Hole{Position: uint32(position), Reason: f.reason, Value: f.value, Limit: f.limit})
			b.report(m, f.of(wire.OfRoster, reply.First+agentmap.Index(position), at)).Doer = labelOf(declared)
			if f.reason == wire.ReasonTooManyAgents && declared.Kind == wire.Foot { // he is still to come
				crowdedOut = append(crowdedOut, wire.Reserve{Troop: declared.Troop, Count: 1, FirstTag: declared.Tag})
			}
			continue
		}
		fielded[position] = &agent{id: first + agentmap.ID(position), owner: m, party: p, declared: *declared, inRoster: inRoster, fieldedIn: m.stay, fieldedBy: m.info.ID}
		b.spawn(fielded[position], at)
	}
	// A man whose horse was refused, or is not a free horse of this wave, starts on foot.
	for _, a := range fielded {
		if a != nil && a.declared.Mount > 0 && a.declared.Mount <= uint32(len(fielded)) {
			if horse := fielded[a.declared.Mount-1]; horse != nil && a.kind == wire.Foot && horse.kind == wire.Horse && horse.rider == nil {
				a.getOn(horse, at)
			}
		}
	}
	m.answer(reply, len(fielded))
	fielded = slices.DeleteFunc(fielded, func(a *agent) bool { return a == nil })
	b.drawOnReserves(p, wave, fielded, crowdedOut)
	for _, viewer := range b.members {
		if viewer.current() {
			viewer.announceAgents()
		}
	}
	b.shareWave(p, fielded)
}

// checkDeclared holds in both modes.
func (b *Battle) checkDeclared(a *wire.Agent) fault {
	health := max(a.Health, a.MaxHealth)
	for _, weapon := range a.Weapons {
		health = max(health, weapon.ShieldHealth)
	}
	switch {
	case a.Kind > wire.Horse:
		return fault{wire.ReasonBadAgent, float64(a.Kind), float64(wire.Horse)}
	case a.Health <= 0:
		return fault{wire.ReasonBadAgent, float64(a.Health), 1}
	}
	return cmp.Or(
		exceeds(wire.ReasonBadAgent, float64(health), float64(b.rules.MaxHealth)),
		exceeds(wire.ReasonBadAgent, float64(a.VisualsBytes), wire.MaxVisualsBytes),
		checkHands(a.Stance.MainHand, a.Stance.OffHand, a),
		b.checkBounds(a.At.Position),
	)
}

// checkRoom holds in both modes: the agent limit protects every player's engine.
func (b *Battle) checkRoom(p *party, troop string) fault {
	if p.troopsByID[troop] == nil && b.troopRows == wire.MaxTroops {
		return fault{wire.ReasonBadAgent, wire.MaxTroops + 1, wire.MaxTroops}
	}
	return exceeds(wire.ReasonTooManyAgents, float64(len(b.living)+1), float64(b.rules.MaxAgents))
}

func (b *Battle) spawn(a *agent, at motion.Tick) {
	a.declared.MaxHealth = max(a.declared.MaxHealth, a.declared.Health)
	b.putOnField(a, motion.Sample{Tick: at}, &a.owner.animationQuota)
	a.troop, a.countedIn = b.troopOf(a.party, a.declared.Troop), a.party.info.ID
	a.troop.Survivors++
	if a.kind == wire.Foot {
		a.party.menFielded++
	}
	b.openDeeds(a)
	b.noteAgent(a, changedAll)
}

// putOnField starts an agent from a sample, at its declared placement.
func (b *Battle) putOnField(a *agent, start motion.Sample, animationQuota *int) {
	placement := a.declared.At
	start.Position, start.Yaw, start.Pitch = placement.Position, placement.Yaw%motion.YawSteps, placement.Pitch
	a.startAt(start, b.rules.ShiftM, &b.positions)
	a.alive, a.kind = true, a.declared.Kind
	a.slot = b.table.Add(a.accepted)
	if start.Position.Deck() != 0 {
		b.table.Locate(a.slot, b.scenePoint(start.Position))
	}
	a.stanceSlot = b.stances.Add(new(stance.StateOf(&a.declared.Stance, start.Tick)), b.scenePoint(start.Position), animationQuota)
	b.agents[a.id] = a
	b.living = append(b.living, a)
	if a.owner != nil {
		a.owner.gain(a)
	}
	if a.kind == wire.Foot {
		a.party.men++
	}
}

// troopOf returns a party's count of a troop, which it adds if need be.
func (b *Battle) troopOf(p *party, id string) *wire.TroopCount {
	if p.troopsByID[id] == nil {
		p.troopsByID[id] = &wire.TroopCount{Troop: id}
		p.troops = append(p.troops, p.troopsByID[id])
		b.troopRows++
	}
	return p.troopsByID[id]
}

func (b *Battle) storeVisuals(m *Member, visuals *wire.Visuals) error {
	a := m.agentAt(visuals.Agent)
	if a == nil || !a.alive {
		return nil
	}
	if a.owner != m && !a.wasOwnedBy(m) || len(visuals.Data) == 0 || len(visuals.Data) != int(a.declared.VisualsBytes) {
		return errUnexpected
	}
	if a.visuals != nil { // sent again after a break
		return nil
	}
	b.dress(a, visuals.Data)
	b.noteAgent(a, changedLook)
	for _, viewer := range b.members {
		if viewer != m && viewer.knows(a) {
			viewer.queueVisuals(a)
		}
	}
	return nil
}
