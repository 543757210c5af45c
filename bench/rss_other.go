//go:build !linux && !windows

package bench

import (
	"os/exec"
	"strconv"
	"strings"
)

// peakResidentBytes makes do with the present memory use, which is all that ps tells. It returns 0 if that fails.
func peakResidentBytes(pid int) int64 {
	output, err := exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(pid)).Output()
	kibibytes, parseErr := strconv.ParseInt(strings.TrimSpace(string(output)), 10, 64)
	if err != nil || parseErr != nil {
		return 0
	}
	return kibibytes << 10
}
