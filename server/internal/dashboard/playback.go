package dashboard

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/battlesync/battlesync/internal/replay"
	"github.com/battlesync/battlesync/netcode/wire"
)

// The reasons for which a replay ends without a result, besides replay.CutShort.
const reasonDamaged, reasonMissing wire.Reason = "damaged", "missing"

// playback plays a replay for one request at a time.
type playback struct {
	*replay.Player
	replays   *replay.Catalogue
	camera    camera
	chronicle chronicle
	// isCaughtUp is set while it waits for more of a battle that is being recorded.
	isCaughtUp bool
	// end is set once the file has no more. With err, the battle may be in any state.
	end *frameEnd
	err error
}

func (p *playback) advance(ctx context.Context, toS float64) {
	p.isCaughtUp = false
	for p.end == nil && !p.isCaughtUp && (p.TimeS() == 0 || p.TimeS() < toS-0.5/float64(p.TickRateHz())) && ctx.Err() == nil {
		p.step(p.replays.IsRecording(p.Summary))
	}
}

// step must be told beforehand whether more was to come, or the last chunk could slip in between.
func (p *playback) step(wasRecording bool) {
	played, err := p.Step()
	switch {
	case played:
		p.camera.note(p.Battle())
		p.chronicle.note(p.Battle(), p.TimeS())
	case errors.Is(err, fs.ErrNotExist):
		p.followRename(err)
	case err != nil:
		p.end, p.err = p.damage(), err
	case wasRecording:
		p.isCaughtUp = true
	default:
		p.end = p.ending()
	}
}

func (p *playback) followRename(cause error) {
	if found, err := p.replays.Find(p.Key); err == nil && found.Path != p.Path {
		p.Path, p.File = found.Path, found.File
		return
	}
	p.end, p.err = &frameEnd{Reason: reasonMissing, Detail: "its file has been deleted, or moved out of the folder of replays"}, cause
}

func (p *playback) damage() *frameEnd {
	return &frameEnd{Reason: reasonDamaged, Detail: fmt.Sprintf("its file is damaged, and cannot be played past %.1f s", p.TimeS())}
}

// ending is for a file that has been played as far as it goes.
func (p *playback) ending() *frameEnd {
	if result := p.Battle().Result(); result != nil {
		return &frameEnd{Winner: result.Winner.Name(), Reason: result.Reason}
	}
	if found, err := p.replays.Find(p.Key); err == nil && found.State == replay.Complete {
		return p.damage()
	}
	return &frameEnd{Reason: replay.CutShort, Detail: "the recording stopped before the battle did; the server's log has the cause"}
}

// seek returns a stream's first moment, which has all that playing up to there would have shown.
func (p *playback) seek(ctx context.Context, toS float64) *moment {
	p.advance(ctx, toS-1.0/framesPerS)
	p.camera = camera{}
	p.advance(ctx, toS)
	p.camera.next.violations = nil // the past has them, with their times
	m := p.take()
	if p.err == nil {
		m.past = p.chronicle.past(p.Battle(), p.TimeS(), p.TickRateHz())
	}
	return m
}

func (p *playback) take() *moment {
	if p.err != nil {
		return &moment{timeS: p.TimeS(), end: p.end}
	}
	m := p.camera.take(p.Battle(), p.TimeS())
	if m.end == nil {
		m.end = p.end
	}
	return m
}
