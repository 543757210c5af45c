package replay

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/netcode/wire"
)

// The states of a replay.
const (
	Recording = "recording"
	Complete  = "complete"
	CutShort  = "cut_short"
)

// Summary describes a replay. Its JSON keys are those of the HTTP API.
type Summary struct {
	Header
	Path      string   `json:"-"`
	DurationS float64  `json:"duration_s"`
	SizeBytes int64    `json:"size_bytes"`
	Players   []string `json:"players"`
	Winner    string   `json:"winner"`
	Reason    string   `json:"reason"`
	State     string   `json:"state"`
	// File is the name in Path. IsKept means that the shelf has not given it, and so will not delete it.
	File   string `json:"file"`
	IsKept bool   `json:"kept"`

	version uint16
	opening opening
	// firstBlock follows the header. The blocks before scanned have been read.
	firstBlock, scanned int64
}

// Summarise reads only the two ends of a replay that is complete.
func Summarise(path string) (Summary, error) {
	s := Summary{Path: path, Players: []string{}}
	err := s.refresh()
	return s, err
}

func (s *Summary) refresh() error {
	s.File = filepath.Base(s.Path)
	s.IsKept = !ownName.MatchString(s.File)
	err := withFile(s.Path, func(file *os.File) error {
		info, err := file.Stat()
		if err != nil {
			return err
		}
		s.SizeBytes = info.Size()
		if s.firstBlock == 0 {
			if err := s.readOpening(file); err != nil {
				return err
			}
		}
		s.State = Complete
		if s.readEnding(file) {
			return nil
		}
		s.State = CutShort
		return s.scan(file)
	})
	if failure := (*fs.PathError)(nil); errors.As(err, &failure) {
		err = failure.Err
	}
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", s.Path, err)
	}
	return nil
}

func withFile(path string, read func(*os.File) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it was only read
	return read(file)
}

func (s *Summary) readOpening(file io.ReaderAt) error {
	version, err := readLead(file)
	if err != nil {
		return err
	}
	kind, body, next, err := readBlock(file, int64(leadBytes))
	if err != nil || kind != blockHeader || json.Unmarshal(body, &s.opening) != nil || !s.opening.possible() {
		return errors.New("its header is damaged")
	}
	s.version, s.Header, s.firstBlock, s.scanned = version, s.opening.Header, next, next
	return nil
}

// possible reports whether a server could have written it.
func (o *opening) possible() bool {
	_, badTime := o.Started.MarshalJSON() // Go reads some times that it will not write, and one would spoil a whole list
	return badTime == nil && o.Setup.Rules.Check() == nil && o.Setup.TickRateHz >= 2 && o.Setup.TickRateHz <= 255 && o.Setup.LordsOn <= wire.Defenders
}

func (s *Summary) readEnding(file io.ReaderAt) (found bool) {
	var size [4]byte
	if _, err := file.ReadAt(size[:], s.SizeBytes-4); err != nil {
		return false
	}
	kind, body, _, err := readBlock(file, s.SizeBytes-int64(le.Uint32(size[:])))
	var end ending
	if err != nil || kind != blockEnd || len(body) < 4 || json.Unmarshal(body[:len(body)-4], &end) != nil {
		return false
	}
	s.DurationS, s.Players, s.Winner, s.Reason = s.seconds(end.Ticks), append([]string{}, end.Players...), end.Winner, end.Reason
	return true
}

func (s *Summary) scan(file io.ReaderAt) error {
	for {
		kind, body, next, err := readBlock(file, s.scanned)
		var names []string
		switch {
		case errors.Is(err, errCut):
			return nil
		case err != nil:
			return err
		case kind == blockChunk && len(body) >= 4:
			s.DurationS = s.seconds(int(le.Uint32(body)))
		case kind == blockPlayers && json.Unmarshal(body, &names) == nil:
			s.Players = append([]string{}, names...)
		}
		s.scanned = next
	}
}

func (s *Summary) seconds(ticks int) float64 {
	return float64(ticks) / float64(s.opening.Setup.TickRateHz)
}

// TickRateHz is the battle's.
func (s *Summary) TickRateHz() int { return s.opening.Setup.TickRateHz }

// Rules returns those that the battle began under.
func (s *Summary) Rules() battle.Rules { return s.opening.Setup.Rules }

// Catalogue lists the replays in a directory, and reads each file once. It is safe for concurrent use.
type Catalogue struct {
	Dir string
	// Shelf, if set, is writing to the directory.
	Shelf *Shelf

	mu    sync.Mutex
	known map[string]*Summary // by file name
}

var ErrNotFound = errors.New("there is no such replay")

// Unreadable is a file that is named as a replay, and cannot be read as one.
type Unreadable struct {
	File    string `json:"file"`
	Problem string `json:"problem"`
}

func (u Unreadable) Error() string {
	return fmt.Sprintf("the file %s cannot be read: %s", u.File, u.Problem)
}

// IsOf reports whether its name is one that a battle's replay would have.
func (u Unreadable) IsOf(key string) bool { return strings.HasSuffix(u.File, "-"+key+Extension) }

// Find fails with ErrNotFound, an Unreadable, or the directory's own error.
func (c *Catalogue) Find(key string) (Summary, error) {
	replays, unreadable, err := c.Survey()
	if i := slices.IndexFunc(replays, func(s Summary) bool { return s.Key == key }); i >= 0 {
		return replays[i], nil
	}
	if i := slices.IndexFunc(unreadable, func(u Unreadable) bool { return u.IsOf(key) }); i >= 0 {
		return Summary{}, unreadable[i]
	}
	return Summary{}, cmp.Or(err, ErrNotFound)
}

// IsRecording reports whether more is being written to a replay.
func (c *Catalogue) IsRecording(s Summary) bool { return c.Shelf.writing(s.File) }

// List returns the replays, newest first. It leaves out files that are none.
func (c *Catalogue) List() ([]Summary, error) {
	replays, _, err := c.Survey()
	return replays, err
}

// Survey is List, and also returns the files that it leaves out.
func (c *Catalogue) Survey() (_ []Summary, unreadable []Unreadable, err error) {
	entries, err := os.ReadDir(c.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	list, known := []Summary{}, map[string]*Summary{}
	for _, entry := range entries {
		name := entry.Name()
		if !strings.EqualFold(filepath.Ext(name), Extension) {
			continue
		}
		s, writing := c.known[name], c.Shelf.writing(name)
		if s == nil {
			s = &Summary{Path: filepath.Join(c.Dir, name), Players: []string{}}
		}
		if s.State != Complete {
			if err := s.refresh(); err != nil {
				if !writing && !errors.Is(err, fs.ErrNotExist) {
					unreadable = append(unreadable, Unreadable{name, errors.Unwrap(err).Error()})
				}
				continue
			}
		}
		if writing && s.State == CutShort {
			s.State = Recording
		}
		list, known[name] = append(list, *s), s
	}
	c.known = known
	slices.SortStableFunc(list, func(a, b Summary) int { return b.Started.Compare(a.Started) })
	return list, unreadable, nil
}
