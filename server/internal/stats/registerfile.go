package stats

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/battlesync/battlesync/internal/atomicfile"
)

const (
	registerFileName = "players.json"
	// registerSaveInterval is how much of the register a crash may cost.
	registerSaveInterval = time.Minute
)

// LoadPlayers takes up the register of the last run, before the server serves. A damaged file costs only what it held.
func (r *Recorder) LoadPlayers(dataDir string) {
	if dataDir == "" {
		return
	}
	var stored []*Acquaintance
	data, err := os.ReadFile(filepath.Join(dataDir, registerFileName))
	if err == nil {
		err = json.Unmarshal(data, &stored)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.Log.Warn().Err(err).Str("file", registerFileName).Msg("the list of recent players cannot be read, and starts afresh")
		return
	}
	r.Players.mu.Lock()
	defer r.Players.mu.Unlock()
	for _, a := range stored {
		if a != nil && r.Players.players[a.Player] == nil {
			r.Players.add(a)
		}
	}
}

// KeepPlayers writes the register now and then, and a last time when ctx ends.
func (r *Recorder) KeepPlayers(ctx context.Context, dataDir string) {
	for isLast := dataDir == ""; !isLast; {
		select {
		case <-ctx.Done():
			isLast = true
		case <-time.After(registerSaveInterval):
		}
		if !r.Players.swapUnsaved(false) {
			continue
		}
		data, _ := json.Marshal(r.Players.copies(true)) // plain, finite fields
		if err := atomicfile.Write(filepath.Join(dataDir, registerFileName), data); err != nil {
			r.Players.swapUnsaved(true)
			r.Log.Warn().Err(err).Msg("cannot save the list of recent players")
		}
	}
}

func (r *Register) swapUnsaved(isUnsaved bool) (was bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	was, r.isUnsaved = r.isUnsaved, isUnsaved
	return was
}
