package store

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// writeOptions take the write lock as a transaction begins, where SQLite will wait for it, and make a
// commit reach the disk: on macOS that takes fullfsync. The log, which grows for as long as any reader holds a
// snapshot, is cut back to 4 MB afterwards.
const writeOptions = "mode=rwc&_txlock=immediate" +
	"&_pragma=synchronous(FULL)&_pragma=fullfsync(1)&_pragma=foreign_keys(1)&_pragma=journal_size_limit(4194304)"

// Store is the server's handle on its database. It is safe for concurrent use.
type Store struct {
	db *sql.DB
	// reader is a connection of its own, so that no reading holds up a save.
	reader *sql.DB
	path   string
}

// Open opens battlesync.db in dataDir, creating either if need be, and brings its schema up to date.
// It refuses a newer, foreign or damaged file, and leaves it untouched.
func Open(dataDir string) (*Store, error) {
	return openWithMigrations(dataDir, migrations)
}

func openWithMigrations(dataDir string, steps []string) (*Store, error) {
	path, err := databasePath(dataDir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return nil, fmt.Errorf("cannot create the data directory: %w", err)
	}
	db, err := openForWriting(path, steps)
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", path, err)
	}
	reader, err := connect(path, "mode=rw&_pragma=query_only(1)")
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &Store{db: db, reader: reader, path: path}, nil
}

func openForWriting(path string, steps []string) (*sql.DB, error) {
	var version int
	err := inspect(path, steps, func(_ *sql.Tx, found int) error {
		version = found
		return nil
	})
	if err != nil {
		return nil, err
	}
	if isWriteProtected(path) {
		return nil, fmt.Errorf("%w; make it writable or choose another data directory", os.ErrPermission)
	}
	db, err := connect(path, writeOptions)
	if err != nil {
		return nil, err
	}
	if err = enableWAL(db); err == nil {
		err = migrate(db, version, steps)
	}
	if err != nil {
		_ = db.Close()
		return nil, err
	}
	return db, nil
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

// Close releases the database. Close any Writer or Keeper that saves to it first.
func (s *Store) Close() error {
	return errors.Join(s.reader.Close(), s.db.Close())
}

// SizeBytes is what the database has in use.
func (s *Store) SizeBytes() (size int64, err error) {
	err = s.db.QueryRow("SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size").Scan(&size)
	return size, err
}
