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
	"github.com/battlesync/battlesync/netcode/stance"
	"github.com/battlesync/battlesync/netcode/wire"
)

// Recruit is an agent that this client brings into a battle.
type Recruit struct {
	Kind Kind
	// Troop is the ID that the result counts it under.
	Troop string
	// Tag is the game's own number for the agent. Others get it as it is.
	Tag uint32
	// MaxHealth matters only if it is above Health.
	Health, MaxHealth int
	// Hero agents are wounded where others are killed.
	Hero bool
	// Weapons are by slot, five at most.
	Weapons []Weapon
	Stance  Stance
	// Mounted agents start on the horse at the position Mount of the same army.
	Mounted bool
	Mount   int
	// Visuals are opaque, and 16 KB at most. Others may get them some time after the agent.
	Visuals []byte
	Pose    Pose
}

// Army is a roster or a wave.
type Army struct {
	Agents []Recruit
	// Reserves is how many more agents the party has to come. A side that has any is not beaten.
	Reserves int
	// Party is the NPC party that a wave is for, or 0 for the player's own.
	Party PartyID
	// Troops take the place of Reserves, for Enter and FieldLord. The server keeps them, and calls for them by Mustered events.
	Troops []Reserve
	// Muster is that of the Mustered event which this wave answers.
	Muster Muster
}

// Wave tells which call a Fielded event answers. Enter's is 0.
type Wave uint32

type pendingWave struct {
	message  *wire.Field
	recruits []Recruit
	at       motion.Moment
	answered bool
	enlisted []*agent
}

// Enter brings the player's own first agents, which get the indices 0 to n-1, and starts
// its view of the others'. The army may be empty. It says that the scene has loaded.
func (b *Battle) Enter(army Army) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.entered || b.enteredBefore || army.Party != 0 {
		return errors.New("only the player's own party can enter, and only once; see Reinforce and Resume")
	}
	b.nextWave = 0
	tag, err := b.field(army, &wire.Field{})
	if err != nil {
		return err
	}
	b.entered, b.nextIndex = true, Index(len(army.Agents))
	b.conn.SetBurst(true)
	b.enlist(b.waves[tag], 0)
	return nil
}

// Ready says that the player has placed its troops. They can be hurt once the fighting has begun.
func (b *Battle) Ready() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.checkPlaying(); err != nil {
		return err
	}
	b.ready = true
	b.sendRelocations() // while they are still allowed
	return b.tell(&wire.Ready{})
}

// Reinforce brings more agents, whose indices come in a Fielded event. With no agents, it just sets the reserves.
func (b *Battle) Reinforce(army Army) (Wave, error) {
	return b.reinforce(army, &wire.Field{Party: army.Party})
}

// FieldLord brings an NPC lord's party onto a side that this client leads; see Stage.
// A lord can be fielded once. The party's ID comes in the Fielded event.
func (b *Battle) FieldLord(lord string, side Side, army Army) (Wave, error) {
	if lord == "" {
		return 0, errors.New("the lord needs an ID")
	}
	return b.reinforce(army, &wire.Field{Lord: lord, Side: side})
}

func (b *Battle) reinforce(army Army, message *wire.Field) (Wave, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.checkPlaying(); err != nil {
		return 0, err
	}
	if b.nextWave == 0 {
		return 0, errors.New("wait for CaughtUp after Resume")
	}
	return b.field(army, message)
}

// Withdraw takes this client's agents off the field as survivors. A Removed event follows for each.
func (b *Battle) Withdraw(agents ...Index) error { return b.withdraw(agents, false) }

// Rout is Withdraw for agents that have fled.
func (b *Battle) Rout(agents ...Index) error { return b.withdraw(agents, true) }

func (b *Battle) withdraw(agents []Index, routed bool) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	var living []Index
	for _, index := range agents {
		if m, err := b.moverOf(index); err != nil {
			return err
		} else if m != nil {
			living = append(living, index)
		}
	}
	for _, index := range living {
		b.withdrawals[index] = routed
	}
	return b.tell(&wire.Withdraw{Agents: living, Routed: routed})
}

// Retreat withdraws a party's agents and reserves: the player's own with 0, or an NPC party
// that it owns. The player goes on watching. A side has retreated when its last party has.
func (b *Battle) Retreat(party PartyID) error { return b.retreat(wire.Retreat{Party: party}) }

// Surrender is Retreat with another reason in the result.
func (b *Battle) Surrender(party PartyID) error {
	return b.retreat(wire.Retreat{Party: party, Surrender: true})
}

func (b *Battle) retreat(request wire.Retreat) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.checkPlaying(); err != nil {
		return err
	}
	if !slices.Contains(b.retreats, request) {
		b.retreats = append(b.retreats, request)
	}
	return b.tell(&request)
}

func (b *Battle) field(army Army, message *wire.Field) (Wave, error) {
	tag, wave := b.nextWave, &pendingWave{message: message, at: b.clock.moment(time.Now())}
	message.Wave, message.Tick, message.Reserves = uint32(tag), uint32(wave.at.Tick), uint32(clampInt32(max(army.Reserves, 0)))
	message.Troops, message.Muster = slices.Clone(army.Troops), uint32(army.Muster)
	ridden := map[int]bool{}
	for position, r := range army.Agents {
		declared, err := declare(&r, army.Agents, ridden)
		if err != nil {
			return 0, fmt.Errorf("agent %d of the army: %w", position, err)
		}
		wave.recruits, message.Agents = append(wave.recruits, r), append(message.Agents, declared)
	}
	if data, err := b.codec.Encode(message); err == nil && len(data) > wire.MaxSceneMessageBytes {
		return 0, fmt.Errorf("the army takes %d bytes, above the limit of %d; send it in waves", len(data), wire.MaxSceneMessageBytes)
	}
	if err := b.tell(message); err != nil {
		return 0, err
	}
	b.waves[tag] = wave
	b.nextWave++
	return tag, nil
}

// declare also gives the recruit its own copies of what the game may change.
func declare(r *Recruit, army []Recruit, ridden map[int]bool) (wire.Agent, error) {
	switch {
	case !r.Pose.Valid():
		return wire.Agent{}, ErrBadPose
	case len(r.Visuals) > wire.MaxVisualsBytes || len(r.Weapons) > wire.MaxWeapons:
		return wire.Agent{}, fmt.Errorf("it has %d bytes of visuals and %d weapons; the limits are %d and %d",
			len(r.Visuals), len(r.Weapons), wire.MaxVisualsBytes, wire.MaxWeapons)
	case r.Mounted && (r.Kind != Foot || r.Mount < 0 || r.Mount >= len(army) || army[r.Mount].Kind != Horse || ridden[r.Mount]):
		return wire.Agent{}, fmt.Errorf("it cannot ride agent %d: that takes a man, and a free horse of the same army", r.Mount)
	}
	r.Weapons, r.Visuals = slices.Clone(r.Weapons), bytes.Clone(r.Visuals)
	declared := wire.Agent{
		Kind: r.Kind, Troop: r.Troop, Tag: r.Tag, Health: clampInt32(r.Health), MaxHealth: clampInt32(r.MaxHealth), Hero: r.Hero,
		Weapons: r.Weapons, Stance: r.Stance, At: placementOf(&r.Pose), VisualsBytes: uint16(len(r.Visuals)),
	}
	if r.Mounted {
		ridden[r.Mount], declared.Mount = true, uint32(r.Mount)+1
	}
	return declared, nil
}

// enlist makes a wave's agents this client's, under their indices.
func (b *Battle) enlist(wave *pendingWave, first Index) {
	for position, r := range wave.recruits {
		a := &agent{announced: true, lastPose: r.Pose, inScene: r.Pose, Agent: Agent{Index: first + Index(position), Owner: b.self, Side: b.ticket.Side, Visuals: r.Visuals}}
		if early := b.agents[a.Index]; early != nil && !early.announced { // it has changed hands already, and its movement came first
			a.track, a.heardAt, early.gone = early.track, early.heardAt, true
			a.stanceTrack, a.heldChanges = early.stanceTrack, early.heldChanges
		}
		a.describe(&wave.message.Agents[position])
		a.Stance, a.newest = r.Stance, stance.StateOf(&r.Stance, wave.at.Tick)
		b.agents[a.Index], wave.enlisted = a, append(wave.enlisted, a)
		b.addMover(&mover{index: a.Index, pose: r.Pose}, a)
		a.mover.resampler.Add(&r.Pose, wave.at)
		a.mover.startStopwatches(stance.All, time.Now())
	}
	for position, r := range wave.recruits {
		if rider := wave.enlisted[position]; r.Mounted {
			rider.setRide(wave.enlisted[r.Mount], true, wave.at.Tick)
			rider.mover.ride(rider.horse, wave.at)
		}
	}
	b.highestOwn = max(b.highestOwn, first+Index(len(wave.recruits)))
}

func (b *Battle) onFielded(m *wire.Fielded) {
	tag := Wave(m.Wave)
	wave := b.waves[tag]
	if wave == nil || wave.answered {
		return
	}
	wave.answered = true
	if tag != 0 && m.Reason == "" {
		b.enlist(wave, m.First)
	}
	for _, hole := range m.Holes {
		b.forget(m.First + Index(hole.Position))
	}
	for _, a := range wave.enlisted {
		if m.Reason != "" {
			b.forget(a.Index)
			continue
		}
		if party, known := b.parties[m.Party]; known && a.mover != nil {
			a.Side, a.mover.tenure = party.Side, party.Tenure
		}
		a.Party = m.Party
		if a.mover != nil {
			a.mover.party = m.Party
		}
		b.queueVisuals(a)
	}
	if tag == 0 {
		b.entered, b.isRostered = m.Reason == "", m.Reason == ""
		b.startSampling(tag) // the game has known these indices all along
	}
	if tag == 0 || wave.message.Lord != "" || wave.message.Muster != 0 && b.stage.Phase < Fighting {
		b.conn.SetBurst(true)
	}
	b.queue.push(Fielded{Wave: tag, Party: m.Party, First: m.First, Holes: m.Holes, Reason: m.Reason})
}

func (b *Battle) startSampling(tag Wave) {
	if wave := b.waves[tag]; wave != nil && wave.answered {
		for _, a := range wave.enlisted {
			if a.mover != nil && !a.mover.acquired {
				a.mover.sampling = true
			}
		}
		delete(b.waves, tag)
	}
}

// queueVisuals queues an agent's once on each connection.
func (b *Battle) queueVisuals(a *agent) {
	if len(a.Visuals) > 0 && a.visualsQueuedOn != b.connections {
		a.visualsQueuedOn, b.visualsDue = b.connections, append(b.visualsDue, a.Index)
	}
}

// sendVisuals hands visuals to the transport a few at a time, since an army's may exceed its queue.
func (b *Battle) sendVisuals() {
	const lookaheadBytes = 128 << 10
	for b.live && len(b.visualsDue) > 0 && b.conn.Backlog(netcode.Bulk) < lookaheadBytes {
		if a := b.agents[b.visualsDue[0]]; a != nil {
			_ = b.send(netcode.Bulk, &wire.Visuals{Agent: a.Index, Data: a.Visuals}) // checked when it was fielded
			b.npcVisualsInFlight = b.npcVisualsInFlight || b.isNPC(a)
		}
		b.visualsDue = b.visualsDue[1:]
	}
}

func placementOf(pose *Pose) wire.Placement {
	state := pose.Quantise()
	return wire.Placement{Position: state.Position, Yaw: state.Yaw, Pitch: state.Pitch}
}

func poseOf(placement wire.Placement) Pose {
	state := motion.State{Position: placement.Position, Yaw: placement.Yaw, Pitch: placement.Pitch}
	return state.Pose()
}

func clampInt32(value int) int32 { return int32(min(max(value, math.MinInt32), math.MaxInt32)) }
