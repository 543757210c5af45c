package export

import (
	"bytes"
	"fmt"
	"io"
	"text/tabwriter"
	"time"

	"github.com/battlesync/battlesync/internal/plaintext"
	"github.com/battlesync/battlesync/internal/store"
)

// Table writes a short block for each battle, oldest first: its outcome, its players, each
// party's totals, and its objects' health.
func Table(w io.Writer, dataDir string) error {
	return format{separator: "\n", empty: "No results yet.\n", render: renderBlock}.list(w, dataDir)
}

func renderBlock(out *bytes.Buffer, r store.Result) error {
	fmt.Fprintf(out, "Result %d: %s\n", r.ID, outcome(r))
	fmt.Fprintf(out, "  Battle %d%s, ended %s UTC after %s\n",
		r.Battle, whereabouts(r), r.Ended.Format(time.DateTime), r.Ended.Sub(r.Started).Round(time.Second))
	if err := renderColumns(out, "SIDE\tPRESENCE\tKILLS\tDAMAGE\tPLAYER", r.Players, playerLine); err != nil {
		return err
	}
	if err := renderColumns(out, "SIDE\tSURVIVORS\tKILLED\tWOUNDED\tROUTED\tRESERVES\tPARTY", r.Parties, partyLine); err != nil {
		return err
	}
	return renderColumns(out, "OBJECT\tHEALTH", r.Objects, objectLine)
}

func outcome(r store.Result) string {
	text := "no winner"
	if r.Winner != "" {
		text = printable(r.Winner) + " won"
	}
	if r.Reason != "" {
		text += " (" + printable(r.Reason) + ")"
	}
	return text
}

func whereabouts(r store.Result) (text string) {
	if r.Location != "" {
		text = " at " + printable(r.Location)
	}
	if r.Scene != "" {
		text += " (" + printable(r.Scene) + ")"
	}
	if r.Lobby != "" {
		text += " in lobby " + printable(r.Lobby)
	}
	return text
}

// renderColumns aligns tab-separated lines. Names come last in them, where a wide or right-to-left
// script cannot move a figure.
func renderColumns[T any](out *bytes.Buffer, heading string, items []T, line func(T) string) error {
	if len(items) == 0 {
		return nil
	}
	text := bytes.NewBufferString("  " + heading + "\n")
	for _, item := range items {
		text.WriteString("  " + line(item) + "\n")
	}
	columns := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if _, err := text.WriteTo(columns); err != nil {
		return err
	}
	return columns.Flush()
}

func playerLine(p store.Player) string {
	return fmt.Sprintf("%s\t%s\t%d\t%d\t%s", printable(p.Side), printable(p.Presence), p.Kills, p.Damage, printable(p.Name))
}

func partyLine(p store.Party) string {
	var total store.Troop
	for _, t := range p.Troops {
		total.Survivors += t.Survivors
		total.Killed += t.Killed
		total.Wounded += t.Wounded
		total.Routed += t.Routed
	}
	name := printable(p.Name)
	if p.Client == 0 {
		name += " (NPC)"
	}
	return fmt.Sprintf("%s\t%d\t%d\t%d\t%d\t%d\t%s",
		printable(p.Side), total.Survivors, total.Killed, total.Wounded, total.Routed, p.Reserves, name)
}

func objectLine(o store.Object) string {
	return fmt.Sprintf("%d\t%d of %d", o.Object, o.Health, o.MaxHealth)
}

func printable(text string) string { return plaintext.Escape(text, "") }
