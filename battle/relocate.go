package battle

import (
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// A member may ask for so many placements a second, and so many more for each of its agents.
const relocationsPerS, relocationsPerAgentS = 100, 16

// relocate puts agents where their owner asks, as a jump, or sends them back. Only a request's first fault is reported.
func (b *Battle) relocate(m *Member, request *wire.Relocate) {
	asked, answer, named := b.recent(request.Tick), &wire.Relocated{}, map[*agent]bool{}
	var first Violation
	for _, spot := range request.Spots {
		a, f := m.ownedAgent(spot.Agent)
		refused := true
		if a != nil && a.alive && !named[a] {
			named[a] = true
			f, refused = b.relocateOne(a, spot.At, asked, answer)
		}
		if first.Reason == "" && f.reason != "" && !f.reason.Blameless() {
			first.Refusal, first.To = f.of(wire.OfPlacement, spot.Agent, asked), b.scenePoint(spot.At.Position)
			first.Observed, first.NamesAgent = !refused, a != nil
		}
	}
	if first.Reason != "" {
		b.report(m, first.Refusal).To = first.To
		if first.Observed || !first.NamesAgent { // or else the answer has it
			m.send(&first.Refusal)
		}
	}
	m.send(answer)
}

func (b *Battle) relocateOne(a *agent, to wire.Placement, asked motion.Tick, answer *wire.Relocated) (f fault, refused bool) {
	at := motion.Later(asked, a.history.latest.tick) // it cannot undo what the agent has done since
	sample := motion.Sample{
		Tick:  motion.Later(at, a.accepted.Tick+1),
		State: motion.State{Position: to.Position, Yaw: to.Yaw % motion.YawSteps, Pitch: to.Pitch, Flags: a.accepted.Flags},
	}
	b.leaveRemovedDeck(a, &sample)
	f = b.checkRelocationRate(a, sample.Tick)
	refused = f.reason != ""
	var spareRunM, spareClimbM float64
	if !refused {
		f, spareRunM, spareClimbM = b.checkRelocation(a, &sample, motion.Later(at, a.spentThrough))
		refused = f.reason != "" && b.binding().Mode == Enforce
	}
	if b.original != nil { // a shadow goes where the battle did
		refused = b.original.agents[a.id].accepted.Tick != sample.Tick
	}
	if refused {
		answer.Refused = append(answer.Refused, b.correct(a, f, at))
		return f, true
	}
	a.spareRunM, a.spareClimbM = spareRunM, spareClimbM
	b.jump(a, &sample, at)
	answer.Granted = append(answer.Granted, wire.Grant{Agent: a.owner.indexOf(a), Epoch: a.epoch})
	return f, false
}

// checkRelocationRate holds in both modes. Each placement of an agent needs a tick of its own.
func (b *Battle) checkRelocationRate(a *agent, tick motion.Tick) fault {
	m := a.owner
	perS := float64(relocationsPerS + relocationsPerAgentS*len(m.agents))
	switch {
	case a.mounted:
		return fault{reason: wire.ReasonBadMount}
	case tick.Since(b.now) > 2*clockLeadTicks, !m.relocations.take(1, b.now, b.perTick(perS), perS):
		return fault{reason: wire.ReasonTooOften, limit: perS}
	}
	return fault{}
}

// checkRelocation also returns the allowance that is left over. Anybody may put an agent where it could have walked.
func (b *Battle) checkRelocation(a *agent, sample *motion.Sample, at motion.Tick) (f fault, spareRunM, spareClimbM float64) {
	m, who := a.owner, b.rules.Placement
	f, spareRunM, spareClimbM = b.checkMove(a, sample, a.lastSeen())
	switch {
	case f.reason == wire.ReasonOutOfBounds || f.reason == wire.ReasonOffDeck:
	case a.party.info.Deploying || f.reason != "" && b.mayPlace(a.party, at):
		f = b.checkStartRect(a.party, sample.Position)
	case f.reason == "":
	case b.venue != Battlefield, b.unwatched(m), b.isTrusted(a.restored, m), m.wasAlone && at.Since(m.aloneUntil) < 0, who == Everybody, who == TheHost && m == b.host():
		f = fault{}
	default:
		f.reason = wire.ReasonNotAllowed
	}
	return f, spareRunM, spareClimbM
}

// jump accepts a resting sample under a new epoch. Its owner's claims from the tick at on are made from there.
func (b *Battle) jump(a *agent, sample *motion.Sample, at motion.Tick) {
	a.spentThrough = motion.Later(a.lastSeen(), sample.Tick)
	b.noteBoarding(a, sample)
	a.epoch++
	sample.Epoch, a.waiting, a.restored = a.epoch, nil, false
	b.noteAgent(a, changedPose)
	a.history.cut(&motion.Sample{State: sample.State, Tick: at}, b.now)
	b.accept(a, sample)
	a.streamed = false
}
