package datadir

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/battlesync/battlesync/internal/atomicfile"
	"github.com/battlesync/battlesync/internal/store"
)

// A backup is a ZIP archive of one snapshot of the database, and of the keys.

const backupDirName = "backups"

// The kinds of backup, which end their names. Only daily ones are ever deleted.
const (
	Manual          = "manual"
	BeforeMigration = "before-migration"
	daily           = "daily"
)

var backupName = regexp.MustCompile(`^\d{4}-\d\d-\d\d-\d{6}-(` + Manual + "|" + BeforeMigration + "|" + daily + `)\.zip$`)

// BackupName returns the name of a backup that is made now. Its time is UTC, so that names sort by age.
func BackupName(kind string) string {
	return time.Now().UTC().Format("2006-01-02-150405-") + kind + ".zip"
}

// Backups lists the paths of those in a data directory, oldest first.
func Backups(dir string) (paths []string) {
	entries, _ := os.ReadDir(filepath.Join(dir, backupDirName)) // there may be none
	for _, entry := range entries {
		if backupName.MatchString(entry.Name()) {
			paths = append(paths, filepath.Join(dir, backupDirName, entry.Name()))
		}
	}
	return paths
}

// BackUp makes a backup in the data directory, and returns its path.
func BackUp(ctx context.Context, dir, kind string) (path string, err error) {
	err = os.Mkdir(filepath.Join(dir, backupDirName), 0o700)
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return "", fmt.Errorf("cannot back up %s: %w", dir, err)
	}
	path = filepath.Join(dir, backupDirName, BackupName(kind))
	return path, BackUpTo(ctx, dir, path)
}

// BackUpTo writes a backup to path, also while the server runs. It refuses a damaged database or key, so that no bad backup displaces a good one.
func BackUpTo(ctx context.Context, dir, path string) error {
	if err := backUpTo(ctx, dir, path); err != nil {
		return fmt.Errorf("cannot back up to %s: %w", path, err)
	}
	return nil
}

func backUpTo(ctx context.Context, dir, path string) error {
	if _, err := serverKeyFile.readPrivate(dir); errors.Is(err, errDamagedKey) {
		return fmt.Errorf("%s %w", serverKeyFile.name, err)
	}
	scratch, err := os.MkdirTemp(filepath.Dir(path), "snapshot.*.partial")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	snapshot := filepath.Join(scratch, store.FileName)
	if err := store.Copy(ctx, dir, snapshot); err != nil {
		return err
	}
	return atomicfile.Fill(path, func(file io.Writer) error {
		archive := zip.NewWriter(file)
		err := addFile(archive, snapshot)
		for _, key := range []keyFile{serverKeyFile, admissionKeyFile} {
			if keyErr := addFile(archive, filepath.Join(dir, key.name)); !errors.Is(keyErr, fs.ErrNotExist) { // a battle node has no keys
				err = errors.Join(err, keyErr)
			}
		}
		return errors.Join(err, archive.Close())
	})
}

func addFile(archive *zip.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it was only read
	header := &zip.FileHeader{Name: filepath.Base(path), Method: zip.Deflate, Modified: time.Now()}
	header.SetMode(0o600)
	entry, err := archive.CreateHeader(header)
	if err == nil {
		_, err = io.Copy(entry, file)
	}
	return err
}

// BackUpDaily makes today's backup unless there is one, and then deletes all daily ones but the newest. It returns the path of one that it made.
func BackUpDaily(ctx context.Context, dir string, keep int) (path string, err error) {
	today := time.Now().UTC().Format(time.DateOnly)
	earlier := slices.DeleteFunc(Backups(dir), func(path string) bool { return !strings.HasSuffix(path, daily+".zip") })
	if slices.ContainsFunc(earlier, func(path string) bool { return strings.HasPrefix(filepath.Base(path), today) }) {
		return "", nil
	}
	if _, err := Fingerprint(dir); err != nil {
		return "", err
	}
	removeLeftovers(filepath.Join(dir, backupDirName))
	path, err = BackUp(ctx, dir, daily)
	if err != nil {
		return "", err
	}
	for _, old := range earlier[:max(len(earlier)+1-keep, 0)] {
		err = errors.Join(err, os.Remove(old))
	}
	return path, err
}

// removeLeftovers deletes what backups that were cut short have left. A recent one may still be in the making.
func removeLeftovers(backupDir string) {
	entries, _ := os.ReadDir(backupDir) // there may be none
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && strings.HasSuffix(entry.Name(), ".partial") && time.Since(info.ModTime()) > time.Hour {
			_ = os.RemoveAll(filepath.Join(backupDir, entry.Name())) // tomorrow is another chance
		}
	}
}
