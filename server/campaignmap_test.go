package server

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/netsim"
	"github.com/battlesync/battlesync/netcode/wire"
)

// Each party marches at 3 to 6 units a second, and turns every five seconds on average.
func TestTwoThousandPartiesAreShownSmoothlyWithin100Kbps(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		w.link = netsim.Link{Delay: 50 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.02}
		publisher, viewer, random := w.dial(), w.dial(), rand.New(rand.NewPCG(1, 2))
		const count, frames, warmFrames, delayFrames = 2000, 900, 300, 18
		parties, speeds := make([]client.MapParty, count), make([]float64, count)
		for i := range parties {
			parties[i] = client.MapParty{Number: i, Position: client.Vec3{X: random.Float64() * 800, Y: random.Float64() * 600}, Yaw: random.Float64() * 6}
			speeds[i] = 3 + 3*random.Float64()
		}
		var history [][]client.MapParty
		var before []client.MapParty
		var misses, steps []float64
		var up, down netsim.Traffic
		for frame := range frames {
			time.Sleep(frameTime)
			for i := range parties {
				p := &parties[i]
				if random.Float64() < frameTime.Seconds()/5 {
					p.Yaw += random.NormFloat64() / 2
				}
				p.Position.X, p.Position.Y = p.Position.X+math.Cos(p.Yaw)*speeds[i]*frameTime.Seconds(), p.Position.Y+math.Sin(p.Yaw)*speeds[i]*frameTime.Seconds()
			}
			testkit.Must(w, publisher.PublishMap(parties))
			history = append(history, slices.Clone(parties))
			shown := viewer.SampleMap(nil)
			if frame == warmFrames {
				up, _ = publisher.socket.Traffic()
				_, down = viewer.socket.Traffic()
			} else if frame > warmFrames {
				expect(w, "the parties shown", len(shown), count)
				for i := 0; i < count; i += 10 {
					misses = append(misses, shown[i].Position.Distance(history[frame-delayFrames][i].Position))
					steps = append(steps, shown[i].Position.Distance(before[i].Position)/speeds[i]/frameTime.Seconds())
				}
			}
			before = shown
		}
		upAtEnd, _ := publisher.socket.Traffic()
		_, downAtEnd := viewer.socket.Traffic()
		kbps := func(from, to netsim.Traffic) float64 {
			return float64(to.WireBytes-from.WireBytes) * 8 / 1000 / ((frames - warmFrames) * frameTime.Seconds())
		}
		slices.Sort(misses)
		missP99, largestStep := misses[len(misses)*99/100], slices.Max(steps)
		w.Logf("up %.0f and down %.0f kbit/s; median miss %.3f, p99 %.3f; the largest step is %.2f times the true one", kbps(up, upAtEnd), kbps(down, downAtEnd), misses[len(misses)/2], missP99, largestStep)
		if kbps(up, upAtEnd) >= 100 || kbps(down, downAtEnd) >= 100 || missP99 > 1 || largestStep > 3 {
			w.Fail()
		}
	})
}

func TestAMapFollowsItsPublishersThroughBreaksAndLobbies(t *testing.T) {
	onDisk(t, func(w *rig) {
		a, b, viewer := w.dial(), w.dial(), w.dial()
		at := func(number int, x float64) client.MapParty {
			return client.MapParty{Number: number, Position: client.Vec3{X: x}, Flags: 3}
		}
		expectMap := func(g *game, want ...client.MapParty) {
			w.Helper()
			g.SampleMap(nil)
			time.Sleep(10 * time.Second)
			got := g.SampleMap(nil)
			if !slices.EqualFunc(got, want, func(x, y client.MapParty) bool {
				return x.Number == y.Number && x.Flags == y.Flags && x.Position.Distance(y.Position) < 0.02
			}) {
				w.Errorf("player %d sees %v, want %v", g.ID(), got, want)
			}
		}
		expectRefusal(w, a.PublishMap([]client.MapParty{at(wire.MaxMapParties, 0)}), wire.ReasonTooMany)
		testkit.Must(w, a.PublishMap([]client.MapParty{at(1, 10), at(2, 20), at(3, 30)}))
		expectMap(viewer, at(1, 10), at(2, 20), at(3, 30))
		expectMap(a)
		testkit.Must(w, b.PublishMap([]client.MapParty{at(2, 25)}))
		time.Sleep(2 * time.Second)
		testkit.Must(w, a.PublishMap([]client.MapParty{at(1, 500)}))
		expectMap(viewer, at(1, 500), at(2, 25))
		expectMap(a, at(2, 25))
		w.crash(time.Second)
		expectMap(viewer, at(1, 500), at(2, 25))
		_, err := b.Announce(w.Context(), "elsewhere", "")
		testkit.Must(w, err)
		expectMap(b)
		time.Sleep(30 * time.Second)
		expectMap(viewer, at(1, 500))
	})
}
