package wire

import (
	"encoding/hex"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/battlesync/battlesync/internal/testkit"
)

// Each folder of testdata/released is docs/vectors as a release had it. None is ever changed.
func TestEachReleasesVectorsStillHold(t *testing.T) {
	files, err := filepath.Glob("testdata/released/*/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatal("no release is pinned", err)
	}
	for _, file := range files {
		name := filepath.Base(file)
		present := vectorLines(t, filepath.Join("../../docs/vectors", name))
		for _, line := range vectorLines(t, file) {
			if wentWithVersion1(file, line) {
				continue
			}
			holds := slices.Contains(present, line)
			switch name {
			case "messages.txt": // its examples are drawn afresh when a message gains a field
				holds = stillReads(renamedFields.Replace(line))
			case "enums.txt":
				holds = slices.ContainsFunc(present, func(now string) bool { return strings.HasPrefix(now+" ", line+" ") })
			}
			if !holds {
				t.Errorf("%s no longer holds: %.200s", file, line)
			}
		}
	}
}

// A field is known by its position, so its name may change.
var renamedFields = strings.NewReplacer("NextLetter=", "NextModMessage=", "Letters=", "ModMessages=")

// wentWithVersion1 picks out what the protocol has dropped since. The rest of that version must hold, for its replays.
func wentWithVersion1(file, line string) bool {
	return filepath.Base(filepath.Dir(file)) == "1" && (filepath.Base(file) == "batches.txt" || strings.Contains(line, " StanceChange "))
}

func vectorLines(t *testing.T, path string) []string {
	text, err := os.ReadFile(path)
	testkit.Must(t, err)
	return slices.DeleteFunc(strings.Split(string(text), "\n"), func(line string) bool { return line == "" || line[0] == '#' })
}

// stillReads lets a later version accept what a release refused or skipped.
func stillReads(line string) bool {
	words := strings.Fields(line)
	if words[0] != "both" && words[0] != "read" {
		return true
	}
	data, hexErr := hex.DecodeString(words[2])
	message, err := Unmarshal(data)
	return hexErr == nil && err == nil && line == words[0]+" "+reflect.TypeOf(message).Elem().Name()+" "+words[2]+describe(message)
}
