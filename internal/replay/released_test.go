package replay

import (
	"testing"

	"github.com/battlesync/battlesync/internal/testkit"
)

// The file is the benchmark's, as version 1 recorded it: riders, shields, arrows, a cheater, and changes of stance as messages.
func TestAReplayOfVersion1IsFoughtAgainAsItWas(t *testing.T) {
	report, err := Judge(list(t, "testdata/released/1")[0], nil)
	testkit.Must(t, err)
	if !report.Verified || report.Hits != 71 || len(report.Refusals) != 8 {
		t.Errorf("it gives %+v", report)
	}
}
