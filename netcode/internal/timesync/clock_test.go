package timesync

import (
	"math/rand/v2"
	"testing"
	"time"
)

// exchanges has a clock hear 30 acks a second from a peer whose own runs at another rate. It returns the worst
// error of its estimate, the longest that it took a packet to have queued, and the greatest skew that it believed, all from a time on.
func exchanges(skew float64, jitter, from, until time.Duration, queued queues) (worst, longestQueue time.Duration, found float64) {
	const oneWay = 50 * time.Millisecond
	start, random := time.Unix(1000, 0), rand.New(rand.NewPCG(1, 2))
	c := New(start)
	peerClock := func(at time.Duration) time.Duration { return 7*time.Millisecond + at + time.Duration(skew*float64(at)) }
	for sent := time.Duration(0); sent < until; sent += time.Second / 30 {
		out, in := queued(sent)
		arrived := sent + oneWay + out + time.Duration(random.Int64N(int64(jitter)))
		acked := arrived + oneWay + in + time.Duration(random.Int64N(int64(jitter)))
		queue := c.Observe(start.Add(sent), peerClock(arrived), peerClock(arrived), start.Add(acked))
		if sent >= from {
			found = max(found, c.skew, -c.skew)
			worst, longestQueue = max(worst, (c.PeerAt(start.Add(acked))-peerClock(acked)).Abs()), max(longestQueue, queue)
		}
	}
	return worst, longestQueue, found
}

type queues func(at time.Duration) (out, in time.Duration)

func noQueue(time.Duration) (out, in time.Duration) { return 0, 0 }

func TestAClockThatRunsFastOrSlowIsFollowed(t *testing.T) {
	const jitter = 10 * time.Millisecond
	for _, skew := range []float64{0, 0.0001, 0.001, 0.01, 0.03, -0.03, 0.08} {
		if early, _, _ := exchanges(skew, jitter, 0, time.Minute, noQueue); early > time.Duration(max(skew, -skew)*float64(6*time.Second))+jitter {
			t.Errorf("at %v, the estimate is at first %v off", skew, early)
		}
		if worst, queue, _ := exchanges(skew, jitter, time.Minute, 10*time.Minute, noQueue); worst > 4*time.Millisecond || queue > jitter+20*time.Millisecond {
			t.Errorf("at %v, the estimate is %v off, and a queue of %v is seen", skew, worst, queue)
		}
	}
}

func TestQueuesAndJitterAreNotTakenForSkew(t *testing.T) {
	sawtooth := func(at time.Duration) time.Duration { return at % (8 * time.Second) / 20 }
	for name, queued := range map[string]queues{
		"none":      noQueue,
		"one way":   func(at time.Duration) (out, in time.Duration) { return sawtooth(at), 0 },
		"both ways": func(at time.Duration) (out, in time.Duration) { return sawtooth(at), sawtooth(at) },
	} {
		if _, _, found := exchanges(0, 80*time.Millisecond, 0, time.Hour, queued); found != 0 {
			t.Errorf("%s: a skew of %v is found", name, found)
		}
	}
}
