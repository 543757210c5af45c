package settings

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/battlesync/battlesync/internal/testkit"
)

// FuzzFile checks that every mistake has its line and is fit for a terminal, and that what is read can be written and read again.
func FuzzFile(f *testing.F) {
	f.Add("# Åsa's\r\nName = 'Café'\ntick_rate = 1_0\nSPEED = '2.5'\nLateJoin = false\nmode = 'Observe'\nkeys = ['a,b', \"c\\\\d\"]\n")
	f.Add("timeout = '1m30s'\nquota = 0\ndata = '~/x'\npassword = \"\"\"a\"\"\"\nhttp-token = 'b@c'")
	f.Add("no-late-join = true\n[a.b]\nc = {d = [[1], 1979-05-27]}\n[[e]]")
	f.Add("\xff\xfen\x00a\x00m\x00e\x00=\x00'\x00'\x00")
	f.Add("name = \"C:\\temp\"\nspeed = inf\ndata = '%APPDATA%'")
	path := filepath.Join(f.TempDir(), "s.toml")
	located := regexp.MustCompile(`^` + regexp.QuoteMeta(path) + `:[1-9]\d*: `)
	read := func(t *testing.T, text string) (written string, err error) {
		testkit.Must(t, os.WriteFile(path, []byte(text), 0o600))
		_, set := parse(t)
		if err := set.ReadFile(path); err != nil {
			return "", err
		}
		for _, s := range set.all {
			line, err := s.line()
			testkit.Must(t, err)
			written += line + "\n"
		}
		return written, nil
	}
	f.Fuzz(func(t *testing.T, text string) {
		written, err := read(t, text)
		if err != nil {
			for mistake := range strings.SplitSeq(err.Error(), "\n") {
				if !located.MatchString(mistake) || strings.ContainsFunc(mistake, unicode.IsControl) {
					t.Fatalf("got %q", err)
				}
			}
		} else if again, err := read(t, written); err != nil || again != written {
			t.Fatalf("%q was read back as %q (%v)", written, again, err)
		}
	})
}
