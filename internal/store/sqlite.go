package store

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"modernc.org/sqlite"
)

const (
	// FileName is the database's, in the data directory.
	FileName = "battlesync.db"

	// SQLite's side files: the write-ahead log, its index, and the rollback journal.
	walSuffix     = "-wal"
	indexSuffix   = "-shm"
	journalSuffix = "-journal"
)

var fileSuffixes = [...]string{journalSuffix, walSuffix, indexSuffix, ""}

// FileNames lists all files that may make up the database.
func FileNames() (names []string) {
	for _, suffix := range fileSuffixes {
		names = append(names, FileName+suffix)
	}
	return names
}

func databasePath(dataDir string) (string, error) {
	return filepath.Abs(filepath.Join(dataDir, FileName))
}

// connect returns a pool of one connection to the absolute path. It touches no file yet.
func connect(path, options string) (*sql.DB, error) {
	db, err := sql.Open("sqlite", fmt.Sprintf("%s?_pragma=busy_timeout(%d)&%s",
		fileURI(filepath.ToSlash(path)), lockTimeout.Milliseconds(), options))
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	return db, nil
}

func fileURI(slashedPath string) string {
	if !strings.HasPrefix(slashedPath, "/") {
		slashedPath = "/" + slashedPath // Or a drive letter would be taken for a host.
	}
	return (&url.URL{Scheme: "file", Path: slashedPath}).String()
}

// hasCode reports whether err is from SQLite and has one of the primary result codes.
func hasCode(err error, codes ...int) bool {
	var failure *sqlite.Error
	return errors.As(err, &failure) && slices.Contains(codes, failure.Code()&0xff)
}

// rollBack is for deferring: it does nothing after a commit.
func rollBack(tx *sql.Tx) { _ = tx.Rollback() }

// eachRow runs the query and calls scan at each row, until the first error.
func eachRow(tx *sql.Tx, query string, args []any, scan func(*sql.Rows) error) error {
	rows, err := tx.Query(query, args...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}
