package battle

import (
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// A member may ask for so many placements a second, and so many more for each of its agents.
const relocationsPerS, relocationsPerAgentS = 100, 16

// relocate puts agents where their owner asks, as a jump, or sends them back.
func (b *Battle) relocate(m *Member, request *wire.Relocate) {
	at, answer, trespassed := b.recent(request.Tick), &wire.Relocated{}, false
	for _, spot := range request.Spots {
		a, f := m.ownedAgent(spot.Agent)
		if a == nil || !a.alive {
			if f.reason != "" && !f.reason.Blameless() && !trespassed {
				trespassed = true
				b.refuse(m, f.of(wire.OfPlacement, spot.Agent, at))
			}
			continue
		}
		sample := motion.Sample{Tick: motion.Later(at, a.accepted.Tick+1), State: motion.State{
			Position: spot.At.Position, Yaw: spot.At.Yaw % motion.YawSteps, Pitch: spot.At.Pitch, Flags: a.accepted.Flags,
		}}
		b.leaveRemovedDeck(&sample)
		f = b.checkRelocationRate(a, sample.Tick)
		refused, spareRunM, spareClimbM := f.reason != "", 0.0, 0.0
		if !refused {
			f, spareRunM, spareClimbM = b.checkRelocation(a, &sample, at)
			refused = f.reason != "" && b.binding().Mode == Enforce
		}
		if b.original != nil { // a shadow goes where the battle did
			refused = b.original.agents[a.id].accepted.Tick != sample.Tick
		}
		if f.reason != "" {
			refusal := f.of(wire.OfPlacement, spot.Agent, at)
			refusal.Observed = !refused
			b.report(m, refusal).To = b.scenePoint(sample.Position)
			if !refused {
				m.send(&refusal)
			}
		}
		if refused {
			answer.Refused = append(answer.Refused, b.correct(a, f, at))
			continue
		}
		a.spareRunM, a.spareClimbM = spareRunM, spareClimbM
		b.jump(a, &sample, at)
		answer.Granted = append(answer.Granted, wire.Grant{Agent: spot.Agent, Epoch: a.epoch})
	}
	m.send(answer)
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
	case b.venue != Battlefield, b.unwatched(m), m.wasAlone && at.Since(m.aloneUntil) <= 0, who == Everybody, who == TheHost && m == b.host():
		f = fault{}
	default:
		f.reason = wire.ReasonNotAllowed
	}
	return f, spareRunM, spareClimbM
}

// jump accepts a resting sample under a new epoch. Its owner's claims from the tick at on are made from there.
func (b *Battle) jump(a *agent, sample *motion.Sample, at motion.Tick) {
	a.spentThrough = motion.Later(a.lastSeen(), sample.Tick)
	a.epoch++
	sample.Epoch, a.waiting = a.epoch, nil
	a.history.cut(&motion.Sample{State: sample.State, Tick: at}, b.now)
	b.accept(a, sample)
	a.streamed = false
}
