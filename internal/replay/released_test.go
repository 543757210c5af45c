package replay

import (
	"fmt"
	"testing"

	"github.com/battlesync/battlesync/battle"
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

// Version 1 recorded this file, and refused in it what the default rules now allow: blows with no swing or long after it, a punch,
// a bash, an arrow through a shield and two men, and a fall that it could not see. It also has a gate, which is struck.
func TestAReplayOfVersion1GetsNoneOfTheLaterFreedoms(t *testing.T) {
	summary := list(t, "testdata/released/1/refused")[0]
	verdicts := func() string {
		report, err := Judge(summary, nil)
		testkit.Must(t, err)
		text := fmt.Sprint(report.Verified, " ", report.Hits)
		for _, tally := range report.Refusals {
			text += fmt.Sprint(", ", tally.Count, " ", tally.Reason)
		}
		return text
	}
	if got := verdicts(); got != "true 1, 2 duplicate, 1 no_fall, 2 no_swing, 1 no_weapon, 1 over_damage" {
		t.Errorf("as recorded, it gives %s", got)
	}
	summary.opening.Setup.Rules = battle.DefaultRules()
	if got := verdicts(); got != "false 7" {
		t.Errorf("under the default rules, it gives %s", got)
	}
}
