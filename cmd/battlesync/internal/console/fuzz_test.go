package console

import (
	"encoding/json"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/battlesync/battlesync/cmd/battlesync/internal/console/script"
	"github.com/battlesync/battlesync/internal/testkit"
)

// FuzzScript runs any script against a real server. What is printed must be fit for a terminal, or JSON, and the console must leave when told.
func FuzzScript(f *testing.F) {
	paths, err := filepath.Glob("testdata/*.txt")
	testkit.Must(f, err)
	for i, path := range paths {
		data, err := readSmallFile(path)
		testkit.Must(f, err)
		_, first, _ := strings.Cut(string(data), "=== ")
		lines := slices.DeleteFunc(strings.Split(strings.Split(first, "=== ")[0], "\n")[1:], func(line string) bool {
			return strings.HasPrefix(line, "wait") || strings.HasPrefix(line, "#") // nobody else is coming
		})
		f.Add(strings.Join(lines, "\n"), i%2 == 0)
	}
	f.Add("visit Sargot Arena\nagents\nwalk 0 1e6,-1e6 speed=1e308\nset-data \"\\x1b\" \"\\u202e=\\x00\"\nready \"\\x1b\"=1\n\x1b[2J", false)
	f.Fuzz(func(t *testing.T, text string, asJSON bool) {
		if readsFiles(text) {
			return
		}
		inWorld(t, func(w *world) {
			config := as("Ira")
			config.JSON = asJSON
			r := w.start(config, text)
			select {
			case <-r.done:
			case <-time.After(5 * time.Second):
				r.end(errQuit)
			}
			for line := range strings.SplitSeq(r.finish(), "\n") {
				if strings.ContainsFunc(line, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }) || asJSON && line != "" && !json.Valid([]byte(line)) {
					t.Fatalf("printed %q", line)
				}
			}
		})
	})
}

// readsFiles keeps the fuzzer out of the file system.
func readsFiles(text string) bool {
	for reader := script.NewReader(strings.NewReader(text)); ; {
		raw, err := reader.ReadLine()
		if err != nil {
			return !errors.Is(err, io.EOF)
		}
		line, _ := script.Parse(raw)
		if slices.Contains([]string{"upload-world", "send-file", "fetch-file"}, line.Command) || slices.ContainsFunc(line.Words, func(w script.Word) bool { return strings.Contains(w.Text, "file:") }) {
			return true
		}
	}
}
