// Package scene is the loop of one battle or place. It follows the plan that the lobby gives it, and
// on each tick passes what its members have sent to the rules, and the verdicts back.
package scene

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/time/rate"

	"github.com/battlesync/battlesync/internal/replay"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/battledata"
	"github.com/battlesync/battlesync/server/internal/campaign"
	"github.com/battlesync/battlesync/server/internal/dashboard"
	"github.com/battlesync/battlesync/server/internal/loop"
)

// Scene drives one battle or place. It wakes only on its ticks: what arrives in between waits in each connection's inbox.
type Scene struct {
	Opening
	// Map has the frames of the dashboard's live map.
	Map dashboard.LiveMap

	// These are shared with other goroutines.
	mu       sync.Mutex
	plan     *Plan
	bookings bookings // replaced with each plan
	arrivals *loop.Mailbox[arrival]
	abort    atomic.Pointer[wire.Side]
	stopWith atomic.Pointer[wire.Goodbye]
	suspends atomic.Bool
	report   atomic.Pointer[Report]

	ticketKey []byte

	runner   *Runner
	owner    Owner
	settings *Settings
	endpoint *netcode.Endpoint
	log      zerolog.Logger
	loop.Messenger

	followed   *Plan
	battle     *replay.Recorded
	playerIDs  map[wire.ClientID]wire.PlayerID // of those who may be in the result
	reportedAt time.Time
	lastSerial uint32 // the highest of any seat
	data       *battledata.Data
	dataWrites *rate.Limiter
	clock
	convoy   netcode.SendBatch
	packer   wire.Packer
	seats    []*seat
	closing  []*netcode.Conn
	ticking  bool
	stopping *wire.Goodbye
	pauses   loop.PauseWatch
	// returnsDueBy gives the members time to connect again after a pause, before their agents pass on.
	returnsDueBy time.Time
	// awaitsReturnUntil is set until somebody has come back to a resumed scene.
	awaitsReturnUntil time.Time

	keeper *keeper // nil if the server keeps no records
	// isFenced means that the scene has been given to another node.
	isFenced bool
	failures int
	failedAt time.Time
}

func (s *Scene) tick() {
	before := s.ticks
	s.awaitTick()
	began := time.Now()
	elapsedTicks := int(s.ticks - before)
	if s.ticking && elapsedTicks > 1 {
		s.Stats.CountMissedTicks(elapsedTicks - 1)
	}
	s.allowForPause(began)
	s.decide(began, elapsedTicks)
	s.keep(began)
	if s.isFenced {
		return
	}
	joining := false
	// The seats take turns at being first, since the last meets the longest queue on the server's line.
	for i := range s.seats {
		bursting := s.flush(s.seats[(i+int(s.ticks%int64(len(s.seats))))%len(s.seats)])
		joining = joining || bursting
	}
	s.convoy.Send()
	s.flushClosing()
	s.Map.Show(s.battle.Battle, s.ageS())
	if began.Sub(s.reportedAt) >= time.Second {
		s.publishReport(began)
	}
	s.setTicking(!s.battle.Alone())
	if s.ticking {
		s.Stats.CountTick(time.Since(began), joining)
	}
}

// decide runs the battle's part of a tick.
func (s *Scene) decide(now time.Time, elapsedTicks int) {
	if s.ticking { // a poll sends the reader to sleep, for the next tick to stand in
		s.endpoint.Poll()
	}
	s.battle.Begin(s.now())
	arrivals := s.arrivals.Take() // first, so that the plan has their seats
	s.takeUpPlan(now)
	for _, arrived := range arrivals {
		s.connect(arrived, now)
	}
	s.takeUpEnding()
	s.awaitReturn(now, elapsedTicks)
	// All movement goes first, so that every claim meets the freshest positions.
	for _, st := range s.seats {
		if !s.pauses.HasPaused() {
			s.readMovement(st)
		}
	}
	// A mod message goes through the seats, so they must be whole after each step, as they are not within slices.DeleteFunc.
	for i := 0; i < len(s.seats) && !s.pauses.HasPaused(); {
		s.readMessages(s.seats[i])
		gone := s.checkPresence(s.seats[i], now)
		if gone {
			s.seats = slices.Delete(s.seats, i, i+1)
		} else {
			i++
		}
	}
	s.battle.End()
	violations := s.battle.Violations()
	for i := range violations {
		s.Stats.CountViolation(s.sourceOf(violations[i].Client), &violations[i])
	}
}

func (s *Scene) find(id campaign.SeatID) *seat {
	if i := slices.IndexFunc(s.seats, func(st *seat) bool { return st.ID == id }); i >= 0 {
		return s.seats[i]
	}
	return nil
}

func (s *Scene) dismiss(conn *netcode.Conn, goodbye wire.Goodbye) {
	s.Close(conn, goodbye)
	s.closing = append(s.closing, conn)
}

func (s *Scene) flushClosing() {
	s.closing = slices.DeleteFunc(s.closing, func(conn *netcode.Conn) bool {
		conn.Receive(nil)
		conn.Flush(time.Now())
		return conn.Err() != nil
	})
}
