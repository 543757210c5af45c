package bench

import (
	"time"

	"golang.org/x/sys/windows"
)

// cpuTimeOf returns the user and system time that a living process has used.
func cpuTimeOf(pid int) (used time.Duration, known bool) {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return 0, false
	}
	defer windows.CloseHandle(process) //nolint:errcheck // nothing to do about it
	var created, exited, kernel, user windows.Filetime
	err = windows.GetProcessTimes(process, &created, &exited, &kernel, &user)
	for _, span := range []windows.Filetime{kernel, user} {
		used += time.Duration(int64(span.HighDateTime)<<32|int64(span.LowDateTime)) * 100 * time.Nanosecond
	}
	return used, err == nil
}
