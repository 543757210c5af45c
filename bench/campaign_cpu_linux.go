package bench

import (
	"time"

	"golang.org/x/sys/unix"
)

// cpuTimeOf returns the user and system time that a living process has used.
// Its CPU clock counts nanoseconds, where /proc counts hundredths of a second.
func cpuTimeOf(pid int) (used time.Duration, known bool) {
	const schedulerClock = 2
	var reading unix.Timespec
	err := unix.ClockGettime(int32(^pid<<3|schedulerClock), &reading) // the ID that clock_getcpuclockid gives
	return time.Duration(reading.Nano()), err == nil
}
