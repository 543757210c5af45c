package dashboard

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/battlesync/battlesync/internal/replay"
)

const (
	minSpeed, maxSpeed = 0.1, 16
	// A player is parked where its stream stopped, so that going on from there need not fight the battle from its start.
	maxParked, parkFor = 2, 5 * time.Minute
	// overrunS, times the speed, is how far a stream may have been ahead of what its reader showed.
	overrunS = 0.5
)

type parking struct {
	mu      sync.Mutex
	players []*replay.Player // oldest first
	sweep   *time.Timer
}

func (p *parking) park(player *replay.Player) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.players = append(slices.Clone(p.players[max(len(p.players)+1-maxParked, 0):]), player)
	if p.sweep == nil {
		p.sweep = time.AfterFunc(parkFor, p.clear)
	}
	p.sweep.Reset(parkFor)
}

func (p *parking) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.players = nil
}

// take returns the player that is nearest before a time, or a new one.
func (p *parking) take(s replay.Summary, latestS float64) *replay.Player {
	p.mu.Lock()
	defer p.mu.Unlock()
	best := -1
	for i, player := range p.players {
		if player.Path == s.Path && player.TimeS() <= latestS && (best < 0 || player.TimeS() > p.players[best].TimeS()) {
			best = i
		}
	}
	if best < 0 {
		return replay.Play(s)
	}
	player := p.players[best]
	p.players = slices.Delete(p.players, best, best+1)
	return player
}

// Replay streams a replay from the time and at the speed that the request names.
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
	show := playback{Player: s.parking.take(summary, fromS+overrunS*speed+0.05)}
	defer func() {
		if show.err == nil {
			s.parking.park(show.Player)
		}
	}()
	show.advance(r.Context(), fromS)
	if show.err != nil {
		return Refuse(http.StatusUnprocessableEntity, "damaged", "%v", show.err)
	}
	out := newFrameWriter(w, r)
	defer out.close()
	show.camera = camera{}
	pace := time.NewTicker(time.Second / framesPerS)
	defer pace.Stop()
	for dueS := show.TimeS(); ; {
		if m := show.take(); !out.write(m) || m.end != nil || speed == 0 {
			return nil
		}
		for shownS := show.TimeS(); show.TimeS() == shownS && !show.over; {
			select {
			case <-r.Context().Done():
				return nil
			case <-pace.C:
			}
			dueS += speed / framesPerS
			show.advance(r.Context(), dueS)
		}
	}
}

type playback struct {
	*replay.Player
	camera camera
	over   bool
	err    error
}

func (p *playback) advance(ctx context.Context, toS float64) {
	for !p.over && (p.TimeS() == 0 || p.TimeS() < toS-0.5/float64(p.TickRateHz())) && ctx.Err() == nil {
		var played bool
		played, p.err = p.Step()
		if played {
			p.camera.note(p.Battle())
		}
		p.over = !played
	}
}

func (p *playback) take() *moment {
	if p.err != nil {
		return &moment{timeS: p.TimeS(), end: &frameEnd{Reason: replay.CutShort}}
	}
	m := p.camera.take(p.Battle(), p.TimeS())
	if p.over && m.end == nil {
		m.end = &frameEnd{Reason: replay.CutShort}
	}
	return m
}
