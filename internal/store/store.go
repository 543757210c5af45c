package store

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/battlesync/battlesync/internal/atomicfile"
)

// writeOptions take the write lock as a transaction begins, where SQLite will wait for it, and make a
// commit reach the disk: on macOS that takes fullfsync. The log, which grows for as long as any reader holds a
// snapshot, is cut back to 4 MB afterwards.
const writeOptions = "&_txlock=immediate" +
	"&_pragma=synchronous(FULL)&_pragma=fullfsync(1)&_pragma=foreign_keys(1)&_pragma=journal_size_limit(4194304)"

// Store is the server's handle on its database. It is safe for concurrent use.
type Store struct {
	path      string
	hooks     Hooks
	sizeBytes atomic.Int64

	// Whoever replaces the connections holds both locks.
	writing, reading sync.Mutex
	connections
	// lastFailed is set from a commit that fails until one succeeds.
	lastFailed bool
}

type connections struct {
	db *sql.DB
	// reader is a connection of its own, so that no reading holds up a save.
	reader *sql.DB
	// files are the database and its log as they were opened, by path.
	files map[string]os.FileInfo
}

// Hooks let the owner of the data directory take part. All are optional, and an error from one stops what was to follow.
type Hooks struct {
	// BeforeMigration is called before an older database is changed.
	BeforeMigration func() error
	// Reclaim is called when the open database is no longer at its path, before it is written there again.
	Reclaim func() error
}

// Open opens battlesync.db in dataDir, creating either if need be, and brings its schema up to date.
// It refuses a newer, foreign or damaged file, and leaves it untouched.
func Open(dataDir string, hooks Hooks) (*Store, error) {
	s, err := openWithMigrations(dataDir, hooks, migrations)
	if err != nil {
		return nil, err
	}
	if err := s.indexOlderResults(); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot index the results in %s: %w", s.path, err), s.Close())
	}
	return s, nil
}

func openWithMigrations(dataDir string, hooks Hooks, steps []string) (*Store, error) {
	path, err := databasePath(dataDir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, fmt.Errorf("cannot create the data directory: %w", err)
	}
	s := &Store{path: path, hooks: hooks}
	if err := s.open(steps); err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", path, err)
	}
	return s, nil
}

func (s *Store) open(steps []string) error {
	version, err := s.prepareFile(steps)
	if err != nil {
		return err
	}
	if isWriteProtected(s.path) {
		return fmt.Errorf("%w; make it writable or choose another data directory", os.ErrPermission)
	}
	if version > 0 && version < len(steps) && s.hooks.BeforeMigration != nil {
		if err := s.hooks.BeforeMigration(); err != nil {
			return err
		}
	}
	s.connections, err = connectBoth(s.path, version, steps)
	if err == nil {
		s.measure()
	}
	return err
}

// prepareFile creates the database or checks it, and returns its schema version.
func (s *Store) prepareFile(steps []string) (version int, err error) {
	if !exists(s.path) {
		return len(steps), create(s.path, steps)
	}
	err = inspect(s.path, steps, func(_ *sql.Tx, found int) error {
		version = found
		return nil
	})
	return version, err
}

// create builds the database under another name, so that an empty file at its own is always a sign of damage.
func create(path string, steps []string) error {
	if sizeOf(path+walSuffix) > 0 {
		return refuseDamaged("it is missing, but its write-ahead log is there")
	}
	draft := path + ".partial"
	for _, suffix := range fileSuffixes {
		_ = os.Remove(draft + suffix) // what a crash has left, if anything
	}
	db, err := connect(draft, "mode=rwc&_pragma=synchronous(OFF)&_pragma=journal_mode(MEMORY)")
	if err != nil {
		return err
	}
	if err := errors.Join(migrate(db, 0, steps), db.Close()); err != nil {
		return err
	}
	return atomicfile.Publish(draft, path)
}

func connectBoth(path string, version int, steps []string) (c connections, err error) {
	c.db, err = connect(path, "mode=rw"+writeOptions)
	if err != nil {
		return c, err
	}
	c.reader, err = connect(path, queryOnlyOptions)
	if err != nil {
		return c, errors.Join(err, c.db.Close())
	}
	err = enableWAL(c.db)
	if err == nil {
		err = migrate(c.db, version, steps)
	}
	if err == nil {
		err = c.noteFiles(path)
	}
	if err != nil {
		_ = c.close() // the first error says more
	}
	return c, err
}

func enableWAL(db *sql.DB) error {
	var mode string
	if err := db.QueryRow("PRAGMA journal_mode = WAL").Scan(&mode); err != nil {
		return err
	}
	if mode != "wal" {
		return fmt.Errorf("its journal mode stays %q; choose a data directory on a local disk", mode)
	}
	return nil
}

func (c *connections) close() error { return errors.Join(c.reader.Close(), c.db.Close()) }

// Close releases the database, once it is at its path. Close any Writer that saves to it first.
func (s *Store) Close() error {
	s.writing.Lock()
	defer s.writing.Unlock()
	err := s.restoreIfMoved()
	s.files = nil
	return errors.Join(err, s.close())
}

// SizeBytes is what the database had in use after its last commit. It does not touch the disk.
func (s *Store) SizeBytes() int64 { return s.sizeBytes.Load() }

func (s *Store) measure() {
	const query = "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
	var sizeBytes int64
	if err := s.db.QueryRow(query).Scan(&sizeBytes); err == nil {
		s.sizeBytes.Store(sizeBytes)
	}
}
