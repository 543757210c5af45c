// Package storage runs a server's data directory: its keys, database, replays and backups.
package storage

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/battlesync/battlesync/internal/datadir"
	"github.com/battlesync/battlesync/internal/journal"
	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/internal/replay"
	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/server/internal/stats"
)

// No battle starts once the database has this share of its quota, or so many results are unsaved.
const quotaShareForBattles, maxUnsavedResults = 0.9, 1000

// Config has the fields of the server's.
type Config struct {
	DataDir                                 string
	ForBattleNode, Record                   bool
	Backups, RecordQuotaMB, DatabaseQuotaMB int
}

// Storage is the way from the scenes and the lobby to the data directory.
type Storage struct {
	Config
	Key     *keys.Key
	Writer  *store.Writer
	Replays *replay.Shelf // nil unless battles are recorded
	// OpenJournal gives a scene's records by its key. It is nil without a data directory.
	OpenJournal func(key string) journal.Medium
	Results

	stats *stats.Recorder
	lock  *datadir.Lock // nil without a data directory, as is store
	store *store.Store
	demo  recentResults

	admissionKey atomic.Pointer[keys.AdmissionKey]
	// renewing keeps the admission key and its file alike. The lobby never waits for it.
	renewing sync.Mutex
}

// Results are the stored ones, or without a data directory the latest.
type Results interface {
	Search(context.Context, store.Query) (ids []int64, err error)
	Load(ids []int64) ([]store.Result, error)
	Find(key string) (*store.Result, error)
}

// Open settles the keys before it opens the database, and also returns the records in that.
func Open(config Config, recorder *stats.Recorder) (_ *Storage, records []store.Record, err error) {
	if config.Record && config.DataDir == "" {
		return nil, nil, errors.New("recording needs a data directory")
	}
	s := &Storage{Config: config, stats: recorder}
	if config.DataDir == "" {
		inMemory := &recentResults{}
		s.Results, s.Writer = inMemory, store.NewWriter(s.apartFromDemo(inMemory.commit), nil, recorder.Log)
		err = s.loadKeys()
	} else {
		records, err = s.openDataDir()
	}
	if err != nil {
		s.Close()
		return nil, nil, err
	}
	return s, records, nil
}

func (s *Storage) openDataDir() (records []store.Record, err error) {
	if err := s.lockDataDir(); err != nil {
		return nil, err
	}
	if err := s.loadKeys(); err != nil {
		return nil, err
	}
	s.store, err = store.Open(s.DataDir, store.Hooks{BeforeMigration: s.backUpBeforeMigration, Reclaim: s.reclaimDataDir})
	if err != nil {
		return nil, err
	}
	s.Results, s.Writer = s.store, store.NewWriter(s.apartFromDemo(s.store.Commit), store.SpillOf(s.DataDir), s.stats.Log)
	s.OpenJournal = func(key string) journal.Medium { return &journal.Files{Dir: s.JournalDir(), Key: key} }
	if s.Record {
		s.Replays = replay.NewShelf(s.ReplayDir(), int64(s.RecordQuotaMB)*1e6, s.stats.Log)
	}
	return s.store.Records()
}

// ReplayDir is empty without a data directory.
func (s *Storage) ReplayDir() string {
	if s.DataDir == "" {
		return ""
	}
	return filepath.Join(s.DataDir, replay.DirName)
}

// JournalDir has the records of the scenes that are running. It needs a data directory.
func (s *Storage) JournalDir() string { return filepath.Join(s.DataDir, journal.DirName) }

// WhyNoBattle is empty while the result of another could be kept. Those that are under way are always stored, and nothing is deleted to make room.
func (s *Storage) WhyNoBattle() string {
	if s.store != nil && s.DatabaseQuotaMB > 0 && float64(s.store.SizeBytes()) >= quotaShareForBattles*float64(s.DatabaseQuotaMB)*1e6 {
		return fmt.Sprintf("the server's database is nearly at its quota of %d MB, so no battle can start; the admin must raise --database-quota-mb", s.DatabaseQuotaMB)
	}
	if unsaved := s.Writer.Unsaved(); unsaved.Results >= maxUnsavedResults {
		return fmt.Sprintf("%s, and %d results are unsaved, so no battle can start; tell the admin", unsaved.Cause, unsaved.Results)
	}
	return ""
}

// Sync waits until the records that have been kept are on the disk, so neither the lobby nor a scene may call it.
func (s *Storage) Sync() error {
	outcome := make(chan error, 1)
	s.Writer.Commit(nil, func(err error) { outcome <- err })
	return <-outcome
}

// DecodeRecords returns those of a kind.
func DecodeRecords[T any](records []store.Record, kind string) (values []*T, err error) {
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

func (s *Storage) Close() {
	defer s.lock.Release()
	if s.Replays != nil {
		s.Replays.Close()
	}
	if s.Writer != nil {
		s.Writer.Close()
	}
	if s.store == nil {
		return
	}
	if err := s.store.Close(); err != nil {
		s.stats.Log.Error().Err(err).Msg("the store did not close cleanly")
	}
}

// FindResult returns nil for an unknown key. A result that the store has yet to take has the ID 0.
func (s *Storage) FindResult(key string) (*store.Result, error) {
	if pending := s.Writer.Pending(key); pending != nil {
		return pending, nil
	}
	if ofDemo, _ := s.demo.Find(key); ofDemo != nil { // which cannot fail
		return ofDemo, nil
	}
	return s.Find(key)
}
