package stance

import (
	"math/rand/v2"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// stream is a sender and its peer. Agent i has slot i and index 3i, and stands i metres from the origin. The clock is about to wrap.
type stream struct {
	table   Table
	sender  *Sender
	quota   int
	now     motion.Tick
	packets uint64

	reader Reader
	tracks []Track
	got    []State
}

type packet struct {
	number uint64
	frame  []byte
}

func newStream(agents int) *stream {
	s := &stream{quota: MaxAnimations, now: 1<<32 - 20, tracks: make([]Track, agents), got: make([]State, agents)}
	s.sender = NewSender(&s.table)
	for i := range agents {
		s.sender.Add(s.table.Add(&State{}, placeOf(i), &s.quota), agentmap.Index(3*i), All)
	}
	return s
}

func placeOf(agent int) motion.Point { return motion.Vec3{X: float64(agent)}.Steps() }

func (s *stream) set(agent int, part Part, v Value) {
	s.table.Set(Slot(agent), part, &v, placeOf(agent), &s.quota)
	s.sender.Changed(Slot(agent), part.Only())
}

func (s *stream) play(agent int, index int32) {
	s.set(agent, 1, Value{Animation: Animation{Index: index, Flags: uint64(index) << 40}, Began: s.now})
}

func (s *stream) send(allowedBytes, roomBytes int) (packets []packet) {
	s.sender.now = s.now
	if s.sender.Wanted() == 0 {
		return nil
	}
	s.sender.Allow(allowedBytes)
	for {
		room := make([]byte, roomBytes)
		size := s.sender.Fill(s.packets, room)
		if size == 0 {
			return packets
		}
		packets, s.packets = append(packets, packet{s.packets, room[:size]}), s.packets+1
	}
}

func (s *stream) receive(t interface{ Fatal(...any) }, p packet) (changes int) {
	sequence, news, err := s.reader.Read(p.frame)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range news {
		if s.tracks[c.Agent/3].Admit(c.Part, sequence) {
			s.got[c.Agent/3][c.Part] = c.Value
		}
	}
	return len(news)
}

// tick sends over a perfect path.
func (s *stream) tick(t *testing.T, allowedBytes int) (changes, sizeBytes int) {
	for _, p := range s.send(allowedBytes, 1100) {
		changes, sizeBytes = changes+s.receive(t, p), sizeBytes+len(p.frame)
		s.sender.Settle(p.number, true)
	}
	s.now++
	return changes, sizeBytes
}

func randomValue(random *rand.Rand, part Part, now motion.Tick) Value {
	began := now.Add(2 - random.IntN(1<<random.IntN(20)))
	if part == Hands {
		return Value{MainHand: uint8(random.IntN(wire.MaxWeapons + 1)), OffHand: uint8(random.IntN(wire.MaxWeapons + 1)), Began: began}
	}
	known := rand.New(rand.NewPCG(random.Uint64N(30), 0))
	v := Value{Animation: Animation{known.Uint64(), int32(known.Uint32())}, Start: uint8(random.IntN(1 << random.IntN(7))), Began: began}
	if random.IntN(2) == 0 {
		v.Timing = Timing{uint16(known.Uint32()), known.IntN(2) == 0}
	}
	return v
}

func TestThePeerEndsOnEveryLastStanceWhateverThePathDoes(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		const agents = 60
		random, s := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), newStream(agents)
		s.quota, s.sender.sequence = rapid.SampledFrom([]int{0, 10, MaxAnimations}).Draw(t, "quota"), 1<<16-30
		s.sender.Aim(s.now, &motion.Point{}, 5)
		var underway []packet
		for tick := range 200 {
			for changes := random.IntN(12); changes > 0 && tick < 100; changes-- {
				part := Part(random.IntN(int(partCount)))
				s.set(random.IntN(agents), part, randomValue(random, part, s.now))
			}
			underway = append(underway, s.send(20+random.IntN(400), 64+random.IntN(200))...)
			random.Shuffle(len(underway), func(i, j int) { underway[i], underway[j] = underway[j], underway[i] })
			for len(underway) > 0 && (random.IntN(4) > 0 || tick > 150) {
				// An ack can be lost too.
				arrives := random.IntN(4) > 0 || tick > 150
				if arrives {
					s.receive(t, underway[0])
				}
				s.sender.Settle(underway[0].number, arrives && (random.IntN(8) > 0 || tick > 150))
				underway = underway[1:]
			}
			s.now++
		}
		for agent, got := range s.got {
			for part, want := range s.table.State(Slot(agent)) {
				got[part].Timing, want.Timing = (Timing{}), (Timing{})
				if got[part] != want {
					t.Fatalf("part %d of agent %d is %+v, want %+v", part, agent, got[part], want)
				}
			}
		}
		if s.sender.Wanted() != 0 || len(s.sender.inFlight) != 0 {
			t.Fatal("the sender is not done")
		}
	})
}

func TestNearAgentsGetEveryChangeAndFarOnesTheLast(t *testing.T) {
	const near, far, waitTicks = 30, 50, 15
	s := newStream(far + 1)
	s.sender.Aim(s.now, &motion.Point{}, waitTicks)
	s.tick(t, 1e4)
	farChanges := 0
	for index := range int32(60) {
		before := s.got[far]
		s.play(near, index)
		s.play(far, index)
		s.tick(t, 1e4)
		if s.got[near][1].Index != index {
			t.Fatalf("the near one skipped animation %d", index)
		}
		if s.got[far] != before {
			farChanges++
		}
	}
	for range waitTicks {
		s.tick(t, 1e4)
	}
	if farChanges != 60/waitTicks || s.got[far][1].Index != 59 {
		t.Errorf("the far one changed %d times, and ends on %d", farChanges, s.got[far][1].Index)
	}
}

func TestANarrowPathTakesTheNearFirst(t *testing.T) {
	s := newStream(200)
	s.sender.Aim(s.now, &motion.Point{}, 0)
	s.play(0, 7)
	s.tick(t, 1e4)
	for agent := 199; agent >= 0; agent-- {
		s.play(agent, 7)
	}
	s.tick(t, 140)
	if s.got[nearM][1].Index != 7 || s.got[100][1].Index == 7 {
		t.Errorf("the last near one has %+v, and a far one %+v", s.got[nearM][1], s.got[100][1])
	}
}

func TestAChangeTakesUnderThreeBytes(t *testing.T) {
	random, s := rand.New(rand.NewPCG(1, 1)), newStream(2000)
	var changes, sizeBytes int
	for tick := range 200 {
		for range 80 {
			s.play(random.IntN(2000), random.Int32N(100))
		}
		if some, someBytes := s.tick(t, 1e5); tick > 50 {
			changes, sizeBytes = changes+some, sizeBytes+someBytes
		}
	}
	if each := float64(sizeBytes) / float64(changes); each < 1 || each > 2.6 {
		t.Errorf("it takes %.2f", each)
	}
}

func TestNumbersRunOutAndAnimationsStillArrive(t *testing.T) {
	s := newStream(1)
	s.quota = 2 * MaxAnimations
	for index := range int32(MaxAnimations + 100) {
		s.play(0, index)
		s.tick(t, 1000)
		if s.got[0][1].Index != index {
			t.Fatalf("animation %d arrives as %d", index, s.got[0][1].Index)
		}
	}
	if len(s.table.numbers) != MaxAnimations || len(s.reader.definitions) != MaxAnimations {
		t.Errorf("the sender keeps %d, and the reader %d", len(s.table.numbers), len(s.reader.definitions))
	}
}

func TestViewersDeriveProgressFromWhatTheOwnerHasSeen(t *testing.T) {
	const rateHz, durationS = 30, 2
	s, start := newStream(1), time.Unix(0, 0)
	s.play(0, 5)
	s.tick(t, 1000)
	var watch Stopwatch
	watch.Start(0, start)
	for frame := 1; frame < 3*60; frame++ {
		now := func() time.Time { return start.Add(time.Duration(frame) * time.Second / 60) }
		if timing, learnt := watch.Observe(uint16(frame<<16/(60*durationS)), s.table.State(0)[1].Timing, now); learnt {
			s.table.Learn(0, 1, timing)
		}
	}
	began := s.now
	s.set(0, 1, Value{Animation: s.got[0][1].Animation, Start: startSteps / 4, Began: began})
	s.tick(t, 1000)
	for afterTicks, want := range map[int]float64{-3: 0.25, 0: 0.25, 30: 0.75, 60: 0.25} {
		got := float64(s.got[0].At(motion.Moment{Tick: began.Add(afterTicks)}, rateHz).Channels[1].Progress) / (1 << 16)
		if got < want-0.01 || got > want+0.01 {
			t.Errorf("after %d ticks the progress is %.3f, want %v", afterTicks, got, want)
		}
	}
}
