package motion

// HorizonTicks is how far past its newest sample an agent is carried on. It then stands still.
const HorizonTicks = 30

// blendTicks is how long before a sample the view starts to bend toward it. Earlier than
// that the older sample's prediction is the better guess, or the sender would have sent sooner.
const blendTicks = 8

// Moment is a time between ticks.
type Moment struct {
	Tick     Tick
	Fraction float64 // from 0 up to 1
}

// Since returns the ticks that have passed since an earlier tick.
func (m Moment) Since(earlier Tick) float64 { return float64(m.Tick.Since(earlier)) + m.Fraction }

// Predict returns where the sample puts the agent so many ticks later.
func (s *Sample) Predict(ticks float64) Vec3 {
	scale := min(ticks, HorizonTicks) / RateDivisor
	axis := func(i int) float64 { return (float64(s.Position[i]) + float64(s.Velocity[i])*scale) / StepsPerMetre }
	return Vec3{axis(0), axis(1), axis(2)}
}

func (s *Sample) predictPose(ticks float64) Pose {
	pose := s.Pose()
	pose.Position = s.Predict(ticks)
	pose.Yaw = WrapAngle(pose.Yaw + float64(s.YawRate)*min(ticks, HorizonTicks)*(fullTurn/YawSteps/RateDivisor))
	return pose
}

// At returns the agent's pose at a moment, interpolated where the track allows and
// predicted past its end. It fails if the track is empty. A rider's pose still needs its mount's: see OnMount.
func (t *Track) At(moment Moment) (pose Pose, riding, ok bool) {
	switch before, after := t.around(moment.Tick); {
	case before != nil && moment.Since(before.Tick) >= 0:
		return interpolate(before, after, moment.Since(before.Tick)), before.Riding(), true
	case after != nil:
		return after.Pose(), after.Riding(), true
	}
	return Pose{}, false, false
}

// interpolate follows the prediction of before, and takes up its miss along a curve
// that arrives at after with after's velocity.
func interpolate(before, after *Sample, elapsed float64) Pose {
	pose := before.predictPose(elapsed)
	if after == nil || after.Epoch != before.Epoch || after.Riding() != before.Riding() || after.Position.Deck() != before.Position.Deck() {
		return pose
	}
	apart := float64(after.Tick.Since(before.Tick))
	span := min(apart, blendTicks)
	f := 1 - (apart-elapsed)/span
	if f <= 0 {
		return pose
	}
	predicted, actual := before.predictPose(apart), after.Pose()
	// Cubic Hermite weights. A rate describes the tick that ends at its sample, so
	// between neighbouring ticks the line is exact and the curve fades out.
	curved := (span - 1) / span
	missWeight := f + curved*(f*f*(3-2*f)-f)
	rateWeight := curved * span * f * f * (f - 1) / RateDivisor
	bend := func(miss float64, from, to int16, stepSize float64) float64 {
		if apart > HorizonTicks {
			from = 0
		}
		return miss*missWeight + (float64(to)-float64(from))*rateWeight*stepSize
	}
	between := pose.blend(&actual, f)
	between.Position = Vec3{
		pose.Position.X + bend(actual.Position.X-predicted.Position.X, before.Velocity[0], after.Velocity[0], 1.0/StepsPerMetre),
		pose.Position.Y + bend(actual.Position.Y-predicted.Position.Y, before.Velocity[1], after.Velocity[1], 1.0/StepsPerMetre),
		pose.Position.Z + bend(actual.Position.Z-predicted.Position.Z, before.Velocity[2], after.Velocity[2], 1.0/StepsPerMetre),
	}
	between.Yaw = WrapAngle(pose.Yaw + bend(WrapAngle(actual.Yaw-predicted.Yaw), int16(before.YawRate), int16(after.YawRate), fullTurn/YawSteps))
	return between
}

// OnMount completes a rider's pose.
func (p *Pose) OnMount(mount Pose) Pose {
	mount.Yaw, mount.Pitch, mount.Flags = WrapAngle(mount.Yaw+p.Yaw), p.Pitch, p.Flags
	return mount
}
