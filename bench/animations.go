package bench

import (
	"math"
	"math/rand/v2"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/standin"
)

// How agents are animated in warfare.
const (
	fightingChangesPerS, idleChangesPerS = 2.5, 0.5
	animationCount                       = 48
	// Most changes are of the upper body's channel. A few put the shield away or take it up.
	lowerBodyShare, handsShare = 0.25, 0.01

	// stanceLeewayS is how far from the moment shown an animation may have been the true one.
	stanceLeewayS = 0.1
	// rememberedStances cover the longest display delay.
	rememberedStances = 16
)

// animation is one of the game's. It is played with either of two sets of flags.
type animation struct {
	index     int32
	flags     [2]uint64
	durationS float64
}

var animations = func() (list [animationCount]animation) {
	random := rand.New(rand.NewPCG(1, 1))
	for i := range list {
		list[i] = animation{random.Int32N(4500), [2]uint64{random.Uint64(), random.Uint64()}, standin.Between(random, 0.4, 2.5)}
	}
	return list
}()

// animator is a soldier's animations: those that play, and those that did.
type animator struct {
	progress, perS [2]float64
	// changeIn runs down at the rate of changes.
	changeIn float64
	changes  int
	played   [rememberedStances]timedStance
}

type timedStance struct {
	sinceS float64
	client.Stance
}

// animate runs a soldier's animations on, as the engine does on every frame, and starts another when it is time.
func (s *soldier) animate(f *fight, stepS float64) {
	a, perS := &s.animator, idleChangesPerS
	if s.fights(f.nowS) {
		perS = fightingChangesPerS
	}
	a.changeIn -= perS * f.options.stanceRate() * stepS
	switch {
	case a.changes == 0:
		s.play(f, 0)
		s.play(f, 1)
		a.changeIn = f.random.Float64()
	case a.changeIn <= 0:
		channel := 1
		if f.random.Float64() < lowerBodyShare {
			channel = 0
		}
		if s.Kind == client.Foot && f.random.Float64() < handsShare {
			s.Stance.OffHand ^= shieldSlot + 1
		}
		s.play(f, channel)
		a.changeIn = max(a.changeIn, -1) + standin.Between(f.random, 0.3, 1.7)
		f.tally.stancesSent++
	}
	for i := range a.progress {
		_, a.progress[i] = math.Modf(a.progress[i] + a.perS[i]*stepS)
		s.Stance.Channels[i].Progress = uint16(a.progress[i] * math.MaxUint16)
	}
}

func (s *soldier) play(f *fight, channel int) {
	a, playing := &s.animator, &s.Stance.Channels[channel]
	next := &animations[f.random.IntN(animationCount)]
	for next.index == playing.Animation {
		next = &animations[f.random.IntN(animationCount)]
	}
	*playing = client.Channel{Animation: next.index, Flags: next.flags[f.random.IntN(len(next.flags))]}
	a.progress[channel], a.perS[channel] = 0, 1/next.durationS
	a.played[a.changes%rememberedStances] = timedStance{f.nowS, withoutProgress(s.Stance)}
	a.changes++
}

func withoutProgress(stance client.Stance) client.Stance {
	stance.Channels[0].Progress, stance.Channels[1].Progress = 0, 0
	return stance
}

// hadStance reports whether a stance was a soldier's within stanceLeewayS of a time.
func (a *animator) hadStance(stance client.Stance, atS float64) bool {
	for change := a.changes - 1; change >= max(a.changes-rememberedStances, 0); change-- {
		then := &a.played[change%rememberedStances]
		if then.sinceS <= atS+stanceLeewayS && then.Stance == stance {
			return true
		}
		if then.sinceS <= atS-stanceLeewayS {
			break
		}
	}
	return false
}
