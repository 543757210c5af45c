package bench

import (
	"fmt"
	"os"
	"strings"
)

// diskBytes returns what a process has caused to be written to storage, or 0 if that is not known.
func diskBytes(pid int) (bytes int64) {
	counts, _ := os.ReadFile(fmt.Sprintf("/proc/%d/io", pid))
	_, rest, _ := strings.Cut(string(counts), "\nwrite_bytes:")
	_, _ = fmt.Sscan(rest, &bytes)
	return bytes
}
