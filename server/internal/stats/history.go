package stats

import "time"

// The history has a sample a second.
const historySamples = 600

// Sample is a second of the server's life.
type Sample struct {
	At         time.Time `json:"at"`
	OutKbps    float64   `json:"out_kbps"`
	InKbps     float64   `json:"in_kbps"`
	TickMeanMs float64   `json:"tick_mean_ms"`
	TickMaxMs  float64   `json:"tick_max_ms"`
	Players    int       `json:"players"`
	Agents     int       `json:"agents"`
	Refusals   int       `json:"refusals"`
	// MissedTicks is the share of ticks that scenes had to skip, from 0 to 1.
	MissedTicks float64 `json:"missed_ticks"`
}

// history is the recent past, oldest first. The Recorder's lock guards it.
type history struct {
	samples []Sample

	// Of the second that is under way:
	since                        time.Time
	sentBytes, receivedBytes     uint64 // at its start
	ticks, missedTicks, refusals int
	tickTime, longestTick        time.Duration
}

func appendBounded[T any](items []T, item T, limit int) []T {
	return append(items[max(len(items)+1-limit, 0):], item)
}

// EndSecond takes the number of living agents. One goroutine calls it, once a second.
func (r *Recorder) EndSecond(agents int) {
	if lines := r.logBudget.leftOut.Swap(0); lines > 0 {
		r.Log.Warn().Uint64("lines", lines).Msg("too many players and scenes come and go to log them all")
	}
	r.uploadLog.observe(r.Endpoint.FoundUploadKbps(), &r.Log)
	sentBytes, receivedBytes := r.Endpoint.Bytes()
	r.mu.Lock()
	defer r.mu.Unlock()
	h, now := &r.history, time.Now()
	span := now.Sub(h.since)
	second := Sample{
		At: now.UTC().Truncate(time.Millisecond), OutKbps: kbpsOf(sentBytes-h.sentBytes, span), InKbps: kbpsOf(receivedBytes-h.receivedBytes, span),
		TickMeanMs: milliseconds(h.tickTime / time.Duration(max(h.ticks, 1))), TickMaxMs: milliseconds(h.longestTick),
		Players: r.counts.Players, Agents: agents, Refusals: h.refusals, MissedTicks: Rounded(float64(h.missedTicks) / float64(max(h.ticks+h.missedTicks, 1))),
	}
	const busyMemoryS = 5
	r.counts.Agents, r.busy = agents, r.busy+(h.tickTime.Seconds()/max(span.Seconds(), 1)-r.busy)/busyMemoryS
	clear(r.refusals.addedThisSecond)
	*h = history{samples: appendBounded(h.samples, second, historySamples), since: now, sentBytes: sentBytes, receivedBytes: receivedBytes}
}

// BusyCores is the time that ticks have lately taken, as a share of all time.
func (r *Recorder) BusyCores() float64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.busy
}

// History returns a copy, oldest first.
func (r *Recorder) History() []Sample {
	r.mu.Lock()
	defer r.mu.Unlock()
	return append([]Sample{}, r.history.samples...)
}
