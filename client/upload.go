package client

import (
	"fmt"
	"slices"
	"time"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/motion"
)

const (
	// gameFlushGap is how long the background waits for the game's next Flush before it sends by itself.
	gameFlushGap = 45 * time.Millisecond
	// Events go between two ticks' flushes, if the last was this much of a tick ago.
	eventFlushTicks = 0.4
	// Alone, the client says this often where its agents are, so that a restarted game finds them there.
	solitaryReportEvery = 2 * time.Second
)

// upload is this client's agents on their way to the server.
type upload struct {
	entered    bool
	waves      map[Wave]*pendingWave
	nextWave   Wave
	highestOwn Index // one past
	visualsDue []Index

	movers      map[Index]*mover
	inOrder     []*mover
	table       motion.Table
	sender      *motion.Sender
	foci        []motion.Point
	sampledTick motion.Tick
	flushedAt   time.Time
	gameFrames  framePace
}

// Move sets the pose of one of this client's agents, for the next Flush. An agent that is
// not moved stays where it is. One that has just died or changed hands is ignored.
// Of a rider, only the look and the flags count; unless it is moved, it turns with its horse.
func (b *Battle) Move(agent Index, pose Pose) error {
	if !pose.Valid() {
		return fmt.Errorf("agent %d: %w", agent, ErrBadPose)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	m, err := b.moverOf(agent)
	if m != nil {
		b.setPose(m, pose)
	}
	return err
}

// Flush takes the agents' poses as those of the given moment, and sends what is due.
// Call it once a frame, at any frame rate. After 3 s without it, unless time is paused, the game counts as stalled.
func (b *Battle) Flush(at time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.noteTick()
	if !b.live || b.conn.Err() != nil {
		return
	}
	if b.stage.Alone {
		b.reportSolitude()
		return
	}
	now, moment, newTick := time.Now(), b.clock.moment(at), false
	if b.gameFrames.note(now, moment, b.clock.span(1), b.timeScale.Scale); !b.gameFrames.isHeld() {
		for _, m := range b.inOrder {
			if m.sampling && !m.gone {
				b.sample(m, moment)
			}
		}
		newTick = moment.Tick.Since(b.sampledTick) > 0
		b.sampledTick = motion.Later(b.sampledTick, moment.Tick)
	}
	b.quietUntil = b.flushedAt.Add(gameFlushGap)
	if newTick || b.conn.Backlog(netcode.Events) > 0 && now.Sub(b.flushedAt) > b.clock.span(eventFlushTicks) {
		b.conn.Receive(battleUser{b}.onFrame)
		battleUser{b}.flush(now)
		b.flushedAt, b.quietUntil = now, now.Add(gameFlushGap)
		b.rouse() // for any messages just received, and to set its timer
	}
}

// posesAreFresh reports whether the agents' poses are those of about this tick.
func (b *Battle) posesAreFresh() bool { return time.Since(b.gameFrames.lastAt) < b.clock.span(1.25) }

// haltsAt returns when the agents will be halted for want of a frame, or zero.
func (b *Battle) haltsAt() time.Time {
	if !b.gameFrames.running || !b.live || b.stage.Alone {
		return time.Time{}
	}
	return b.gameFrames.haltsAt()
}

// haltIfStalled says that the agents stand where the game left them. Viewers would otherwise carry them on for a second.
// It does not vouch for their rest from then on, so they may be further on when the game is back.
func (b *Battle) haltIfStalled(now time.Time) {
	if at := b.haltsAt(); at.IsZero() || now.Before(at) {
		return
	}
	b.sampleHeldFrame()
	b.gameFrames.running = false
	b.sampledTick++
	for _, m := range b.inOrder {
		if m.gone || !m.streaming || m.isRelocating() {
			continue
		}
		if sample, started := m.halt(motion.Moment{Tick: b.sampledTick}); started {
			b.tableSample(m, &sample)
		}
	}
}

// sampleHeldFrame leaves out the agents that have been placed since that frame.
func (b *Battle) sampleHeldFrame() {
	frames := &b.gameFrames
	if !frames.isHeld() {
		return
	}
	frames.release()
	b.sampledTick = motion.Later(b.sampledTick, frames.heldMoment.Tick)
	for _, m := range b.inOrder {
		if m.sampling && !m.gone && m.resampler.Started() {
			b.sample(m, frames.heldMoment)
		}
	}
}

func (b *Battle) reportSolitude() {
	now := time.Now()
	if b.clock.moment(now).Since(b.sampledTick) >= b.clock.ticksIn(solitaryReportEvery) {
		b.sampleAtRest()
		b.rouse()
	}
}

// sampleAtRest says where the agents have got to, without waiting for a game that may be paused.
func (b *Battle) sampleAtRest() {
	b.gameFrames.release()
	b.sampledTick = b.clock.moment(time.Now()).Tick
	for _, m := range b.inOrder {
		m.resampler.Restart()
		if m.sampling && !m.gone {
			b.sample(m, motion.Moment{Tick: b.sampledTick - 1})
			b.sample(m, motion.Moment{Tick: b.sampledTick})
		}
	}
}

func (b *Battle) sample(m *mover, at motion.Moment) {
	if m.isRelocating() {
		return
	}
	if sample, due := m.sample(at); due {
		b.tableSample(m, &sample)
	}
}

func (b *Battle) tableSample(m *mover, sample *motion.Sample) {
	if m.streaming {
		b.table.Set(m.slot, sample)
	} else {
		m.slot, m.streaming = b.table.Add(*sample), true
		b.sender.Add(m.slot, m.index)
	}
	if sample.Position.Deck() != 0 && len(b.foci) > 0 {
		b.table.Locate(m.slot, b.inScene(m.agent, sample.Pose(), motion.Moment{Tick: sample.Tick}).Position.Steps())
	}
}

func (b battleUser) flush(now time.Time) (next time.Time) {
	if b.sender == nil { // the battle was over before it was opened
		return now
	}
	b.sendVisuals()
	b.closeIfDue(now)
	b.haltIfStalled(now)
	b.flushStances(now)
	due := [...]time.Time{b.flushRelocations(now), b.flushPuts(now), b.flushPace(now), b.haltsAt()}
	b.sender.Rank(b.sampledTick, b.foci, 0)
	b.sender.VouchForRests()
	b.conn.Flush(now)
	if b.conn.Backlog(netcode.Bulk)+b.conn.Backlog(netcode.Events) == 0 {
		b.conn.SetBurst(false)
	}
	next = b.conn.NextFlush(now)
	for _, at := range due {
		if !at.IsZero() && at.Before(next) {
			next = at
		}
	}
	return next
}

// moverOf returns nil and no error for an agent that is gone or has changed hands, since the game may not know yet.
func (b *Battle) moverOf(index Index) (*mover, error) {
	if m := b.movers[index]; m != nil {
		return m, nil
	}
	if err := b.checkPlaying(); err != nil {
		return nil, err
	}
	if a := b.agents[index]; a != nil && !a.wasOurs || a == nil && index >= b.highestOwn {
		return nil, fmt.Errorf("agent %d: %w", index, ErrNotOwned)
	}
	return nil, nil
}

func (b *Battle) addMover(m *mover, a *agent) {
	b.removeMover(m.index)
	b.movers[m.index], b.inOrder = m, append(b.inOrder, m)
	if a != nil {
		m.agent = a
		a.mover, a.wasOurs, b.highestOwn = m, true, max(b.highestOwn, m.index+1)
	}
}

func (b *Battle) removeMover(index Index) {
	m := b.movers[index]
	if m == nil {
		return
	}
	delete(b.movers, index)
	b.dropStance(m)
	m.gone = true
	if m.streaming {
		b.sender.Drop(m.slot)
		b.table.Remove(m.slot)
	}
	if len(b.inOrder) > 2*len(b.movers)+64 { // the game may not be flushing
		b.inOrder = slices.DeleteFunc(b.inOrder, func(m *mover) bool { return m.gone })
	}
}
