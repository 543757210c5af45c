package main

import "sync"

// restartable is work in the background that any goroutine may start afresh.
type restartable struct {
	start func() (stop func())

	mu          sync.Mutex
	stopRunning func() // nil while it does not run
}

func (r *restartable) restart() { r.replace(r.start) }

func (r *restartable) stop() { r.replace(func() func() { return nil }) }

func (r *restartable) replace(start func() (stop func())) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stopRunning != nil {
		r.stopRunning()
	}
	r.stopRunning = start()
}
