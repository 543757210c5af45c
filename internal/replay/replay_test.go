package replay

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

const tickRateHz = 30

// duel has one man strike another once a second, and win after so many. Each tick also brings junkBytes of bad movement.
func duel(t testing.TB, shelf *Shelf, number, seconds, junkBytes int) {
	header := Header{Key: strings.Repeat("A", number), Battle: uint32(number), Started: time.Date(2030, 1, 1, 0, 0, number, 0, time.UTC)}
	b := Record(shelf, header, battle.Setup{Rules: battle.DefaultRules(), TickRateHz: tickRateHz}, 0)
	defer b.Close()
	say := func(m *battle.Member, message wire.Message) {
		data, err := wire.Marshal(message)
		testkit.Must(t, errors.Join(err, b.Handle(m, message, data)))
	}
	var attacker *battle.Member
	junk := make([]byte, junkBytes)
	for tick := motion.Tick(1); b.Result() == nil; tick++ {
		b.Begin(tick)
		for side := wire.Defenders; tick == 1 && side > wire.NoSide; side-- {
			attacker = b.Seat(wire.Member{ID: wire.ClientID(side), Name: side.String(), Side: side})
			b.Link(attacker)
			say(attacker, &wire.Field{Agents: []wire.Agent{{Health: int32(seconds), Weapons: []wire.Weapon{{MaxDamage: 1}}}}})
			say(attacker, &wire.Ready{})
		}
		if tick%tickRateHz == 0 {
			say(attacker, &wire.Action{Tick: uint32(tick)})
			say(attacker, &wire.Hit{Claim: 1, Victim: 1, Damage: 2, Tick: uint32(tick)})
			say(attacker, &wire.Hit{Claim: 2, Victim: 1, Damage: 1, Tick: uint32(tick)})
		}
		if junkBytes > 0 {
			_, _ = b.HandleFrame(attacker, junk)
		}
		b.End()
	}
	if b.Result().Winner != wire.Attackers {
		t.Errorf("the result is %+v", b.Result())
	}
}

func list(t testing.TB, dir string) []Summary {
	replays, err := (&Catalogue{Dir: dir}).List()
	testkit.Must(t, err)
	return replays
}

func recordedDuel(t testing.TB) []byte {
	shelf := NewShelf(t.TempDir(), 1e9, zerolog.Nop())
	duel(t, shelf, 1, 5, 0)
	shelf.Close()
	data, err := os.ReadFile(list(t, shelf.dir)[0].Path)
	testkit.Must(t, err)
	return data
}

func judgeBytes(t testing.TB, dir string, data []byte) (*Report, error) {
	path := filepath.Join(dir, "a"+Extension)
	testkit.Must(t, os.WriteFile(path, data, 0o600))
	s, err := Summarise(path)
	if err != nil {
		return nil, err
	}
	return Judge(s, nil)
}

func TestAFileCutAnywherePlaysUpToTheCut(t *testing.T) {
	data, dir := recordedDuel(t), t.TempDir()
	var lengths []string
	for size := range len(data) + 1 {
		for _, tail := range [][]byte{nil, make([]byte, 64)} { // a power cut may leave zeros
			report, err := judgeBytes(t, dir, append(data[:size:size], tail...))
			got := "unreadable"
			if err == nil {
				got = fmt.Sprint(report.State, " ", report.DurationS, report.PlayedS, report.Hits, report.Verified)
			}
			if !slices.Contains(lengths, got) {
				lengths = append(lengths, got)
			}
		}
	}
	want := "unreadable; cut_short 0 0 0 false; cut_short 1 1 1 true; cut_short 2 2 2 true; cut_short 3 3 3 true; cut_short 4 4 4 true; cut_short 5 5 5 true; complete 5 5 5 true"
	if got := strings.Join(lengths, "; "); got != want {
		t.Errorf("as the file grows it is: %s", got)
	}
}

func TestNoFlippedBitPassesForAWholeReplay(t *testing.T) {
	data, dir := recordedDuel(t), t.TempDir()
	for i := leadBytes; i < len(data); i++ {
		damaged := bytes.Clone(data)
		damaged[i] ^= 1 << (i % 8)
		if report, err := judgeBytes(t, dir, damaged); err == nil && report.Verified && report.State == Complete {
			t.Errorf("damage at byte %d is not noticed", i)
		}
	}
}

// rewrite changes each block, and mends its checksum.
func rewrite(data []byte, change func(kind byte, body []byte) []byte) []byte {
	file := appendLead(nil)
	for offset := int64(leadBytes); ; {
		kind, body, next, err := readBlock(bytes.NewReader(data), offset)
		offset = next
		if err != nil {
			return file
		}
		file = appendBlock(file, kind, change(kind, body))
	}
}

func TestOtherVerdictsAreFound(t *testing.T) {
	lenient := rewrite(recordedDuel(t), func(_ byte, body []byte) []byte { return bytes.Replace(body, []byte("enforce"), []byte("observe"), 1) })
	report, err := judgeBytes(t, t.TempDir(), lenient)
	testkit.Must(t, err)
	if report.Verified || report.Fault != "by 1.0 s the verdicts differ from those recorded" {
		t.Errorf("got %+v", report)
	}
}

func TestOtherFilesAreNamedForWhatTheyAre(t *testing.T) {
	newer := recordedDuel(t)
	newer[len(magic)]++
	for want, data := range map[string][]byte{"not a replay": []byte("t,agent,x,y\n"), "newer battlesync": newer, "header is damaged": appendLead(nil)} {
		if _, err := judgeBytes(t, t.TempDir(), data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestQuotaDeletesTheOldestOfItsOwn(t *testing.T) {
	const quotaBytes, files = 1e6, 12
	dir := t.TempDir()
	testkit.Must(t, os.WriteFile(filepath.Join(dir, "0 keepsake"+Extension), append(recordedDuel(t), make([]byte, quotaBytes)...), 0o600))
	var log bytes.Buffer
	for number := 2; number <= files; number++ {
		shelf := NewShelf(dir, quotaBytes, zerolog.New(&log))
		duel(t, shelf, number, 5+5*(number/files), 1000) // 150 KB, and the last twice that
		shelf.Close()
	}
	var kept []string
	for _, s := range list(t, dir) {
		kept = append(kept, fmt.Sprint(s.Battle, " ", s.State))
	}
	if got := strings.Join(kept, ", "); got != "12 cut_short, 11 complete, 10 complete, 9 complete, 8 complete, 7 complete, 1 cut_short" || strings.Count(log.String(), "quarter of the quota") != 1 {
		t.Errorf("kept %s; the log has %s", got, &log)
	}
}

// smallDisk is full after so many bytes, and writes nothing until it is awake.
type smallDisk struct {
	io.WriteCloser
	roomBytes int
	awake     chan struct{}
}

func (d *smallDisk) Write(data []byte) (int, error) {
	<-d.awake
	written, _ := d.WriteCloser.Write(data[:min(len(data), d.roomBytes)])
	d.roomBytes -= written
	if written < len(data) {
		return written, errors.New("no space left on device")
	}
	return written, nil
}

func TestABadDiskStopsTheRecordingAndNotTheBattle(t *testing.T) {
	for cause, roomBytes := range map[string]int{"no space left": 2e6, "does not keep up": 1e9} {
		var log bytes.Buffer
		shelf, disk := NewShelf(t.TempDir(), 1e9, zerolog.New(zerolog.SyncWriter(&log))), &smallDisk{roomBytes: roomBytes, awake: make(chan struct{})}
		create := shelf.create
		shelf.create = func(path string) (_ io.WriteCloser, err error) {
			disk.WriteCloser, err = create(path)
			return disk, err
		}
		duel(t, shelf, 1, map[bool]int{true: 60, false: 10}[roomBytes == 1e9], 30_000) // 900 KB a second
		close(disk.awake)
		shelf.Close()
		report, err := Judge(list(t, shelf.dir)[0], nil)
		testkit.Must(t, err)
		if !report.Verified || report.State != CutShort || report.PlayedS < 2 || strings.Count(log.String(), "\n") != 1 || !strings.Contains(log.String(), cause) {
			t.Errorf("%s: got %+v; the log has %s", cause, report, &log)
		}
	}
}
