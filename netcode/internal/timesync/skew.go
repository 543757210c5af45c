package timesync

import (
	"math"
	"time"
)

const (
	// skewSpans in a row must agree before a difference of rates is believed.
	skewSpans = 4
	// maxSkew is far more than any clock that is meant to keep time is off.
	maxSkew = 0.1
)

// skewWatch notices that the peer's clock runs at another rate than ours. Packets then seem to take ever longer
// one way, and ever less the other way by just as much. No queue does that.
type skewWatch struct {
	span time.Duration
	// leastSkew is what the noise of so short a span could hide.
	leastSkew float64

	since             time.Time
	present, previous quickest
	agreeing          int
	sum               float64
}

// quickest has the least delays of one span.
type quickest struct{ out, in timedDelay }

type timedDelay struct {
	delay time.Duration
	at    time.Time
}

func (d *timedDelay) lower(delay time.Duration, at time.Time) {
	if d.at.IsZero() || delay < d.delay {
		*d = timedDelay{delay, at}
	}
}

func (d timedDelay) slopeFrom(earlier timedDelay) float64 {
	return float64(d.delay-earlier.delay) / float64(max(d.at.Sub(earlier.at), 1))
}

func (w *skewWatch) restart() { *w = skewWatch{span: w.span, leastSkew: w.leastSkew} }

// observe returns how much faster the peer's clock runs, once that is certain, and otherwise 0.
func (w *skewWatch) observe(out, in time.Duration, at time.Time) (skew float64) {
	if at.Sub(w.since) >= w.span {
		skew = w.closeSpan()
		w.since, w.previous, w.present = at, w.present, quickest{}
	}
	w.present.out.lower(out, at)
	w.present.in.lower(in, at)
	return skew
}

func (w *skewWatch) closeSpan() (skew float64) {
	if w.previous.out.at.IsZero() {
		return 0
	}
	rising, falling := w.present.out.slopeFrom(w.previous.out), -w.present.in.slopeFrom(w.previous.in)
	mean := (rising + falling) / 2
	if math.Abs(mean) < w.leastSkew || math.Abs(rising-falling) > math.Abs(mean) {
		w.agreeing, w.sum = 0, 0
		return 0
	}
	if mean*w.sum < 0 {
		w.agreeing, w.sum = 0, 0
	}
	w.agreeing, w.sum = w.agreeing+1, w.sum+mean
	if w.agreeing < skewSpans {
		return 0
	}
	return w.sum / skewSpans
}
