package stance

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/internal/bitio"
	"github.com/battlesync/battlesync/netcode/wire"
)

const vectorPreface = `# Frames of one stance stream, to be decoded in order. Each is followed by its changes.
#   frame BYTES
#   channel AGENT CHANNEL BEGAN START INDEX FLAGS DURATION_MS LOOPS
#   hands AGENT BEGAN MAIN_HAND OFF_HAND
#   refuse WHY BYTES      malformed, for a reader that has had no other frame
# They have numbered and unnumbered animations, timings that come later, and a tick and a sequence number that wrap.
`

// What a sender picks is not part of the protocol, so the frames are kept, and only what they decode to is checked.
func TestVectors(t *testing.T) {
	frames := makeVectorFrames()
	if os.Getenv("BATTLESYNC_UPDATE") == "" {
		frames = testkit.Vectors(t, "stances.txt", "frame ", 1)
	}
	var reader Reader
	text := bytes.NewBufferString(vectorPreface)
	for _, frame := range frames {
		_, changes, err := reader.Read(frame)
		testkit.Must(t, err)
		fmt.Fprintf(text, "frame %x\n", frame)
		for _, c := range changes {
			if c.Part == Hands {
				fmt.Fprintln(text, "hands", c.Agent, c.Began, c.MainHand, c.OffHand)
			} else {
				fmt.Fprintln(text, "channel", c.Agent, c.Part, c.Began, c.Start, c.Index, c.Flags, c.DurationMs, c.Loops)
			}
		}
	}
	for _, bad := range malformedFrames() {
		if _, _, err := new(Reader).Read(bad.frame); !errors.Is(err, ErrMalformed) {
			t.Errorf("%s: %v", bad.why, err)
		}
		fmt.Fprintf(text, "refuse %s %x\n", bad.why, bad.frame)
	}
	testkit.Golden(t, "docs/vectors/stances.txt", text.Bytes())
}

func makeVectorFrames() (frames [][]byte) {
	random, s := rand.New(rand.NewPCG(1, 2)), newStream(8)
	s.quota, s.sender.sequence = 20, 1<<16-10
	for range 40 {
		for range 3 {
			part := Part(random.IntN(int(partCount)))
			s.set(random.IntN(8), part, randomValue(random, part, s.now))
		}
		for _, p := range s.send(1000, 1000) {
			frames = append(frames, p.frame)
			s.sender.Settle(p.number, true)
		}
		s.now++
	}
	return frames
}

type malformedFrame struct {
	why   string
	frame []byte
}

// oneUpdate makes a frame whose orders are all 0.
func oneUpdate(gap uint32, parts Parts, rest func(w *bitio.Writer)) []byte {
	w := bitio.Writer{Buffer: make([]byte, 100), Mark: bitio.At(frameFixedBytes)}
	w.Buffer[0] = frameFormat
	w.Write(1, countBits)
	w.Code(0, usualAgeOrder)
	w.Write(0, codeCount*orderBits)
	w.Code(gap, 0)
	w.Write(uint64(parts)<<2, 5)
	w.Code(0, 0)
	rest(&w)
	return w.Bytes()
}

func defining(start, number, durationMs uint32) []byte {
	return oneUpdate(0, Part(0).Only(), func(w *bitio.Writer) {
		w.Code(start, startOrder)
		w.Code(0, 0)
		w.Code(number, definedNumberOrder)
		for range 3 {
			w.Write(7, 32)
		}
		w.Code(durationMs, durationOrder)
		w.Flag(true)
	})
}

func malformedFrames() []malformedFrame {
	hands := func(slot uint64) func(*bitio.Writer) { return func(w *bitio.Writer) { w.Write(slot, 2*handBits) } }
	whole := defining(0, 1, 0)
	return []malformedFrame{
		{"no_header", []byte{frameFormat, 0, 0}},
		{"cut_short", whole[:len(whole)-1]},
		{"no_parts", oneUpdate(0, 0, hands(0))},
		{"an_index_too_high", oneUpdate(agentmap.Limit, Hands.Only(), hands(0))},
		{"no_such_slot", oneUpdate(0, Hands.Only(), hands(wire.MaxWeapons+1))},
		{"an_undefined_number", oneUpdate(0, Part(0).Only(), func(w *bitio.Writer) { w.Codes([]uint32{0, 1}, []uint8{startOrder, 0}) })},
		{"a_start_past_the_end", defining(startSteps, 1, 0)},
		{"a_number_too_high", defining(0, MaxAnimations+1, 0)},
		{"a_duration_too_long", defining(0, 1, 1<<16)},
	}
}

func TestEachMalformedFrameIsOneStepFromAGoodOne(t *testing.T) {
	hands := func(w *bitio.Writer) { w.Write(wire.MaxWeapons, 2*handBits) }
	for _, frame := range [][]byte{defining(startSteps-1, MaxAnimations, 1<<16-1), oneUpdate(agentmap.Limit-1, Hands.Only(), hands)} {
		if _, changes, err := new(Reader).Read(frame); err != nil || len(changes) != 1 {
			t.Errorf("%x gives %+v, %v", frame, changes, err)
		}
	}
}

// FuzzFrames has a reader take two frames. It must keep and give no more than the limits, and all that it gives must survive being sent on.
func FuzzFrames(f *testing.F) {
	frames := testkit.Vectors(f, "stances.txt", "frame ", 1)
	for _, frame := range append(frames[:8], testkit.Vectors(f, "stances.txt", "refuse ", 2)...) {
		f.Add(frames[0], frame)
	}
	f.Fuzz(func(t *testing.T, first, second []byte) {
		var reader Reader
		_, _, _ = reader.Read(first)
		_, changes, _ := reader.Read(second)
		if len(reader.definitions) > MaxAnimations || len(changes) > int(partCount)*maxUpdates {
			t.Fatalf("%d definitions and %d changes", len(reader.definitions), len(changes))
		}
		s := newStream(1)
		for _, c := range changes {
			s.set(0, c.Part, c.Value)
			s.tick(t, 1000)
			if got := s.got[0][c.Part]; c.Agent >= agentmap.Limit || !got.Continues(&c.Value) || got.Began != c.Began || got.Start != c.Start {
				t.Fatalf("%+v arrives as %+v", c, got)
			}
		}
	})
}
