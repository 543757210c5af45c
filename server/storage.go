package server

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/battlesync/battlesync/internal/datadir"
	"github.com/battlesync/battlesync/internal/replay"
	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/campaign"
	"github.com/battlesync/battlesync/server/internal/cluster"
)

// storage is the way from the scenes and the lobby to the data directory.
type storage struct {
	lock       *datadir.Lock // nil without a data directory, as is store
	store      *store.Store
	writer     *store.Writer
	replays    *replay.Shelf // nil unless battles are recorded
	quotaBytes int64
	log        zerolog.Logger

	// remembered stands in for a store, oldest first.
	mu         sync.Mutex
	remembered []store.Result
	lastID     int64
}

// open returns the campaign's records. Call close afterwards, also if it fails.
func (r *storage) open(config *Config, hooks store.Hooks) (kept []campaign.Record, err error) {
	r.log, r.quotaBytes = config.Log, int64(config.DatabaseQuotaMB)*1e6
	commit, spill := r.remember, store.Spill(nil)
	if config.DataDir != "" {
		kept, err = r.openStore(config.DataDir, hooks)
		if err != nil {
			return nil, err
		}
		commit, spill = r.store.Commit, store.SpillOf(config.DataDir)
	}
	if config.commit != nil {
		commit = config.commit
	}
	if config.Record || config.replayDir != "" {
		r.replays = replay.NewShelf(cmp.Or(config.replayDir, filepath.Join(config.DataDir, replay.DirName)), int64(config.RecordQuotaMB)*1e6, config.Log)
	}
	r.writer = store.NewWriter(commit, spill, config.Log)
	return kept, nil
}

func (r *storage) openStore(dataDir string, hooks store.Hooks) (kept []campaign.Record, err error) {
	r.store, err = store.Open(dataDir, hooks)
	if err != nil {
		return nil, err
	}
	records, err := r.store.Records()
	for _, record := range records {
		kept = append(kept, campaign.Record(record))
	}
	return kept, err
}

func (r *storage) remember(change store.Change) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, result := range change.Results {
		r.remembered = slices.DeleteFunc(r.remembered, func(earlier store.Result) bool { return earlier.Key == result.Key })
		r.lastID++
		result.ID = r.lastID
		r.remembered = appendBounded(r.remembered, result, rememberedResults)
	}
	return nil
}

// whyNoBattle is empty while the result of another could be kept. Those that are under way are always stored, and nothing is deleted to make room.
func (r *storage) whyNoBattle() string {
	if r.store != nil && r.quotaBytes > 0 && float64(r.store.SizeBytes()) >= quotaShareForBattles*float64(r.quotaBytes) {
		return fmt.Sprintf("the server's database is nearly at its quota of %d MB, so no battle can start; the host must raise --database-quota-mb", r.quotaBytes/1e6)
	}
	if unsaved := r.writer.Unsaved(); unsaved.Results >= maxUnsavedResults {
		return fmt.Sprintf("%s, and %d results are unsaved, so no battle can start; tell the host", unsaved.Cause, unsaved.Results)
	}
	return ""
}

// commit waits for the disk, so neither the lobby nor a scene may call it.
func (r *storage) commit(records ...store.Record) error {
	outcome := make(chan error, 1)
	r.writer.Commit(records, func(err error) { outcome <- err })
	return <-outcome
}

// decodeRecords returns those of a kind.
func decodeRecords[T any](records []campaign.Record, kind string) (values []*T, err error) {
	for _, record := range records {
		if record.Kind != kind {
			continue
		}
		values = append(values, new(T))
		if err := json.Unmarshal(record.Data, values[len(values)-1]); err != nil {
			return nil, fmt.Errorf("the stored %s %q is damaged; bring a backup back with `battlesync restore`: %w", kind, record.Key, err)
		}
	}
	return values, nil
}

func (r *storage) close() {
	defer r.lock.Release()
	if r.replays != nil {
		r.replays.Close()
	}
	if r.writer != nil {
		r.writer.Close()
	}
	if r.store == nil {
		return
	}
	if err := r.store.Close(); err != nil {
		r.log.Error().Err(err).Msg("the store did not close cleanly")
	}
}

// latest returns results with an ID below beforeID, newest first.
func (r *storage) latest(limit int, beforeID int64) (results []store.Result, err error) {
	if r.store != nil {
		return r.store.Latest(limit, beforeID)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, result := range slices.Backward(r.remembered) {
		if result.ID < beforeID && len(results) < limit {
			results = append(results, result)
		}
	}
	return results, nil
}

// find returns nil for an unknown key. A result that the store has yet to take has the ID 0.
func (r *storage) find(key string) (*store.Result, error) {
	if pending := r.writer.Pending(key); pending != nil {
		return pending, nil
	}
	if r.store != nil {
		return r.store.Find(key)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if i := slices.IndexFunc(r.remembered, func(result store.Result) bool { return result.Key == key }); i >= 0 {
		return new(r.remembered[i]), nil
	}
	return nil, nil
}

// storedForm is a scene's result as the store has it.
func storedForm(s cluster.Opening, ended time.Time, result *wire.Result, playerIDs map[wire.ClientID]wire.PlayerID) store.Result {
	record := store.Result{
		Key: s.Key, Battle: uint32(s.ID), Lobby: s.Lobby, Location: s.Location, Scene: s.Scene, Started: s.Opened, Ended: ended.UTC(),
		Winner: result.Winner.Name(), Reason: string(result.Reason), Players: []store.Player{}, Parties: []store.Party{},
	}
	for _, p := range result.Players {
		record.Players = append(record.Players, store.Player{
			Client: uint32(p.ID), Player: string(playerIDs[p.ID]), Name: p.Name, Side: p.Side.String(), Presence: p.Presence.String(), Kills: int64(p.Kills), Damage: p.Damage,
		})
	}
	for _, p := range result.Parties {
		party := store.Party{Party: uint32(p.Party), Name: p.Name, Client: uint32(p.Player), Side: p.Side.String(), Reserves: int64(p.Reserves), Troops: []store.Troop{}}
		for _, t := range p.Troops {
			party.Troops = append(party.Troops, store.Troop{
				Troop: t.Troop, Survivors: int64(t.Survivors), Killed: int64(t.Killed), Wounded: int64(t.Wounded), Routed: int64(t.Routed),
			})
		}
		record.Parties = append(record.Parties, party)
	}
	return record
}
