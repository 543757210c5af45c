package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// resultStart matches a result's first key, as it is marshalled and as a terminal's log sorts it.
var resultStart = regexp.MustCompile(`\{\s*"(id|agents|battle)"\s*:`)

// FindResults returns the results in a server's log, in any of its forms, or in what "battlesync results --json" printed.
// Players' text cannot pass for one, since its quotes are escaped there. It also returns the numbers of the lines whose result is damaged.
func FindResults(text string) (results []Result, damagedLines []int) {
	lineNumber, readTo := 0, 0
	for lineStart := 0; lineStart < len(text); {
		line, _, _ := strings.Cut(text[lineStart:], "\n")
		lineNumber++
		found := lineStart < readTo // a result may span lines
		starts := resultStart.FindAllStringIndex(line, -1)
		if strings.HasSuffix(strings.TrimSpace(line), "{") { // as a formatter leaves it
			starts = append(starts, []int{strings.LastIndex(line, "{")})
		}
		for _, start := range starts {
			if lineStart+start[0] < readTo {
				continue
			}
			var r Result
			decoder := json.NewDecoder(strings.NewReader(text[lineStart+start[0]:]))
			if decoder.Decode(&r) == nil && r.Key != "" && !r.Ended.IsZero() {
				results, found = append(results, r), true
				readTo = lineStart + start[0] + int(decoder.InputOffset())
			}
		}
		if !found && hasResultKeys(line) {
			damagedLines = append(damagedLines, lineNumber)
		}
		lineStart += len(line) + 1
	}
	return results, damagedLines
}

func hasResultKeys(line string) bool {
	return strings.Contains(line, `"result":{`) || strings.Contains(line, `"ended":`) || strings.Contains(line, `"troops":`) || strings.Contains(line, `"survivors":`)
}

// Import adds results to the database of a data directory, also while its server runs, and returns how many were new.
func Import(dataDir string, results []Result) (added int, err error) {
	if err := Check(dataDir); err != nil {
		return 0, err
	}
	s, err := Open(dataDir, Hooks{BeforeMigration: func() error {
		return errors.New("it was written by an older battlesync; start the server once to upgrade it")
	}})
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	for _, r := range results {
		known, err := s.Find(r.Key)
		if err != nil {
			return added, err
		}
		if known != nil && len(known.Parties) >= len(r.Parties) {
			continue
		}
		if err := s.Commit(Change{Results: []Result{r}}); err != nil {
			return added, fmt.Errorf("%d results are imported, and the rest can be later: %w", added, err)
		}
		added++
	}
	return added, nil
}
