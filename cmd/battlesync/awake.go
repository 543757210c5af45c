package main

import (
	"runtime"
	"time"
)

const awakeCheckInterval = 5 * time.Second

// keepAwake calls hold with each change of needed, and with false at the end, until stop.
// All calls come from one thread, since Windows ties such a request to the thread that made it.
func keepAwake(needed func() bool, hold func(bool)) (stop func()) {
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer hold(false)
		for held := false; ; {
			select {
			case <-stopping:
				return
			case <-time.After(awakeCheckInterval):
			}
			if needed() != held {
				held = !held
				hold(held)
			}
		}
	}()
	return func() {
		close(stopping)
		<-stopped
	}
}
