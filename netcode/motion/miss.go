package motion

import "math"

const (
	// leadTicks looks a little ahead, so that a change of velocity counts before it has become a distance.
	leadTicks = 1
	// No later sample follows a rest, to show the miss growing, so that is looked at from further ahead.
	restLeadTicks = 12

	// Errors are reckoned in steps of position. These say how much the other fields weigh.
	yawStepWeight   = 0.4 // 5° is as bad as 4.5 cm
	pitchStepWeight = 0.4
	otherStepWeight = 0.05
	marksWeight     = 32

	// worstRating is that of a miss of some hundred metres.
	worstRating = rankCount - 2
	// leastStrayStepsPerTick is a slow walk at the default tick rate.
	leastStrayStepsPerTick = 2
)

// rating is a logarithm of an error, eight to a doubling, from 0 at a quarter of a step.
// It takes the error's square, and reads the logarithm off the floating-point form.
func rating(squaredSteps float32) uint8 {
	const leastSquared = 1.0 / 16
	return uint8(min(max(int32(math.Float32bits(squaredSteps)-math.Float32bits(leastSquared))>>21, 0), worstRating))
}

// miss rates one of a slot's samples by how badly it predicts the newest.
func (t *Table) miss(slot Slot, shown serial, ageTicks int) uint8 {
	d := &t.digests[slot]
	if d.serial-shown >= keptSamples {
		return strayed(t.newest(slot), ageTicks)
	}
	known := &d.misses[shown%keptSamples]
	if *known == 0 {
		*known = max(rating(squaredMiss(&t.kept[slot][shown%keptSamples], t.newest(slot))), 1)
	}
	return *known
}

// strayed guesses at the miss of a sample that is no longer kept: the way that the agent makes in its age.
func strayed(newest *Sample, ageTicks int) uint8 {
	x, y := float32(newest.Velocity[0])/RateDivisor, float32(newest.Velocity[1])/RateDivisor
	return rating(max(x*x+y*y, leastStrayStepsPerTick*leastStrayStepsPerTick) * float32(ageTicks*ageTicks))
}

// squaredMiss says how far a view that is predicted from shown is off, by the light of newest.
func squaredMiss(shown, newest *Sample) float32 {
	lead := leadTicks
	if newest.Resting() {
		lead = restLeadTicks
	}
	ticks := int64(min(newest.Tick.Since(shown.Tick)+lead, HorizonTicks))
	squared := func(moved int32, fromRate, toRate int16) float32 {
		miss := float32(int64(moved)*RateDivisor + int64(toRate)*leadTicks - int64(fromRate)*ticks)
		return miss * miss * (1.0 / (RateDivisor * RateDivisor))
	}
	pitch, moveYaw := int32(newest.Pitch-shown.Pitch), int32(int8(newest.MoveYaw-shown.MoveYaw))
	inputX, inputY := int32(newest.Input[0]-shown.Input[0]), int32(newest.Input[1]-shown.Input[1])
	sum := squared(wrapYaw(int32(newest.Yaw)-int32(shown.Yaw)), int16(shown.YawRate), int16(newest.YawRate))*(yawStepWeight*yawStepWeight) +
		float32(pitch*pitch)*(pitchStepWeight*pitchStepWeight)
	if !newest.Riding() {
		sum += squared(newest.Position[0]-shown.Position[0], shown.Velocity[0], newest.Velocity[0]) +
			squared(newest.Position[1]-shown.Position[1], shown.Velocity[1], newest.Velocity[1]) +
			squared(newest.Position[2]-shown.Position[2], shown.Velocity[2], newest.Velocity[2]) +
			float32(moveYaw*moveYaw+4*(inputX*inputX+inputY*inputY))*(otherStepWeight*otherStepWeight)
	}
	if newest.Flags != shown.Flags || newest.Epoch != shown.Epoch || newest.Riding() != shown.Riding() {
		sum += marksWeight * marksWeight
	}
	return sum
}
