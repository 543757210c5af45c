package server

import (
	"maps"
	"sync"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
	"github.com/rs/zerolog"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/netcode/wire"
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
	log zerolog.Logger

	mu sync.Mutex
	Stats
	tickMicros, joiningTickMicros *hdrhistogram.Histogram
	loggedAt                      map[string]time.Time
}

const longestTick = time.Minute

func newRecorder(log zerolog.Logger) *recorder {
	return &recorder{
		log:               log,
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

func (r *recorder) refusal(reason wire.Reason) *zerolog.Event {
	return r.count(r.Refusals, string(reason), zerolog.WarnLevel)
}

func (r *recorder) violation(id wire.BattleID, v *battle.Violation) {
	r.refusal(v.Reason).Uint32("battle", uint32(id)).Uint32("client", uint32(v.Client)).
		Stringer("subject", v.Subject).Uint32("agent", uint32(v.Agent)).
		Float64("value", v.Value).Float64("limit", v.Limit).Bool("observed", v.Observed).Msg("rule broken")
}

func (r *recorder) drop(reason string, client wire.ClientID, err error) {
	r.count(r.Drops, reason, zerolog.WarnLevel).Uint32("client", uint32(client)).Err(err).Msg("dropped")
}
