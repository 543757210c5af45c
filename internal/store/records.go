package store

import (
	"database/sql"
	"fmt"
)

// Record is a piece of the campaign's state, which the store does not look into.
type Record struct {
	Kind, Key string
	// Data is nil to delete the record. Empty data is kept.
	Data []byte
}

// Records returns every record, ordered by kind and then key. No Data is nil.
func (s *Store) Records() ([]Record, error) {
	records, err := s.records()
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", s.path, err)
	}
	return records, nil
}

func (s *Store) records() (records []Record, err error) {
	s.reading.Lock()
	defer s.reading.Unlock()
	rows, err := s.reader.Query("SELECT kind, key, data FROM records ORDER BY kind, key")
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		var r Record
		if err := rows.Scan(&r.Kind, &r.Key, &r.Data); err != nil {
			return nil, err
		}
		if r.Data == nil {
			r.Data = []byte{}
		}
		records = append(records, r)
	}
	return records, rows.Err()
}

func putRecord(tx *sql.Tx, r Record) (err error) {
	if r.Data == nil {
		_, err = tx.Exec("DELETE FROM records WHERE kind = ? AND key = ?", r.Kind, r.Key)
	} else {
		_, err = tx.Exec("REPLACE INTO records (kind, key, data) VALUES (?, ?, ?)", r.Kind, r.Key, r.Data)
	}
	return err
}
