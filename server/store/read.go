package store

import (
	"database/sql"
	"fmt"
	"os"
	"time"
)

// Read calls each with every result, in the order of their saving, from one snapshot. It holds one
// result at a time, changes nothing, and does not hold up a running server. It refuses what Open
// refuses, before the first call. An error from each stops it, and is returned as it is.
//
// A directory without a database has no results. Slices are never nil; times are UTC, to the millisecond.
func Read(dataDir string, each func(Result) error) error {
	path, err := databasePath(dataDir)
	if err != nil {
		return err
	}
	info, err := os.Stat(dataDir)
	if err != nil {
		return fmt.Errorf("cannot read the data directory: %w", err)
	}
	if !info.IsDir() {
		return fmt.Errorf("cannot read the data directory: %s is not a directory", dataDir)
	}

	var callerErr error
	err = inspect(path, migrations, func(tx *sql.Tx, version int) error {
		if version < len(migrations) {
			return refuseOlder(version, len(migrations))
		}
		return readResults(tx, func(r Result) bool {
			callerErr = each(r)
			return callerErr == nil
		})
	})
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", path, err)
	}
	return callerErr
}

func readResults(tx *sql.Tx, yield func(Result) bool) error {
	rows, err := tx.Query(`SELECT id, key, battle, lobby, location, scene, started_ms, ended_ms, winner, reason
		FROM results ORDER BY id`)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		var r Result
		var startedMs, endedMs int64
		err := rows.Scan(&r.ID, &r.Key, &r.Battle, &r.Lobby, &r.Location, &r.Scene, &startedMs, &endedMs, &r.Winner, &r.Reason)
		if err != nil {
			return err
		}
		r.Started, r.Ended = time.UnixMilli(startedMs).UTC(), time.UnixMilli(endedMs).UTC()
		if r.Players, err = readPlayers(tx, r.ID); err != nil {
			return err
		}
		if r.Parties, err = readParties(tx, r.ID); err != nil {
			return err
		}
		if !yield(r) {
			return nil
		}
	}
	return rows.Err()
}

func readPlayers(tx *sql.Tx, resultID int64) ([]Player, error) {
	const query = `SELECT client, name, side, presence, kills, damage
		FROM players WHERE result_id = ? ORDER BY position`
	players := []Player{}
	err := eachRow(tx, query, []any{resultID}, func(rows *sql.Rows) error {
		var p Player
		err := rows.Scan(&p.Client, &p.Name, &p.Side, &p.Presence, &p.Kills, &p.Damage)
		players = append(players, p)
		return err
	})
	return players, err
}

func readParties(tx *sql.Tx, resultID int64) ([]Party, error) {
	const query = `SELECT position, party, name, client, side, reserves
		FROM parties WHERE result_id = ? ORDER BY position`
	parties := []Party{}
	err := eachRow(tx, query, []any{resultID}, func(rows *sql.Rows) error {
		var p Party
		var position int
		err := rows.Scan(&position, &p.Party, &p.Name, &p.Client, &p.Side, &p.Reserves)
		if err != nil {
			return err
		}
		p.Troops, err = readTroops(tx, resultID, position)
		parties = append(parties, p)
		return err
	})
	return parties, err
}

func readTroops(tx *sql.Tx, resultID int64, partyPosition int) ([]Troop, error) {
	const query = `SELECT troop, survivors, killed, wounded, routed
		FROM troops WHERE result_id = ? AND party_position = ? ORDER BY position`
	troops := []Troop{}
	err := eachRow(tx, query, []any{resultID, partyPosition}, func(rows *sql.Rows) error {
		var t Troop
		err := rows.Scan(&t.Troop, &t.Survivors, &t.Killed, &t.Wounded, &t.Routed)
		troops = append(troops, t)
		return err
	})
	return troops, err
}
