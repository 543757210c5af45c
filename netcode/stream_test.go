package netcode

import (
	"testing"
	"testing/synctest"
	"time"
)

func pass(from, to *stream) {
	from.advance(time.Now(), 1<<20, 0)
	for s := from.takeSegment(); s != nil; s = from.takeSegment() {
		from.dropAcksIn(s)
		to.input(s.bytes())
		from.settle(s, true)
	}
	if acks := from.takeAcks(); len(acks) > 0 {
		to.input(acks)
	}
}

func TestAWindowThatOpensAgainIsTold(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var a, b stream
		a.init(frameEvents)
		b.init(frameEvents)
		b.limit(4096)
		sent, got := 3*b.window, 0
		a.write(nil) // so that the sender learns the window
		pass(&a, &b)
		time.Sleep(12 * time.Millisecond)
		pass(&b, &a)
		for range sent - 1 {
			a.write(make([]byte, 1100))
		}
		for tick := range 20 { // well short of the sender's first probe
			for tick >= 5 {
				if message, _ := b.read(); message == nil {
					break
				}
				got++
			}
			pass(&a, &b)
			pass(&b, &a)
			time.Sleep(12 * time.Millisecond)
		}
		if got != sent {
			t.Errorf("%d of %d messages came", got, sent)
		}
	})
}
