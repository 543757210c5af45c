package store

import (
	"errors"
	"fmt"

	sqlite3 "modernc.org/sqlite/lib"
)

// A refusal says what is wrong with the database and what to do. Open and Read add its path.

var errForeign = errors.New("it is another program's database and was left untouched; " +
	"move it away or choose another data directory")

func refuseNewer(version, latestVersion int) error {
	return fmt.Errorf("it was written by a newer battlesync (schema version %d; this one knows %d) "+
		"and was left untouched; upgrade battlesync or choose another data directory", version, latestVersion)
}

func refuseDamaged(symptom string) error {
	return fmt.Errorf("it is damaged (%s) and was left untouched; bring a backup back with `battlesync restore`, "+
		"or move it away with any %s and %s files to start afresh", symptom, walSuffix, indexSuffix)
}

// refuseIfCorrupt turns SQLite's complaints about a file's contents into a refusal.
func refuseIfCorrupt(err error) error {
	// The checks' statements are sound, so a generic error is also about the file: a header that
	// claims an unknown format, for one.
	if hasCode(err, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR) {
		return refuseDamaged(err.Error())
	}
	return err
}
