package pacing

import (
	"math"
	"slices"
	"time"
)

const (
	// sharingWindow is how often the shares are worked out afresh.
	sharingWindow = 200 * time.Millisecond
	// A connection that uses so much of its share is taken to want more.
	hungryUse = 0.9
	// Bulk gets what urgent traffic leaves with a margin, and at least leastBulkShare of the total.
	urgentMargin, leastBulkShare = 1.05, 1.0 / 16
)

// A class of traffic. Urgent is all but the bulk stream.
type class int

const (
	urgent class = iota
	bulky
	classCount
)

// usage is what a connection has sent of each class, and whether it was held back.
type usage struct {
	bytes   [classCount]float64
	starved [classCount]bool
}

// grant is the rate of each class that one connection may have, and what all together may still send.
type grant struct {
	bytesPerS [classCount]float64
	credit    float64
}

var unlimited = grant{[classCount]float64{math.Inf(1), math.Inf(1)}, math.Inf(1)}

func (g grant) within(other grant) grant {
	return grant{[classCount]float64{min(g.bytesPerS[urgent], other.bytesPerS[urgent]), min(g.bytesPerS[bulky], other.bytesPerS[bulky])}, min(g.credit, other.credit)}
}

// sharing divides one rate among connections, urgent traffic first. Within a class, those that want
// less than an equal share get what they want, and the others split the rest equally.
type sharing struct {
	totalBytesPerS float64
	// The grant's credit is the hard limit. Its rates only decide who gets it.
	grant
	refilledAt, windowStart time.Time
	used                    map[*Pacer]usage
	wants                   [classCount][]float64
	// strained is set when somebody wants more than there is.
	strained bool
}

func newSharing(bytesPerS float64) *sharing {
	return &sharing{totalBytesPerS: bytesPerS, grant: grant{bytesPerS: [classCount]float64{bytesPerS, bytesPerS}}, used: map[*Pacer]usage{}}
}

func (s *sharing) refill(now time.Time, creditSpan time.Duration) grant {
	if elapsed := now.Sub(s.refilledAt); elapsed > 0 {
		s.credit, s.refilledAt = refilled(s.credit, s.totalBytesPerS, elapsed, creditSpan), now
	}
	if span := now.Sub(s.windowStart); span >= sharingWindow {
		s.collectWants(span.Seconds())
		s.divide()
		s.windowStart = now
	}
	return s.grant
}

func (s *sharing) setTotal(bytesPerS float64) {
	if bytesPerS != s.totalBytesPerS {
		s.totalBytesPerS = bytesPerS
		s.divide()
	}
}

func (s *sharing) spend(by *Pacer, more usage) {
	used := s.used[by]
	for c := range classCount {
		used.bytes[c] += more.bytes[c]
		used.starved[c] = used.starved[c] || more.starved[c]
		s.credit -= more.bytes[c]
		s.strained = s.strained || more.starved[c]
	}
	s.used[by] = used
}

func (s *sharing) collectWants(spanS float64) {
	for c := range classCount {
		wants := s.wants[c][:0]
		for _, used := range s.used {
			want := used.bytes[c] / spanS
			if used.starved[c] || want > 0 && want >= hungryUse*s.bytesPerS[c] {
				want = math.Inf(1)
			}
			wants = append(wants, want)
		}
		slices.Sort(wants)
		s.wants[c] = wants
	}
	clear(s.used)
}

func (s *sharing) divide() {
	_, forBulk := fairShare(s.wants[bulky], leastBulkShare*s.totalBytesPerS)
	var forUrgent float64
	s.bytesPerS[urgent], forUrgent = fairShare(s.wants[urgent], s.totalBytesPerS-forBulk)
	s.bytesPerS[bulky], _ = fairShare(s.wants[bulky], max(s.totalBytesPerS-urgentMargin*forUrgent, leastBulkShare*s.totalBytesPerS))
}

// fairShare returns the most that one may have, and what all then take. The wants ascend.
func fairShare(wants []float64, total float64) (share, taken float64) {
	share = total
	for i, want := range wants {
		share = (total - taken) / float64(len(wants)-i)
		if want >= share {
			return share, total
		}
		taken += want
	}
	return share, taken
}
