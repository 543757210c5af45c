package store

import (
	"database/sql"
	"fmt"
)

// applicationID marks a database as ours. It spells "BSYN".
const applicationID = 0x4253594e

// migrations[n] takes the schema from version n to n+1. Append to the list, and never edit an entry
// that has been released. Times are Unix time; a position keeps the order of a Result's slice.
var migrations = []string{`
CREATE TABLE results (
	id         INTEGER PRIMARY KEY AUTOINCREMENT,
	key        TEXT    NOT NULL UNIQUE,
	battle     INTEGER NOT NULL,
	lobby      TEXT    NOT NULL,
	location   TEXT    NOT NULL,
	scene      TEXT    NOT NULL,
	started_ms INTEGER NOT NULL,
	ended_ms   INTEGER NOT NULL,
	winner     TEXT    NOT NULL,
	reason     TEXT    NOT NULL
) STRICT;

CREATE TABLE players (
	result_id INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
	position  INTEGER NOT NULL,
	client    INTEGER NOT NULL,
	player    TEXT    NOT NULL,
	name      TEXT    NOT NULL,
	side      TEXT    NOT NULL,
	presence  TEXT    NOT NULL,
	kills     INTEGER NOT NULL,
	damage    INTEGER NOT NULL,
	PRIMARY KEY (result_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE parties (
	result_id INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
	position  INTEGER NOT NULL,
	party     INTEGER NOT NULL,
	name      TEXT    NOT NULL,
	client    INTEGER NOT NULL,
	side      TEXT    NOT NULL,
	reserves  INTEGER NOT NULL,
	PRIMARY KEY (result_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE troops (
	result_id      INTEGER NOT NULL,
	party_position INTEGER NOT NULL,
	position       INTEGER NOT NULL,
	troop          TEXT    NOT NULL,
	survivors      INTEGER NOT NULL,
	killed         INTEGER NOT NULL,
	wounded        INTEGER NOT NULL,
	routed         INTEGER NOT NULL,
	PRIMARY KEY (result_id, party_position, position),
	FOREIGN KEY (result_id, party_position) REFERENCES parties ON DELETE CASCADE
) STRICT, WITHOUT ROWID;

CREATE TABLE records (
	kind TEXT NOT NULL,
	key  TEXT NOT NULL,
	data BLOB NOT NULL,
	PRIMARY KEY (kind, key)
) STRICT;
`, `
-- Each receipt leaves its profile for a record of its own, so that a trade is committed apart from all else.
INSERT INTO records (kind, key, data)
	SELECT 'receipt', profile.key || '/' || (receipt.value ->> 'serial'), CAST(receipt.value AS BLOB)
	FROM records AS profile, json_each(CAST(profile.data AS TEXT), '$.receipts') AS receipt
	WHERE profile.kind = 'profile' AND json_valid(CAST(profile.data AS TEXT));

UPDATE records SET data = CAST(json_remove(CAST(data AS TEXT), '$.receipts') AS BLOB)
	WHERE kind = 'profile' AND json_valid(CAST(data AS TEXT));

CREATE TABLE objects (
	result_id  INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
	position   INTEGER NOT NULL,
	object     INTEGER NOT NULL,
	health     INTEGER NOT NULL,
	max_health INTEGER NOT NULL,
	PRIMARY KEY (result_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE agents (
	result_id INTEGER PRIMARY KEY REFERENCES results ON DELETE CASCADE,
	list      BLOB NOT NULL
) STRICT;
`, `
ALTER TABLE results ADD COLUMN cause TEXT NOT NULL DEFAULT '';

CREATE INDEX players_by_id ON players (player);

-- Open fills this for the results that are there, since SQL cannot fold their texts.
CREATE TABLE result_index (
	result_id   INTEGER PRIMARY KEY REFERENCES results ON DELETE CASCADE,
	words       BLOB    NOT NULL,
	lobby_bytes INTEGER NOT NULL,
	interrupted INTEGER NOT NULL,
	ended_ms    INTEGER NOT NULL,
	length_ms   INTEGER NOT NULL,
	location    TEXT    NOT NULL,
	outcome     TEXT    NOT NULL,
	players     TEXT    NOT NULL
) STRICT;
`}

// These are the first schema versions that have objects, agents and causes.
const objectsSinceVersion, agentsSinceVersion, causesSinceVersion = 2, 2, 3

// migrate takes db from one version to the last. A step that fails leaves the version before it.
func migrate(db *sql.DB, fromVersion int, steps []string) error {
	for version := fromVersion + 1; version <= len(steps); version++ {
		if err := migrateTo(db, version, steps[version-1]); err != nil {
			return fmt.Errorf("upgrade to schema version %d: %w", version, err)
		}
	}
	return nil
}

func migrateTo(db *sql.DB, version int, step string) error {
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	defer rollBack(tx)

	var current int
	if err := tx.QueryRow("PRAGMA user_version").Scan(&current); err != nil {
		return err
	}
	if current >= version {
		return nil // Another process got there first.
	}
	if _, err := tx.Exec(step); err != nil {
		return err
	}
	stamp := fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d", applicationID, version)
	if _, err := tx.Exec(stamp); err != nil {
		return err
	}
	return tx.Commit()
}
