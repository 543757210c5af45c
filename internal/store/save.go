package store

import (
	"database/sql"
	"errors"
)

func insertResult(tx *sql.Tx, r Result) error {
	if r.Key == "" {
		return errors.New("the result has no key")
	}
	if len(r.Parties) > 0 {
		const dropStandIn = `DELETE FROM results WHERE key = ? AND reason = 'aborted' AND NOT EXISTS (SELECT 1 FROM parties WHERE result_id = id)`
		if _, err := tx.Exec(dropStandIn, r.Key); err != nil {
			return err
		}
	}
	var id int64
	err := tx.QueryRow(`INSERT INTO results (key, battle, lobby, location, scene, started_ms, ended_ms, winner, reason, cause)
		SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10 WHERE NOT EXISTS (SELECT 1 FROM results WHERE key = ?1) RETURNING id`,
		r.Key, r.Battle, r.Lobby, r.Location, r.Scene, r.Started.UnixMilli(), r.Ended.UnixMilli(), r.Winner, r.Reason, r.Cause,
	).Scan(&id)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	if err != nil {
		return err
	}
	if _, err := tx.Exec(insertIndexEntry, indexRow(id, &r)...); err != nil {
		return err
	}
	if err := insertPlayers(tx, id, r.Players); err != nil {
		return err
	}
	if err := insertParties(tx, id, r.Parties); err != nil {
		return err
	}
	if err := insertAgents(tx, id, r.Agents); err != nil {
		return err
	}
	return insertObjects(tx, id, r.Objects)
}

func insertPlayers(tx *sql.Tx, resultID int64, players []Player) error {
	for position, p := range players {
		_, err := tx.Exec(`INSERT INTO players (result_id, position, client, player, name, side, presence, kills, damage)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
			resultID, position, p.Client, p.Player, p.Name, p.Side, p.Presence, p.Kills, p.Damage)
		if err != nil {
			return err
		}
	}
	return nil
}

func insertParties(tx *sql.Tx, resultID int64, parties []Party) error {
	// The end of the transaction closes the statement.
	insertTroop, err := tx.Prepare(`INSERT INTO troops
		(result_id, party_position, position, troop, survivors, killed, wounded, routed)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?)`)
	if err != nil {
		return err
	}
	for partyPosition, p := range parties {
		_, err := tx.Exec(`INSERT INTO parties (result_id, position, party, name, client, side, reserves)
			VALUES (?, ?, ?, ?, ?, ?, ?)`,
			resultID, partyPosition, p.Party, p.Name, p.Client, p.Side, p.Reserves)
		if err != nil {
			return err
		}
		for position, t := range p.Troops {
			_, err := insertTroop.Exec(resultID, partyPosition, position, t.Troop, t.Survivors, t.Killed, t.Wounded, t.Routed)
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func insertObjects(tx *sql.Tx, resultID int64, objects []Object) error {
	for position, o := range objects {
		_, err := tx.Exec(`INSERT INTO objects (result_id, position, object, health, max_health) VALUES (?, ?, ?, ?, ?)`,
			resultID, position, o.Object, o.Health, o.MaxHealth)
		if err != nil {
			return err
		}
	}
	return nil
}
