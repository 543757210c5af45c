package replay

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/battlesync/battlesync/internal/testkit"
)

func TestAnAnonymousCopyOfAnOlderReplayVerifiesWholeOrCutShort(t *testing.T) {
	paths, err := filepath.Glob("testdata/released/*/*" + Extension)
	if err != nil || len(paths) == 0 {
		t.Fatal("there is no released replay", err)
	}
	original, err := Summarise(paths[0])
	testkit.Must(t, err)
	for maxBytes, state := range map[int64]string{2 * original.SizeBytes: Complete, original.SizeBytes * 2 / 3: CutShort} {
		var copied bytes.Buffer
		isCut, err := WriteAnonymous(&copied, original, maxBytes)
		path := filepath.Join(t.TempDir(), "copy"+Extension)
		testkit.Must(t, err)
		testkit.Must(t, os.WriteFile(path, copied.Bytes(), 0o600))
		summary, err := Summarise(path)
		testkit.Must(t, err)
		report, err := Judge(summary, nil)
		testkit.Must(t, err)
		if !report.Verified || summary.State != state || isCut != (state == CutShort) || summary.SizeBytes > maxBytes || summary.Lobby != "" || len(summary.Players) != len(original.Players) {
			t.Errorf("within %d bytes, the copy gives %+v", maxBytes, report)
		}
	}
}
