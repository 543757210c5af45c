package motion

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/internal/testkit"
)

// FuzzFrames reads a run of frames into tracks, so that deltas find their baselines.
func FuzzFrames(f *testing.F) {
	var golden testkit.Script
	for i, frame := range testkit.Vectors(f, "movement.txt", "frame ", 1) {
		golden = golden.Then(0, frame...)
		if i%4 == 0 {
			f.Add([]byte(golden))
		}
	}
	f.Add([]byte(testkit.Script{}.Then(1, append([]byte{frameFormat, 0, 0, 0, 0, 255, 255}, bytes.Repeat([]byte{0, 0, 0, 0, 1}, 238)...)...)))
	f.Fuzz(func(t *testing.T, script []byte) {
		var reader FrameReader
		var tracks [8]Track
		for kind, frame := range testkit.Script(script).Steps {
			header, updates, err := reader.Read(frame)
			if aloneHeader, alone, aloneErr := new(FrameReader).Read(frame); aloneHeader != header || !slices.Equal(alone, updates) || (aloneErr == nil) != (err == nil) {
				t.Fatalf("%x reads otherwise after other frames", frame)
			}
			if len(updates) > len(frame) {
				t.Fatalf("%d updates in %d bytes", len(updates), len(frame))
			}
			for i, u := range updates {
				if u.Agent >= agentmap.Limit || i > 0 && u.Agent <= updates[i-1].Agent {
					t.Fatalf("agent %d is out of range or of order", u.Agent)
				}
				track := &tracks[int(u.Agent)%len(tracks)]
				u.Apply(track)
				if kind%2 == 1 {
					track.HideStale(header.Tick, 30)
				}
				for _, tick := range []Tick{header.Tick, u.tick - 1, u.tick} {
					if p, _, _ := track.At(Moment{tick, 0.5}); !(math.Abs(p.Position.X)+math.Abs(p.Position.Y)+math.Abs(p.Position.Z) < 1e9) ||
						!(max(math.Abs(p.Yaw), math.Abs(p.Pitch), math.Abs(p.MoveYaw)) <= math.Pi+1e-9) || !(max(math.Abs(p.Input[0]), math.Abs(p.Input[1])) <= 1) {
						t.Fatalf("a game would be shown %+v", p)
					}
				}
			}
		}
	})
}

// FuzzSamples sends on any samples, as the server does with those of a battle that only observes. The receiver must get exactly them.
func FuzzSamples(f *testing.F) {
	for seed := range uint64(8) {
		f.Add([]byte(testkit.Script{}.Then(0, 0xf0, 0xf1, 0xef, 0xf4, 0xf4, 0xf4)), 30*seed)
	}
	f.Fuzz(func(t *testing.T, script []byte, seed uint64) {
		const agents = 4
		s := newStream(agents)
		set := map[Sample]bool{{Tick: s.now}: true}
		for kind, body := range testkit.Script(script).Improvise(seed).Steps {
			fill := testkit.Filler{Data: body}
			s.now = s.now.Add(1 + int(kind>>4)*int(kind>>4))
			sample := Sample{*testkit.New(&fill, new(State)), s.now}
			sample.Yaw %= YawSteps
			if sample.Riding() {
				sample.Ride(Point{})
			}
			s.table.Set(Slot(kind%agents), &sample)
			for g := range precisionCount {
				set[Sample{*sample.graded(g, &State{}), sample.Tick}] = true
			}
			for _, sent := range s.send(1100 >> (fill.Byte() % 6)) {
				arrives, acknowledged := kind&4 == 0, kind&12 == 0
				if arrives {
					_, news, whole := s.receive(sent)
					for _, got := range news {
						whole = whole && set[got]
					}
					if !whole {
						t.Fatalf("%x gave %+v", sent.data, news)
					}
				}
				s.sender.Settle(sent.packet, acknowledged)
			}
		}
	})
}
