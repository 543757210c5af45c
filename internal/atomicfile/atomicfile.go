// Package atomicfile writes files so that a crash leaves the old one or the new one, and never a part.
package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
)

// Write puts data at path, for its owner alone to read. It is on the disk when Write returns nil.
func Write(path string, data []byte) error {
	return Fill(path, func(file io.Writer) error {
		_, err := file.Write(data)
		return err
	})
}

// Fill is Write for what a function writes.
func Fill(path string, write func(io.Writer) error) error {
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*.partial")
	if err != nil {
		return err
	}
	err = errors.Join(write(file), file.Close())
	if err == nil {
		err = Publish(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name()) // the first error says more
	}
	return err
}

// Publish syncs a finished file that nothing has open, and renames it to path.
func Publish(finished, path string) error {
	if err := Sync(finished); err != nil {
		return err
	}
	if err := os.Rename(finished, path); err != nil {
		return err
	}
	SyncDir(filepath.Dir(path))
	return nil
}

// Sync puts what has been written to a file on the disk.
func Sync(path string) error {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// SyncDir does so for the names in a folder.
func SyncDir(path string) {
	if dir, err := os.Open(path); err == nil {
		_ = dir.Sync() // Windows has no such call, and journals names itself
		_ = dir.Close()
	}
}
