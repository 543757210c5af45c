package store

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rs/zerolog"
)

func TestResultsAreFoundInEveryFormOfTheLog(t *testing.T) {
	want := []Result{numbered(1), numbered(2)}
	forged, err := json.Marshal(numbered(3))
	must(t, err)
	var plain, coloured bytes.Buffer
	log := zerolog.New(zerolog.MultiLevelWriter(&plain, zerolog.ConsoleWriter{Out: &coloured}))
	log.Info().Str("name", string(forged)).Msg("player connected")
	for _, r := range want {
		newPendingResult(r, false).logWhole(&log, errDisk)
	}
	exported, err := json.Marshal(want)
	must(t, err)
	formatted, err := json.MarshalIndent(want, "", "  ")
	must(t, err)
	for form, text := range map[string]string{
		"JSON": plain.String(), "a terminal": coloured.String(), "an export": string(exported), "a formatted export": string(formatted),
		"a journal": "Dec 31 host battlesync[7]: " + strings.ReplaceAll(plain.String(), "\n", "\nDec 31 host battlesync[7]: "),
	} {
		if got, damaged := FindResults(text); !reflect.DeepEqual(got, want) || len(damaged) > 0 {
			t.Errorf("%s gives %+v, and damage on lines %v", form, got, damaged)
		}
	}
	if got, damaged := FindResults(plain.String()[:plain.Len()-200]); len(got) != 1 || !slices.Equal(damaged, []int{3}) {
		t.Errorf("a log that is cut short gives %d results, and damage on lines %v", len(got), damaged)
	}
}

func TestImportAddsWhatIsMissingBesideARunningServer(t *testing.T) {
	dir := t.TempDir()
	if _, err := Import(dir, nil); err == nil || len(contents(t, dir)) > 0 {
		t.Errorf("a directory with no database: %v", err)
	}
	running, standIn := openStore(t, dir), Result{Key: "key-2", Reason: "aborted"}
	must(t, running.Commit(Change{Results: []Result{numbered(1), standIn}}))
	for _, want := range []int{2, 0} {
		if added, err := Import(dir, []Result{numbered(1), numbered(2), standIn, numbered(3)}); added != want || err != nil {
			t.Errorf("added %d, %v; want %d", added, err, want)
		}
	}
	var stored []string
	for _, r := range readAll(t, dir) {
		stored = append(stored, fmt.Sprint(r.Key, " ", len(r.Parties)))
	}
	if !slices.Equal(stored, []string{"key-1 2", "key-2 2", "key-3 2"}) {
		t.Errorf("stored %q", stored)
	}
}
