package datadir

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/battlesync/battlesync/internal/atomicfile"
	"github.com/battlesync/battlesync/internal/store"
)

// Restore brings a backup into a data directory while its server is stopped: with keyOnly, just the server's key.
// It checks the backup first, and destroys nothing: it returns the folder to which the files that it replaced have gone, if any.
func Restore(dir, backup string, keyOnly bool) (setAside string, err error) {
	lock, err := acquireStopped(dir)
	if err != nil {
		return "", err
	}
	defer lock.Release()
	staging, err := os.MkdirTemp(dir, "restore.*.partial")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(staging) }()
	if err := unpack(backup, staging); err != nil {
		return "", fmt.Errorf("cannot restore %s, and nothing was changed: %w", backup, err)
	}

	// The server's key leaves first and comes last, so that a server refuses what a crash in between leaves.
	leaving, coming := []string{serverKeyFile.name}, []string{serverKeyFile.name}
	if !keyOnly {
		leaving, coming = append(leaving, store.FileNames()...), slices.Insert(coming, 0, store.FileName)
	}
	if !keyOnly && needsAdmissionKey(dir, staging) {
		leaving, coming = append(leaving, admissionKeyFile.name), slices.Insert(coming, 0, admissionKeyFile.name)
	}
	setAside, err = store.SetAside(dir, leaving...)
	for _, name := range coming {
		if err == nil {
			err = os.Rename(filepath.Join(staging, name), filepath.Join(dir, name))
		}
	}
	return setAside, err
}

// needsAdmissionKey is false for a server that has its own, so that going back in time undoes no renewal.
func needsAdmissionKey(dir, staging string) bool {
	if _, err := ReadAdmissionKey(staging); err != nil {
		return false
	}
	_, admissionErr := ReadAdmissionKey(dir)
	present, presentErr := serverKeyFile.readPrivate(dir)
	restored, restoredErr := serverKeyFile.readPrivate(staging)
	return errors.Join(admissionErr, presentErr, restoredErr) != nil || !bytes.Equal(present.Secret(), restored.Secret())
}

// unpack takes the files from any folder of the archive, since one that was unpacked and packed again has gained one.
func unpack(backup, staging string) error {
	archive, err := zip.OpenReader(backup)
	if errors.Is(err, zip.ErrFormat) {
		return errors.New("it is not a whole ZIP archive")
	}
	if err != nil {
		return err
	}
	defer func() { _ = archive.Close() }() // it was only read
	wanted := append(store.FileNames(), serverKeyFile.name, admissionKeyFile.name)
	var found []string
	for _, entry := range archive.File {
		name := path.Base(entry.Name)
		switch {
		case !slices.Contains(wanted, name):
			continue
		case slices.Contains(found, name), name != store.FileName && slices.Contains(store.FileNames(), name):
			return fmt.Errorf("it holds %s, so `battlesync backup` did not make it; unpack it into an empty data directory", entry.Name)
		}
		found = append(found, name)
		if err := extract(entry, filepath.Join(staging, name)); err != nil {
			return fmt.Errorf("its %s: %w", name, err)
		}
	}
	if !slices.Contains(found, store.FileName) || !slices.Contains(found, serverKeyFile.name) {
		return fmt.Errorf("it lacks %s or %s", store.FileName, serverKeyFile.name)
	}
	if _, err := serverKeyFile.readPrivate(staging); err != nil {
		return fmt.Errorf("its %s %w", serverKeyFile.name, err)
	}
	return store.Check(staging)
}

func extract(entry *zip.File, to string) error {
	contents, err := entry.Open()
	if err != nil {
		return err
	}
	defer func() { _ = contents.Close() }() // it was only read
	return atomicfile.Fill(to, func(file io.Writer) error {
		_, err := io.Copy(file, contents) // which checks the CRC
		return err
	})
}
