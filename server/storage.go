package server

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/battlesync/battlesync/internal/replay"
	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/campaign"
	"github.com/battlesync/battlesync/server/internal/cluster"
)

// storage is the way from the scenes and the lobby to the data directory.
type storage struct {
	records *store.Keeper
	store   *store.Store // nil without a data directory
	writer  *store.Writer
	replays *replay.Shelf // nil unless battles are recorded
	unlock  func()
	log     zerolog.Logger

	mu         sync.Mutex
	remembered []store.Result // oldest first
	lastID     int64          // numbers them if there is no store
}

// openStorage also returns the campaign's records.
func openStorage(config *Config) (r *storage, kept []campaign.Record, err error) {
	r, save, saveRecords := &storage{log: config.Log}, config.save, func([]store.Record) error { return nil }
	if save == nil {
		save = func(store.Result) error { return nil }
	}
	if config.Record && config.DataDir == "" {
		return nil, nil, errors.New("recording needs a data directory")
	}
	if r.unlock, err = claimDataDir(config); err != nil {
		return nil, nil, err
	}
	if config.DataDir != "" {
		if kept, err = r.openStore(config.DataDir); err != nil {
			r.unlock()
			return nil, nil, err
		}
		save, saveRecords = r.saveWithin(config.DatabaseQuotaMB), r.store.SaveRecords
	}
	if config.Record || config.replayDir != "" {
		r.replays = replay.NewShelf(cmp.Or(config.replayDir, filepath.Join(config.DataDir, replay.DirName)), int64(config.RecordQuotaMB)*1e6, config.Log)
	}
	r.writer, r.records = store.NewWriter(save, config.Log), store.NewKeeper(saveRecords, config.Log)
	return r, kept, nil
}

// saveWithin deletes nothing to make room, or a flood of battles could wipe out the real ones.
func (r *storage) saveWithin(quotaMB int) func(store.Result) error {
	log := r.log.Sample(&zerolog.BurstSampler{Burst: 1, Period: time.Minute})
	return func(result store.Result) error {
		if sizeBytes, err := r.store.SizeBytes(); err != nil || quotaMB == 0 || sizeBytes < int64(quotaMB)*1e6 {
			return r.store.Save(result)
		}
		log.Error().Int("quota_mb", quotaMB).Msg("the database is at its quota, and results are not being stored; raise --database-quota-mb")
		return nil
	}
}

func (r *storage) openStore(dataDir string) (kept []campaign.Record, err error) {
	if r.store, err = store.Open(dataDir); err != nil {
		return nil, err
	}
	records, err := r.store.Records()
	if err != nil {
		return nil, errors.Join(err, r.store.Close())
	}
	for _, record := range records {
		kept = append(kept, campaign.Record(record))
	}
	return kept, nil
}

// decodeRecords returns those of a kind.
func decodeRecords[T any](records []campaign.Record, kind string) (values []*T, err error) {
	for _, record := range records {
		if record.Kind != kind {
			continue
		}
		values = append(values, new(T))
		if err := json.Unmarshal(record.Data, values[len(values)-1]); err != nil {
			return nil, fmt.Errorf("the stored %s %q is damaged; restore the database from a backup: %w", kind, record.Key, err)
		}
	}
	return values, nil
}

func (r *storage) close() {
	defer r.unlock()
	if r.records.Close(); r.replays != nil {
		r.replays.Close()
	}
	if r.writer.Close(); r.store != nil {
		if err := r.store.Close(); err != nil {
			r.log.Error().Err(err).Msg("the store did not close cleanly")
		}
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
func (r *storage) find(key string) (found *store.Result, err error) {
	if r.store != nil {
		found, err = r.store.Find(key)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if i := slices.IndexFunc(r.remembered, func(result store.Result) bool { return result.Key == key }); i >= 0 && found == nil {
		return new(r.remembered[i]), nil
	}
	return found, err
}

// keep starts storing a result. The channel gets the outcome of the first attempt.
func (r *storage) keep(result store.Result) <-chan error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.remembered = slices.DeleteFunc(r.remembered, func(earlier store.Result) bool { return earlier.Key == result.Key })
	if r.store == nil {
		r.lastID++
		result.ID = r.lastID
	}
	r.remembered = appendBounded(r.remembered, result, rememberedResults)
	return r.writer.Write(result)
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
