package dashboard

import (
	"encoding/json"
	"net/http"
	"time"
)

// FrameSource returns the next frame of a live map that is elsewhere, or nil if there is none yet.
type FrameSource func() (frame json.RawMessage, isLast bool)

// Viewer is a live map's FrameSource, for the node that has the scene.
type Viewer struct {
	Stop    func()
	live    *LiveMap
	moments <-chan *moment
	framer  framer
}

// View starts one. Call its Stop.
func (f *LiveMap) View() *Viewer {
	moments, stop := f.watch()
	return &Viewer{Stop: stop, live: f, moments: moments}
}

// Next never waits.
func (v *Viewer) Next() (frame json.RawMessage, isLast bool) {
	select {
	case m, open := <-v.moments:
		if !open {
			m = v.live.last
		}
		if m != nil {
			frame, _ = json.Marshal(v.framer.frame(m)) // plain, finite fields
		}
		return frame, !open
	default:
		return nil, false
	}
}

// Relay streams a source's frames until the last, or until the reader goes.
func (s *Streams) Relay(w http.ResponseWriter, r *http.Request, next FrameSource) error {
	release, err := claim(&s.open, maxStreams)
	if err != nil {
		return err
	}
	defer release()
	out := newFrameWriter(w, r)
	defer out.close()
	for r.Context().Err() == nil {
		frame, isLast := next()
		if frame != nil && !out.writeLine(frame) || isLast {
			break
		}
		if frame == nil {
			time.Sleep(time.Second / framesPerS / 2)
		}
	}
	return nil
}
