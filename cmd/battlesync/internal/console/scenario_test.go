package console

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/battlesync/battlesync/cmd/battlesync/internal/console/record"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/internal/textfile"
)

var update = flag.Bool("update", false, "rewrite testdata/answers.golden")

func readText(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	testkit.Must(t, err)
	text, err := textfile.Decode(data)
	testkit.Must(t, err)
	return text
}

// A scenario has a script for each "=== NAME", which checks itself with wait and "!".
// A comment "#> key=value ..." is checked against the answer to the line above it. $DIR is a folder to write in.
func TestScenarios(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txt")
	testkit.Must(t, err)
	keys, ran := map[string][]string{}, 0
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			ran++
			inWorld(t, func(w *world) { w.playScenario(readText(t, path), keys) })
		})
	}
	if ran < len(paths) || t.Failed() {
		return
	}
	// The names of the commands and the keys of their answers are a public interface.
	var listing strings.Builder
	for _, name := range slices.Sorted(slices.Values(commandNames())) {
		if _, answered := keys[name]; !answered {
			t.Errorf("no scenario has %s carried out", name)
		}
		listing.WriteString(strings.Join(append([]string{name}, keys[name]...), " ") + "\n")
	}
	if *update {
		testkit.Must(t, os.WriteFile("testdata/answers.golden", []byte(listing.String()), 0o600))
	}
	if listing.String() != readText(t, "testdata/answers.golden") {
		t.Errorf("the commands or their keys differ from testdata/answers.golden; if they only grew, run with -update:\n%s", &listing)
	}
}

func (w *world) playScenario(scenario string, keys map[string][]string) {
	scenario = strings.ReplaceAll(scenario, "$DIR", w.TempDir())
	var runs []*run
	var scripts [][]string
	for _, part := range strings.Split(scenario, "=== ")[1:] {
		heading, lines, _ := strings.Cut(part, "\n")
		name, older := strings.CutSuffix(heading, " --older-commands")
		config := as(name)
		config.JSON, config.FailFast, config.Player.OlderCommands = true, true, older
		runs, scripts = append(runs, w.start(config, lines)), append(scripts, strings.Split(lines, "\n"))
	}
	for i, r := range runs {
		for line := range strings.Lines(w.succeeds(r)) {
			var object map[string]any
			testkit.Must(w, json.Unmarshal([]byte(line), &object))
			if object["type"] == "event" && !slices.Contains(record.EventNames, object["event"].(string)) {
				w.Errorf("wait does not know the event of %s", line)
			}
			if object["type"] != "answer" {
				continue
			}
			command, leaves := object["command"].(string), map[string][]string{}
			flatten("", object, leaves)
			if wanted, found := strings.CutPrefix(scripts[i][int(object["line"].(float64))], "#> "); found {
				for pair := range strings.FieldsSeq(wanted) {
					if path, value, _ := strings.Cut(pair, "="); strings.Join(leaves[path], ",") != value {
						w.Errorf("%s does not hold in %s", pair, line)
					}
				}
			}
			maps.DeleteFunc(leaves, func(path string, _ []string) bool { return path == "type" || path == "line" || path == "command" })
			keys[command] = slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(keys[command], maps.Keys(leaves)))))
		}
	}
}

func flatten(path string, value any, leaves map[string][]string) {
	switch v := value.(type) {
	case map[string]any:
		for key, inner := range v {
			flatten(strings.TrimPrefix(path+"."+key, "."), inner, leaves)
		}
	case []any:
		for _, item := range v {
			flatten(path, item, leaves)
		}
	default:
		leaves[path] = append(leaves[path], fmt.Sprint(v))
	}
}
