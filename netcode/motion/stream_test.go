package motion

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/internal/testkit"
)

// stream is a Sender and its receiver, with frames passed by hand.
type stream struct {
	table  Table
	sender *Sender
	reader FrameReader
	tracks map[agentmap.Index]*Track
	now    Tick
	foci   []Point
	packet uint64
}

type frame struct {
	packet uint64
	data   []byte
}

func newStream(agents int) *stream {
	s := &stream{tracks: map[agentmap.Index]*Track{}, now: math.MaxUint32 - 20}
	s.sender = NewSender(&s.table, 30, Download)
	for i := range agents {
		s.sender.Add(s.table.Add(Sample{Tick: s.now}), agentmap.Index(i))
		s.tracks[agentmap.Index(i)] = &Track{}
	}
	return s
}

func (s *stream) send(budgetBytes int) (frames []frame) {
	s.sender.Rank(s.now, s.foci, 0)
	s.sender.VouchForRests()
	if s.sender.Wanted() == 0 {
		return nil
	}
	s.sender.Allow(budgetBytes)
	for room := make([]byte, 1100); ; {
		s.packet++
		size := s.sender.Fill(s.packet, room)
		if size == 0 {
			return frames
		}
		frames = append(frames, frame{s.packet, bytes.Clone(room[:size])})
	}
}

// receive returns the frame's header, the agents that it had news of, and whether it may be acknowledged.
func (s *stream) receive(f frame) (Header, map[agentmap.Index]Sample, bool) {
	header, updates, err := s.reader.Read(f.data)
	news, whole := map[agentmap.Index]Sample{}, err == nil
	for i := range updates {
		newest, ok := updates[i].Apply(s.tracks[updates[i].Agent])
		whole = whole && ok
		if newest != nil {
			news[updates[i].Agent] = *newest
		}
	}
	return header, news, whole
}

// tick passes one tick's frames without loss, and returns their bytes.
func (s *stream) tick(budgetBytes int, heard func(agentmap.Index)) (total int) {
	for _, f := range s.send(budgetBytes) {
		_, news, whole := s.receive(f)
		s.sender.Settle(f.packet, whole)
		total += len(f.data)
		for agent := range news {
			heard(agent)
		}
	}
	s.now++
	return total
}

func randomState(random *rand.Rand) State {
	wide := func() int32 { return int32(random.Uint32()) >> random.IntN(32) }
	state := State{
		Position: Point{wide(), wide(), wide()}, Velocity: [3]int16{int16(wide()), int16(wide()), int16(wide())},
		Yaw: uint16(wide()) % YawSteps, YawRate: int8(wide()), Flags: uint16(wide()), Pitch: int8(wide()),
		MoveYaw: uint8(wide()), Input: [2]int8{int8(wide()), int8(wide())}, Epoch: uint8(wide()),
	}
	if state.Riding() || random.IntN(3) == 0 {
		state.Ride(Point{})
	}
	return state
}

// isOf reports whether it is exactly what some precision makes of a sample.
func (s Sample) isOf(set Sample) bool {
	return s.Tick == set.Tick && slices.ContainsFunc([]precision{fine, lean, coarse}, func(g precision) bool { return s.State == *set.graded(g, &State{}) })
}

// Frames are lost, late, doubled and misreported, and slots change hands.
func TestReceiverGetsExactlyWhatWasSet(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		agents, loss := rapid.IntRange(1, 40).Draw(t, "agents"), rapid.Float64Range(0, 0.6).Draw(t, "loss")
		budget, activity := rapid.IntRange(30, 3000).Draw(t, "budget"), rapid.Float64Range(0.02, 1).Draw(t, "activity")
		s := newStream(agents)
		indices, history := make([]agentmap.Index, agents), map[agentmap.Index][]Sample{}
		for slot := range indices {
			indices[slot] = agentmap.Index(slot)
			history[indices[slot]] = []Sample{{Tick: s.now}}
		}
		var underway []frame
		deliver := func(f frame, loss float64) {
			whole := false
			if random.Float64() >= loss {
				var news map[agentmap.Index]Sample
				_, news, whole = s.receive(f)
				for agent, sample := range news {
					if !slices.ContainsFunc(history[agent], sample.isOf) {
						t.Fatalf("agent %d got %+v, which was never set", agent, sample)
					}
				}
			}
			s.sender.Settle(f.packet, whole && random.Float64() >= loss)
		}
		for range 120 {
			s.now++
			for slot := range indices {
				sample := Sample{randomState(random), s.now}
				if random.IntN(200) == 0 {
					s.sender.Drop(Slot(slot))
					s.table.Remove(Slot(slot))
					indices[slot] = agentmap.Index(len(s.tracks))
					s.tracks[indices[slot]] = &Track{}
					s.sender.Add(s.table.Add(sample), indices[slot])
				} else if random.Float64() > activity {
					continue
				}
				s.table.Set(Slot(slot), &sample)
				history[indices[slot]] = append(history[indices[slot]], sample)
			}
			s.sender.level = random.IntN(len(qualityLevels))
			underway = append(underway, s.send(budget)...)
			for len(underway) > 0 && random.IntN(len(underway)+3) > 2 {
				i := random.IntN(len(underway))
				deliver(underway[i], loss)
				if random.IntN(10) > 0 {
					underway = slices.Delete(underway, i, i+1)
				}
			}
		}
		for _, f := range underway {
			deliver(f, loss)
		}
		for range 100 {
			s.tick(budget, func(agentmap.Index) {})
		}
		for slot, agent := range indices {
			track := s.tracks[agent]
			if got := *track.at(0); !got.isOf(*s.table.newest(Slot(slot))) {
				t.Fatalf("agent %d ends at %+v, not %+v", agent, got, *s.table.newest(Slot(slot)))
			}
		}
	})
}

// wander gives every agent a new sample that could not have been predicted.
func (s *stream) wander(random *rand.Rand, spacingM int32) {
	for slot := range s.table.digests {
		jitter := func() int32 { return random.Int32N(60) }
		state := State{Position: Point{int32(slot)*spacingM*StepsPerMetre + jitter(), jitter()}, Velocity: [3]int16{int16(1 + jitter())}}
		s.table.Set(Slot(slot), &Sample{state, s.now})
	}
}

func TestBudgetGoesToTheNearAndLeavesNobodyOut(t *testing.T) {
	const agents, ticks, budget = 1000, 300, 900
	s, random := newStream(agents), rand.New(rand.NewPCG(1, 1))
	s.foci = []Point{{}}
	var updates, lastHeard [agents]int
	total, longestGap := 0, 0
	for tick := -60; tick < ticks; tick++ {
		s.wander(random, 1)
		sent := s.tick(budget, func(agent agentmap.Index) {
			if tick >= 0 {
				updates[agent]++
				longestGap = max(longestGap, tick-lastHeard[agent])
			}
			lastHeard[agent] = tick
		})
		if tick >= 0 {
			total += sent
		}
	}
	if mean := total / ticks; mean > budget*105/100 || mean < budget*90/100 {
		t.Errorf("%d bytes a tick, for a budget of %d", mean, budget)
	}
	if near, far := updates[10], updates[500]; near < 4*far || longestGap > 24 {
		t.Errorf("%d updates near, %d far, and a gap of %d ticks", near, far, longestGap)
	}
}

func TestAReceiverThatLostItsBaselineRecovers(t *testing.T) {
	s, random := newStream(3), rand.New(rand.NewPCG(1, 1))
	for tick := range 200 {
		if tick == 5 {
			*s.tracks[1] = Track{}
		}
		if tick < 7 {
			s.wander(random, 1)
		}
		s.tick(1000, func(agentmap.Index) {})
	}
	if *s.tracks[1].at(0) != *s.table.newest(1) || s.tick(1000, func(agentmap.Index) {}) > 0 {
		t.Error("it is still being sent what it cannot use")
	}
}

func TestFullRateSendsEverySampleExactly(t *testing.T) {
	s, random := newStream(0), rand.New(rand.NewPCG(1, 1))
	s.sender, s.tracks[0] = NewSender(&s.table, 30, FullRate), &Track{}
	s.sender.Add(s.table.Add(Sample{Tick: s.now}), 0)
	for range 100 {
		s.tick(1000, func(agentmap.Index) {})
		sample := Sample{State{Velocity: [3]int16{1}, Pitch: int8(random.IntN(2))}, s.now}
		s.table.Set(0, &sample)
		s.tick(1000, func(agentmap.Index) {})
		if *s.tracks[0].at(0) != sample {
			t.Fatalf("%+v was not sent", sample)
		}
	}
}

func TestHeadingIsWithinAStep(t *testing.T) {
	for x := int16(-300); x <= 300; x += 7 {
		for y := int16(-300); y <= 300; y += 5 {
			want := uint8(round(math.Atan2(float64(y), float64(x)) / fullTurn * angleSteps))
			if off := int8(heading(&[3]int16{x, y}) - want); off < -1 || off > 1 {
				t.Fatalf("(%d, %d) is %d steps off", x, y, off)
			}
		}
	}
}

func TestRestingAgentsCostNothing(t *testing.T) {
	s := newStream(2000)
	for tick := range 100 {
		for slot := range Slot(2000) {
			s.table.Set(slot, &Sample{Tick: s.now})
		}
		if sent := s.tick(100_000, func(agentmap.Index) {}); (sent > 0) != (tick == 0) {
			t.Fatalf("%d bytes on tick %d", sent, tick)
		}
	}
}

func TestRestIsNotVouchedForPastAnUnacknowledgedMove(t *testing.T) {
	s := newStream(2)
	for range 50 {
		s.tick(1000, func(agentmap.Index) {})
	}
	lastRest := s.now - 1
	for tick := range int32(40) {
		s.table.Set(0, &Sample{State{Position: Point{10 + tick*tick}, Velocity: [3]int16{1}}, s.now})
		s.sender.SendHeader()
		f := s.send(1000)[0]
		header, _, _ := s.reader.Read(f.data)
		if tick <= 30 && header.RestingThrough != lastRest || tick > 31 && header.RestingThrough != s.now {
			t.Fatalf("%d ticks after the rest, the header vouches for %d", tick+1, header.RestingThrough.Since(lastRest))
		}
		s.now++
		if delivered := tick >= 30; delivered {
			s.receive(f)
		}
		s.sender.Settle(f.packet, tick >= 30)
	}
}

// serve is the sender's part of a tick.
func (s *stream) serve(random *rand.Rand, room []byte) {
	s.now++
	s.wander(random, 0)
	s.sender.Rank(s.now, []Point{{}}, 0)
	s.sender.Allow(3500)
	for s.packet++; s.sender.Fill(s.packet, room) > 0; s.packet++ {
		s.sender.Settle(s.packet, true)
	}
}

func BenchmarkTickOfOneViewer(b *testing.B) {
	s, random, room := newStream(2000), rand.New(rand.NewPCG(1, 1)), make([]byte, 1100)
	for b.Loop() {
		s.serve(random, room)
	}
}

func TestATickAllocatesNothingOnceWarm(t *testing.T) {
	s, random, room := newStream(500), rand.New(rand.NewPCG(1, 1)), make([]byte, 1100)
	for range 200 {
		s.serve(random, room)
	}
	if count := testing.AllocsPerRun(50, func() { s.serve(random, room) }); count > 0 {
		t.Errorf("%v allocations", count)
	}
}

// One agent runs straight at about 5 m/s, over both legs, with no loss or delay.
func TestARunnerStaysWithinTheHorizon(t *testing.T) {
	for _, hz := range []int{10, 30, 40, 45, 50, 60} {
		up, down := newStream(1), newStream(1)
		up.sender, down.sender = NewSender(&up.table, hz, Upload), NewSender(&down.table, hz, Download)
		up.sender.Add(0, 0)
		down.sender.Add(0, 0)
		step, oldest, frozen := int32(320/hz), 0, 0
		for tick := range int32(1200) {
			up.table.Set(0, &Sample{State{Position: Point{tick * step}, Velocity: [3]int16{int16(4 * step)}}, up.now})
			up.tick(1000, func(agentmap.Index) { down.table.Set(0, up.tracks[0].at(0)) })
			down.tick(1000, func(agentmap.Index) {})
			age := (down.now - 1).Since(down.tracks[0].at(0).Tick)
			oldest = max(oldest, age)
			if age > HorizonTicks {
				frozen++
			}
		}
		if frozen > 0 {
			t.Errorf("%d Hz: newest sample up to %d ticks old; past the horizon on %d of 1200 ticks", hz, oldest, frozen)
		}
	}
}
