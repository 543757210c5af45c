package dashboard

import (
	"compress/gzip"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/battlesync/battlesync/internal/replay"
	"github.com/battlesync/battlesync/netcode/wire"
)

const maxStreams, maxReplayStreams, maxSurveys = 32, 4, 2

// Streams serves frames, live and from replays.
type Streams struct {
	Replays *replay.Catalogue

	open, replaying, surveying atomic.Int32
	// surveys have been played for their events, and are of no use to a stream.
	parking, surveys parking
}

// claim takes a place under a limit. If it succeeds, call release.
func claim(count *atomic.Int32, limit int32) (release func(), err error) {
	release = func() { count.Add(-1) }
	if count.Add(1) > limit {
		release()
		return nil, Refuse(http.StatusTooManyRequests, wire.ReasonTooMany, "%d such streams are open, which is the limit; close one", limit)
	}
	return release, nil
}

// Live streams a scene until it ends, or the reader goes.
func (s *Streams) Live(w http.ResponseWriter, r *http.Request, live *LiveMap) error {
	release, err := claim(&s.open, maxStreams)
	if err != nil {
		return err
	}
	defer release()
	moments, stop := live.watch()
	defer stop()
	out := newFrameWriter(w, r)
	defer out.close()
	for {
		select {
		case <-r.Context().Done():
			return nil
		case m, open := <-moments:
			if !open {
				m = live.last
			}
			if m == nil || !out.write(m) || !open {
				return nil
			}
		}
	}
}

type frameWriter struct {
	framer
	response *http.ResponseController
	zip      *gzip.Writer // nil if the reader takes none
	lines    *json.Encoder
}

func newFrameWriter(w http.ResponseWriter, r *http.Request) *frameWriter {
	out := &frameWriter{response: http.NewResponseController(w)}
	var to io.Writer = w
	w.Header().Set("Content-Type", "application/x-ndjson")
	w.Header().Set("X-Accel-Buffering", "no") // for nginx
	if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") && !isLocal(r) {
		w.Header().Set("Content-Encoding", "gzip")
		out.zip, _ = gzip.NewWriterLevel(w, gzip.BestSpeed) // a valid level
		to = out.zip
	}
	out.lines = json.NewEncoder(to)
	_ = out.response.Flush() // the first write finds any failure
	return out
}

func (w *frameWriter) write(m *moment) (ok bool) { return w.writeLine(w.frame(m)) }

func (w *frameWriter) writeLine(frame any) (ok bool) {
	_ = w.response.SetWriteDeadline(time.Now().Add(patience)) // not every writer has one
	return w.lines.Encode(frame) == nil && (w.zip == nil || w.zip.Flush() == nil) && w.response.Flush() == nil
}

func (w *frameWriter) close() {
	if w.zip != nil {
		_ = w.zip.Close() // the reader has gone
	}
}
