package bench

import (
	"context"
	"errors"
	"time"

	"github.com/battlesync/battlesync/bench/internal/peer"
	"github.com/battlesync/battlesync/client"
)

// ServePeer runs the "relay" or the "forwarder" of a comparison on loopback, until ctx ends.
func ServePeer(ctx context.Context, name string, listening func(address string)) error {
	return peer.Serve(ctx, name, listening)
}

// movementOf returns the bots' own battle without its events: the same armies, moved by the same model.
func movementOf(o *Options) *peer.Load {
	f := newFight(o, nil, 0, nil)
	f.random.Int64N(int64(o.frameInterval())) // as enter does, so that a seed places everybody alike
	load := &peer.Load{
		FrameInterval: frameInterval, Frames: int(o.Duration / frameInterval), WarmUpFrames: int(min(warmUp, o.Duration/2) / frameInterval),
	}
	for _, b := range f.bots {
		b.soldiers, _ = f.script.muster(b)
		load.Armies = append(load.Armies, len(b.soldiers))
	}
	var poses []client.Pose
	f.fighting = true
	load.Advance = func(seat int) []client.Pose {
		if seat == 0 {
			f.nowS += frameInterval.Seconds()
		}
		f.script.move(f.bots[seat], frameInterval.Seconds())
		poses = poses[:0]
		for _, s := range f.bots[seat].soldiers {
			poses = append(poses, s.Pose)
		}
		return poses
	}
	return load
}

// peerServer says how to start a peer, and how its clients join it.
type peerServer struct {
	command []string
	dial    func(ctx context.Context, address string, load *peer.Load) (peer.Clients, error)
}

func (p peerServer) measure(ctx context.Context, o Options) (measurement, error) {
	o.progress("starting")
	server, err := launch(ctx, p.command[0], p.command[1:], "")
	if err != nil {
		return measurement{}, err
	}
	var meter meter
	meter.attach(server)
	load := movementOf(&o)
	load.Window = meter.mark
	var outcome peer.Outcome
	clients, err := p.dial(ctx, server.join, load)
	if err == nil {
		o.progress("moving for %.4g s", o.Duration.Seconds())
		outcome, err = load.Drive(ctx, clients)
	}
	cost, stopErr := server.stop()
	if err = errors.Join(err, stopErr); err != nil {
		return measurement{}, err
	}

	var up, down busiest
	measuredS := (time.Duration(load.Frames-load.WarmUpFrames) * frameInterval).Seconds()
	rate := func(t peer.Traffic) busiest {
		return busiest{rounded(float64(t.Bytes)*8/1000/measuredS, 1), rounded(float64(t.Packets)/measuredS, 1)}
	}
	for _, seen := range outcome.Seats {
		up.consider(rate(seen.Up))
		down.consider(rate(seen.Down))
	}
	m, err := meter.cost(cost.rssMB)
	m.DownKbps, m.DownDatagramsPerS, m.UpKbps, m.UpDatagramsPerS = down.kbps, down.datagramsPerS, up.kbps, up.datagramsPerS
	m.DeliveredPercent, m.UpdatesChecked = rounded(100*outcome.DeliveredShare, 1), outcome.Checked
	return m, err
}
