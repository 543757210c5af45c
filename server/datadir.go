package server

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

const lockFileName = "server.lock"

// lockDataDir keeps other servers out until unlock is called or the process ends.
func lockDataDir(dir string) (unlock func(), err error) {
	if dir == "" {
		return func() {}, nil
	}
	lock, locked := flock.New(filepath.Join(dir, lockFileName), flock.SetFlag(os.O_CREATE|os.O_RDWR)), false
	if err = os.MkdirAll(dir, 0o700); err == nil {
		locked, err = lock.TryLock()
	}
	if failure := (*fs.PathError)(nil); errors.As(err, &failure) {
		err = failure.Err
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write to the data directory %s (%w); make it writable, or choose another with --data DIR", dir, err)
	}
	if !locked {
		return nil, fmt.Errorf("another server is using the data directory %s; stop that one, or give this one its own with --data DIR", dir)
	}
	return func() { _ = lock.Unlock() }, nil // failing that, it goes with the process
}
