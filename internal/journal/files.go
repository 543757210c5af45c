package journal

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/battlesync/battlesync/internal/atomicfile"
)

// DirName is the journals' folder in a data directory.
const DirName = "running"

// fileName has a scene's key, the segment's number, and whether it is stale.
var fileName = regexp.MustCompile(`^([A-Z2-7]+)\.(\d{1,9})\.(journal|stale)$`)

type segmentFile struct {
	key, path string
	number    int
	stale     bool
}

// listSegments returns them oldest first.
func listSegments(dir string) (files []segmentFile, err error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if parts := fileName.FindStringSubmatch(entry.Name()); parts != nil {
			number, _ := strconv.Atoi(parts[2]) // it is digits
			files = append(files, segmentFile{parts[1], filepath.Join(dir, entry.Name()), number, parts[3] == "stale"})
		}
	}
	slices.SortFunc(files, func(a, b segmentFile) int { return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.number, b.number)) })
	return files, err
}

// Keys returns those of the scenes that have records in a folder.
func Keys(dir string) (keys []string, err error) {
	files, err := listSegments(dir)
	for _, file := range files {
		keys = append(keys, file.key)
	}
	return slices.Compact(keys), err
}

// Files is a Medium with a file for each segment.
type Files struct {
	Dir, Key string

	open *os.File

	mu    sync.Mutex
	files []segmentFile
	// isNamed means that the newest file's entry in the folder is synced.
	isNamed bool
}

// Load is Medium's. It must come first for a scene that may have records.
func (f *Files) Load() (segments []Segment, err error) {
	all, err := listSegments(f.Dir)
	f.files = slices.DeleteFunc(all, func(file segmentFile) bool { return file.key != f.Key })
	for _, file := range f.files {
		data, readErr := os.ReadFile(file.path)
		segments, err = append(segments, Segment{data, file.stale}), cmp.Or(err, readErr)
	}
	return segments, err
}

// Append is Medium's.
func (f *Files) Append(data []byte, begins bool) error {
	if begins {
		if err := f.begin(); err != nil {
			return err
		}
	}
	if _, err := f.open.Write(data); err != nil {
		if begins { // it only takes room
			f.dropNewest()
		}
		return err
	}
	if begins {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.files, f.isNamed = append(f.files, f.next()), false
	}
	return nil
}

// next needs the mutex held.
func (f *Files) next() segmentFile {
	file := segmentFile{key: f.Key, number: 1}
	if len(f.files) > 0 {
		file.number = f.files[len(f.files)-1].number + 1
	}
	file.path = filepath.Join(f.Dir, fmt.Sprintf("%s.%d.journal", f.Key, file.number))
	return file
}

func (f *Files) begin() (err error) {
	f.closeFile()
	if err := os.MkdirAll(f.Dir, 0o750); err != nil {
		return err
	}
	f.mu.Lock()
	path := f.next().path
	f.mu.Unlock()
	f.open, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	return err
}

func (f *Files) dropNewest() {
	path := f.open.Name()
	f.closeFile()
	_ = os.Remove(path) // failing that, it is passed over as torn
}

func (f *Files) closeFile() {
	if f.open != nil {
		_ = f.open.Close() // Sync has reported on what matters
		f.open = nil
	}
}

// Sync is Medium's. It opens the file anew, since Windows holds up writes through a handle that is being synced.
func (f *Files) Sync() error {
	f.mu.Lock()
	files, isNamed := slices.Clone(f.files), f.isNamed
	f.isNamed = true
	f.mu.Unlock()
	older, newest := files[:len(files)-1], files[len(files)-1]
	if err := atomicfile.Sync(newest.path); err != nil {
		return err
	}
	if !isNamed {
		atomicfile.SyncDir(f.Dir)
		atomicfile.SyncDir(filepath.Dir(f.Dir))
	}
	for _, file := range older {
		_ = os.Remove(file.path) // failing that, it goes at a later start
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.files = f.files[len(older):]
	return nil
}

// Spoil is Medium's. A full disk still allows a rename.
func (f *Files) Spoil() {
	f.closeFile()
	f.mu.Lock()
	defer f.mu.Unlock()
	for i, file := range f.files {
		stale := filepath.Join(f.Dir, fmt.Sprintf("%s.%d.stale", f.Key, file.number))
		if !file.stale && os.Rename(file.path, stale) == nil {
			f.files[i].path, f.files[i].stale = stale, true
		}
	}
}

// Close is Medium's.
func (f *Files) Close(discard bool) {
	f.closeFile()
	if discard {
		for _, file := range f.files {
			_ = os.Remove(file.path) // failing that, it goes at a later start
		}
	}
}
