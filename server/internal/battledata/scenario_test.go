package battledata

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/wire"
)

var update = flag.Bool("update", false, "rewrite the transcript")

const transcriptPath = "testdata/host.txt"

func readTranscript(t testing.TB) string {
	t.Helper()
	data, err := os.ReadFile(transcriptPath)
	testkit.Must(t, err)
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func run(d *Data, line string) ([]wire.DataChange, *Refusal) {
	changes, refusal := Parse(line)
	if refusal != nil {
		return nil, refusal
	}
	return d.Apply(changes...)
}

func presentLine(change wire.DataChange) string {
	if change.Remove {
		return "REMOVEBATTLEDATA " + change.Category + " " + strings.Join(change.Keys, " ")
	}
	var pairs []string
	for _, pair := range change.Pairs {
		pairs = append(pairs, pair.Key+"="+pair.Value)
	}
	return "SETBATTLEDATA " + change.Category + " " + strings.Join(pairs, "\t")
}

func TestScenario(t *testing.T) {
	want, d := readTranscript(t), New([]string{"Port", "Motto"})
	var got strings.Builder
	for line := range strings.Lines(want) {
		if !strings.HasPrefix(line, "  ") {
			got.WriteString(line)
		}
		command, isCommand := strings.CutPrefix(line, "> ")
		if !isCommand {
			continue
		}
		var changes []wire.DataChange
		var refusal *Refusal
		if command == "join\n" {
			changes = d.Snapshot()
			fmt.Fprintf(&got, "  rules: %v %v\n", d.UnitLimits(), d.StartRects())
		} else {
			changes, refusal = run(d, command)
		}
		if refusal != nil {
			fmt.Fprintf(&got, "  %s: %s\n", refusal.Reason, refusal.Detail)
		}
		for _, change := range changes {
			fmt.Fprintf(&got, "  new:   %s\n", presentLine(change))
			for _, older := range Older(change) {
				fmt.Fprintf(&got, "  older: %s\n", older)
			}
		}
	}
	if *update {
		testkit.Must(t, os.WriteFile(transcriptPath, []byte(got.String()), 0o600))
	} else if got.String() != want {
		t.Errorf("the transcript differs; -update rewrites it as:\n%s", &got)
	}
}
