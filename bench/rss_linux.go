package bench

import (
	"fmt"
	"os"
	"strings"
)

// peakResidentBytes returns a living process's greatest memory use, or 0 if it cannot tell.
// A child's rusage would not do: it starts from its parent's peak.
func peakResidentBytes(pid int) int64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes int64
	if _, scanErr := fmt.Sscan(rest, &kibibytes); err != nil || scanErr != nil {
		return 0
	}
	return kibibytes << 10
}
