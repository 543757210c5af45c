//go:build !portable

package udp

import (
	"os"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// tickTimer waits on a timerfd. One of Go's own timers also wakes a second thread and the
// runtime's monitor, which on a virtual machine is a tenth of all that a battle costs.
// One goroutine at a time may use it; with more, the cost of those wake-ups is shared anyway.
type tickTimer struct {
	mu    sync.Mutex
	file  *os.File
	raw   syscall.RawConn
	until time.Time
	check func(fd uintptr) bool // made once, since it escapes
}

func (m *tickTimer) open() {
	fd, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		return
	}
	m.file = os.NewFile(uintptr(fd), "timer")
	m.raw, _ = m.file.SyscallConn() // fails only for a nil file
	m.check = func(fd uintptr) (done bool) {
		wait := time.Until(m.until)
		if wait <= 0 {
			return true
		}
		setting := unix.ItimerSpec{Value: unix.NsecToTimespec(wait.Nanoseconds())}
		_, _, errno := unix.RawSyscall6(unix.SYS_TIMERFD_SETTIME, fd, 0, uintptr(unsafe.Pointer(&setting)), 0, 0, 0)
		return errno != 0
	}
}

func (m *tickTimer) SleepUntil(until time.Time) {
	if m.raw != nil && m.mu.TryLock() {
		defer m.mu.Unlock()
		m.until = until
		_ = m.raw.Read(m.check)
	}
}

func (m *tickTimer) close() {
	if m.file != nil {
		_ = m.file.Close() // it holds no data
	}
}
