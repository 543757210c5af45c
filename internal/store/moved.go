package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/battlesync/battlesync/internal/atomicfile"
)

// An open database outlives its name: if the data directory is deleted or replaced, SQLite goes on
// writing to files that nobody will find. So each commit checks that they are still at their paths.

func (c *connections) noteFiles(path string) error {
	// A first read opens each connection's files, and makes the log.
	_, writerErr := c.db.Exec("PRAGMA schema_version")
	_, readerErr := c.reader.Exec("PRAGMA schema_version")
	if err := errors.Join(writerErr, readerErr); err != nil {
		return err
	}
	c.files = map[string]os.FileInfo{}
	for _, name := range []string{path, path + walSuffix} {
		info, err := os.Stat(name)
		if err != nil {
			return err
		}
		c.files[name] = info
	}
	return nil
}

func (c *connections) haveMoved() bool {
	for name, opened := range c.files {
		found, err := os.Stat(name)
		if errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(opened, found) {
			return true
		}
	}
	return false
}

// restoreIfMoved writes the whole open database to its path again. Whatever has taken its place is set aside.
func (s *Store) restoreIfMoved() error {
	if !s.haveMoved() {
		return nil
	}
	if err := s.writeBack(); err != nil {
		return fmt.Errorf("it was deleted or replaced, and cannot be written back: %w", err)
	}
	fresh, err := connectBoth(s.path, len(migrations), migrations)
	if err != nil {
		return err
	}
	s.reading.Lock()
	defer s.reading.Unlock()
	_ = s.close() // SQLite sees that its files have moved, and leaves the new ones alone
	s.connections = fresh
	return nil
}

func (s *Store) writeBack() error {
	dir, draft := filepath.Dir(s.path), s.path+".rescued"
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if s.hooks.Reclaim != nil {
		if err := s.hooks.Reclaim(); err != nil {
			return err
		}
	}
	_ = os.Remove(draft) // an earlier attempt's, if any
	if _, err := s.db.Exec("VACUUM INTO ?", draft); err != nil {
		return err
	}
	if _, err := SetAside(dir, FileNames()...); err != nil {
		return err
	}
	return atomicfile.Publish(draft, s.path)
}

// SetAside moves those of the named files that exist into a new folder of the data directory, and returns it: "" if there are none.
func SetAside(dataDir string, names ...string) (folder string, err error) {
	for _, name := range names {
		if !exists(filepath.Join(dataDir, name)) {
			continue
		}
		if folder == "" {
			folder, err = os.MkdirTemp(dataDir, time.Now().Format("replaced-2006-01-02-150405-"))
		}
		if err == nil {
			err = os.Rename(filepath.Join(dataDir, name), filepath.Join(folder, name))
		}
		if err != nil {
			return "", err
		}
	}
	return folder, nil
}
