package server

import (
	"slices"
	"time"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/wire"
)

// sample is a second of the server's life.
type sample struct {
	At         time.Time `json:"at"`
	OutKbps    float64   `json:"out_kbps"`
	InKbps     float64   `json:"in_kbps"`
	TickMeanMs float64   `json:"tick_mean_ms"`
	TickMaxMs  float64   `json:"tick_max_ms"`
	Players    int       `json:"players"`
	Agents     int       `json:"agents"`
	Refusals   int       `json:"refusals"`
}

// refusalEntry is a refusal as the dashboard lists it.
type refusalEntry struct {
	At       time.Time     `json:"at"`
	Battle   wire.BattleID `json:"battle"`
	Client   wire.ClientID `json:"client"`
	Name     string        `json:"name"`
	Reason   wire.Reason   `json:"reason"`
	Subject  string        `json:"subject"`
	Agent    *agentmap.ID  `json:"agent,omitempty"`
	Value    float64       `json:"value"`
	Limit    float64       `json:"limit"`
	Observed bool          `json:"observed"`
}

// history is the recent past, oldest first. The recorder's lock guards it.
type history struct {
	samples []sample
	recent  []refusalEntry

	// Of the second that is under way:
	since                    time.Time
	sentBytes, receivedBytes uint64 // at its start
	ticks, refusals          int
	tickTime, longestTick    time.Duration
}

func appendBounded[T any](items []T, item T, limit int) []T {
	return append(items[max(len(items)+1-limit, 0):], item)
}

func (h *history) addRefusal(entry refusalEntry) {
	if h.refusals++; h.refusals <= listedRefusalsPerS {
		entry.At = time.Now().UTC()
		h.recent = appendBounded(h.recent, entry, listedRefusals)
	}
}

// endSecond takes the socket's totals, and the living agents.
func (r *recorder) endSecond(sentBytes, receivedBytes uint64, agents int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	h, now := &r.history, time.Now()
	span := now.Sub(h.since)
	second := sample{
		At: now.UTC().Truncate(time.Millisecond), OutKbps: kbps(sentBytes-h.sentBytes, span), InKbps: kbps(receivedBytes-h.receivedBytes, span),
		TickMeanMs: milliseconds(h.tickTime / time.Duration(max(h.ticks, 1))), TickMaxMs: milliseconds(h.longestTick),
		Players: r.Players, Agents: agents, Refusals: h.refusals,
	}
	const busyMemoryS = 5
	r.agents, r.busy = agents, r.busy+(h.tickTime.Seconds()/max(span.Seconds(), 1)-r.busy)/busyMemoryS
	*h = history{samples: appendBounded(h.samples, second, historySamples), recent: h.recent, since: now, sentBytes: sentBytes, receivedBytes: receivedBytes}
}

// busyCores is the time that ticks have lately taken, as a share of all time.
func (r *recorder) busyCores() float64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.busy
}

// past returns copies, with the refusals newest first.
func (r *recorder) past() ([]sample, []refusalEntry) {
	r.mu.Lock()
	defer r.mu.Unlock()
	recent := list(r.history.recent)
	slices.Reverse(recent)
	return list(r.history.samples), recent
}
