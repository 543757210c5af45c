package replay

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// A replay is kept by its name: the shelf neither counts nor deletes a file that it has not named.
const keptPrefix = "kept-"

var ErrRecording = errors.New("that battle is still being recorded; try again when it is over")

// Keep takes a replay out of the quota, or puts it back.
func (c *Catalogue) Keep(s Summary, isKept bool) error {
	if s.IsKept == isKept {
		return nil
	}
	name := keptPrefix + s.File
	if !isKept {
		name = s.fileName()
	}
	switch _, err := os.Lstat(filepath.Join(c.Dir, name)); {
	case c.IsRecording(s):
		return ErrRecording
	case !isKept && !ownName.MatchString(name): // the key comes from the file, which anybody may have made
		return errors.New("its key is not one that a server gives")
	case err == nil:
		return fmt.Errorf("there is a file named %s already", name)
	}
	defer c.Shelf.recount()
	return os.Rename(s.Path, filepath.Join(c.Dir, name))
}

// Delete removes a replay's file, kept or not.
func (c *Catalogue) Delete(s Summary) error {
	if c.IsRecording(s) {
		return ErrRecording
	}
	return os.Remove(s.Path)
}

// Space says how near the replays are to their quota. Its JSON keys are those of the HTTP API.
type Space struct {
	QuotaBytes int64 `json:"quota_bytes"`
	UsedBytes  int64 `json:"used_bytes"`
	KeptBytes  int64 `json:"kept_bytes"`
	// RoomForBattles is how many more of the usual size fit before one is deleted. It is -1 while there is none to go by.
	RoomForBattles int64 `json:"room_for_battles"`
	// NextToGo is the key of the replay that would be deleted first, or empty.
	NextToGo string `json:"next_to_go"`
}

// SpaceOf takes all of a directory's replays, newest first.
func SpaceOf(replays []Summary, quotaBytes int64) Space {
	space, counted := Space{QuotaBytes: quotaBytes, RoomForBattles: -1}, int64(0)
	for _, s := range replays {
		if s.IsKept {
			space.KeptBytes += s.SizeBytes
			continue
		}
		space.UsedBytes += max(s.SizeBytes, minChargeBytes)
		counted++
		if s.State != Recording {
			space.NextToGo = s.Key
		}
	}
	if counted > 0 {
		space.RoomForBattles = max(quotaBytes-space.UsedBytes, 0) / (space.UsedBytes / counted)
	}
	return space
}
