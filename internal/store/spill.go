package store

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/rs/zerolog"

	"github.com/battlesync/battlesync/internal/atomicfile"
)

// Spill lists the folders in which a result may wait, as a file, while the database cannot take it. The first with room gets it.
type Spill []string

// SpillOf returns a data directory's: a folder in it, and one in the user's cache, which may be on another disk.
func SpillOf(dataDir string) Spill {
	spill := Spill{filepath.Join(dataDir, "unsaved")}
	absolute, absErr := filepath.Abs(dataDir)
	cache, cacheErr := os.UserCacheDir()
	if absErr == nil && cacheErr == nil {
		sum := sha256.Sum256([]byte(absolute))
		spill = append(spill, filepath.Join(cache, "battlesync", fmt.Sprintf("unsaved-%x", sum[:8])))
	}
	return spill
}

// spillName tells a result from its stand-in, and trusts nothing in a key.
func spillName(r Result) string {
	sum := sha256.Sum256(fmt.Append(nil, r.Key, len(r.Parties)))
	return fmt.Sprintf("%x.json", sum[:12])
}

// lastFirst is the order for when the data directory's disk hangs.
func (s Spill) lastFirst() Spill {
	reversed := slices.Clone(s)
	slices.Reverse(reversed)
	return reversed
}

func (s Spill) put(r Result) (kept bool) {
	data, err := json.Marshal(r)
	if err != nil {
		return false
	}
	for _, dir := range s {
		if os.MkdirAll(dir, 0o700) == nil && atomicfile.Write(filepath.Join(dir, spillName(r)), data) == nil {
			return true
		}
	}
	return false
}

// remove ignores failures: a file that stays is saved again at the next start, which changes nothing.
func (s Spill) remove(r Result) {
	for _, dir := range s {
		_ = os.Remove(filepath.Join(dir, spillName(r)))
		_ = os.Remove(dir) // if it is empty
	}
}

func (s Spill) load(log zerolog.Logger) (results []Result) {
	for _, dir := range s {
		entries, _ := os.ReadDir(dir) // there is seldom such a folder
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			if filepath.Ext(path) != ".json" {
				continue
			}
			r := Result{Objects: []Object{}} // an older release wrote none
			data, err := os.ReadFile(path)
			if err == nil {
				err = json.Unmarshal(data, &r)
			}
			if err != nil || r.Key == "" {
				log.Warn().Str("file", path).Err(err).Msg("an unsaved result cannot be read, and is left where it is")
				continue
			}
			results = append(results, r)
		}
	}
	if len(results) > 0 {
		log.Info().Int("results", len(results)).Msg("saving results that the last run could not")
	}
	return results
}
