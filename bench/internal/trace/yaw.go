package trace

import "math"

// headingStrideM is how far an agent must travel to take a new heading. It is
// above tracking noise and the sway of someone standing, and below one step.
// Being a distance, it acts alike at every sample rate.
const headingStrideM = 0.25

// faceTravel sets each Yaw to the direction of the latest stride. Points before
// the first stride face the way it will go; with no stride, Yaw is untouched.
func faceTravel(points []Point) {
	strideStart := 0
	for i := 1; i < len(points); i++ {
		dx := float64(points[i].X - points[strideStart].X)
		dy := float64(points[i].Y - points[strideStart].Y)
		if dx*dx+dy*dy < headingStrideM*headingStrideM {
			points[i].Yaw = points[i-1].Yaw
			continue
		}
		points[i].Yaw = float32(math.Atan2(dy, dx))
		if strideStart == 0 {
			for earlier := range i {
				points[earlier].Yaw = points[i].Yaw
			}
		}
		strideStart = i
	}
}

func lerpYaw(from, to float32, fraction float64) float32 {
	arc := wrapRadians(float64(to) - float64(from))
	return float32(wrapRadians(float64(from) + arc*fraction))
}

// wrapRadians leaves π as float32 rounds it, slightly high, so that its sign holds.
func wrapRadians(angle float64) float64 {
	if math.Abs(angle) <= float64(float32(math.Pi)) {
		return angle
	}
	return math.Remainder(angle, 2*math.Pi)
}
