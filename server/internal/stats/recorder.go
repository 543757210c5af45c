// Package stats counts what a server does, for its log, its metrics and its dashboard.
package stats

import (
	"maps"
	"net/netip"
	"sync"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/rs/zerolog"
	"golang.org/x/time/rate"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
)

// Counts are what a server has seen since it started.
type Counts struct {
	// These are the present numbers. Scenes are battles and places; those with one member do not tick.
	Players, Scenes, TickingScenes, Agents int
	// Results counts the battles that have ended with one.
	Results uint64
	// Refusals counts broken rules and refused hellos, by reason.
	Refusals map[string]uint64
	// Drops counts discarded datagrams and messages, by reason.
	Drops map[string]uint64
	// TickP99 is the 99th percentile of the time that a scene's tick takes. Ticks in which somebody is being sent a roster count in JoiningTickP99 instead.
	TickP99, JoiningTickP99 time.Duration
}

// Recorder counts everything, and logs a sample that no client can turn into a flood.
type Recorder struct {
	// Log leaves out news of players and scenes when there is a flood of it.
	Log zerolog.Logger
	// Endpoint is set before the server serves.
	Endpoint    *netcode.Endpoint
	TickSeconds prometheus.Histogram
	Players     Register
	logBudget   *logBudget
	uploadLog   uploadLog

	mu                            sync.Mutex
	counts                        Counts
	tickMicros, joiningTickMicros *hdrhistogram.Histogram
	loggedAt                      map[string]time.Time
	busy                          float64
	history                       history
	refusals                      refusalList
}

const (
	longestTick = time.Minute
	// One warning of a kind is logged in each interval; the counters have them all.
	logInterval = time.Second
)

func New(log zerolog.Logger) *Recorder {
	budget := &logBudget{lines: rate.NewLimiter(newsLinesPerS, newsLineBurst)}
	return &Recorder{
		Log: log.Sample(budget), logBudget: budget,
		TickSeconds: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: "battlesync_tick_seconds", Help: "Time that one scene's tick takes.", Buckets: prometheus.ExponentialBuckets(0.000125, 2, 11),
		}),
		history:           history{since: time.Now()},
		refusals:          newRefusalList(),
		counts:            Counts{Refusals: map[string]uint64{}, Drops: map[string]uint64{}},
		tickMicros:        hdrhistogram.New(1, longestTick.Microseconds(), 2),
		joiningTickMicros: hdrhistogram.New(1, longestTick.Microseconds(), 2),
		loggedAt:          map[string]time.Time{},
	}
}

// Counts returns a copy.
func (r *Recorder) Counts() Counts {
	r.mu.Lock()
	defer r.mu.Unlock()
	counts := r.counts
	counts.Refusals, counts.Drops = maps.Clone(counts.Refusals), r.Endpoint.Drops()
	maps.Copy(counts.Drops, r.counts.Drops)
	counts.TickP99 = time.Duration(r.tickMicros.ValueAtQuantile(99)) * time.Microsecond
	counts.JoiningTickP99 = time.Duration(r.joiningTickMicros.ValueAtQuantile(99)) * time.Microsecond
	return counts
}

func (r *Recorder) SetPresent(players, scenes int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.counts.Players, r.counts.Scenes = players, scenes
}

func (r *Recorder) CountTicking(started bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if started {
		r.counts.TickingScenes++
	} else {
		r.counts.TickingScenes--
	}
}

func (r *Recorder) CountTick(took time.Duration, joining bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	micros := r.tickMicros
	if joining {
		micros = r.joiningTickMicros
	}
	_ = micros.RecordValue(min(took, longestTick).Microseconds()) // within range
	r.TickSeconds.Observe(took.Seconds())
	h := &r.history
	h.ticks, h.tickTime, h.longestTick = h.ticks+1, h.tickTime+took, max(h.longestTick, took)
}

// CountMissedTicks notes ticks that a scene has skipped, because it was not run in time.
func (r *Recorder) CountMissedTicks(ticks int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.history.missedTicks += ticks
}

func (r *Recorder) CountResult() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.counts.Results++
}

// count returns a log entry to fill in, or nil, which zerolog ignores, if one like it was just written.
func (r *Recorder) count(counters map[string]uint64, reason string, level zerolog.Level) *zerolog.Event {
	r.mu.Lock()
	defer r.mu.Unlock()
	counters[reason]++
	if time.Since(r.loggedAt[reason]) < logInterval {
		return nil
	}
	r.loggedAt[reason] = time.Now()
	return r.Log.WithLevel(level).Str("reason", reason).Uint64("so_far", counters[reason])
}

func (r *Recorder) CountPanic() *zerolog.Event {
	return r.count(r.counts.Drops, "server_error", zerolog.ErrorLevel)
}

// Warn returns a warning to fill in, or nil if one of that kind was just written.
func (r *Recorder) Warn(kind string) *zerolog.Event {
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.loggedAt[kind]) < logInterval {
		return nil
	}
	r.loggedAt[kind] = time.Now()
	return r.Log.Warn()
}

func (r *Recorder) refusal(entry Refusal) *zerolog.Event {
	entry.At = time.Now().UTC()
	r.mu.Lock()
	r.history.refusals++
	isListed := r.refusals.add(entry)
	r.mu.Unlock()
	if entry.Player != "" {
		r.Players.countRefusal(entry, isListed)
	}
	return r.count(r.counts.Refusals, string(entry.Reason), zerolog.WarnLevel)
}

func (r *Recorder) RefusedHello(reason wire.Reason, from netip.AddrPort) {
	r.refusal(Refusal{Source: Source{Name: from.String()}, Reason: reason, Subject: "connection"}).Stringer("address", from).Msg("connection refused")
}

func (r *Recorder) CountViolation(source Source, v *battle.Violation) {
	entry := Refusal{
		Source: source, Client: v.Client, Reason: v.Reason, Subject: v.Subject.String(), Object: RefusedObject(v),
		Value: Rounded(v.Value), Limit: Rounded(v.Limit), Observed: v.Observed,
	}
	if v.NamesAgent {
		entry.Agent = new(v.ID)
	}
	line := r.refusal(entry).Uint32("battle", uint32(source.Battle)).Uint32("client", uint32(v.Client)).Stringer("subject", v.Subject)
	if v.Subject != wire.OfObject && v.Subject != wire.OfTimeScale {
		line = line.Uint32("agent", uint32(v.Agent))
	}
	if entry.Object != 0 {
		line = line.Uint32("object", uint32(entry.Object))
	}
	if v.Doer != nil {
		line = line.Str("troop", v.Doer.Troop).Uint32("tag", v.Doer.Tag)
	}
	if v.Victim != nil {
		line = line.Str("victim_troop", v.Victim.Troop).Uint32("victim_tag", v.Victim.Tag)
	}
	message := "rule broken"
	if v.Observed {
		message += "; it would be refused"
	}
	line.Float64("value", v.Value).Float64("limit", v.Limit).Bool("observed", v.Observed).Msg(message)
}

// RefusedObject returns 0 for a violation that is about no object.
func RefusedObject(v *battle.Violation) wire.ObjectID {
	if v.Subject != wire.OfObject && v.Subject != wire.OfWork {
		return 0
	}
	return wire.ObjectID(v.Claim)
}

func (r *Recorder) CountDrop(reason string, client wire.ClientID, err error) {
	r.count(r.counts.Drops, reason, zerolog.WarnLevel).Uint32("client", uint32(client)).Err(err).Msg("dropped")
}

func (r *Recorder) CountShortOfMemory() *zerolog.Event {
	return r.count(r.counts.Drops, "short_of_memory", zerolog.WarnLevel)
}
