package store

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/battlesync/battlesync/internal/plaintext"
)

// The causes for which a battle is aborted.
const (
	CauseAdmin          = "admin"
	CauseShutdown       = "shutdown"
	CauseFailure        = "failure"
	CauseNotResumed     = "not_resumed"
	CauseNobodyReturned = "nobody_returned"
	CauseNodeLost       = "node_lost"
)

// endings are the dashboard's words for a reason or a cause, so that a search finds what the admin reads there.
var endings = map[string]string{
	"defeat": "Fought to the last man", "retreat": "By retreat", "surrender": "By surrender",
	CauseAdmin:          "Interrupted: ended by the host",
	CauseShutdown:       "Interrupted: the server was stopped",
	CauseFailure:        "Interrupted: the battle crashed",
	CauseNotResumed:     "Interrupted: not resumed after a crash",
	CauseNobodyReturned: "Interrupted: nobody came back after a restart",
	CauseNodeLost:       "Interrupted: its battle node was lost",
}

// sortKeyBytes of a text decide its place in an order.
const sortKeyBytes = 32

// indexEntry is what a result is searched and sorted by. Its texts are folded, and never empty.
type indexEntry struct {
	// words has a line for each thing that a search looks in. Its first lobbyBytes are the lobby's invite code.
	words                      string
	lobbyBytes                 int
	isInterrupted              bool
	endedMs, lengthMs          int64
	location, outcome, players string
}

// indexEntryOf needs no more of a result's lists than the names in them.
func indexEntryOf(r *Result) indexEntry {
	verdict := "No winner"
	if r.Winner != "" {
		verdict = r.Winner + " win"
	}
	e := indexEntry{isInterrupted: r.Reason == "aborted", endedMs: max(r.Ended.UnixMilli(), 0), lengthMs: max(r.Ended.Sub(r.Started).Milliseconds(), 0)}
	var players []string
	for _, p := range r.Players {
		players = append(players, p.Name)
	}
	location, outcome := cmp.Or(r.Location, r.Scene, "Open field"), verdict+" "+cmp.Or(endings[r.Cause], endings[r.Reason], r.Reason)
	e.location, e.outcome, e.players = sortKey(location), sortKey(outcome), sortKey(strings.Join(players, " "))

	lobby := plaintext.Fold(cmp.Or(r.Lobby, "Default"))
	texts := append([]string{location, r.Scene, outcome, r.Reason, clock(e.lengthMs)}, players...)
	for _, p := range r.Parties {
		texts = append(texts, p.Name)
	}
	var shown strings.Builder
	for _, text := range texts {
		if folded := plaintext.Fold(text); !strings.Contains(shown.String(), folded) {
			shown.WriteString("\n" + folded)
		}
	}
	e.words, e.lobbyBytes = lobby+shown.String(), len(lobby)
	return e
}

func sortKey(text string) string {
	folded := plaintext.Fold(text)
	return cmp.Or(strings.ToValidUTF8(folded[:min(len(folded), sortKeyBytes)], ""), " ")
}

// clock is a length as the dashboard shows it: 4:05, or 1:04:05.
func clock(lengthMs int64) string {
	seconds := lengthMs / 1000
	if seconds >= 3600 {
		return fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	}
	return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
}
