//go:build !linux && !windows

package bench

import (
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// cpuTime returns the user and system time that a living process has used so far, which ps gives as [hours:]minutes:seconds.
func cpuTime(pid int) (time.Duration, error) {
	output, err := exec.Command("ps", "-o", "time=", "-p", strconv.Itoa(pid)).Output()
	if err != nil {
		return 0, err
	}
	seconds := 0.0
	for part := range strings.SplitSeq(strings.TrimSpace(string(output)), ":") {
		value, err := strconv.ParseFloat(part, 64)
		if err != nil {
			return 0, err
		}
		seconds = 60*seconds + value
	}
	return time.Duration(seconds * float64(time.Second)), nil
}
