package pacing

import (
	"testing"
	"time"
)

func TestAConnectionFirstMeasuredInAQueueDoesNotBypassTheLine(t *testing.T) {
	now, line := time.Unix(1000, 0), newSharedLine()
	var guests [5]crossing
	var outside, late crossing
	hear := func(c *crossing, delay time.Duration) {
		line.hear(c, &feedback{deliveredBytes: 1000, delays: 1, leastDelay: delay, roundTrip: 100 * time.Millisecond})
	}
	const lateAt = 3
	queues := []time.Duration{0, 100, 200, 300, 400, 300, 200, 100}
	for i, queue := range queues {
		for g := range guests {
			hear(&guests[g], queue*time.Millisecond)
		}
		hear(&outside, 0)
		if i >= lateAt {
			hear(&late, max(queue-queues[lateAt], 0)*time.Millisecond)
		}
		now = now.Add(lineInterval)
		line.adjust(now, true)
		if late.bypasses {
			t.Fatalf("it bypasses the line in interval %d", i)
		}
	}
	if !outside.bypasses {
		t.Error("one that never saw the queue is held to the line")
	}
}
