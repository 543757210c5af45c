package replay

import (
	"bytes"
	"compress/flate"
	"encoding/json"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/wire"
)

// unpacked returns a replay's blocks as steps, with the chunks inflated.
func unpacked(f *testing.F, file []byte) (blocks testkit.Script) {
	for offset := int64(leadBytes); offset < int64(len(file)); {
		kind, body, next, err := readBlock(bytes.NewReader(file), offset)
		testkit.Must(f, err)
		offset = next
		if kind == blockChunk {
			framesEnd := 8 + le.Uint32(body[4:])
			steps, err := io.ReadAll(flate.NewReader(bytes.NewReader(body[framesEnd:])))
			testkit.Must(f, err)
			body = append(body[:framesEnd], steps...)
		}
		blocks = blocks.Then(kind, body...)
	}
	return blocks
}

// packed is the inverse of unpacked. It gives any blocks their checksums, and any chunks their compression.
func packed(blocks testkit.Script) []byte {
	file := appendLead(nil)
	for kind, body := range blocks.Steps {
		if kind == blockChunk && len(body) >= 8 {
			framesEnd := min(8+int(le.Uint32(body[4:])), len(body))
			steps := body[framesEnd:min(len(body), framesEnd+math.MaxUint16)]
			body = append(le.AppendUint16(le.AppendUint16(append(body[:framesEnd:framesEnd], 1), uint16(len(steps))), ^uint16(len(steps))), steps...) // one stored block
		}
		if kind == blockEnd && len(body) >= 4 {
			le.PutUint32(body[len(body)-4:], uint32(blockHeaderBytes+len(body)))
		}
		file = appendBlock(file, kind, body)
	}
	return file
}

// useFile does all that the commands do with a replay, and reports whether it was verified.
func useFile(t *testing.T, dir string, file []byte) (verified bool) {
	path := filepath.Join(dir, "a"+Extension)
	testkit.Must(t, os.WriteFile(path, file, 0o600))
	var s Summary
	var err error
	testkit.Frugal(t, 100*len(file)+64<<10, func() { s, err = Summarise(path) })
	if err != nil {
		return false
	}
	report, err := Judge(s, new(battle.DefaultRules()))
	if err == nil {
		_, err := json.Marshal(report)
		testkit.Must(t, err)
	}
	if err := errors.Join(err, WriteTrace(io.Discard, s, 0, math.Inf(1))); err != nil && strings.Contains(err.Error(), "the battle fails") {
		t.Fatal(err)
	}
	return err == nil && report.Verified
}

// FuzzFile takes any bytes for a replay.
func FuzzFile(f *testing.F) {
	file, dir := recordedDuel(f), f.TempDir()
	f.Add(file)
	f.Add(file[:len(file)-1])
	f.Add(append(appendLead(nil), blockHeader, 0, 0, 0, 2, 0, 0, 0, 0))
	f.Fuzz(func(t *testing.T, file []byte) { useFile(t, dir, file) })
}

// FuzzBlocks gets past the checksums and the compression, to the header and all else.
func FuzzBlocks(f *testing.F) {
	blocks, dir := unpacked(f, recordedDuel(f)), f.TempDir()
	f.Add([]byte(blocks))
	for _, change := range [][2]string{
		{`"MaxAgents":2040`, `"MaxAgents":-1`}, {`"ReachM":6`, `"ReachM":-1e308`}, {`"ShiftM":4`, `"ShiftM":1e308`}, {`"Venue":0`, `"Venue":9`},
		{`"Grace":0`, `"Grace":-9000000000000000000`}, {`"BudgetKbps":0`, `"BudgetKbps":-1`}, {`"TickRateHz":30`, `"TickRateHz":2`}, {`2030-01-01T00:00:01Z`, `2030-01-01T00:00:01+24:00`},
	} {
		if !bytes.Contains(blocks, []byte(change[0])) {
			f.Fatalf("the header has no %s", change[0])
		}
		f.Add(bytes.Replace(blocks, []byte(change[0]), []byte(change[1]), 1))
	}
	f.Fuzz(func(t *testing.T, changed []byte) {
		if !useFile(t, dir, packed(changed)) && bytes.Equal(changed, blocks) {
			t.Fatal("the replay as it was recorded is not verified")
		}
	})
}

// FuzzSteps goes straight to the steps, with no file to slow it.
func FuzzSteps(f *testing.F) {
	path := filepath.Join(f.TempDir(), "a"+Extension)
	testkit.Must(f, os.WriteFile(path, recordedDuel(f), 0o600))
	s, err := Summarise(path)
	testkit.Must(f, err)
	p := Play(s)
	for len(p.steps) == 0 {
		testkit.Must(f, p.readChunk())
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		steps := bytes.Clone(p.steps)
		steps[random.IntN(len(steps))] = byte(random.IntN(20))
		f.Add(steps, []byte{1, 2, 3})
	}
	f.Fuzz(func(t *testing.T, steps, frames []byte) {
		p := Play(s)
		p.steps, p.frames, p.next = steps, frames, s.SizeBytes
		played, err := true, error(nil)
		for played {
			played, err = p.Step()
		}
		if err != nil && !errors.Is(err, errNonsense) {
			t.Error(err)
		}
	})
}

func TestATickThatNeverEndsPilesNothingUp(t *testing.T) {
	const viewers, visits = 50, 5000
	card, err := wire.Marshal(&wire.Member{Side: wire.Attackers})
	testkit.Must(t, err)
	p := Play(Summary{opening: opening{Setup: battle.Setup{Rules: battle.DefaultRules(), TickRateHz: tickRateHz}}})
	for number := range uint64(viewers) {
		testkit.Must(t, errors.Join(p.follow(stepSeat, number, card), p.follow(stepLink, number, nil)))
	}
	for range visits {
		testkit.Must(t, errors.Join(p.follow(stepSeat, viewers, card), p.follow(stepUnseat, viewers, []byte{byte(wire.Left)})))
	}
	if waiting := len(p.fields[0].members[0].TakeMessages()); waiting > discardEverySteps {
		t.Errorf("%d messages wait for one member", waiting)
	}
}
