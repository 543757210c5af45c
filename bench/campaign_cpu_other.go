//go:build !linux && !windows

package bench

import (
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// cpuTimeOf returns the user and system time that a living process has used, as finely as ps tells it.
func cpuTimeOf(pid int) (used time.Duration, known bool) {
	output, err := exec.Command("ps", "-o", "time=", "-p", strconv.Itoa(pid)).Output()
	if err != nil {
		return 0, false
	}
	seconds := 0.0
	for field := range strings.SplitSeq(strings.TrimSpace(string(output)), ":") { // [hours:]minutes:seconds
		value, err := strconv.ParseFloat(field, 64)
		if err != nil {
			return 0, false
		}
		seconds = seconds*60 + value
	}
	return time.Duration(seconds * float64(time.Second)), true
}
