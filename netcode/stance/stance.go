// Package stance is the stream of what agents wield and how they are animated, the same in both directions.
//
// Only an agent's newest stance matters, so it travels unreliably beside its movement. A Table holds
// each agent's State. One Sender per peer sends the parts that have changed, those of near agents
// first, and again if they are lost. A Reader unpacks them, and a Track keeps the newest of each.
package stance

import (
	"math"

	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// Part is one of the three parts of a stance, which change and travel apart: the two channels, and the hands.
type Part uint8

// The parts. A channel's is its number.
const (
	Hands     Part = 2
	partCount Part = 3
)

// Parts is a set of parts.
type Parts uint8

// All has every part.
const All Parts = 1<<partCount - 1

// Only returns the set of this part alone.
func (p Part) Only() Parts { return 1 << p }

// Has reports whether a part is in the set.
func (s Parts) Has(p Part) bool { return s&p.Only() != 0 }

// Animation is what a channel plays. A battle uses few, so a stream numbers them.
type Animation struct {
	Flags uint64
	Index int32
}

// Timing is how an animation runs, as far as an owner has seen it run.
type Timing struct {
	// DurationMs is 0 while it is not known.
	DurationMs uint16
	Loops      bool
}

// learn fills in what was not known.
func (t Timing) learn(other Timing) Timing {
	if t.DurationMs == 0 {
		t.DurationMs = other.DurationMs
	}
	t.Loops = t.Loops || other.Loops
	return t
}

// startSteps is the resolution of the progress with which an animation begins.
const startSteps = 64

// Value is one part of a stance, since a tick.
type Value struct {
	// Animation, Timing and Start are a channel's. Start is its progress at Began, in startSteps.
	Animation
	Timing
	Start uint8
	// MainHand and OffHand are the hands'.
	MainHand, OffHand uint8
	Began             motion.Tick
}

// Continues reports whether two values differ in no more than their times.
func (v *Value) Continues(other *Value) bool {
	return v.Animation == other.Animation && v.MainHand == other.MainHand && v.OffHand == other.OffHand
}

// State is a whole stance, by Part.
type State [partCount]Value

// StateOf returns a stance as one that begins at a tick.
func StateOf(stance *wire.Stance, began motion.Tick) (state State) {
	for i, channel := range stance.Channels {
		state[i] = Value{Animation: Animation{channel.Flags, channel.Animation}, Start: uint8(uint32(channel.Progress) * startSteps >> 16), Began: began}
	}
	state[Hands] = Value{MainHand: stance.MainHand, OffHand: stance.OffHand, Began: began}
	return state
}

// Differing returns the parts in which a stance differs by more than its progress.
func (s *State) Differing(stance *wire.Stance) (parts Parts) {
	for i := range stance.Channels {
		if channel := &stance.Channels[i]; s[i].Animation != (Animation{channel.Flags, channel.Animation}) {
			parts |= Part(i).Only()
		}
	}
	if s[Hands].MainHand != stance.MainHand || s[Hands].OffHand != stance.OffHand {
		parts |= Hands.Only()
	}
	return parts
}

// At returns the stance with the progress that it has at a moment.
func (s *State) At(moment motion.Moment, tickRateHz float64) wire.Stance {
	stance := wire.Stance{MainHand: s[Hands].MainHand, OffHand: s[Hands].OffHand}
	for i := range stance.Channels {
		v := &s[i]
		stance.Channels[i] = wire.Channel{Animation: v.Index, Flags: v.Flags, Progress: v.progress(moment.Since(v.Began) / tickRateHz)}
	}
	return stance
}

// progress stays at its start while the duration is not known.
func (v *Value) progress(elapsedS float64) uint16 {
	done := float64(v.Start) / startSteps
	if v.DurationMs > 0 {
		done += max(elapsedS, 0) * 1000 / float64(v.DurationMs)
	}
	if v.Loops {
		done -= math.Floor(done)
	}
	return uint16(min(done*(1<<16), math.MaxUint16))
}
