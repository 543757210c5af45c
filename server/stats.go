package server

import (
	"maps"
	"net/netip"
	"sync"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/rs/zerolog"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/dashboard"
)

// Stats is what a server has seen since it started.
type Stats struct {
	// These are the present numbers. Scenes are battles and places; those with one member do not tick.
	Players, Scenes, TickingScenes int
	// Refusals counts broken rules and refused hellos, by reason.
	Refusals map[string]uint64
	// Drops counts discarded datagrams and messages, by reason.
	Drops map[string]uint64
	// TickP99 is the 99th percentile of the time that a scene's tick takes. Ticks in which somebody is being sent a roster count in JoiningTickP99 instead.
	TickP99, JoiningTickP99 time.Duration

	agents  int
	results uint64
}

// Stats may be called at any time, from any goroutine.
func (s *Server) Stats() Stats {
	r := s.stats
	r.mu.Lock()
	defer r.mu.Unlock()
	stats := r.Stats
	stats.Refusals, stats.Drops = maps.Clone(r.Refusals), s.endpoint.Drops()
	maps.Copy(stats.Drops, r.Drops)
	stats.TickP99 = time.Duration(r.tickMicros.ValueAtQuantile(99)) * time.Microsecond
	stats.JoiningTickP99 = time.Duration(r.joiningTickMicros.ValueAtQuantile(99)) * time.Microsecond
	return stats
}

// recorder counts everything, and logs a sample that no client can turn into a flood.
type recorder struct {
	log         zerolog.Logger
	tickSeconds prometheus.Histogram

	mu sync.Mutex
	Stats
	tickMicros, joiningTickMicros *hdrhistogram.Histogram
	loggedAt                      map[string]time.Time
	busy                          float64
	history                       history
}

const longestTick = time.Minute

func newRecorder(log zerolog.Logger) *recorder {
	return &recorder{
		log:               log,
		tickSeconds:       newTickHistogram(),
		history:           history{since: time.Now()},
		Stats:             Stats{Refusals: map[string]uint64{}, Drops: map[string]uint64{}},
		tickMicros:        hdrhistogram.New(1, longestTick.Microseconds(), 2),
		joiningTickMicros: hdrhistogram.New(1, longestTick.Microseconds(), 2),
		loggedAt:          map[string]time.Time{},
	}
}

func (r *recorder) setPresent(players, scenes int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.Players, r.Scenes = players, scenes
}

func (r *recorder) countTicking(started bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if started {
		r.TickingScenes++
	} else {
		r.TickingScenes--
	}
}

func (r *recorder) tick(took time.Duration, joining bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	micros := r.tickMicros
	if joining {
		micros = r.joiningTickMicros
	}
	_ = micros.RecordValue(min(took, longestTick).Microseconds()) // within range
	r.tickSeconds.Observe(took.Seconds())
	h := &r.history
	h.ticks, h.tickTime, h.longestTick = h.ticks+1, h.tickTime+took, max(h.longestTick, took)
}

func (r *recorder) countResult() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.results++
}

// count returns a log entry to fill in, or nil, which zerolog ignores, if one like it was just written.
func (r *recorder) count(counters map[string]uint64, reason string, level zerolog.Level) *zerolog.Event {
	r.mu.Lock()
	defer r.mu.Unlock()
	counters[reason]++
	if time.Since(r.loggedAt[reason]) < logInterval {
		return nil
	}
	r.loggedAt[reason] = time.Now()
	return r.log.WithLevel(level).Str("reason", reason).Uint64("so_far", counters[reason])
}

func (r *recorder) countPanic() *zerolog.Event {
	return r.count(r.Drops, "server_error", zerolog.ErrorLevel)
}

// notice returns a warning to fill in, or nil if one of that kind was just written.
func (r *recorder) notice(kind string) *zerolog.Event {
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.loggedAt[kind]) < logInterval {
		return nil
	}
	r.loggedAt[kind] = time.Now()
	return r.log.Warn()
}

func (r *recorder) refusal(entry refusalEntry) *zerolog.Event {
	r.mu.Lock()
	r.history.addRefusal(entry)
	r.mu.Unlock()
	return r.count(r.Refusals, string(entry.Reason), zerolog.WarnLevel)
}

func (r *recorder) refusedHello(reason wire.Reason, from netip.AddrPort) {
	r.refusal(refusalEntry{Name: from.String(), Reason: reason, Subject: "connection"}).Stringer("address", from).Msg("connection refused")
}

func (r *recorder) violation(id wire.BattleID, name string, v *battle.Violation) {
	entry := refusalEntry{
		Battle: id, Client: v.Client, Name: name, Reason: v.Reason, Subject: v.Subject.String(),
		Value: dashboard.Rounded(v.Value), Limit: dashboard.Rounded(v.Limit), Observed: v.Observed,
	}
	if v.NamesAgent {
		entry.Agent = new(v.ID)
	}
	r.refusal(entry).Uint32("battle", uint32(id)).Uint32("client", uint32(v.Client)).
		Stringer("subject", v.Subject).Uint32("agent", uint32(v.Agent)).
		Float64("value", v.Value).Float64("limit", v.Limit).Bool("observed", v.Observed).Msg("rule broken")
}

func (r *recorder) drop(reason string, client wire.ClientID, err error) {
	r.count(r.Drops, reason, zerolog.WarnLevel).Uint32("client", uint32(client)).Err(err).Msg("dropped")
}
