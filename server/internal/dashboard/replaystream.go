package dashboard

import (
	"math"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/battlesync/battlesync/internal/replay"
)

const (
	minSpeed, maxSpeed = 0.1, 16
	// overrunS, times the speed, is how far a stream may have been ahead of what its reader showed.
	overrunS = 0.5
	// longestGapS is how much is played of a time in which the battle had no ticks, as over a restart.
	longestGapS = 2
)

// Replay streams a replay from the time and at the speed that the request names. It follows one that is still being recorded.
func (s *Streams) Replay(w http.ResponseWriter, r *http.Request, summary replay.Summary) error {
	fromS, err := Number(r, "from_s", 0, 0, 1e9)
	if err != nil {
		return err
	}
	speed, err := Number(r, "speed", 1, 0, maxSpeed)
	if err != nil || speed > 0 && speed < minSpeed {
		return Malformed("speed must be 0, or from %v to %v", minSpeed, maxSpeed)
	}
	for count, limit := range map[*atomic.Int32]int32{&s.open: maxStreams, &s.replaying: maxReplayStreams} {
		release, err := claim(count, limit)
		if err != nil {
			return err
		}
		defer release()
	}
	latestS := fromS + overrunS*speed + 0.5/float64(summary.TickRateHz())
	show := s.parking.take(s.Replays, summary, latestS)
	defer s.parking.park(show)
	m := show.seek(r.Context(), fromS)
	if show.err != nil {
		return Refuse(http.StatusUnprocessableEntity, show.end.Reason, "the replay cannot be shown: %s", show.end.Detail)
	}
	out := newFrameWriter(w, r)
	defer out.close()
	pace := time.NewTicker(time.Second / framesPerS)
	defer pace.Stop()
	for dueS := show.TimeS(); out.write(m) && m.end == nil && speed > 0; m = show.take() {
		for show.TimeS() == m.timeS && show.end == nil {
			select {
			case <-r.Context().Done():
				return nil
			case <-pace.C:
			}
			if show.isCaughtUp { // and then it goes on from there, a chunk behind the battle
				dueS = show.TimeS()
			}
			dueS = max(dueS, show.TimeS()-longestGapS) + speed/framesPerS
			show.advance(r.Context(), dueS)
		}
	}
	return nil
}

// Events answers with a replay's deaths and refusals. That takes playing all of it, so a request that is given up leaves its work to the next.
func (s *Streams) Events(w http.ResponseWriter, r *http.Request, summary replay.Summary) error {
	release, err := claim(&s.surveying, maxSurveys)
	if err != nil {
		return err
	}
	defer release()
	show := s.surveys.take(s.Replays, summary, math.Inf(1))
	defer s.surveys.park(show)
	show.advance(r.Context(), math.Inf(1))
	c, problem := &show.chronicle, ""
	if show.err == nil {
		c.findDeaths(show.Battle(), show.TimeS())
	}
	if show.end != nil {
		problem = show.end.Detail
	}
	return Answer(w, http.StatusOK, map[string]any{
		"deaths": append([]death{}, c.deaths...), "refusals": append([]listedRefusal{}, c.refusals...),
		"omitted": c.omitted, "played_s": show.TimeS(), "complete": show.end != nil, "problem": problem,
	})
}
