package store

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/battlesync/battlesync/internal/plaintext"
)

const maxSearchBytes, maxSearchTerms = 400, 12

// Query chooses results, and their order. The zero value is all of them, the one saved last first.
type Query struct {
	// Terms must all be found.
	Terms []Term
	// Player is a player ID. BeforeID is 0 for no bound.
	Player          string
	BeforeID        int64
	OnlyInterrupted bool
	// HidesLobbies keeps the Terms from matching an invite code, for those who may not learn one.
	HidesLobbies bool
	// Sort is one of Sorts, or empty.
	Sort      string
	Ascending bool
}

// Term is a folded text to find. One that reads as a date also matches the battles that ended then, and one that is a key its battle.
type Term struct {
	text            string
	fromMs, untilMs int64
}

// order is a column of result_index, and the same of an entry.
type order struct {
	column   string
	key      func(*indexEntry) string
	isNumber bool
}

var orders = map[string]order{
	"ended":    {"ended_ms", func(e *indexEntry) string { return strconv.FormatInt(e.endedMs, 10) }, true},
	"length":   {"length_ms", func(e *indexEntry) string { return strconv.FormatInt(e.lengthMs, 10) }, true},
	"location": {"location", func(e *indexEntry) string { return e.location }, false},
	"outcome":  {"outcome", func(e *indexEntry) string { return e.outcome }, false},
	"players":  {"players", func(e *indexEntry) string { return e.players }, false},
}

// Sorts are the orders that a Query may ask for.
var Sorts = []string{"ended", "length", "location", "outcome", "players"}

const months = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"

// termPattern matches a phrase in quotes, a date as the dashboard shows it, or a word.
var termPattern = regexp.MustCompile(`["“”]([^"“”]*)["“”]|((?:\d\d? (?:` + months + `)t?(?: \d{4})?|(?:` + months + `)t? \d{4}))(?:,| |$)|([^ ]+)`)

// ParseTerms splits what somebody searches for. Its dates are in now's time zone, and without a year the latest such.
func ParseTerms(search string, now time.Time) (terms []Term, err error) {
	if len(search) > maxSearchBytes {
		return nil, fmt.Errorf("a search may have %d bytes", maxSearchBytes)
	}
	for _, match := range termPattern.FindAllStringSubmatch(plaintext.Fold(search), -1) {
		term := Term{text: strings.TrimSpace(match[1] + match[2] + strings.Trim(match[3], `"“”`))}
		if from, until := datesIn(term.text, now); !from.IsZero() {
			term.fromMs, term.untilMs = from.UnixMilli(), until.UnixMilli()
		}
		if term.text != "" && !slices.Contains(terms, term) {
			terms = append(terms, term)
		}
	}
	if len(terms) > maxSearchTerms {
		return nil, fmt.Errorf("a search may have %d words", maxSearchTerms)
	}
	// The longest is the likeliest to rule a result out.
	slices.SortStableFunc(terms, func(a, b Term) int { return len(b.text) - len(a.text) })
	return terms, nil
}

// datesIn returns zero for a text that is no day or month.
func datesIn(text string, now time.Time) (from, until time.Time) {
	text = strings.Replace(text, "sept", "sep", 1)
	for _, layout := range []string{time.DateOnly, "2 Jan 2006"} {
		if day, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return day, day.AddDate(0, 0, 1)
		}
	}
	if month, err := time.ParseInLocation("Jan 2006", text, now.Location()); err == nil {
		return month, month.AddDate(0, 1, 0)
	}
	for _, year := range []int{now.Year(), now.Year() - 1} {
		if day, err := time.ParseInLocation("2 Jan 2006", fmt.Sprint(text, " ", year), now.Location()); err == nil && day.Before(now) {
			return day, day.AddDate(0, 0, 1)
		}
	}
	return from, until
}

// key returns the battle's key that a term may be, or "".
func (t Term) key() string {
	const keyBytes = 26
	if len(t.text) != keyBytes {
		return ""
	}
	return strings.ToUpper(t.text)
}

// match is a result that a query has chosen, and what it is sorted by.
type match struct {
	id  int64
	key string
}

func (q *Query) sorted(matches []match) (ids []int64) {
	isNumber := orders[q.Sort].isNumber
	slices.SortFunc(matches, func(a, b match) int {
		if isNumber && len(a.key) != len(b.key) {
			return len(a.key) - len(b.key)
		}
		return cmp.Or(strings.Compare(a.key, b.key), cmp.Compare(a.id, b.id))
	})
	for _, m := range matches {
		ids = append(ids, m.id)
	}
	if !q.Ascending {
		slices.Reverse(ids)
	}
	return ids
}

// Among is Store.Search for results that are in no database.
func (q *Query) Among(results []Result) (ids []int64) {
	var matches []match
	for i := range results {
		r := &results[i]
		e := indexEntryOf(r)
		if !q.chooses(r, &e) {
			continue
		}
		matches = append(matches, match{id: r.ID})
		if by, isSorted := orders[q.Sort]; isSorted {
			matches[len(matches)-1].key = by.key(&e)
		}
	}
	return q.sorted(matches)
}

func (q *Query) chooses(r *Result, e *indexEntry) bool {
	words := e.words
	if q.HidesLobbies {
		words = words[e.lobbyBytes:]
	}
	isMissing := func(t Term) bool {
		return !strings.Contains(words, t.text) && t.key() != r.Key && (e.endedMs < t.fromMs || e.endedMs >= t.untilMs)
	}
	return !slices.ContainsFunc(q.Terms, isMissing) && (q.BeforeID == 0 || r.ID < q.BeforeID) && (e.isInterrupted || !q.OnlyInterrupted) &&
		(q.Player == "" || slices.ContainsFunc(r.Players, func(p Player) bool { return p.Player == q.Player }))
}
