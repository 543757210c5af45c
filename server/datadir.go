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

type takenError struct{ dir string }

func (e takenError) Error() string {
	return fmt.Sprintf("another server is using the data directory %s; stop that one, or give this one its own with --data DIR", e.dir)
}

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
		return nil, takenError{dir}
	}
	return func() { _ = lock.Unlock() }, nil // failing that, it goes with the process
}

// claimDataDir gives a battle node the first free folder of its own in the directory, with whatever an earlier node has left there.
func claimDataDir(config *Config) (unlock func(), err error) {
	if config.Cluster.Role != BattleRole || config.DataDir == "" {
		return lockDataDir(config.DataDir)
	}
	for shared, number := config.DataDir, 1; ; number++ {
		config.DataDir = filepath.Join(shared, fmt.Sprint("battle-node-", number))
		if unlock, err = lockDataDir(config.DataDir); !errors.As(err, new(takenError)) {
			return unlock, err
		}
	}
}
