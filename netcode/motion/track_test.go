package motion

import "testing"

func TestAHiddenSampleIsShownAgainIfNoneFollows(t *testing.T) {
	const hiddenAt = 10 * HorizonTicks
	var track Track
	put(&track, Sample{State{Position: Point{StepsPerMetre}}, firstTick})
	track.HideStale(firstTick.Add(hiddenAt))
	if _, _, shown := track.At(momentOf(hiddenAt + 2*HorizonTicks - 1)); shown {
		t.Error("it is shown while a newer one may be on its way")
	}
	if pose, _, shown := track.At(momentOf(hiddenAt + 2*HorizonTicks)); !shown || pose.Position.X != 1 {
		t.Errorf("shown: %t, at %v m", shown, pose.Position.X)
	}
}
