package battle

import (
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// objectPart is an object's position or its rotation, as the server knows it.
//
// An object is never sent back. One that carries agents and goes too fast stays where
// it was, for everybody else, until it could have got to where its owner has it.
type objectPart struct {
	accepted motion.Sample
	slot     motion.Slot
	history  history
	received motion.Track
	// sampledAt is the tick of the newest sample that the stream has brought.
	sampledAt motion.Tick
	// streamed, spentThrough and spareM are as for an agent.
	streamed     bool
	spentThrough motion.Tick
	spareM       float64
	// waiting is the newest sample, if it is ahead of the clock or of the speed limit.
	waiting *motion.Sample
	// leeway is what it has used of leewayM.
	leeway bucket
	// refused is set once its owner has been told, until a sample is accepted as it comes.
	refused bool
	// restored is as for an agent.
	restored bool
}

func (p *objectPart) startAt(sample motion.Sample, b *Battle) {
	*p = objectPart{accepted: sample, slot: b.table.Add(sample), history: history{log: &b.positions}, sampledAt: sample.Tick, spentThrough: sample.Tick, spareM: b.binding().ShiftM}
	p.history.latest.set(&sample, sample.Tick)
}

// wasSteeredAt reports whether its owner's game had begun to simulate it by a tick.
func (o *object) wasSteeredAt(tick motion.Tick) bool {
	return o.Tenure == 1 || o.takenUp && tick.Since(o.takenUpAt) >= 0
}

// isStreamedTo includes a new owner until its game has taken the object up, so that the server knows what that one shows.
func (o *object) isStreamedTo(m *Member) bool { return o.owner != m || o.Tenure > 1 && !o.takenUp }

func (o *object) restartStream() {
	o.takenUp = false
	for which := range o.parts {
		p := &o.parts[which]
		p.received, p.waiting, p.streamed = motion.Track{}, nil, false
	}
}

func (o *object) poseAt(tick motion.Tick) motion.ObjectPose {
	return motion.ObjectPoseOf(o.parts[motion.Translation].history.positionAt(tick), o.parts[motion.Rotation].history.positionAt(tick))
}

func (b *Battle) objectSpeedPerTick() float64 {
	return b.perTick(b.binding().ObjectSpeedMPerS) * b.time.fastest
}

func checkRotation(rotation motion.Point) fault {
	return exceeds(wire.ReasonMalformed, farthestM(rotation)/motion.ArmM, motion.MaxCoordinateM/motion.ArmM)
}

// takeObjectUpdate reports whether the update may be acknowledged, and returns the object if it never was the sender's.
func (b *Battle) takeObjectUpdate(m *Member, update *motion.Update) (acknowledge bool, trespassed *object) {
	number, which, _ := motion.ObjectAt(update.Agent)
	o := b.numbered[number]
	switch {
	case o == nil || o.Removed:
		return number <= b.lastNumber, nil
	case !o.wasOwnedBy(m):
		return true, o
	case o.owner != m:
		o.spellOf(m).steeredAt = b.now
		return true, nil
	}
	p := &o.parts[which]
	newest, acknowledge := update.Apply(&p.received)
	if newest != nil && b.result == nil && newest.Tick.Since(o.jumpedAt) >= 0 { // a message may have overtaken it
		if !o.takenUp {
			o.takenUp, o.takenUpAt = true, b.bounded(newest.Tick)
			m.streamObject(o, false)
		}
		p.sampledAt = b.bounded(newest.Tick)
		p.waiting = &motion.Sample{Tick: newest.Tick, State: motion.State{Position: newest.Position, Velocity: newest.Velocity}}
		b.moveObject(o, which, true)
	}
	return acknowledge, nil
}

// poseObject takes the pose in an owner's message, unless the stream has brought a later one.
func (b *Battle) poseObject(o *object, update *wire.Object) {
	if update.Streamed || update.Removed {
		return
	}
	at := b.now
	if update.Tick != 0 {
		at = b.recent(update.Tick)
	}
	for which, position := range [...]motion.Point{update.Position, update.Rotation} {
		p := &o.parts[which]
		if update.Tick != 0 && o.takenUp && p.sampledAt.Since(at) > 0 {
			continue
		}
		if position == p.accepted.Position && p.accepted.Resting() {
			p.waiting = nil
			continue
		}
		p.waiting = &motion.Sample{Tick: at, State: motion.State{Position: position}}
		o.hasJumped, o.jumpedAt = true, motion.Later(at, o.jumpedAt)
		b.moveObject(o, motion.ObjectPart(which), false)
		if p.waiting != nil && (p.refused || o.Carries) {
			continue
		}
		o.posed = true
		if !o.Carries { // nothing is known of its way there, and nobody's position rests on it
			p.history = history{log: &b.positions}
			p.history.latest.set(&motion.Sample{Tick: at, State: motion.State{Position: position}}, b.now)
		}
	}
}

func (b *Battle) retryObjectMoves(o *object) {
	for which := range motion.ObjectParts {
		if p := &o.parts[which]; p.waiting != nil && o.owner != nil {
			if p.refused {
				p.waiting.Tick, p.waiting.Velocity = b.now, [3]int16{}
			}
			b.moveObject(o, which, false)
		}
	}
}

// moveObject accepts a part's waiting sample if it can. Only one that is fresh from the stream is vouched for as a rest.
func (b *Battle) moveObject(o *object, which motion.ObjectPart, fresh bool) {
	p := &o.parts[which]
	sample := *p.waiting
	sample.Tick = motion.Later(b.bounded(sample.Tick), p.accepted.Tick+1)
	if b.bounded(sample.Tick) != sample.Tick {
		return
	}
	since := p.spentThrough
	if p.streamed && p.accepted.Resting() && sample.Tick.Since(o.owner.restingThrough) > 0 { // or else that rest was not this part's
		since = motion.Later(since, o.owner.restingThrough)
	}
	f, spareM := b.checkObjectMove(o, which, &sample, since)
	excused := f.reason == wire.ReasonTooFast && b.excuseObjectJump(o, which, sample.Tick, f.value)
	if excused {
		f, spareM = fault{}, b.binding().ShiftM
		sample.Epoch++
	}
	observed := f.reason == wire.ReasonTooFast && b.binding().Mode == Observe
	if f.reason != "" && !p.refused {
		refusal := f.ofObject(wire.OfObject, o.ID, sample.Tick)
		refusal.Observed = observed
		b.refuse(o.owner, refusal)
	}
	if p.refused && !fresh { // viewers must not show it travelled at once
		sample.Epoch++
	}
	p.refused = f.reason != ""
	if p.refused && !observed {
		p.spentThrough, p.streamed = since, false
		if f.reason != wire.ReasonTooFast {
			p.waiting = nil
		}
		return
	}
	sample.Epoch += p.accepted.Epoch
	if since.Since(p.history.latest.tick) > 0 && sample.Tick.Since(since) > 0 {
		p.history.record(&motion.Sample{State: p.accepted.State, Tick: since}, b.now)
	}
	p.spentThrough, p.spareM, p.waiting = motion.Later(since, sample.Tick), spareM, nil
	b.acceptObjectSample(o, p, &sample)
	p.streamed = fresh
}

// checkObjectMove also returns the allowance that is left over, and keeps the sample's velocity within the limit.
func (b *Battle) checkObjectMove(o *object, which motion.ObjectPart, sample *motion.Sample, since motion.Tick) (f fault, spareM float64) {
	rules, metresPerM := b.binding(), o.metresPerM(which)
	f = b.checkBounds(sample.Position)
	if which == motion.Rotation {
		f = checkRotation(sample.Position)
	}
	p := &o.parts[which]
	if f.reason != "" || !b.hasSpeedLimit(o, which, since) || b.isTrusted(p.restored, o.owner) {
		return f, rules.ShiftM
	}
	from, to := p.accepted.Position.Metres(), sample.Position.Metres()
	if short := motion.ObjectPoseOf(motion.Vec3{}, to).RotationAfter(from); which == motion.Rotation && short.Distance(to) > 1 {
		to = short // whole turns take nobody anywhere, and viewers must not show them
		sample.Epoch++
	}
	movedM, mayM := from.Distance(to)*metresPerM, p.spareM+b.perTick(rules.ObjectSpeedMPerS)*b.time.most(since, sample.Tick)
	if rules.Mode == Enforce {
		limitVelocity(&sample.Velocity, b.objectSpeedPerTick()/metresPerM, b.objectSpeedPerTick()/metresPerM)
	}
	return exceeds(wire.ReasonTooFast, movedM, mayM), min(max(mayM-movedM, 0), rules.ShiftM)
}

func (b *Battle) acceptObjectSample(o *object, p *objectPart, sample *motion.Sample) {
	if sample.Resting() && !p.accepted.Resting() { // viewers may be left with the sample before, if it was as good
		p.history.cut(sample, b.now)
	} else {
		p.history.record(sample, b.now)
	}
	p.accepted, p.restored, o.moved, o.posed = *sample, false, true, false
	b.table.Set(p.slot, sample)
}

// allowForNewOwner lets a new owner carry on from where it showed the object, which may be a prediction. Each tick is allowed for once.
func (b *Battle) allowForNewOwner(o *object) {
	ticks := float64(min(b.now.Since(o.handedOverAt), motion.HorizonTicks))
	for which := range motion.ObjectParts {
		p := &o.parts[which]
		p.spareM += p.accepted.Predict(ticks).Distance(p.accepted.Position.Metres()) * o.metresPerM(which)
	}
}

// metresPerM is how far the edge of an object's deck goes when a part goes a metre.
func (o *object) metresPerM(which motion.ObjectPart) float64 {
	if which == motion.Rotation {
		return (float64(o.RadiusM) + motion.DeckSlackM) / motion.ArmM
	}
	return 1
}

// hasSpeedLimit is for a move that began at a tick. Somebody who only works an object cannot make off with it either.
func (b *Battle) hasSpeedLimit(o *object, which motion.ObjectPart, began motion.Tick) bool {
	p := b.parties[o.Party-1]
	if b.stage.Phase < wire.Fighting || b.unwatched(o.owner) || p.owner == o.owner && b.mayPlace(p, began) {
		return false
	}
	return o.Carries || which == motion.Translation && o.owner != b.keeperOf(o) && b.binding().ObjectSpeedMPerS > 0
}

// stopObject is for one that is removed, or has no owner.
func (b *Battle) stopObject(o *object) {
	for which := range o.parts {
		p := &o.parts[which]
		if !p.accepted.Resting() {
			sample := p.accepted
			sample.Tick, sample.Velocity = motion.Later(b.now, sample.Tick+1), [3]int16{}
			sample.Position = p.accepted.Predict(float64(sample.Tick.Since(p.accepted.Tick))).Steps()
			b.acceptObjectSample(o, p, &sample)
		}
	}
}
