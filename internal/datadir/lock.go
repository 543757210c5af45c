// Package datadir looks after a server's data directory: its lock, its keys and its backups.
package datadir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"
)

const lockFileName = "server.lock"

// TakenError means that a server is running on the directory.
type TakenError struct{ dir string }

func (e TakenError) Error() string {
	return fmt.Sprintf("another server is using the data directory %s; stop that one, or give this one its own with --data DIR", e.dir)
}

// Lock keeps other servers out of a directory, until Release or the end of the process.
type Lock struct {
	dir string

	mu     sync.Mutex
	flock  *flock.Flock
	locked os.FileInfo
}

// Acquire creates the directory if need be.
func Acquire(dir string) (*Lock, error) {
	l := &Lock{dir: dir}
	if err := l.Renew(); err != nil {
		return nil, err
	}
	return l, nil
}

// IsHeld is false if the directory has been deleted or replaced since it was locked.
func (l *Lock) IsHeld() bool {
	found, err := os.Stat(filepath.Join(l.dir, lockFileName))
	l.mu.Lock()
	defer l.mu.Unlock()
	return err == nil && os.SameFile(found, l.locked)
}

// Renew locks the directory again, if it has been deleted or replaced.
func (l *Lock) Renew() error {
	if l.IsHeld() {
		return nil
	}
	path := filepath.Join(l.dir, lockFileName)
	lock := flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR))
	locked := false
	err := os.MkdirAll(l.dir, 0o700)
	if err == nil {
		locked, err = lock.TryLock()
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	if err != nil {
		return fmt.Errorf("cannot write to the data directory %s (%w); make it writable, or choose another with --data DIR", l.dir, err)
	}
	if !locked {
		return TakenError{l.dir}
	}
	l.Release()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.flock = lock
	l.locked, _ = os.Stat(path) // failing that, the next Renew finds it taken
	return nil
}

// Release does nothing for a nil Lock.
func (l *Lock) Release() {
	if l == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.flock != nil {
		_ = l.flock.Unlock() // failing that, it goes with the process
	}
}

// acquireStopped is Acquire for a command that needs the server to be stopped.
func acquireStopped(dir string) (*Lock, error) {
	lock, err := Acquire(dir)
	if errors.As(err, new(TakenError)) {
		return nil, fmt.Errorf("a server is using the data directory %s; stop it first", dir)
	}
	return lock, err
}
