package simulation

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/battlesync/battlesync/internal/testkit"
)

var plant = flag.Bool("plant", false, "build the product with each planted fault, and want its checker to catch it")

// plantedFaults each replace one piece of the product's source, for one build.
var plantedFaults = []struct{ checker, name, file, sound, faulty string }{
	{"convergence", "a viewer that fell behind is not told what changed", "battle/outbox.go", "m.sendSpawns(changed, 0)", "m.sendSpawns(changed[:0], 0)"},
	{"indices", "an action keeps its sender's index", "battle/actions.go", "shown.Agent = viewer.indexOf(a)", "shown.Agent = action.Agent"},
	{"health", "a change of owner heals", "battle/ownership.go", "a.owner = to", "a.owner, a.declared.Health = to, a.declared.MaxHealth"},
	{"events", "shed actions are not counted", "battle/actions.go", "viewer.actionsShed++", ""},
	{"events", "a break repeats a mod message", "client/resume.go", "nextLetter = b.letters + 1", "nextLetter = b.letters"},
	{"events", "a break loses mod messages", "client/resume.go", "nextLetter = b.letters + 1", ""},
	{"ownership", "a game is not told that it has lost an agent", "client/ownership.go", "b.queue.push(Relinquished{a.Index})", ""},
	{"ownership", "an enemy takes an absent player's party", "battle/ownership.go", "return b.senior(p.info.Side) //", "return b.senior(wire.NoSide) //"},
	{"results", "the routed also count as survivors", "battle/result.go", "troop.Routed++", "troop.Routed++; troop.Survivors++"},
	{"results", "members get another winner than the store", "server/scene.go", "return result, wire.Goodbye{", "result = new(*result); result.Winner = wire.NoSide; return result, wire.Goodbye{"},
	{"leaks", "a session's token is never forgotten", "server/session.go", "delete(l.byToken, p.tokenHash)\n\tdelete(", "delete("},
	{"cheats", "one swing may hit a victim twice", "battle/hits.go", "slices.Contains(a.struck, w.name())", "slices.Contains(a.struck[:0], w.name())"},
	{"goods", "claimed loot stays to be claimed again", "server/internal/campaign/loot.go", "l.loot = slices.Delete(l.loot, place, place+1)", ""},
}

func TestCheckersCatchPlantedFaults(t *testing.T) {
	if !*plant {
		t.Skip("takes a build for each fault; pass -plant")
	}
	for _, fault := range plantedFaults {
		t.Run(fault.checker+"/"+fault.name, func(t *testing.T) {
			const mostSeeds = 40
			dir := t.TempDir()
			overlay := writeOverlay(t, dir, fault.file, fault.sound, fault.faulty)
			binary := filepath.Join(dir, "faulty.test.exe")
			if output, err := exec.CommandContext(t.Context(), "go", "test", "-c", "-vet=off", "-overlay", overlay, "-o", binary).CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, output)
			}
			finding := regexp.MustCompile(`\[` + fault.checker + `\] .*`)
			for seed := 1; seed <= mostSeeds; seed++ {
				run := exec.CommandContext(t.Context(), binary, "-test.run=TestSeeds", "-test.timeout=5m", "-seeds=1", fmt.Sprint("-seed=", seed), "-journals="+dir)
				if output, err := run.CombinedOutput(); err != nil && finding.Match(output) {
					t.Logf("seed %d: %s", seed, finding.Find(output))
					return
				}
			}
			t.Errorf("%d seeds did not catch it", mostSeeds)
		})
	}
}

// writeOverlay returns the file for go's -overlay flag. The working tree stays as it is.
func writeOverlay(t *testing.T, dir, file, sound, faulty string) string {
	original, err := filepath.Abs(filepath.Join("..", "..", file))
	testkit.Must(t, err)
	source, err := os.ReadFile(original)
	testkit.Must(t, err)
	if count := strings.Count(string(source), sound); count != 1 {
		t.Fatalf("%s has %q %d times, and must have it once", file, sound, count)
	}
	replacement, overlay := filepath.Join(dir, "faulty.go"), filepath.Join(dir, "overlay.json")
	testkit.Must(t, os.WriteFile(replacement, []byte(strings.Replace(string(source), sound, faulty, 1)), 0o600))
	testkit.Must(t, os.WriteFile(overlay, asJSON(map[string]any{"Replace": map[string]string{original: replacement}}), 0o600))
	return overlay
}
