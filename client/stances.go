package client

import (
	"errors"
	"math"
	"slices"
	"time"

	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/stance"
)

// maxHeldChanges of one agent wait for the view to reach them. A game that does not poll gets only the latest.
const maxHeldChanges = 8

// stances are both directions of the stance stream. All but held belongs to one connection.
type stances struct {
	stanceTable    stance.Table
	stanceSender   *stance.Sender
	animationQuota int
	// restanced lists the movers that have unsent parts.
	restanced []*mover

	stanceFrames *stance.Reader
	// held lists the agents that have changes for the view to reach.
	held []*agent
}

// agentStance is an agent's part of that.
type agentStance struct {
	// newest is the server's latest word or, while the agent is ours, the game's. The game has been told of shown.
	newest, shown stance.State
	stanceTrack   stance.Track
	// heldChanges lead from shown to newest, oldest first. While the agent is ours, they are what the server has said meanwhile.
	heldChanges []stance.Change
	isHeld      bool
}

// moverStance is a mover's part.
type moverStance struct {
	unsent      stance.Parts
	inTable     bool
	stanceSlot  stance.Slot
	stopwatches [stance.Hands]stance.Stopwatch
}

// SetStance says what one of this client's agents wields and does. It may be called on every frame. Progress
// alone is not sent: the client learns from it how long an animation lasts, and viewers work it out from that.
func (b *Battle) SetStance(agent Index, next Stance) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	m, err := b.moverOf(agent)
	if m == nil || m.agent == nil {
		return err
	}
	a := m.agent
	changed := a.newest.Differing(&next)
	if changed.Has(stance.Hands) && int(max(next.MainHand, next.OffHand)) > len(a.Weapons) {
		return errors.New("the stance wields a slot that the agent does not have")
	}
	a.Stance = next
	for channel := range stance.Hands {
		if !changed.Has(channel) && b.runsAtNormalSpeed() {
			b.timeAnimation(m, channel)
		}
	}
	if changed != 0 {
		b.changeStance(m, changed)
	}
	return nil
}

func (b *Battle) timeAnimation(m *mover, channel stance.Part) {
	playing := &m.agent.newest[channel]
	timing, learnt := m.stopwatches[channel].Observe(m.agent.Stance.Channels[channel].Progress, playing.Timing, time.Now)
	if learnt {
		playing.Timing = timing
		if m.inTable && !m.unsent.Has(channel) {
			b.stanceTable.Learn(m.stanceSlot, channel, timing)
		}
	}
}

func (b *Battle) changeStance(m *mover, changed stance.Parts) {
	a, now := m.agent, time.Now()
	next := stance.StateOf(&a.Stance, b.clock.moment(now).Tick)
	for part := range next {
		if changed.Has(stance.Part(part)) {
			a.newest[part] = next[part]
		}
	}
	m.startStopwatches(changed, now)
	b.sendStance(m, changed)
	if !now.Before(b.quietUntil) && !b.stage.Alone {
		b.rouse()
	}
}

func (m *mover) startStopwatches(parts stance.Parts, now time.Time) {
	for channel := range stance.Hands {
		if parts.Has(channel) {
			m.stopwatches[channel].Start(m.agent.Stance.Channels[channel].Progress, now)
		}
	}
}

// sendStance has parts of a mover's stance go with the next flush that may take them.
func (b *Battle) sendStance(m *mover, parts stance.Parts) {
	if m.unsent == 0 {
		if len(b.restanced) > 2*len(b.movers)+64 { // nothing may have been sent for long
			b.restanced = slices.DeleteFunc(b.restanced, func(m *mover) bool { return m.gone })
		}
		b.restanced = append(b.restanced, m)
	}
	m.unsent |= parts
}

// flushStances hands the changes to the stream. Nobody needs them while the client is alone.
func (b *Battle) flushStances(now time.Time) {
	b.stanceSender.Aim(b.clock.moment(now).Tick, nil, 0)
	if !b.live || b.stage.Alone {
		return
	}
	b.restanced = slices.DeleteFunc(b.restanced, func(m *mover) bool {
		ready := m.sampling && m.slotsAwaited == 0
		if ready && !m.gone {
			b.tableStance(m)
		}
		return ready || m.gone
	})
}

func (b *Battle) tableStance(m *mover) {
	state := &m.agent.newest
	if !m.inTable {
		m.stanceSlot, m.inTable = b.stanceTable.Add(state, motion.Point{}, &b.animationQuota), true
		b.stanceSender.Add(m.stanceSlot, m.index, 0)
	}
	for part := range stance.Part(len(state)) {
		if m.unsent.Has(part) {
			b.stanceTable.Set(m.stanceSlot, part, &state[part], motion.Point{}, &b.animationQuota)
			state[part].Timing = b.stanceTable.State(m.stanceSlot)[part].Timing
		}
	}
	b.stanceSender.Changed(m.stanceSlot, m.unsent)
	m.unsent = 0
}

func (b *Battle) dropStance(m *mover) {
	if m.inTable {
		b.stanceSender.Drop(m.stanceSlot)
		b.stanceTable.Remove(m.stanceSlot)
	}
}

// openStances starts both streams afresh, on a new connection. The game has the last word on its own agents.
func (b *Battle) openStances() {
	b.stanceTable, b.animationQuota, b.stanceFrames = stance.Table{}, stance.MaxAnimations, &stance.Reader{}
	b.stanceSender = stance.NewSender(&b.stanceTable)
	for _, a := range b.agents {
		a.stanceTrack = stance.Track{}
	}
	for _, m := range b.inOrder {
		m.inTable = false
		if !m.gone && m.agent != nil {
			b.sendStance(m, stance.All)
		}
	}
}

// onStances reports whether all of the frame was kept.
func (b *Battle) onStances(frame []byte) (whole bool) {
	sequence, changes, err := b.stanceFrames.Read(frame)
	whole = err == nil
	for i := range changes {
		a, ok := b.expect(changes[i].Agent)
		whole = whole && ok
		if a != nil && a.stanceTrack.Admit(changes[i].Part, sequence) {
			b.holdStance(a, &changes[i])
		}
	}
	return whole
}

func (b *Battle) holdStance(a *agent, change *stance.Change) {
	if len(a.heldChanges) == maxHeldChanges {
		a.heldChanges = withoutSuperseded(a.heldChanges)
	}
	a.heldChanges = append(a.heldChanges, *change)
	if a.mover != nil {
		return
	}
	a.newest[change.Part] = change.Value
	a.Stance = a.newest.At(motion.Moment{Tick: change.Began}, b.clock.tickRateHz)
	if !a.isHeld {
		if len(b.held) > 2*len(b.agents)+64 { // the game may not be polling
			b.held = slices.DeleteFunc(b.held, func(a *agent) bool { return !b.stillHolds(a) })
		}
		a.isHeld, b.held = true, append(b.held, a)
	}
}

// stillHolds says whether an agent is to stay in held.
func (b *Battle) stillHolds(a *agent) bool {
	a.isHeld = len(a.heldChanges) > 0 && a.mover == nil && !a.gone
	return a.isHeld
}

// withoutSuperseded keeps the last change of each part.
func withoutSuperseded(changes []stance.Change) []stance.Change {
	kept := changes[:0]
	for i, change := range changes {
		if !slices.ContainsFunc(changes[i+1:], func(later stance.Change) bool { return later.Part == change.Part }) {
			kept = append(kept, change)
		}
	}
	return kept
}

// describeStance takes the stance in a description of somebody else's agent, for the parts that the stream has not brought.
func (b *Battle) describeStance(a *agent, index Index, described *Stance) {
	now := b.clock.moment(time.Now())
	state, differing := stance.StateOf(described, now.Tick), a.newest.Differing(described)
	for part := range stance.Part(len(state)) {
		if a.stanceTrack[part] == 0 && differing.Has(part) {
			b.holdStance(a, &stance.Change{Value: state[part], Agent: index, Part: part})
		}
	}
	if !a.announced { // the game gets it with the agent
		a.shown, a.heldChanges = a.newest, a.heldChanges[:0]
	}
	a.Stance = a.newest.At(now, b.clock.tickRateHz)
}

// acquireStance has the game catch up with an agent that it is to simulate. What it then has is the truth.
func (b *Battle) acquireStance(m *mover) {
	a, now := m.agent, time.Now()
	a.Stance = a.newest.At(b.clock.moment(now), b.clock.tickRateHz)
	if a.shown.Differing(&a.Stance) != 0 {
		b.queue.push(StanceChanged{a.Index, a.Stance, now})
	}
	m.startStopwatches(stance.All, now)
	b.sendStance(m, stance.All)
}

// relinquishStance goes on from the game's last stance, with whatever of the new owner's has overtaken the news.
func (b *Battle) relinquishStance(a *agent) {
	overtaking := slices.Clone(a.heldChanges)
	a.shown, a.heldChanges = a.newest, a.heldChanges[:0]
	for i := range overtaking {
		b.holdStance(a, &overtaking[i])
	}
}

// playStances appends the changes that the view has reached.
func (b *Battle) playStances(events []Event, now time.Time) []Event {
	if len(b.held) == 0 {
		return events
	}
	view := b.clock.moment(b.viewTime(now))
	b.held = slices.DeleteFunc(b.held, func(a *agent) bool {
		if b.stillHolds(a) && a.announced {
			events = b.playStance(events, a, view)
		}
		return !a.isHeld
	})
	return events
}

// playStance makes one event of the changes of each tick.
func (b *Battle) playStance(events []Event, a *agent, view motion.Moment) []Event {
	// A change that claims to be further off than any view trails is not waited for.
	longestHold := b.clock.ticksIn(2 * longestViewDelay)
	played, isNews := 0, false
	for ; played < len(a.heldChanges); played++ {
		change := &a.heldChanges[played]
		since := view.Since(change.Began)
		lacksSlot := change.Part == stance.Hands && int(max(change.MainHand, change.OffHand)) > len(a.Weapons) // it has overtaken an Equip
		if (since < 0 || lacksSlot) && math.Abs(since) < longestHold {
			break
		}
		isNews = isNews || !change.Continues(&a.shown[change.Part])
		a.shown[change.Part] = change.Value
		if isNews && (played+1 == len(a.heldChanges) || a.heldChanges[played+1].Began != change.Began) {
			events, isNews = append(events, StanceChanged{a.Index, a.shown.At(view, b.clock.tickRateHz), b.clock.timeOf(uint32(change.Began))}), false
		}
	}
	a.heldChanges = slices.Delete(a.heldChanges, 0, played)
	return events
}
