package bench

import (
	"time"

	"golang.org/x/sys/unix"
)

// cpuTime returns the user and system time that all threads of a living process have used so far.
func cpuTime(pid int) (time.Duration, error) {
	// This is clock_getcpuclockid. The figures in /proc are only good to 10 ms.
	const schedulerClock = 2
	var used unix.Timespec
	err := unix.ClockGettime(int32(^pid<<3|schedulerClock), &used)
	return time.Duration(used.Nano()), err
}
