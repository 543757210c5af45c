package store

import (
	"database/sql"
	"strings"
	"time"
)

// The table result_index has a row for each result, so that a search reads one narrow table once.

const insertIndexEntry = `INSERT INTO result_index (result_id, words, lobby_bytes, interrupted, ended_ms, length_ms, location, outcome, players)
	VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`

func indexRow(id int64, r *Result) []any {
	e := indexEntryOf(r)
	return []any{id, []byte(e.words), e.lobbyBytes, e.isInterrupted, e.endedMs, e.lengthMs, e.location, e.outcome, e.players}
}

// indexOlderResults gives a row to each result that lacks one, as all do after an upgrade.
func (s *Store) indexOlderResults() error {
	const query = `SELECT id, lobby, location, scene, started_ms, ended_ms, winner, reason, cause,
			(SELECT group_concat(name, char(10)) FROM players WHERE result_id = id),
			(SELECT group_concat(name, char(10)) FROM parties WHERE result_id = id)
		FROM results WHERE id NOT IN (SELECT result_id FROM result_index)`
	var isBehind bool
	if err := s.db.QueryRow(`SELECT (SELECT count(*) FROM results) > (SELECT count(*) FROM result_index)`).Scan(&isBehind); err != nil || !isBehind {
		return err
	}
	tx, err := s.db.Begin()
	if err != nil {
		return err
	}
	defer rollBack(tx)
	insert, err := tx.Prepare(insertIndexEntry) // the end of the transaction closes it
	if err != nil {
		return err
	}
	err = eachRow(tx, query, nil, func(rows *sql.Rows) error {
		var r Result
		var startedMs, endedMs int64
		var players, parties sql.NullString
		if err := rows.Scan(&r.ID, &r.Lobby, &r.Location, &r.Scene, &startedMs, &endedMs, &r.Winner, &r.Reason, &r.Cause, &players, &parties); err != nil {
			return err
		}
		r.Started, r.Ended = time.UnixMilli(startedMs), time.UnixMilli(endedMs)
		for name := range strings.Lines(players.String) {
			r.Players = append(r.Players, Player{Name: name})
		}
		for name := range strings.Lines(parties.String) {
			r.Parties = append(r.Parties, Party{Name: name})
		}
		_, err := insert.Exec(indexRow(r.ID, &r)...)
		return err
	})
	if err != nil {
		return err
	}
	defer s.measure()
	return tx.Commit()
}
