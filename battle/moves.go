package battle

import (
	"math"

	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/stance"
	"github.com/battlesync/battlesync/netcode/wire"
)

// mover is an agent's movement as the server knows it.
type mover struct {
	accepted motion.Sample
	// streamed is false while accepted is the server's own, which the owner does not vouch for as a rest.
	streamed bool
	// restored is set while accepted is a saved position, which may be seconds old.
	restored bool
	// epoch is what samples must bear. It is ahead of accepted's while a correction is on its way.
	epoch uint8
	// jumps is added to the epoch that viewers get, so that they do not interpolate across a placement.
	jumps uint8
	kind  wire.Kind
	// spentThrough is the tick up to which time has been turned into allowance, or spent at rest.
	spentThrough motion.Tick
	// The allowance left over at the accepted sample.
	spareRunM, spareClimbM float64
	history                history
	// leeway is what it has used of leewayM, and lostDeck the last that was removed from under it, or nil.
	leeway   bucket
	lostDeck *object
	// onLostDeck holds until its owner says where it is in the scene, as of ashoreAt.
	onLostDeck bool
	ashoreAt   motion.Tick
	// lastOnDeck is where it stood before it last left a deck, at leftDeckAt.
	lastOnDeck motion.Point
	leftDeckAt motion.Tick
	// wasPutOnFoot holds from when the server has taken him off a horse until his owner says where he is.
	wasPutOnFoot bool
	// waiting is a sample that came ahead of the clock, or of the mounting or dismounting that it follows.
	waiting *motion.Sample
}

func (v *mover) startAt(sample motion.Sample, spareM float64, log *positionLog) {
	*v = mover{accepted: sample, spentThrough: sample.Tick, spareRunM: spareM, spareClimbM: spareM, history: history{log: log}}
	v.history.latest.set(&sample, sample.Tick)
}

// restartStream readies an agent for an upload that knows nothing of the last.
func (a *agent) restartStream() {
	a.received, a.stanceTrack, a.waiting, a.streamed = motion.Track{}, stance.Track{}, nil, false
	a.jumps, a.epoch, a.accepted.Epoch = a.jumps+a.accepted.Epoch, 0, 0
}

// position is the accepted one of the agent, or of its horse.
func (a *agent) position() motion.Point {
	if a.mounted {
		return a.horse.accepted.Position
	}
	return a.accepted.Position
}

func (a *agent) placement() wire.Placement {
	yaw := a.accepted.Yaw
	if a.accepted.Riding() {
		yaw = (yaw + a.horse.accepted.Yaw) % motion.YawSteps
	}
	return wire.Placement{Position: a.position(), Yaw: yaw, Pitch: a.accepted.Pitch}
}

// gait is the most that the agent can cover in a tick of battle time just now.
func (b *Battle) gait(a *agent) float64 {
	if a.kind == wire.Horse {
		return b.perTick(b.rules.HorseSpeedMPerS)
	}
	if a.horse != nil && (a.mounted || b.time.least(a.dismountedAt, a.spentThrough) < float64(b.ticks(thrownSpan))) {
		return b.perTick(max(b.rules.HorseSpeedMPerS, b.rules.FootSpeedMPerS))
	}
	return b.perTick(b.rules.FootSpeedMPerS)
}

// speedPerTick is the most that it can lately have covered in one of the scene's ticks.
func (b *Battle) speedPerTick(a *agent) float64 { return b.gait(a) * b.time.fastest }

// lastSeen returns the latest tick at which the agent is known to have been at its accepted position.
func (a *agent) lastSeen() motion.Tick {
	if a.streamed && a.accepted.Resting() && a.epoch == a.accepted.Epoch {
		return motion.Later(a.spentThrough, a.owner.restingThrough)
	}
	return a.spentThrough
}

func (b *Battle) retryMove(a *agent) {
	if sample := a.waiting; sample != nil {
		a.waiting = nil
		b.move(a, *sample)
	}
}

func (b *Battle) move(a *agent, sample motion.Sample) {
	if a.lostDeck != nil && sample.Tick == a.accepted.Tick { // the sample that put him ashore has taken this one's tick
		sample.Tick++
	}
	if a.wasPutOnFoot && sample.Resting() && !sample.Riding() { // a rest that began before then still holds, and will not be sent again
		sample.Tick = motion.Later(sample.Tick, a.accepted.Tick+1)
	}
	if sample.Epoch != a.epoch || sample.Tick.Since(a.accepted.Tick) <= 0 {
		return
	}
	at := b.bounded(sample.Tick)
	if early := at.Since(a.accepted.Tick) <= 0; early || sample.Riding() != a.mounted {
		if early && a.waiting == nil {
			b.upload.early = append(b.upload.early, a)
		}
		if sample.Riding() && !a.mounted { // its owner no longer vouches for a rest on foot, and the mounting may be refused
			a.spentThrough, a.streamed = a.lastSeen(), false
		}
		a.waiting = new(sample)
		return
	}
	sample.Tick, a.waiting = at, nil
	if a.mounted {
		sample.Ride(b.scenePoint(a.position()))
		b.accept(a, &sample)
		return
	}
	if !b.leaveRemovedDeck(a, &sample) && a.onLostDeck {
		a.onLostDeck, a.ashoreAt = false, sample.Tick
	}
	since := a.lastSeen()
	f, spareRunM, spareClimbM := b.checkMove(a, &sample, since)
	jumps := false
	if f.reason != "" || a.party.info.Deploying {
		f, jumps = b.judgePlacement(a, sample.Position, since, f)
	}
	excused := b.excuseCrossing(a, sample.Position, f)
	if excused {
		f, jumps = fault{}, true
	}
	corrects := b.corrects(a, f)
	if f.reason != "" {
		refusal := f.of(wire.OfMove, a.owner.indexOf(a), at)
		refusal.Observed = !corrects
		b.report(a.owner, refusal).To = b.scenePoint(sample.Position)
		if !corrects {
			a.owner.send(&refusal)
		}
	}
	if corrects {
		a.owner.send(new(b.correct(a, f, at)))
		return
	}
	if f.reason == "" && jumps {
		a.jumps++
	}
	if b.rules.Mode == Enforce {
		limitVelocity(&sample.Velocity, b.speedPerTick(a), b.perTick(b.rules.FallSpeedMPerS)*b.time.fastest)
	}
	keepInBand(&sample)
	a.spareRunM, a.spareClimbM = spareRunM, spareClimbM
	b.arrive(a, &sample, since)
	if a.owner.isFromSolitude(sample.Tick) {
		a.streamed = false
	}
}

// checkMove also returns the allowance that is left over.
func (b *Battle) checkMove(a *agent, sample *motion.Sample, since motion.Tick) (f fault, spareRunM, spareClimbM float64) {
	ticks, speed := b.time.most(since, sample.Tick), b.gait(a)
	from, to, carriedM := a.accepted.Position.Metres(), sample.Position.Metres(), 0.0
	if a.accepted.Position.Deck() != sample.Position.Deck() {
		crossed := b.compareDecks(a, to, since, sample.Tick, a.spareRunM+speed*ticks)
		from, to, carriedM = crossed.from, crossed.to, crossed.carriedM
	}
	east, north, climbM := to.X-from.X, to.Y-from.Y, to.Z-from.Z
	runM := math.Sqrt(east*east + north*north)
	mayRunM, mayClimbM := a.spareRunM+speed*ticks+carriedM, a.spareClimbM+speed*ticks+carriedM

	f = b.checkFooting(sample.Position)
	switch mayFallM := max(a.spareClimbM, b.rules.ShiftM) + b.perTick(b.rules.FallSpeedMPerS)*ticks + carriedM; {
	case f.reason != "":
	case runM > mayRunM:
		f = fault{wire.ReasonTooFast, runM, mayRunM}
	case climbM > mayClimbM:
		f = fault{wire.ReasonTooSteep, climbM, mayClimbM}
	case -climbM > mayFallM:
		f = fault{wire.ReasonTooSteep, -climbM, mayFallM}
	default:
		return f, min(mayRunM-runM, b.rules.ShiftM), min(mayClimbM-max(climbM, 0), b.rules.ShiftM)
	}
	return f, b.rules.ShiftM, b.rules.ShiftM
}

// arrive accepts a sample of an agent that is not riding, which was last seen at since.
func (b *Battle) arrive(a *agent, sample *motion.Sample, since motion.Tick) {
	if since.Since(a.history.latest.tick) > 0 && sample.Tick.Since(since) > 0 {
		a.history.record(&motion.Sample{State: a.accepted.State, Tick: since}, b.now)
	}
	a.spentThrough = motion.Later(a.spentThrough, motion.Later(since, sample.Tick))
	a.history.record(sample, b.now)
	a.restored = false
	b.noteBoarding(a, sample)
	b.accept(a, sample)
}

func (b *Battle) accept(a *agent, sample *motion.Sample) {
	a.accepted, a.streamed, a.wasPutOnFoot = *sample, true, false
	sample.Epoch += a.jumps
	b.table.Set(a.slot, sample)
	if sample.Position.Deck() != 0 {
		b.table.Locate(a.slot, b.scenePoint(sample.Position))
	}
}

// freeze makes an agent that has no owner stand still.
func (b *Battle) freeze(a *agent) {
	sample := a.accepted
	sample.Tick, sample.Velocity, sample.YawRate = motion.Later(b.now, sample.Tick+1), [3]int16{}, 0
	if sample.Riding() {
		b.accept(a, &sample)
	} else {
		sample.Input = [2]int8{}
		b.arrive(a, &sample, a.spentThrough)
	}
	a.streamed = false
}

func (b *Battle) checkBounds(p motion.Point) fault {
	return exceeds(wire.ReasonOutOfBounds, farthestM(p), b.rules.BoundsM)
}

// farthestM is a point's distance from the origin along any one axis.
func farthestM(p motion.Point) float64 {
	return float64(max(int64(p[0]), -int64(p[0]), int64(p[1]), -int64(p[1]), int64(p[2]), -int64(p[2]))) / motion.StepsPerMetre
}

// correct returns what to tell the owner of an agent that must go back.
func (b *Battle) correct(a *agent, f fault, at motion.Tick) wire.Correction {
	// The rest that led up to the refused move must not become allowance for the next try.
	a.spentThrough = a.lastSeen()
	a.epoch++
	return wire.Correction{Agent: a.owner.indexOf(a), Epoch: a.epoch, To: a.placement(), Tick: uint32(at), Reason: f.reason, Value: f.value, Limit: f.limit}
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
