package store

import (
	"bytes"
	"compress/gzip"
	"database/sql"
	"encoding/json"
	"errors"
)

// A result's agents are one gzipped JSON list. As rows they would take ten times the room, and nothing searches them.

func insertAgents(tx *sql.Tx, resultID int64, agents []Agent) error {
	if len(agents) == 0 {
		return nil
	}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	if err := errors.Join(json.NewEncoder(packer).Encode(agents), packer.Close()); err != nil {
		return err
	}
	_, err := tx.Exec(`INSERT INTO agents (result_id, list) VALUES (?, ?)`, resultID, packed.Bytes())
	return err
}

func readAgents(tx *sql.Tx, version int, resultID int64) ([]Agent, error) {
	var agents []Agent
	if version < agentsSinceVersion {
		return agents, nil
	}
	err := eachRow(tx, `SELECT list FROM agents WHERE result_id = ?`, []any{resultID}, func(rows *sql.Rows) error {
		var packed []byte
		if err := rows.Scan(&packed); err != nil {
			return err
		}
		unpacker, err := gzip.NewReader(bytes.NewReader(packed))
		if err != nil {
			return err
		}
		return json.NewDecoder(unpacker).Decode(&agents)
	})
	return agents, err
}
