package motion

import "math"

// An agent who stands on an object is sent relative to it. Each object has a band of heights of its own, far above
// any scene, and a height in that band says both which deck the agent is on and how high above its origin.
// So a sample, a placement and a history need no field for it.
const (
	firstBandM = 2 * MaxCoordinateM
	bandM      = 256
	// MaxDeckHeightM is how far above or below an object's origin an agent may stand. The rest of a band is for predictions.
	MaxDeckHeightM = 60
	// DeckSlackM is how far beyond an object's radius an agent may stand on it.
	DeckSlackM = 4
)

// OnDeck returns a position relative to an object as the stream has it.
func OnDeck(number ObjectNumber, local Vec3) Vec3 {
	local.Z += firstBandM + bandM*float64(number)
	return local
}

// DeckOf is the inverse of OnDeck. For a position in the scene, it returns 0 and that position.
func DeckOf(v Vec3) (number ObjectNumber, local Vec3) {
	band := math.Floor((v.Z-firstBandM)/bandM + 0.5)
	if band < 1 || band > math.MaxUint16 {
		return 0, v
	}
	v.Z -= firstBandM + bandM*band
	return ObjectNumber(band), v
}

// Deck returns the number of the object that the point is relative to, or 0.
func (p Point) Deck() ObjectNumber {
	if p[2] < firstBandM*StepsPerMetre {
		return 0
	}
	number, _ := DeckOf(p.Metres())
	return number
}

// Overhang returns how far outside an object's deck a position relative to it is. On the deck, that is 0 or less.
func Overhang(local Vec3, radiusM uint8) float64 {
	return max(math.Hypot(local.X, local.Y)-float64(radiusM)-DeckSlackM, math.Abs(local.Z)-MaxDeckHeightM)
}
