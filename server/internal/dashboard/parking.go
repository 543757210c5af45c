package dashboard

import (
	"slices"
	"sync"
	"time"

	"github.com/battlesync/battlesync/internal/replay"
)

// A playback is parked where its request ended, so that going on from there need not fight the battle from its start.
const maxParked, parkFor = 2, 5 * time.Minute

type parking struct {
	mu     sync.Mutex
	parked []*playback // oldest first
	sweep  *time.Timer
}

// park drops a playback that has failed.
func (p *parking) park(show *playback) {
	if show.err != nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.parked = append(slices.Clone(p.parked[max(len(p.parked)+1-maxParked, 0):]), show)
	if p.sweep == nil {
		p.sweep = time.AfterFunc(parkFor, p.clear)
	}
	p.sweep.Reset(parkFor)
}

func (p *parking) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.parked = nil
}

// take returns the playback that is nearest before a time, or a new one.
func (p *parking) take(replays *replay.Catalogue, s replay.Summary, latestS float64) *playback {
	p.mu.Lock()
	defer p.mu.Unlock()
	best := -1
	for i, show := range p.parked {
		if show.Path == s.Path && show.TimeS() <= latestS && (best < 0 || show.TimeS() > p.parked[best].TimeS()) {
			best = i
		}
	}
	if best < 0 {
		return &playback{Player: replay.Play(s), replays: replays, chronicle: newChronicle()}
	}
	show := p.parked[best]
	p.parked, show.end = slices.Delete(p.parked, best, best+1), nil
	return show
}
