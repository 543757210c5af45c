package store

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"io/fs"
	"os"

	sqlite3 "modernc.org/sqlite/lib"
)

const (
	readOnlyOptions = "mode=ro"
	// queryOnlyOptions let SQLite recover and clean up, but let no statement write.
	queryOnlyOptions = "mode=rw&_pragma=query_only(1)"
)

// errNeedsCopy means that the database cannot be read where it is without leaving a trace.
var errNeedsCopy = errors.New("cannot be read in place")

// withSnapshot calls use with a read transaction, leaving the database as it was and adding no side
// file. No one way of opening does that: a read-only connection leaves behind the side files that it
// makes, and a writable one folds those that it finds into the database.
func withSnapshot(path string, use func(*sql.Tx) error) error {
	var err error
	switch hasWAL := exists(path + walSuffix); {
	case hasWAL && exists(path+indexSuffix): // A server is running, or was killed.
		err = inTransaction(path, readOnlyOptions, use)
	case hasWAL || exists(path+journalSuffix) || isWriteProtected(path):
		err = errNeedsCopy
	default:
		err = inTransaction(path, queryOnlyOptions, use)
	}
	if errors.Is(err, errNeedsCopy) {
		return inCopy(path, use)
	}
	return err
}

// inTransaction returns errNeedsCopy only before it has called use.
func inTransaction(path, options string, use func(*sql.Tx) error) error {
	db, err := connect(path, options)
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	defer rollBack(tx)

	// The first read fixes the snapshot, and fails if side files are needed and cannot be made.
	_, err = tx.Exec("PRAGMA schema_version")
	if hasCode(err, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN) {
		return errors.Join(errNeedsCopy, err)
	}
	if err != nil {
		return err
	}
	return use(tx)
}

// isWriteProtected asks SQLite, because closing a descriptor of our own would drop the process's
// locks on the file. It reads nothing, and leaves other troubles to the caller's own connection.
func isWriteProtected(path string) (protected bool) {
	db, err := connect(path, "mode=rw")
	if err != nil {
		return false
	}
	defer func() { _ = db.Close() }()
	conn, err := db.Conn(context.Background())
	if err != nil {
		return false
	}
	defer func() { _ = conn.Close() }()
	_ = conn.Raw(func(driverConn any) (err error) {
		if c, ok := driverConn.(interface{ IsReadOnly(string) (bool, error) }); ok {
			protected, err = c.IsReadOnly("main")
		}
		return err
	})
	return protected
}

// inCopy reads a temporary copy of a database that no server has open.
func inCopy(path string, use func(*sql.Tx) error) error {
	dir, err := os.MkdirTemp("", "battlesync-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()

	copyPath, err := databasePath(dir)
	if err != nil {
		return err
	}
	for _, suffix := range []string{journalSuffix, walSuffix, ""} {
		if err := copyFile(copyPath+suffix, path+suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return inTransaction(copyPath, queryOnlyOptions, use)
}

func copyFile(to, from string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	target, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
