package simulation

import (
	"os"
	"path/filepath"
	"testing/synctest"
	"time"

	"github.com/battlesync/battlesync/internal/journal"
	"github.com/battlesync/battlesync/internal/replay"
	"github.com/battlesync/battlesync/internal/testkit"
)

// The server's mishaps.
const (
	serverKilled = "server killed"
	powerCut     = "power cut"
	restart      = "restart"
)

// life is one run of the server.
type life struct {
	dataDir        string
	began, endedAt time.Duration
	// end is the mishap that ended it, and empty for the last.
	end string
	// These are its players just after it began, and just before it ended.
	first, last status
}

// addServerMishaps gives two storms in five some, which may come hard on each other.
func (s *storm) addServerMishaps(d dice) {
	frame := d.IntN(s.frames)
	for range pick(d, 0, 0, 0, 0, 0, 0, 1, 1, 2, 3) {
		downFor := d.spanMs(0, pick(d, 300, 300, 3000, 12_000))
		s.add(frame, 0, mishap{pick(d, serverKilled, serverKilled, powerCut, powerCut, restart), downFor})
		frame += framesIn(downFor + d.spanMs(50, pick(d, 1500, 8000)))
	}
}

// suffer ends the server's life. The next goes on from a copy of the data directory as it is at that moment. The old
// server, which nobody hears any more, is left to finish its recordings in the original, for the checkers.
func (h *host) suffer(m mishap) {
	if h.isDown {
		return
	}
	old := &h.lives[len(h.lives)-1]
	old.last, old.end, old.endedAt = h.status(), m.kind, h.now()
	h.isDown, h.backAt = true, h.now()+m.span
	synctest.Wait()
	if m.kind != restart {
		h.copyDataDir(old)
		testkit.Must(h.t, h.socket.Close())
	}
	h.server.Suspend()
	stopped := h.stopped
	h.closing.Go(func() { <-stopped })
}

func (h *host) copyDataDir(old *life) {
	h.nextDataDir = h.newDataDir()
	testkit.Must(h.t, os.CopyFS(h.nextDataDir, os.DirFS(old.dataDir)))
	testkit.Must(h.t, os.RemoveAll(filepath.Join(h.nextDataDir, replay.DirName)))
	journals, err := filepath.Glob(filepath.Join(h.nextDataDir, journal.DirName, "*"))
	testkit.Must(h.t, err)
	for _, path := range journals {
		if old.end == powerCut {
			h.tear(path)
		}
	}
}

// tear loses some or all of what a journal does not know to be synced, at its end or in the middle.
func (h *host) tear(path string) {
	data, err := os.ReadFile(path)
	testkit.Must(h.t, err)
	_, extent := journal.Scan(data)
	from := pick(h.dice, extent.SyncedBytes, h.dice.between(extent.SyncedBytes, len(data)))
	if h.dice.chance(0.5) {
		data = data[:from]
	} else {
		clear(data[from:h.dice.between(from, len(data))])
	}
	testkit.Must(h.t, os.WriteFile(path, data, 0o600))
}

func (h *host) startWhenDue() {
	if !h.isDown || h.now() < h.backAt {
		return
	}
	if old := &h.lives[len(h.lives)-1]; old.end == restart {
		select {
		case <-h.stopped:
		default:
			return
		}
		old.endedAt = h.now()
		h.copyDataDir(old)
	}
	h.start(h.nextDataDir)
}

// powerCutLoses is how far a power cut may set a scene back.
const powerCutLoses = 2 * time.Second

// mayHaveUndone reports whether a power cut before one time may have undone what was heard of at an earlier one.
// A game that was standing still may hear of it after the cut.
func (h *history) mayHaveUndone(heardAt, by time.Duration) bool {
	for _, l := range h.lives {
		if l.end == powerCut && l.endedAt < by && heardAt >= l.endedAt-powerCutLoses {
			return true
		}
	}
	return false
}
