package motion

import (
	"math"
	"testing"
)

// gallop is a horse at 14 m/s on a circle of 20 m.
func gallop(ticks float64) Pose {
	angle := ticks / 30 * 0.7
	return Pose{Position: Vec3{20 * math.Cos(angle), 20 * math.Sin(angle), 0}, Yaw: WrapAngle(angle + math.Pi/2)}
}

const firstTick = Tick(math.MaxUint32 - 100)

func momentOf(ticks float64) Moment {
	whole, fraction := math.Modf(ticks)
	return Moment{firstTick + Tick(whole), fraction}
}

func put(track *Track, sample Sample) {
	track.add(&sample, true)
}

func TestViewFollowsTheTruthAtAnyFrameRate(t *testing.T) {
	for _, framesPerS := range []float64{17, 30, 60, 144} {
		var resampler Resampler
		var track Track
		worstM, worstRad := 0.0, 0.0
		for now, samples := 0.37, 0; now < 600; now += 30 / framesPerS {
			pose := gallop(now)
			if sample, due := resampler.Add(&pose, momentOf(now)); due {
				samples++
				if samples%3 == 0 {
					put(&track, sample)
				}
			}
			if now > 20 {
				shown, _, _ := track.At(momentOf(now - 7))
				want := gallop(now - 7)
				worstM, worstRad = max(worstM, shown.Position.Distance(want.Position)), max(worstRad, math.Abs(WrapAngle(shown.Yaw-want.Yaw)))
			}
		}
		if worstM > 0.025 || worstRad > 0.01 {
			t.Errorf("at %v frames a second the view is off by %.3f m and %.3f rad", framesPerS, worstM, worstRad)
		}
	}
}

func TestPredictionStopsAtItsHorizon(t *testing.T) {
	var track Track
	put(&track, Sample{State{Velocity: [3]int16{StepsPerMetre * RateDivisor}}, firstTick})
	for ticks, wantM := range map[float64]float64{0: 0, 2.5: 2.5, 500: HorizonTicks} {
		if pose, _, _ := track.At(momentOf(ticks)); pose.Position.X != wantM {
			t.Errorf("after %v ticks it is at %v m", ticks, pose.Position.X)
		}
	}
}

func TestLongRestIsShownUntilItEnds(t *testing.T) {
	var track Track
	put(&track, Sample{Tick: firstTick})
	put(&track, Sample{State{Position: Point{StepsPerMetre}}, firstTick.Add(10 * trackSamples)})
	if pose, _, _ := track.At(momentOf(10*trackSamples - blendTicks)); pose.Position.X != 0 {
		t.Errorf("it has crept to %v m", pose.Position.X)
	}
}

func TestShiftIsNotTakenForSpeed(t *testing.T) {
	var resampler Resampler
	for tick := range 10 {
		pose := Pose{Position: Vec3{X: 0.1 * float64(tick)}}
		if tick >= 5 {
			pose.Position.X += 3
		}
		if sample, due := resampler.Add(&pose, momentOf(float64(tick))); due && sample.Velocity[0] != 26 {
			t.Errorf("on tick %d the velocity is %d", tick, sample.Velocity[0])
		}
	}
}

func TestOnlyFinitePosesAreValid(t *testing.T) {
	for _, bad := range []Pose{{Yaw: math.NaN()}, {Position: Vec3{Z: math.Inf(-1)}}, {Position: Vec3{X: 1e9}}, {Input: [2]float64{0, math.NaN()}}} {
		if bad.Valid() {
			t.Errorf("%+v is valid", bad)
		}
	}
}

func TestFirstSampleHasTheRightVelocity(t *testing.T) {
	var resampler Resampler
	resampler.Add(&Pose{}, momentOf(0.9))
	if sample, _ := resampler.Add(&Pose{Position: Vec3{X: 0.5}}, momentOf(1.9)); sample.Velocity[0] != 128 {
		t.Errorf("got %d", sample.Velocity[0])
	}
}
