package main

import "golang.org/x/sys/windows"

var setThreadExecutionState = windows.NewLazySystemDLL("kernel32.dll").NewProc("SetThreadExecutionState")

// holdOffSleep keeps the idle timer from putting the machine to sleep. The screen may still go dark.
func holdOffSleep(held bool) {
	const continuous, systemRequired = 0x80000000, 0x1
	state := uintptr(continuous)
	if held {
		state |= systemRequired
	}
	_, _, _ = setThreadExecutionState.Call(state) // failing that, the machine sleeps as it is set to
}
