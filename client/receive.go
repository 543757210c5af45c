package client

import (
	"maps"
	"time"

	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/stance"
	"github.com/battlesync/battlesync/netcode/wire"
)

func (b battleUser) onFrame(frame []byte, arrived time.Time) bool {
	if stance.IsFrame(frame) {
		return b.onStances(frame)
	}
	return b.onMovement(frame, arrived)
}

// onMovement reports whether all of the frame was kept.
func (b *Battle) onMovement(frame []byte, arrived time.Time) bool {
	header, updates, err := b.frames.Read(frame)
	if err != nil {
		return false
	}
	b.delay.observe(b.clock.moment(arrived).Since(header.Tick), header.LagTicks)
	whole := true
	// The agents are cold in the cache. Loops that only read have many loads under way at once.
	moved, prefetched := b.moved[:0], b.prefetched
	for i := range updates {
		a, ok := b.expect(updates[i].Agent)
		moved, whole = append(moved, a), whole && ok
	}
	for _, touch := range [...]func(*motion.Track) motion.Tick{(*motion.Track).PrefetchHead, (*motion.Track).PrefetchSamples} {
		for _, a := range moved {
			if a != nil {
				prefetched += touch(&a.track)
			}
		}
	}
	for i, a := range moved {
		if a == nil {
			continue
		}
		newest, ok := updates[i].Apply(&a.track)
		whole = whole && ok
		if newest != nil {
			a.heardAt = arrived
			b.updates++
		}
	}
	clear(moved)
	b.moved, b.prefetched = moved, prefetched
	return whole
}

func (b battleUser) onMessage(message wire.Message) {
	if b.ended {
		return
	}
	switch m := message.(type) {
	case *wire.Batch:
		events, _ := m.Unpack() // like any message, one that makes no sense is skipped
		for _, event := range events {
			b.onMessage(event)
		}
	case *wire.Stage:
		b.onStage(*m)
	case *wire.Drop:
		b.onDrop(m)
	case *wire.PickUp:
		b.onPickUp(m)
	case *wire.DataChange:
		b.onDataChange(m)
	case *wire.Command:
		b.queue.push(CommandReceived{m.Line})
	case *wire.ModMessage:
		b.onModMessage(m)
	case *wire.Undelivered:
		b.queue.push(Undelivered(*m))
	case *wire.Member:
		b.onMember(*m)
	case *wire.Party:
		b.onParty(*m)
	case *wire.Object:
		b.onObject(m)
	case *wire.Proposed:
		b.onProposed(m)
	case *wire.Lent:
		b.onLent(m)
	case *wire.Muster:
		b.onMuster(m)
	case *wire.Unspawned:
		b.queue.push(Unspawned{m.By, b.members[m.By].Name, m.Troop, int(m.Count), int(m.Withdrawn)})
	case *wire.Fielded:
		b.onFielded(m)
	case *wire.Spawned:
		b.onSpawned(m)
	case *wire.Visuals:
		b.onVisuals(m)
	case *wire.Removed:
		b.onRemoved(m)
	case *wire.Equip:
		b.onEquip(m)
	case *wire.Relocated:
		b.onRelocated(m)
	case *wire.TimeScale:
		b.onTimeScale(m)
	case *wire.Mount:
		b.onMount(m)
	case *wire.Action:
		b.onAction(m)
	case *wire.Damage:
		b.onDamage(m)
	case *wire.Correction:
		b.onCorrection(m)
	case *wire.Refusal:
		b.onRefusal(m)
	case *wire.Foci:
		b.foci = b.foci[:0]
		for _, point := range m.Points {
			b.foci = append(b.foci, point)
		}
	case *wire.Resumed:
		u := &b.unconfirmed
		u.drops = maps.Clone(b.drops)
		u.members, u.parties, u.objects, u.agents, u.nextWave = maps.Clone(b.members), maps.Clone(b.parties), maps.Clone(b.objects), maps.Clone(b.agents), Wave(m.NextWave)
	case *wire.CaughtUp:
		b.onCaughtUp(m)
	case *wire.Result:
		b.end(Ended{Result: *m})
	}
}
