package bench

import (
	"math"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/battlesync/battlesync/netcode/netsim"
)

const maxRejections = 10_000

// tally is what one fight, or several merged, has measured.
type tally struct {
	frames, framesDue                          float64
	downBytes, updates                         int64 // of all clients
	nearErrorM, farErrorM, nearYawErrorDeg     *distribution
	displayDelayMs, eventLatencyMs             *distribution
	verdictLatencyMs, deckErrorM, objectErrorM *distribution
	updateGapS, joinS                          float64
	up, down                                   busiest
	cheatsSent, cheatsAccepted, deeds          map[string]int
	rejections                                 []rejection
	losses                                     []string
	rates                                      timeline

	playersAtEnd, desyncs, playersLeft, drops, handovers                         int
	backAfterS                                                                   []float64
	eventsSent, hitsSent, eventsLost, actionsShed, lateHits, deaths              int
	honestCorrections, honestHitsRefused, honestActionsRefused, agentsRefused    int
	hitsMerged, actionsSeen, actionsLate, stancesSent, stancesSeen, stancesStale int
}

func newTally() *tally {
	return &tally{
		nearErrorM: newDistribution(1e-4), farErrorM: newDistribution(1e-4), nearYawErrorDeg: newDistribution(0.01),
		displayDelayMs: newDistribution(0.1), eventLatencyMs: newDistribution(0.1), verdictLatencyMs: newDistribution(0.1),
		deckErrorM: newDistribution(1e-4), objectErrorM: newDistribution(1e-4),
		cheatsSent: map[string]int{}, cheatsAccepted: map[string]int{}, deeds: map[string]int{},
	}
}

func (t *tally) counters() []*int {
	return []*int{
		&t.playersAtEnd, &t.desyncs, &t.eventsSent, &t.hitsSent, &t.eventsLost, &t.actionsShed, &t.lateHits, &t.deaths,
		&t.playersLeft, &t.drops, &t.handovers,
		&t.honestCorrections, &t.honestHitsRefused, &t.honestActionsRefused, &t.agentsRefused,
		&t.hitsMerged, &t.actionsSeen, &t.actionsLate, &t.stancesSent, &t.stancesSeen, &t.stancesStale,
	}
}

func (t *tally) distributions() []*distribution {
	return []*distribution{t.nearErrorM, t.farErrorM, t.nearYawErrorDeg, t.displayDelayMs, t.eventLatencyMs, t.verdictLatencyMs, t.deckErrorM, t.objectErrorM}
}

func (t *tally) merge(other *tally) {
	t.backAfterS = append(t.backAfterS, other.backAfterS...)
	for i, counter := range other.counters() {
		*t.counters()[i] += *counter
	}
	for i, d := range other.distributions() {
		t.distributions()[i].steps.Merge(d.steps)
	}
	for trick, sent := range other.cheatsSent {
		t.cheatsSent[trick] += sent
		t.cheatsAccepted[trick] += other.cheatsAccepted[trick]
	}
	for deed, count := range other.deeds {
		t.deeds[deed] += count
	}
	t.updateGapS, t.joinS = max(t.updateGapS, other.updateGapS), max(t.joinS, other.joinS)
	t.downBytes, t.updates = t.downBytes+other.downBytes, t.updates+other.updates
	t.frames, t.framesDue = t.frames+other.frames, t.framesDue+other.framesDue
	t.up.consider(other.up)
	t.down.consider(other.down)
	t.rates.merge(other.rates)
	t.losses = append(t.losses, other.losses...)
	t.addRejections(other.rejections...)
}

func (t *tally) addRejections(rejections ...rejection) {
	t.rejections = append(t.rejections, rejections[:min(len(rejections), maxRejections-len(t.rejections))]...)
}

// busiest is the traffic of the client with the highest rate.
type busiest struct{ kbps, datagramsPerS float64 }

func (b *busiest) consider(other busiest) {
	if other.kbps > b.kbps {
		*b = other
	}
}

func (b *busiest) note(now, before netsim.Traffic, over time.Duration) {
	if seconds := over.Seconds(); seconds > 0 {
		b.consider(busiest{float64(now.WireBytes-before.WireBytes) * 8 / 1000 / seconds, float64(now.Datagrams-before.Datagrams) / seconds})
	}
}

// distribution gives percentiles to within a step or 1%, rounded up.
type distribution struct {
	steps *hdrhistogram.Histogram
	step  float64
}

const maxSteps = 1 << 30

func newDistribution(step float64) *distribution {
	return &distribution{hdrhistogram.New(1, maxSteps, 2), step}
}

func (d *distribution) add(value float64) {
	_ = d.steps.RecordValue(int64(min(max(math.Ceil(value/d.step), 0), maxSteps))) // within range
}

func (d *distribution) percentile(percent float64) float64 {
	return rounded(float64(d.steps.ValueAtQuantile(percent))*d.step, 4)
}

// percentileIfAny returns nil if nothing was measured.
func (d *distribution) percentileIfAny(percent float64) *float64 {
	if d.steps.TotalCount() == 0 {
		return nil
	}
	return new(d.percentile(percent))
}

func percentOf(part, whole int) float64 { return rounded(100*float64(part)/float64(max(whole, 1)), 2) }

func rounded(value float64, decimals int) float64 {
	scale := math.Pow10(decimals)
	return math.Round(value*scale) / scale
}
