package journal

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/battlesync/battlesync/internal/testkit"
)

type note struct {
	Number  int
	Padding []byte
}

// disk counts what has been synced of the newest segment, and can be held up or made to fail.
type disk struct {
	*Files
	writtenBytes, syncedBytes atomic.Int64
	syncTime                  time.Duration
	isFull                    atomic.Bool
}

func newDisk(t testing.TB) *disk { return &disk{Files: &Files{Dir: t.TempDir(), Key: "KEY"}} }

func (d *disk) Append(data []byte, begins bool) error {
	if d.isFull.Load() {
		return errors.New("full")
	}
	if begins {
		d.writtenBytes.Store(0)
		d.syncedBytes.Store(0)
	}
	defer d.writtenBytes.Add(int64(len(data)))
	return d.Files.Append(data, begins)
}

func (d *disk) Sync() error {
	written := d.writtenBytes.Load()
	time.Sleep(d.syncTime)
	defer d.syncedBytes.Store(written)
	return d.Files.Sync()
}

func (d *disk) segments(t testing.TB) []Segment {
	segments, err := (&Files{Dir: d.Dir, Key: d.Key}).Load()
	testkit.Must(t, err)
	return segments
}

func numbersIn(segments []Segment) (numbers []int, err error) {
	notes, err := Read[note](segments)
	for _, n := range notes {
		numbers = append(numbers, n.Number)
	}
	return numbers, err
}

// writeFor gives a writer ten records a second, as a scene would, and calls look before each.
func writeFor(w *Writer, from, to, paddingBytes int, look func(number int)) {
	for number := from; number < to; number++ {
		look(number)
		w.Append(note{number, make([]byte, paddingBytes)}, w.Progress().WantsCheckpoint, false)
		time.Sleep(100 * time.Millisecond)
		synctest.Wait()
	}
}

func TestAPowerCutLosesAtMostTwoSecondsHoweverItTears(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDisk(t)
		d.syncTime = 350 * time.Millisecond
		w := NewWriter(d)
		defer w.Close(true)
		writeFor(w, 0, 5, 9, func(int) {})
		writeFor(w, 5, 50, 9, func(next int) {
			whole, synced := d.segments(t)[0].Data, int(d.syncedBytes.Load())
			if _, extent := Scan(whole); extent.SyncedBytes > synced || extent.WholeBytes != len(whole) {
				t.Fatalf("the segment says %+v, and %d of %d bytes are synced", extent, synced, len(whole))
			}
			for cut := synced; cut <= len(whole); cut += 7 {
				holed := bytes.Clone(whole)
				clear(holed[cut:min(cut+5, len(whole))])
				for _, torn := range [][]byte{whole[:cut], holed} {
					if numbers, err := numbersIn([]Segment{{Data: torn}}); err != nil || len(numbers) < next-20 || numbers[len(numbers)-1] != len(numbers)-1 {
						t.Fatalf("torn at %d before record %d, it has %v: %v", cut, next, numbers, err)
					}
				}
			}
		})
	})
}

func syncedSegment(t *testing.T) (segment []byte) {
	synctest.Test(t, func(t *testing.T) {
		d := newDisk(t)
		w := NewWriter(d)
		writeFor(w, 0, 5, 9, func(int) {})
		w.Close(false)
		segment = d.segments(t)[0].Data
	})
	return segment
}

func TestDamageToWhatWasSyncedIsNotTakenForATear(t *testing.T) {
	segment := syncedSegment(t)
	for at := range len(segment) - headerBytes {
		damaged := bytes.Clone(segment)
		damaged[at] ^= 4
		if _, err := numbersIn([]Segment{{Data: damaged}}); !errors.Is(err, ErrDamaged) {
			t.Fatalf("with byte %d of %d changed, it gives %v", at, len(segment), err)
		}
	}
}

func TestATornCheckpointLeavesTheSegmentBefore(t *testing.T) {
	segment := syncedSegment(t)
	for _, cut := range []int{0, 5, len(lead) + headerBytes + 3} {
		if numbers, err := numbersIn([]Segment{{Data: segment}, {Data: segment[:cut]}}); err != nil || len(numbers) != 5 {
			t.Errorf("cut at %d, it has %v: %v", cut, numbers, err)
		}
		if _, err := numbersIn([]Segment{{Data: segment[:cut]}}); !errors.Is(err, ErrMissing) {
			t.Errorf("cut at %d and alone, it gives %v", cut, err)
		}
	}
}

func TestTheFilesStayBoundedAndGoAtTheEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDisk(t)
		w := NewWriter(d)
		writeFor(w, 0, 200, 50_000, func(next int) {
			segments := d.segments(t)
			if numbers, _ := numbersIn(segments); next > 0 && (len(segments) != 1 || len(segments[0].Data) > 2*smallSegmentBytes || numbers[len(numbers)-1] != next-1) {
				t.Fatalf("before record %d, there are %d segments, with %v", next, len(segments), numbers)
			}
		})
		w.Close(true)
		if left, _ := filepath.Glob(filepath.Join(d.Dir, "*")); len(left) > 0 {
			t.Errorf("%v are left", left)
		}
	})
}

func TestRecordsAreStaleFromAFailureUntilTheNextCheckpoint(t *testing.T) {
	for name, spoil := range map[string]func(d *disk){
		"a full disk":      func(d *disk) { d.isFull.Store(true) },
		"a deleted folder": func(d *disk) { d.isFull.Store(os.RemoveAll(d.Dir) != nil) },
	} {
		synctest.Test(t, func(t *testing.T) {
			d := newDisk(t)
			w := NewWriter(d)
			defer w.Close(true)
			writeFor(w, 0, 5, 9, func(int) {})
			spoil(d)
			writeFor(w, 5, 20, 9, func(int) {})
			if _, err := numbersIn(d.segments(t)); err == nil || w.Progress().Err == nil {
				t.Errorf("with %s, the records pass for current", name)
			}
			d.isFull.Store(false)
			writeFor(w, 20, 50, 9, func(int) {})
			if numbers, err := numbersIn(d.segments(t)); err != nil || !slices.Contains(numbers, 49) || w.Progress().Err != nil {
				t.Errorf("after %s, it has %v: %v", name, numbers, err)
			}
		})
	}
}

func FuzzRead(f *testing.F) {
	segment, _ := newEncoder().appendRecord(nil, note{Number: 1, Padding: []byte{2}}, 0)
	f.Add(segment, segment[len(lead)+headerBytes:])
	f.Fuzz(func(t *testing.T, raw, body []byte) {
		for _, data := range [][]byte{raw, appendBlock(bytes.Clone(lead), len(lead), 0, body)} {
			if notes, err := Read[note]([]Segment{{Data: data}}); len(notes) == 0 && err == nil {
				t.Error("it has neither records nor an error")
			}
		}
	})
}
