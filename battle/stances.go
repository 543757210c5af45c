package battle

import (
	"time"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/stance"
	"github.com/battlesync/battlesync/netcode/wire"
)

const (
	// A member may change so many parts of stances a second, and so many more for each of its agents: all three on every tick of the fastest rate.
	stanceChangesPerS, stanceChangesPerAgentS = 1000, 180
	// animationsPerMember is how many of a scene's numbers for animations one member can take.
	animationsPerMember = stance.MaxAnimations / 4
	// farStanceWait is the time between two stances of a far agent, for a viewer whose movement is starved.
	farStanceWait = 1500 * time.Millisecond
)

// handleStances is HandleFrame for a frame of stances.
func (b *Battle) handleStances(m *Member, frame []byte) (acknowledge bool, err error) {
	sequence, changes, err := m.stanceFrames.Read(frame)
	if err != nil {
		return false, err
	}
	perS := float64(stanceChangesPerS + stanceChangesPerAgentS*len(m.agents))
	if !m.stanceChanges.take(float64(len(changes)), b.now, b.perTick(perS), perS) {
		return false, nil
	}
	acknowledge = true
	var first wire.Refusal
	for i := range changes {
		change := &changes[i]
		a, f := m.ownedAgent(change.Agent)
		if a != nil && a.alive && a.stanceTrack.Admit(change.Part, sequence) {
			f = b.changeStance(a, change)
		}
		switch {
		case f.reason == wire.ReasonNoSuchAgent:
			acknowledge = false
		case f.reason == wire.ReasonLate:
			m.restreamStance(change.Agent)
		case first.Reason == "" && (f.reason == wire.ReasonNotOwner || f.reason == wire.ReasonNoWeapon):
			first = f.of(wire.OfStance, change.Agent, b.now)
		}
	}
	if first.Reason != "" {
		b.refuse(m, first)
	}
	return acknowledge, nil
}

// restreamStance is for a member whose game has changed an agent's stance after losing him, and may have been sent the true one before that.
func (m *Member) restreamStance(index agentmap.Index) {
	if a := m.agentAt(index); a != nil && a.alive {
		m.streams.Stances.Changed(a.stanceSlot, stance.All)
	}
}

func (b *Battle) changeStance(a *agent, change *stance.Change) fault {
	if change.Part == stance.Hands {
		if f := checkHands(change.MainHand, change.OffHand, &a.declared); f.reason != "" {
			return f
		}
	}
	change.Began = b.bounded(change.Began)
	b.stances.Set(a.stanceSlot, change.Part, &change.Value, b.scenePoint(a.position()), &a.owner.animationQuota)
	for _, viewer := range b.members {
		viewer.streams.Stances.Changed(a.stanceSlot, change.Part.Only())
	}
	return fault{}
}

func checkHands(mainHand, offHand uint8, a *wire.Agent) fault {
	return exceeds(wire.ReasonNoWeapon, float64(max(mainHand, offHand)), float64(len(a.Weapons)))
}

func (b *Battle) stanceOf(a *agent) wire.Stance {
	return b.stances.State(a.stanceSlot).At(motion.Moment{Tick: b.now}, float64(b.tickRateHz))
}
