package client

import (
	"fmt"
	"slices"
	"time"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/motion"
)

// gameFlushGap is how long the background waits for the game's next Flush before it sends by itself.
const gameFlushGap = 45 * time.Millisecond

// upload is this client's agents on their way to the server.
type upload struct {
	entered    bool
	waves      map[Wave]*pendingWave
	lastWave   Wave
	highestOwn Index // one past
	visualsDue []Index

	movers      map[Index]*mover
	inOrder     []*mover
	table       motion.Table
	sender      *motion.Sender
	foci        []motion.Point
	sampledTick motion.Tick
	flushedAt   time.Time
}

// mover is one of this client's living agents.
type mover struct {
	index     Index
	pose      Pose
	resampler motion.Resampler
	epoch     uint8
	// sampling begins when both the server and the game know the index; streaming, with the first sample.
	sampling, streaming bool
	gone                bool
	slot                motion.Slot
	clockLead           time.Duration
}

// Move sets the pose of one of this client's agents, for the next Flush. An agent that is
// not moved stays where it is. One that has just died is ignored.
func (b *Battle) Move(agent Index, pose Pose) error {
	if !pose.Valid() {
		return fmt.Errorf("agent %d: %w", agent, ErrBadPose)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	m, err := b.moverOf(agent)
	if m != nil {
		m.pose = pose
	}
	return err
}

// Flush takes the agents' poses as those of the given moment, and sends what is due.
// Call it once a frame, at any frame rate.
func (b *Battle) Flush(at time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.conn.Err() != nil {
		return
	}
	moment := b.clock.moment(at)
	b.inOrder = slices.DeleteFunc(b.inOrder, func(m *mover) bool { return m.gone })
	for _, m := range b.inOrder {
		if m.clockLead != 0 {
			b.sample(m, b.clock.moment(at.Add(m.clockLead)))
		} else if m.sampling {
			b.sample(m, moment)
		}
	}
	now, newTick := time.Now(), moment.Tick.Since(b.sampledTick) > 0
	if newTick {
		b.sampledTick = moment.Tick
	}
	b.quietUntil = b.flushedAt.Add(gameFlushGap)
	if newTick || b.conn.Backlog(netcode.Events) > 0 && now.Sub(b.flushedAt) > b.clock.span(0.5) {
		b.conn.Receive(battleUser{b}.onMovement)
		battleUser{b}.flush(now)
		b.flushedAt, b.quietUntil = now, now.Add(gameFlushGap)
		b.rouse() // for any messages just received, and to set its timer
	}
}

func (b *Battle) sample(m *mover, at motion.Moment) {
	sample, due := m.resampler.Add(&m.pose, at)
	if !due {
		return
	}
	sample.Epoch = m.epoch
	if m.streaming {
		b.table.Set(m.slot, &sample)
		return
	}
	m.slot, m.streaming = b.table.Add(sample), true
	b.sender.Add(m.slot, m.index)
}

func (b battleUser) flush(now time.Time) {
	b.sendVisuals()
	b.sender.Rank(b.sampledTick, b.foci, 0)
	b.sender.VouchForRests()
	b.conn.Flush(now)
	if b.conn.Backlog(netcode.Bulk)+b.conn.Backlog(netcode.Events) == 0 {
		b.conn.SetBurst(false)
	}
}

// moverOf returns nil and no error for an agent that is gone, since the game may not know yet.
func (b *Battle) moverOf(index Index) (*mover, error) {
	if m := b.movers[index]; m != nil {
		return m, nil
	}
	if !b.entered {
		return nil, errNotEntered
	}
	if b.agents[index] != nil || index >= b.highestOwn {
		return nil, fmt.Errorf("agent %d: %w", index, ErrNotOwned)
	}
	return nil, nil
}

func (b *Battle) addMover(m *mover) {
	b.movers[m.index] = m
	b.inOrder = append(b.inOrder, m)
}

func (b *Battle) removeMover(index Index) {
	m := b.movers[index]
	if m == nil {
		return
	}
	delete(b.movers, index)
	if m.gone = true; m.streaming {
		b.sender.Drop(index)
		b.table.Remove(m.slot)
	}
}

func (b *Battle) obeyCorrection(correction Corrected) {
	if m := b.movers[correction.Agent]; m != nil {
		m.epoch, m.pose.Position = correction.epoch, correction.To.Position
		m.resampler.Restart()
	}
}
