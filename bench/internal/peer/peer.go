// Package peer holds the servers that battlesync is compared with, and clients that load and check them.
// They carry movement alone, every update to every viewer, on loopback.
package peer

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/battlesync/battlesync/netcode/motion"
)

// The peers' names.
const (
	Relay     = "relay"
	Forwarder = "forwarder"
	Colyseus  = "colyseus"
)

const (
	loopback = "127.0.0.1:0"
	// socketBufferBytes is what battlesync asks for too.
	socketBufferBytes = 4 << 20
	joinPatience      = 30 * time.Second
	// drain is how long after the last frame an update still counts as delivered.
	drain = 300 * time.Millisecond
)

// Serve runs one of the peers that are written in Go until ctx ends. It calls listening with its address.
func Serve(ctx context.Context, name string, listening func(address string)) error {
	switch name {
	case Relay:
		return serveRelay(ctx, listening)
	case Forwarder:
		return serveForwarder(ctx, listening)
	}
	return fmt.Errorf("there is no peer named %q", name)
}

// Load is the movement to put through a peer.
type Load struct {
	// Armies has the number of each seat's agents.
	Armies []int
	// Advance moves a seat's agents on by a frame. The result need only last until the next call.
	Advance       func(seat int) []motion.Pose
	FrameInterval time.Duration
	// Of all Frames, the first WarmUpFrames are not measured.
	Frames, WarmUpFrames int
	// Window is called when measuring begins, and again when it ends.
	Window func()
}

// Traffic is one direction of one client's link, headers included.
type Traffic struct {
	Bytes   int64 `json:"bytes"`
	Packets int64 `json:"packets"`
}

// Seen is what one client counted after the warm-up.
type Seen struct {
	Down Traffic `json:"down"`
	Up   Traffic `json:"up"`
	// Updates counts others' agents, once for each frame that arrived.
	Updates int64 `json:"updates"`
	// Checked updates were decoded and held against what their owner sent. Wrong ones differed.
	Checked int64 `json:"checked"`
	Wrong   int64 `json:"wrong"`
}

// Clients are all the players of one peer, already joined.
type Clients interface {
	send(seat, frame int, poses []motion.Pose) error
	// finish disconnects, and returns what each seat saw.
	finish() ([]Seen, error)
}

// Outcome is a run as its clients saw it.
type Outcome struct {
	Seats []Seen
	// DeliveredShare is the worst client's part of the updates that were due, whether or not they were sent in time.
	DeliveredShare float64
	Checked        int64
}

// Drive plays the load in real time, each seat at its own phase of the frame, and then disconnects the clients.
// It fails if any update arrived wrong.
func (l *Load) Drive(ctx context.Context, clients Clients) (Outcome, error) {
	playErr := l.play(ctx, clients)
	seats, err := clients.finish()
	if err = errors.Join(playErr, err); err != nil {
		return Outcome{}, err
	}
	return l.judge(seats)
}

func (l *Load) judge(seats []Seen) (Outcome, error) {
	outcome, agents, wrong := Outcome{Seats: seats, DeliveredShare: math.Inf(1)}, 0, int64(0)
	for _, army := range l.Armies {
		agents += army
	}
	for seat, seen := range seats {
		due := (agents - l.Armies[seat]) * (l.Frames - l.WarmUpFrames)
		outcome.DeliveredShare = min(outcome.DeliveredShare, float64(seen.Updates)/float64(due))
		outcome.Checked, wrong = outcome.Checked+seen.Checked, wrong+seen.Wrong
	}
	if wrong > 0 {
		return Outcome{}, fmt.Errorf("%d updates arrived wrong, of %d that were checked", wrong, outcome.Checked)
	}
	if outcome.Checked == 0 {
		return Outcome{}, errors.New("no update arrived in time to be checked")
	}
	return outcome, nil
}

func (l *Load) play(ctx context.Context, clients Clients) error {
	began, seats := time.Now(), len(l.Armies)
	end := began.Add(time.Duration(l.Frames) * l.FrameInterval)
	for turn := 0; turn < l.Frames*seats && time.Since(end) < drain; turn++ {
		time.Sleep(time.Until(began.Add(time.Duration(turn) * l.FrameInterval / time.Duration(seats))))
		if turn == l.WarmUpFrames*seats {
			l.Window()
		}
		if err := errors.Join(ctx.Err(), clients.send(turn%seats, turn/seats, l.Advance(turn%seats))); err != nil {
			return err
		}
	}
	time.Sleep(time.Until(end))
	l.Window()
	time.Sleep(drain)
	return nil
}
