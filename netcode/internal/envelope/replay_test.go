package envelope

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/battlesync/battlesync/internal/testkit"
)

func TestReplayWindowAgreesWithASet(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		var window ReplayWindow
		seen, next := map[uint64]bool{}, uint64(0)
		for _, step := range rapid.SliceOfN(rapid.Int64Range(-1100, 1100), 1, 300).Draw(t, "steps") {
			number := uint64(max(int64(next)+step, 0))
			want := !seen[number] && number+replayWindowPackets >= next
			if window.Fresh(number) != want {
				t.Fatalf("packet %d with the window at %d: fresh should be %v", number, next, want)
			}
			if want {
				window.Add(number)
				seen[number], next = true, max(next, number+1)
			}
		}
	})
}
