package battle

import (
	"math"

	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// mover is an agent's movement as the server knows it.
type mover struct {
	accepted motion.Sample
	// streamed is false while accepted is only the spawn, which the owner does not vouch for as a rest.
	streamed bool
	// epoch is what samples must bear. It is ahead of accepted's while a correction is on its way.
	epoch uint8
	kind  wire.Kind
	// The allowance left over at the accepted sample.
	spareRunM, spareClimbM float64
	history                history
}

func (v *mover) startAt(sample motion.Sample, spareM float64) {
	*v = mover{accepted: sample, spareRunM: spareM, spareClimbM: spareM}
	v.history.latest.set(&sample)
}

func (v *mover) placement() wire.Placement {
	return wire.Placement{Position: v.accepted.Position, Yaw: v.accepted.Yaw, Pitch: v.accepted.Pitch}
}

func (b *Battle) speedPerTick(a *agent) float64 {
	if a.kind == wire.Horse {
		return b.perTick(b.rules.HorseSpeedMPerS)
	}
	return b.perTick(b.rules.FootSpeedMPerS)
}

// lastSeen returns the latest tick at which the agent is known to have been at its accepted position.
func (a *agent) lastSeen() motion.Tick {
	if a.streamed && a.accepted.Resting() && a.epoch == a.accepted.Epoch {
		return motion.Later(a.accepted.Tick, a.owner.restingThrough)
	}
	return a.accepted.Tick
}

func (b *Battle) move(a *agent, sample *motion.Sample) {
	sample.Tick = b.bounded(sample.Tick)
	if sample.Epoch != a.epoch || sample.Tick.Since(a.accepted.Tick) <= 0 {
		return
	}
	since := a.lastSeen()
	if sample.Tick.Since(since) <= 0 {
		since = sample.Tick.Add(-1)
	}
	ticks, speed := float64(sample.Tick.Since(since)), b.speedPerTick(a)
	from, to := a.accepted.Position.Metres(), sample.Position.Metres()
	east, north, climbM := to.X-from.X, to.Y-from.Y, to.Z-from.Z
	runM := math.Sqrt(east*east + north*north)
	mayRunM, mayClimbM := a.spareRunM+speed*ticks, a.spareClimbM+speed*ticks

	f := b.checkBounds(sample.Position)
	switch mayFallM := b.rules.ShiftM + b.perTick(b.rules.FallSpeedMPerS)*ticks; {
	case f.reason != "":
	case runM > mayRunM:
		f = fault{wire.ReasonTooFast, runM, mayRunM}
	case climbM > mayClimbM:
		f = fault{wire.ReasonTooSteep, climbM, mayClimbM}
	case -climbM > mayFallM:
		f = fault{wire.ReasonTooSteep, -climbM, mayFallM}
	}
	switch {
	case f.reason == "":
		a.spareRunM, a.spareClimbM = min(mayRunM-runM, b.rules.ShiftM), min(mayClimbM-max(climbM, 0), b.rules.ShiftM)
	case b.rules.Mode == Observe:
		b.passes(a.owner, f.of(wire.OfMove, a.owner.indexOf(a), sample.Tick))
		a.spareRunM, a.spareClimbM = b.rules.ShiftM, b.rules.ShiftM
	default:
		b.correct(a, f, sample.Tick)
		return
	}
	if b.rules.Mode == Enforce {
		limitVelocity(&sample.Velocity, speed, b.perTick(b.rules.FallSpeedMPerS))
	}
	if since != a.accepted.Tick {
		a.history.record(&motion.Sample{State: a.accepted.State, Tick: since}, b.historyTicks)
	}
	a.accepted, a.streamed = *sample, true
	a.history.record(sample, b.historyTicks)
	b.table.Set(a.slot, sample)
}

func (b *Battle) checkBounds(p motion.Point) fault {
	farthest := max(max(int64(p[0]), -int64(p[0])), max(int64(p[1]), -int64(p[1])), max(int64(p[2]), -int64(p[2])))
	return exceeds(wire.ReasonOutOfBounds, float64(farthest)/motion.StepsPerMetre, b.rules.BoundsM)
}

func (b *Battle) correct(a *agent, f fault, at motion.Tick) {
	// The rest that led up to the refused move must not become allowance for the next try.
	a.accepted.Tick = a.lastSeen()
	a.epoch++
	index := a.owner.indexOf(a)
	b.report(a.owner, f.of(wire.OfMove, index, at))
	a.owner.send(&wire.Correction{
		Agent: index, Epoch: a.epoch, To: a.placement(), Tick: uint32(at),
		Reason: f.reason, Value: f.value, Limit: f.limit,
	})
}

// limitVelocity keeps viewers from predicting an agent to where it may not go.
func limitVelocity(velocity *[3]int16, speedMPerTick, fallMPerTick float64) {
	const unitsPerM = motion.StepsPerMetre * motion.RateDivisor
	limit, x, y := speedMPerTick*unitsPerM, float64(velocity[0]), float64(velocity[1])
	if squared := x*x + y*y; squared > limit*limit {
		scale := limit / math.Sqrt(squared)
		velocity[0], velocity[1] = int16(x*scale), int16(y*scale)
	}
	if z := float64(velocity[2]); z > limit {
		velocity[2] = int16(limit)
	} else if z < -fallMPerTick*unitsPerM {
		velocity[2] = int16(-fallMPerTick * unitsPerM)
	}
}
