package stats

import (
	"slices"
	"time"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/wire"
)

// The history has a sample a second, and lists so many refusals.
const (
	historySamples                     = 600
	listedRefusals, listedRefusalsPerS = 200, 20
)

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
}

// Refusal is a refusal as the dashboard lists it.
type Refusal struct {
	At       time.Time     `json:"at"`
	Battle   wire.BattleID `json:"battle"`
	Client   wire.ClientID `json:"client"`
	Name     string        `json:"name"`
	Reason   wire.Reason   `json:"reason"`
	Subject  string        `json:"subject"`
	Agent    *agentmap.ID  `json:"agent,omitempty"`
	Object   wire.ObjectID `json:"object,omitempty"`
	Value    float64       `json:"value"`
	Limit    float64       `json:"limit"`
	Observed bool          `json:"observed"`
}

// history is the recent past, oldest first. The Recorder's lock guards it.
type history struct {
	samples []Sample
	recent  []Refusal

	// Of the second that is under way:
	since                    time.Time
	sentBytes, receivedBytes uint64 // at its start
	ticks, refusals          int
	tickTime, longestTick    time.Duration
}

func appendBounded[T any](items []T, item T, limit int) []T {
	return append(items[max(len(items)+1-limit, 0):], item)
}

func (h *history) addRefusal(entry Refusal) {
	h.refusals++
	if h.refusals <= listedRefusalsPerS {
		entry.At = time.Now().UTC()
		h.recent = appendBounded(h.recent, entry, listedRefusals)
	}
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
		Players: r.counts.Players, Agents: agents, Refusals: h.refusals,
	}
	const busyMemoryS = 5
	r.counts.Agents, r.busy = agents, r.busy+(h.tickTime.Seconds()/max(span.Seconds(), 1)-r.busy)/busyMemoryS
	*h = history{samples: appendBounded(h.samples, second, historySamples), recent: h.recent, since: now, sentBytes: sentBytes, receivedBytes: receivedBytes}
}

// BusyCores is the time that ticks have lately taken, as a share of all time.
func (r *Recorder) BusyCores() float64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.busy
}

// Past returns copies, with the refusals newest first.
func (r *Recorder) Past() ([]Sample, []Refusal) {
	r.mu.Lock()
	defer r.mu.Unlock()
	recent := append([]Refusal{}, r.history.recent...)
	slices.Reverse(recent)
	return append([]Sample{}, r.history.samples...), recent
}
