package motion

import "testing"

func TestAHiddenSampleIsShownAgainIfNoneFollows(t *testing.T) {
	const hiddenAt, waitTicks = 10 * HorizonTicks, 15
	var track Track
	put(&track, Sample{State{Position: Point{StepsPerMetre}}, firstTick})
	track.HideStale(firstTick.Add(hiddenAt), waitTicks)
	if _, _, shown := track.At(momentOf(hiddenAt + waitTicks - 1)); shown {
		t.Error("it is shown while a newer one may be on its way")
	}
	if pose, _, shown := track.At(momentOf(hiddenAt + waitTicks)); !shown || pose.Position.X != 1 {
		t.Errorf("shown: %t, at %v m", shown, pose.Position.X)
	}
}
