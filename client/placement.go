package client

import (
	"fmt"
	"slices"
	"time"

	"github.com/battlesync/battlesync/netcode/wire"
)

// relocationGap merges the placements of a game that drags an army about on every frame.
const relocationGap = 200 * time.Millisecond

// placements are the Relocate calls on their way. An agent is not sampled from such a call until its answer.
type placements struct {
	toRelocate []*mover
	// relocating has the movers of each request that awaits its answer, oldest first.
	relocating  [][]*mover
	relocatedAt time.Time
}

// moverPlacement is a mover's part.
type moverPlacement struct {
	relocationDue  bool
	answersAwaited int
}

func (m *moverPlacement) isRelocating() bool { return m.relocationDue || m.answersAwaited > 0 }

// Relocate is Move for an agent that a script has put elsewhere. The others see it jump. A rider takes his horse along.
// It is allowed in deployment, alone, in a place, and where the server's --placement says. Otherwise a Corrected event follows.
func (b *Battle) Relocate(agent Index, pose Pose) error {
	if !pose.Valid() {
		return fmt.Errorf("agent %d: %w", agent, ErrBadPose)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	m, err := b.moverOf(agent)
	if m != nil && m.horse != nil {
		m = m.horse.mover
	}
	if m == nil {
		return err
	}
	m.pose = pose
	if !m.isRelocating() { // the answer takes their place
		b.queue.events = slices.DeleteFunc(b.queue.events, func(event Event) bool {
			corrected, ok := event.(Corrected)
			return ok && corrected.mover == m
		})
	}
	b.markToRelocate(m)
	b.rouseUnlessFlushing()
	return nil
}

func (b *Battle) markToRelocate(m *mover) {
	if !m.relocationDue {
		m.relocationDue, b.toRelocate = true, append(b.toRelocate, m)
	}
}

// flushRelocations returns when it is next needed, or zero.
func (b *Battle) flushRelocations(now time.Time) (next time.Time) {
	if due := b.relocatedAt.Add(relocationGap); len(b.toRelocate) > 0 && now.Before(due) {
		return due
	}
	b.sendRelocations()
	return time.Time{}
}

// sendRelocations also goes ahead of any claim, which may rest on them.
func (b *Battle) sendRelocations() {
	if len(b.toRelocate) == 0 || !b.live {
		return
	}
	request := &wire.Relocate{Tick: b.now()}
	var asked []*mover
	for _, m := range b.toRelocate {
		m.relocationDue = false
		if !m.gone && m.horse == nil && len(asked) < wire.MaxAgents {
			m.answersAwaited++
			asked, request.Spots = append(asked, m), append(request.Spots, wire.Spot{Agent: m.index, At: placementOf(&m.pose)})
		}
	}
	b.toRelocate, b.relocating, b.relocatedAt = nil, append(b.relocating, asked), time.Now()
	b.sender.SendHeader() // as for a hit
	_ = b.tell(request)   // within its limits
}

func (b *Battle) onRelocated(answer *wire.Relocated) {
	if len(b.relocating) == 0 {
		return
	}
	for _, m := range b.relocating[0] {
		m.answersAwaited--
	}
	b.relocating = b.relocating[1:]
	for _, grant := range answer.Granted {
		if m := b.movers[grant.Agent]; m != nil {
			m.restartAt(m.pose.Position, grant.Epoch)
		}
	}
	for i := range answer.Refused {
		b.onCorrection(&answer.Refused[i])
	}
}

// onCorrection skips one that a later Relocate has overtaken.
func (b *Battle) onCorrection(c *wire.Correction) {
	if m := b.movers[c.Agent]; m != nil && m.agent != nil && !m.isRelocating() {
		to := poseOf(c.To)
		b.queue.push(Corrected{c.Agent, b.shown(m.agent, to), b.clock.timeOf(c.Tick), c.Reason, c.Value, c.Limit, m, c.Epoch, to.Position})
	}
}

// askAgainToRelocate follows a break, which may have lost the requests.
func (b *Battle) askAgainToRelocate() {
	for _, asked := range b.relocating {
		for _, m := range asked {
			m.answersAwaited = 0
			b.markToRelocate(m)
		}
	}
	b.relocating = nil
}
