package battle

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// The changes of health that no action leads to.
const (
	bodySizeM = 2

	minChargeMPerS = 1.5
	chargeReachM   = 4
	// One horse hurts the same victim once in chargeSpan, and so many victims in all.
	chargeSpan       = 300 * time.Millisecond
	maxChargeVictims = 8

	minFallM             = 1
	fallSpan             = 3 * time.Second
	fallsPerS, fallBurst = 2, 2
	gravityMPerS2        = 9.81

	// harmBurstS of HarmPerS may come at once.
	harmBurstS = 2

	healReachM = 50
	healBurstS = 5
)

type charge struct {
	victim struck
	at     motion.Tick
}

func (p *pastPosition) groundSpeedMPerTick() float64 {
	sum := 0.0
	for _, rate := range p.velocity[:2] {
		sum += float64(rate) * float64(rate)
	}
	return math.Sqrt(sum) / (motion.StepsPerMetre * motion.RateDivisor)
}

func (b *Battle) checkCharge(w *blow) fault {
	horse := w.attacker
	if horse.kind != wire.Horse {
		return fault{reason: wire.ReasonNoCharge}
	}
	// A horse that has not been heard of for a while may have set off since. An action's location says nothing of its speed.
	_, unseenTicks := horse.whereabouts(w.at)
	fastest := 0.0
	horse.history.since(w.at.Add(-b.ticks(maxRewind)), func(p *pastPosition) { fastest = max(fastest, p.groundSpeedMPerTick()) })
	if speed := fastest * float64(b.tickRateHz); speed < minChargeMPerS*b.time.slowest && unseenTicks < b.ticks(maxRewind/2) && horse.streamed && !w.blind {
		return fault{wire.ReasonNoCharge, speed, minChargeMPerS}
	}
	horse.charges = slices.DeleteFunc(horse.charges, func(c charge) bool {
		return float64(w.at.Since(c.at))*b.scaleSince(w.member, c.at, w.at) >= float64(b.ticks(chargeSpan))
	})
	if slices.ContainsFunc(horse.charges, func(c charge) bool { return c.victim == b.nameOf(w) }) {
		return fault{reason: wire.ReasonDuplicate}
	}
	f := cmp.Or(
		exceeds(wire.ReasonTooManyHit, float64(len(horse.charges)+1), maxChargeVictims),
		exceeds(wire.ReasonOverDamage, float64(w.Damage), float64(b.rules.MaxChargeDamage)),
		b.checkReach(b.standpointOfAttacker(w), w.target, w.sight, chargeReachM),
	)
	if f.reason == "" {
		horse.charges = append(horse.charges, charge{b.nameOf(w), w.at})
	}
	return f
}

// checkFall takes a fall that it cannot see for harm from the surroundings, where that is allowed.
func (b *Battle) checkFall(w *blow) fault {
	if f := b.checkDrop(w); f.reason == "" || b.rules.HarmPerS == 0 {
		return cmp.Or(f, b.checkDamage(w, b.rules.MaxDamage))
	}
	return b.checkHarm(w)
}

// checkHarm can only bound it: the server does not know where water or fire is.
func (b *Battle) checkHarm(w *blow) fault {
	if b.rules.HarmPerS == 0 {
		return fault{reason: wire.ReasonNotAllowed}
	}
	return cmp.Or(b.spend(w.member, &w.attacker.harm, w.at, b.rules.HarmPerS, harmBurstS*max(b.rules.HarmPerS, 1)), b.checkDamage(w, b.rules.MaxDamage))
}

// checkDrop wants a loss of height in the last seconds, seen or possible. Coming off a horse is one.
func (b *Battle) checkDrop(w *blow) fault {
	a := w.attacker
	body := a.bodyAt(w.at)
	lowest, highest, fastest := math.Inf(1), math.Inf(-1), 0.0
	body.history.since(w.at.Add(-b.ticks(fallSpan)), func(p *pastPosition) {
		z := p.position.Metres().Z
		lowest, highest = min(lowest, z), max(highest, z)
		fastest = max(fastest, -float64(p.velocity[2])/(motion.StepsPerMetre*motion.RateDivisor))
	})
	_, unseenTicks := body.whereabouts(w.at)
	unseenS := b.seconds(unseenTicks + 1)
	dropM := highest - lowest + fastest*float64(unseenTicks+1) + gravityMPerS2*unseenS*unseenS/2
	if thrown := a.horse != nil && !a.mounted && w.at.Since(a.dismountedAt) < b.ticks(newsSpan); dropM < minFallM && !thrown && !w.blind {
		return fault{wire.ReasonNoFall, dropM, minFallM}
	}
	return b.spend(w.member, &a.falls, w.at, fallsPerS, fallBurst)
}

func (b *Battle) checkHealing(w *blow) fault {
	if f := b.checkReach(b.standpointOf(w.attacker, w.at), w.target, w.sight, healReachM); f.reason != "" {
		return f
	}
	// The server's own clock, since several members may heal one agent.
	if perS := b.rules.HealPerS; perS == 0 || !w.agent.healing.take(float64(w.Damage), b.now, b.perTick(perS)*b.scaleSince(w.member, w.agent.healing.at, b.now), healBurstS*perS) {
		return fault{wire.ReasonOverHealing, float64(w.Damage), perS}
	}
	return fault{}
}
