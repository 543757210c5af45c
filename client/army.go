package client

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// Recruit is an agent that this client brings into a battle.
type Recruit struct {
	Kind Kind
	// Tag is the game's own number for the agent. Others get it as it is.
	Tag    uint32
	Health int
	// Weapons are by slot, five at most.
	Weapons []Weapon
	// Visuals are opaque, and 16 KB at most. Others may get them some time after the agent.
	Visuals []byte
	Pose    Pose
}

// Army is a roster or a wave.
type Army struct {
	Agents []Recruit
	// Reserves is how many more agents are to come. A side that has any is not beaten.
	Reserves int
}

// Wave tells which call a Fielded event answers. Enter's is 0.
type Wave uint32

type pendingWave struct {
	recruits []Recruit
	at       motion.Moment
	movers   []*mover // once it is fielded
}

// Enter brings this client's first agents, which get the indices 0 to n-1, and starts
// its view of the others'. The army may be empty.
func (b *Battle) Enter(army Army) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.entered {
		return errors.New("already entered; use Reinforce")
	}
	wave, err := b.field(0, army)
	if err != nil {
		return err
	}
	b.entered, b.nextIndex = true, Index(len(army.Agents))
	b.enlist(wave, 0)
	return nil
}

// Reinforce brings more agents, whose indices come in a Fielded event. With no agents, it just sets the reserves.
func (b *Battle) Reinforce(army Army) (Wave, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.entered {
		return 0, errNotEntered
	}
	if _, err := b.field(b.lastWave+1, army); err != nil {
		return 0, err
	}
	b.lastWave++
	return b.lastWave, nil
}

// Withdraw takes this client's agents off the field. A Removed event follows for each.
func (b *Battle) Withdraw(agents ...Index) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, index := range agents {
		if _, err := b.moverOf(index); err != nil {
			return err
		}
	}
	return b.tell(&wire.Withdraw{Agents: agents})
}

func (b *Battle) field(tag Wave, army Army) (*pendingWave, error) {
	wave := &pendingWave{at: b.clock.moment(time.Now())}
	message := &wire.Field{Wave: uint32(tag), Tick: uint32(wave.at.Tick), Reserves: uint32(clampInt32(max(army.Reserves, 0)))}
	for position, r := range army.Agents {
		if !r.Pose.Valid() {
			return nil, fmt.Errorf("agent %d of the army: %w", position, ErrBadPose)
		}
		if len(r.Visuals) > wire.MaxVisualsBytes || len(r.Weapons) > wire.MaxWeapons {
			return nil, fmt.Errorf("agent %d of the army has %d bytes of visuals and %d weapons; the limits are %d and %d",
				position, len(r.Visuals), len(r.Weapons), wire.MaxVisualsBytes, wire.MaxWeapons)
		}
		r.Weapons, r.Visuals = slices.Clone(r.Weapons), bytes.Clone(r.Visuals)
		wave.recruits = append(wave.recruits, r)
		message.Agents = append(message.Agents, wire.Agent{
			Kind: r.Kind, Tag: r.Tag, Health: clampInt32(r.Health), Weapons: r.Weapons,
			At: placementOf(&r.Pose), VisualsBytes: uint16(len(r.Visuals)),
		})
	}
	if err := b.tell(message); err != nil {
		return nil, err
	}
	if tag == 0 {
		b.conn.SetBurst(true)
	}
	b.waves[tag] = wave
	return wave, nil
}

// enlist makes a wave's agents this client's, under their indices.
func (b *Battle) enlist(wave *pendingWave, first Index) {
	for position, r := range wave.recruits {
		index := first + Index(position)
		m := &mover{index: index, pose: r.Pose}
		m.resampler.Add(&r.Pose, wave.at)
		b.addMover(m)
		wave.movers = append(wave.movers, m)
		b.agents[index] = &agent{announced: true, Agent: Agent{
			Index: index, Owner: b.client.id, Side: b.ticket.Side,
			Kind: r.Kind, Tag: r.Tag, Health: r.Health, Weapons: r.Weapons, Visuals: r.Visuals,
		}}
	}
	b.highestOwn = max(b.highestOwn, first+Index(len(wave.recruits)))
}

func (b *Battle) onFielded(m *wire.Fielded) {
	tag := Wave(m.Wave)
	wave := b.waves[tag]
	if wave == nil {
		return
	}
	if tag != 0 && m.Reason == "" {
		b.enlist(wave, m.First)
	}
	for _, hole := range m.Holes {
		b.forget(m.First + Index(hole.Position))
	}
	for _, enlisted := range wave.movers {
		if m.Reason != "" {
			b.forget(enlisted.index)
		} else if a := b.agents[enlisted.index]; a != nil && len(a.Visuals) > 0 {
			b.visualsDue = append(b.visualsDue, enlisted.index)
		}
	}
	if tag == 0 {
		b.entered = m.Reason == ""
		b.startSampling(tag) // the game has known these indices all along
		b.conn.SetBurst(true)
	}
	b.queue.push(Fielded{Wave: tag, First: m.First, Holes: m.Holes, Reason: m.Reason})
}

func (b *Battle) startSampling(tag Wave) {
	if wave := b.waves[tag]; wave != nil {
		for _, m := range wave.movers {
			m.sampling = true
		}
		delete(b.waves, tag)
	}
}

// sendVisuals hands visuals to the transport a few at a time, since an army's may exceed its queue.
func (b *Battle) sendVisuals() {
	const lookaheadBytes = 128 << 10
	for len(b.visualsDue) > 0 && b.conn.Backlog(netcode.Bulk) < lookaheadBytes {
		if a := b.agents[b.visualsDue[0]]; a != nil {
			_ = b.send(netcode.Bulk, &wire.Visuals{Agent: a.Index, Data: a.Visuals}) // fails only once the link has ended
		}
		b.visualsDue = b.visualsDue[1:]
	}
}

func placementOf(pose *Pose) wire.Placement {
	state := pose.Quantise()
	return wire.Placement{Position: state.Position, Yaw: state.Yaw, Pitch: state.Pitch}
}

func poseOf(place wire.Placement) Pose {
	state := motion.State{Position: place.Position, Yaw: place.Yaw, Pitch: place.Pitch}
	return state.Pose()
}

func clampInt32(value int) int32 { return int32(min(max(value, math.MinInt32), math.MaxInt32)) }
