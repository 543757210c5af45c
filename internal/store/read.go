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
		return readResults(tx, version, true, func(r Result) bool {
			callerErr = each(r)
			return callerErr == nil
		}, "ORDER BY id")
	})
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", path, err)
	}
	return callerErr
}

// Find returns the result with a key, or nil.
func (s *Store) Find(key string) (*Result, error) {
	results, err := s.selectResults(true, "WHERE key = ?", key)
	if len(results) == 0 {
		return nil, err
	}
	return &results[0], err
}

func (s *Store) selectResults(withAgents bool, clauses string, args ...any) (results []Result, err error) {
	s.reading.Lock()
	defer s.reading.Unlock()
	tx, err := s.reader.Begin()
	if err == nil {
		defer rollBack(tx)
		err = readResults(tx, len(migrations), withAgents, func(r Result) bool { results = append(results, r); return true }, clauses, args...)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", s.path, err)
	}
	return results, nil
}

func readResults(tx *sql.Tx, version int, withAgents bool, yield func(Result) bool, clauses string, args ...any) error {
	cause := "cause"
	if version < causesSinceVersion {
		cause = "''"
	}
	rows, err := tx.Query(`SELECT id, key, battle, lobby, location, scene, started_ms, ended_ms, winner, reason, `+cause+`
		FROM results `+clauses, args...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		var r Result
		var startedMs, endedMs int64
		err := rows.Scan(&r.ID, &r.Key, &r.Battle, &r.Lobby, &r.Location, &r.Scene, &startedMs, &endedMs, &r.Winner, &r.Reason, &r.Cause)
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
		if r.Objects, err = readObjects(tx, version, r.ID); err != nil {
			return err
		}
		if withAgents {
			if r.Agents, err = readAgents(tx, version, r.ID); err != nil {
				return err
			}
		}
		if !yield(r) {
			return nil
		}
	}
	return rows.Err()
}

func readPlayers(tx *sql.Tx, resultID int64) ([]Player, error) {
	const query = `SELECT client, player, name, side, presence, kills, damage
		FROM players WHERE result_id = ? ORDER BY position`
	players := []Player{}
	err := eachRow(tx, query, []any{resultID}, func(rows *sql.Rows) error {
		var p Player
		err := rows.Scan(&p.Client, &p.Player, &p.Name, &p.Side, &p.Presence, &p.Kills, &p.Damage)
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

func readObjects(tx *sql.Tx, version int, resultID int64) ([]Object, error) {
	const query = `SELECT object, health, max_health FROM objects WHERE result_id = ? ORDER BY position`
	objects := []Object{}
	if version < objectsSinceVersion {
		return objects, nil
	}
	err := eachRow(tx, query, []any{resultID}, func(rows *sql.Rows) error {
		var o Object
		err := rows.Scan(&o.Object, &o.Health, &o.MaxHealth)
		objects = append(objects, o)
		return err
	})
	return objects, err
}
