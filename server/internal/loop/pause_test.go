package loop

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestSleepThatTheMonotonicClockMissesIsAPause(t *testing.T) {
	for gaps, want := range map[[2]time.Duration][2]time.Duration{
		{time.Second, time.Second}:               {},
		{time.Second, -time.Hour}:                {},
		{time.Minute, time.Minute}:               {time.Minute, 0},
		{time.Second, time.Second + time.Minute}: {time.Second + time.Minute, time.Minute},
	} {
		if pause, unclocked := pauseIn(gaps[0], gaps[1]); want != [2]time.Duration{pause, unclocked} {
			t.Errorf("gaps of %v give %v and %v", gaps, pause, unclocked)
		}
	}
}

func TestAPauseInMidPassIsSeenThereAndAgainByTheNextPass(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var watch PauseWatch
		watch.Observe(time.Now())
		time.Sleep(time.Second)
		early := watch.HasPaused()
		time.Sleep(time.Minute)
		late := watch.HasPaused()
		if pause, _ := watch.Observe(time.Now()); early || !late || pause != time.Minute+time.Second {
			t.Errorf("paused after a second: %v; after a minute: %v, for %v", early, late, pause)
		}
	})
}
