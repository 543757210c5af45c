package pacing

import (
	"testing"
	"time"
)

func TestAFullQueueIsNotTakenForALongerPath(t *testing.T) {
	const (
		lineBytesPerS, wantedBytesPerS = 150 * bytesPerKilobit, 500 * bytesPerKilobit
		longestQueue, span             = 300 * time.Millisecond, 400 * time.Millisecond
	)
	now, queue := time.Unix(1000, 0), longestQueue
	r := pathRate{bytesPerS: burstBytesPerS, lastDelay: queue, round: round{start: now}}
	for queue > congestedDelay {
		for range minRoundFates {
			r.observeDelay(queue)
			r.observeFate(int(lineBytesPerS*span.Seconds())/minRoundFates, true)
		}
		excess := min(r.bytesPerS, wantedBytesPerS)/lineBytesPerS - 1
		now, queue = now.Add(span), min(queue+time.Duration(excess*float64(span)), longestQueue)
		r.adjust(now, span, burstBytesPerS)
		if r.longerBy > 0 {
			t.Fatalf("the path is taken to be %v longer, and the rate is %.0f kbit/s", r.longerBy, r.bytesPerS/bytesPerKilobit)
		}
	}
}
