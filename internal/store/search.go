package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

// Search returns the IDs of all results that a query chooses, in its order.
//
// SQLite only filters, in one pass, and answers in one row. Its sorter, and a row for each match, would each take longer than that pass.
func (s *Store) Search(ctx context.Context, q Query) (ids []int64, err error) {
	keysColumn := "NULL"
	if by, isSorted := orders[q.Sort]; isSorted {
		keysColumn = "group_concat(" + by.column + ", char(10))"
	}
	where, args := q.conditions()
	var idList, keyList sql.NullString
	s.reading.Lock()
	if err = ctx.Err(); err == nil { // whoever has typed on wants no answer to this
		err = s.reader.QueryRow("SELECT group_concat(result_id), "+keysColumn+" FROM result_index WHERE "+where, args...).Scan(&idList, &keyList)
	}
	s.reading.Unlock()
	if err != nil {
		return nil, fmt.Errorf("cannot search %s: %w", s.path, err)
	}
	matches := make([]match, 0, strings.Count(idList.String, ",")+1)
	for ids, keys := idList.String, keyList.String; ids != ""; {
		var id, key string
		id, ids, _ = strings.Cut(ids, ",")
		key, keys, _ = strings.Cut(keys, "\n")
		number, _ := strconv.ParseInt(id, 10, 64) // SQLite has printed it
		matches = append(matches, match{number, key})
	}
	return q.sorted(matches), nil
}

// conditions has what was searched for only in its arguments.
func (q *Query) conditions() (where string, args []any) {
	all := []string{"1"}
	require := func(condition string, values ...any) {
		all, args = append(all, "("+condition+")"), append(args, values...)
	}
	if q.BeforeID != 0 {
		require("result_id < ?", q.BeforeID)
	}
	if q.OnlyInterrupted {
		require("interrupted")
	}
	if q.Player != "" {
		require("result_id IN (SELECT result_id FROM players WHERE player = ?)", q.Player)
	}
	hasText := "instr(words, ?)"
	if q.HidesLobbies {
		hasText = "instr(substr(words, lobby_bytes + 1), ?)"
	}
	for _, t := range q.Terms {
		switch {
		case t.untilMs != 0:
			require("ended_ms >= ? AND ended_ms < ? OR "+hasText, t.fromMs, t.untilMs, []byte(t.text))
		case t.key() != "":
			require(hasText+" OR result_id = (SELECT id FROM results WHERE key = ?)", []byte(t.text), t.key())
		default:
			require(hasText, []byte(t.text))
		}
	}
	return strings.Join(all, " AND "), args
}

// Load returns results in the order of their IDs in the list, without their agents. It leaves out any that has been replaced.
func (s *Store) Load(ids []int64) ([]Result, error) {
	list, _ := json.Marshal(append([]int64{}, ids...)) // numbers
	return s.selectResults(false, "JOIN (SELECT key AS place, value AS wanted FROM json_each(?)) ON id = wanted ORDER BY place", string(list))
}
