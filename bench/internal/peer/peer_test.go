package peer

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/motion"
)

// smallLoad never repeats a pose, and one of its armies needs two batches.
func smallLoad() *Load {
	load, serial := &Load{Armies: []int{3, recordsPerBatch + 4, 7}, Frames: 12, WarmUpFrames: 2}, 0.0
	load.Advance = func(seat int) []motion.Pose {
		poses := make([]motion.Pose, load.Armies[seat])
		for i := range poses {
			serial++
			poses[i] = motion.Pose{Position: motion.Vec3{X: serial, Y: -serial, Z: 1}, Yaw: 1, Pitch: 0.1, MoveYaw: 2, Input: [2]float64{1, -1}, Flags: 1}
		}
		return poses
	}
	return load
}

// allUpdates is what smallLoad brings to all viewers together.
const allUpdates = 2 * 40 * 10

// sendThrough lets tamper at the clients, sends the load, and waits for so many updates however long they take.
func sendThrough(t *testing.T, name string, updates int64, tamper func(*udpClients)) (Outcome, error) {
	t.Parallel()
	ctx, stop := context.WithCancel(t.Context())
	address, stopped := make(chan string, 1), make(chan error)
	go func() {
		err := Serve(ctx, name, func(a string) { address <- a })
		close(address)
		stopped <- err
	}()
	defer func() { stop(); testkit.Must(t, <-stopped) }()
	load := smallLoad()
	clients, err := DialUDP(name, <-address, load)
	testkit.Must(t, err)
	udp := clients.(*udpClients)
	udp.mutex.Lock()
	tamper(udp)
	udp.mutex.Unlock()
	for frame := range load.Frames {
		for seat := range load.Armies {
			testkit.Must(t, clients.send(seat, frame, load.Advance(seat)))
		}
	}
	for deadline := time.Now().Add(joinPatience); udp.updates() < updates && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
	seats, err := clients.finish()
	testkit.Must(t, err)
	return load.judge(seats)
}

func (c *udpClients) updates() (total int64) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, p := range c.players {
		total += p.seen.Updates
	}
	return total
}

func TestPeersDeliverEverything(t *testing.T) {
	for _, name := range []string{Relay, Forwarder} {
		t.Run(name, func(t *testing.T) {
			outcome, err := sendThrough(t, name, allUpdates, func(*udpClients) {})
			testkit.Must(t, err)
			const floatBytes = 8 * 5
			if seen := outcome.Seats[0]; outcome.DeliveredShare != 1 || seen.Down.Bytes < seen.Updates*floatBytes || seen.Up.Packets < 10 {
				t.Errorf("got %+v", outcome)
			}
		})
	}
}

func TestLossLowersTheDeliveredShare(t *testing.T) {
	outcome, err := sendThrough(t, Forwarder, allUpdates-2*7*10, func(c *udpClients) { c.players[2].link.send = func([]byte) error { return nil } })
	if err != nil || outcome.DeliveredShare != 0.3 { // the second seat gets 3 agents of 10
		t.Errorf("%v: %+v", err, outcome)
	}
}

func TestWrongIndicesFailTheRun(t *testing.T) {
	_, err := sendThrough(t, Relay, allUpdates, func(c *udpClients) { c.players[2].view = agentmap.View{} })
	if err == nil || !strings.Contains(err.Error(), "arrived wrong") {
		t.Errorf("got %v", err)
	}
}

func TestWrongPositionsFailTheRun(t *testing.T) {
	_, err := sendThrough(t, Forwarder, allUpdates, func(c *udpClients) {
		send := c.players[0].link.send
		c.players[0].link.send = func(datagram []byte) error {
			const firstX = 7 // after the headers, the index and the float's tag
			datagram[firstX] ^= 1
			return send(datagram)
		}
	})
	if err == nil || !strings.Contains(err.Error(), "arrived wrong") {
		t.Errorf("got %v", err)
	}
}
