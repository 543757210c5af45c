package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	heldLogName     = "server.log"
	maxHeldLogBytes = 10 << 20
	// A game holds its server once a second. After one has let go, another has lettingGo to show that it still holds it.
	lettingGo, firstHoldPatience = 3 * time.Second, 30 * time.Second
	holdStep                     = 250 * time.Millisecond
)

// holding stops a server that no game holds. It counts steps, so that a machine's sleep counts for nothing.
type holding struct {
	grace     time.Duration
	stepsLeft atomic.Int64
}

func (h *holding) allow(span time.Duration) {
	h.stepsLeft.Store(int64(max(span, lettingGo) / holdStep))
}

func (h *holding) hold(isHeld bool) {
	if isHeld {
		h.allow(h.grace)
	} else {
		h.allow(lettingGo)
	}
}

// await reports whether the time has run out before ctx.
func (h *holding) await(ctx context.Context) bool {
	for ctx.Err() == nil && h.stepsLeft.Add(-1) >= 0 {
		time.Sleep(holdStep)
	}
	return ctx.Err() == nil
}

// heldLog is the log of a server that outlives the game which would read its output. It keeps one older file.
type heldLog struct {
	path      string
	file      *os.File
	sizeBytes int64
}

func openHeldLog(dataDir string) (io.Writer, error) {
	signal.Ignore(syscall.SIGPIPE)
	l := &heldLog{path: filepath.Join(dataDir, heldLogName)}
	if err := os.MkdirAll(dataDir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot write to the data directory: %w", err)
	}
	return l, l.open()
}

func (l *heldLog) open() (err error) {
	if l.file, err = os.OpenFile(l.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err != nil {
		return fmt.Errorf("cannot write the log: %w", err)
	}
	_ = debug.SetCrashOutput(l.file, debug.CrashOptions{}) // failing that, only the game reads of a crash
	l.sizeBytes, err = l.file.Seek(0, io.SeekEnd)
	return err
}

func (l *heldLog) Write(line []byte) (int, error) {
	if l.sizeBytes += int64(len(line)); l.sizeBytes > maxHeldLogBytes {
		_, _ = l.file.Close(), os.Rename(l.path, l.path+".old") // failing that, it is tried again with the next line
		if err := l.open(); err != nil {
			return 0, err
		}
	}
	return l.file.Write(line)
}
