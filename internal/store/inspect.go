package store

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// minPageBytes divides the length of every whole SQLite file.
const minPageBytes = 512

// inspect checks the database at path without changing it, and calls use with the snapshot that
// passed. It does not call use if there is no database, or one whose creation never finished.
func inspect(path string, steps []string, use func(tx *sql.Tx, version int) error) error {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return errors.New("it is not a file; move it away or choose another data directory")
	}
	if sizeOf(path+walSuffix) > 0 && sizeOf(path) == 0 {
		return refuseDamaged("it is empty but has a write-ahead log") // SQLite would delete the log.
	}
	if info.Size() > 0 && info.Size() < minPageBytes {
		return refuseDamaged("it is too short to be a database") // SQLite would overwrite one byte.
	}
	err = withSnapshot(path, func(tx *sql.Tx) error {
		version, err := checkIdentity(tx, len(steps))
		if err != nil || version == 0 {
			return err
		}
		if err := checkPages(tx, path); err != nil {
			return err
		}
		if err := checkColumns(tx, steps[:version]); err != nil {
			return err
		}
		return use(tx, version)
	})
	return refuseIfCorrupt(err)
}

// sizeOf returns 0 for a file that is not there.
func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}

// checkIdentity returns the schema version, which is 0 for a database with nothing in it.
func checkIdentity(tx *sql.Tx, latestVersion int) (int, error) {
	var application, version, objects int
	if err := tx.QueryRow("PRAGMA application_id").Scan(&application); err != nil {
		return 0, err
	}
	if err := tx.QueryRow("PRAGMA user_version").Scan(&version); err != nil {
		return 0, err
	}
	// This comes before any reading of the schema, which an older SQLite might not parse.
	if application == applicationID && version > latestVersion {
		return 0, refuseNewer(version, latestVersion)
	}
	if err := tx.QueryRow("SELECT count(*) FROM sqlite_schema").Scan(&objects); err != nil {
		return 0, err
	}
	switch {
	case application == 0 && version == 0 && objects == 0:
		return 0, nil
	case application != applicationID:
		return 0, errForeign
	case version < 1:
		return 0, refuseDamaged("it has no schema version")
	}
	return version, nil
}

func checkPages(tx *sql.Tx, path string) error {
	var verdict string
	if err := tx.QueryRow("PRAGMA quick_check(1)").Scan(&verdict); err != nil {
		return err
	}
	if verdict != "ok" {
		return refuseDamaged(verdict[strings.LastIndexByte(verdict, '\n')+1:])
	}

	// SQLite pads a last page that is cut short with zeros, which can pass for data. That is no loss
	// while a log may hold the page.
	var pageBytes int64
	if err := tx.QueryRow("PRAGMA page_size").Scan(&pageBytes); err != nil {
		return err
	}
	if sizeOf(path+walSuffix) > 0 {
		return nil
	}
	info, err := os.Stat(path)
	if err == nil && info.Size()%pageBytes != 0 {
		return refuseDamaged("it ends in the middle of a page")
	}
	return err
}

// checkColumns requires every column that the applied steps make. An operator's additions may stay.
func checkColumns(tx *sql.Tx, applied []string) error {
	wanted, err := columnsMadeBy(applied)
	if err != nil {
		return err
	}
	found, err := listColumns(tx)
	if err != nil {
		return err
	}
	for _, column := range wanted {
		if !slices.Contains(found, column) {
			return refuseDamaged(fmt.Sprintf("column %s is missing", column))
		}
	}
	return nil
}

func columnsMadeBy(steps []string) ([]string, error) {
	db, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		return nil, err
	}
	defer func() { _ = db.Close() }()
	tx, err := db.Begin()
	if err != nil {
		return nil, err
	}
	defer rollBack(tx)
	if _, err := tx.Exec(strings.Join(steps, "\n;")); err != nil {
		return nil, err
	}
	return listColumns(tx)
}

func listColumns(tx *sql.Tx) (columns []string, err error) {
	const query = `SELECT t.name || '.' || c.name
		FROM sqlite_schema AS t, pragma_table_info(t.name) AS c WHERE t.type = 'table'`
	err = eachRow(tx, query, nil, func(rows *sql.Rows) error {
		columns = append(columns, "")
		return rows.Scan(&columns[len(columns)-1])
	})
	return columns, err
}
