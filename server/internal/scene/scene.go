// Package scene is the loop of one battle or place. It follows the plan that the lobby gives it, and
// on each tick passes what its members have sent to the rules, and the verdicts back.
package scene

import (
	"runtime/debug"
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
	bookings map[campaign.SeatID]*booking // replaced with each plan
	arrivals *loop.Mailbox[arrival]
	abort    atomic.Pointer[wire.Side]
	stopWith atomic.Pointer[wire.Goodbye]
	report   atomic.Pointer[Report]

	owner    Owner
	settings *Settings
	endpoint *netcode.Endpoint
	log      zerolog.Logger
	loop.Messenger

	followed    *Plan
	battle      *replay.Recorded
	playerIDs   map[wire.ClientID]wire.PlayerID // of those who may be in the result
	reportedAt  time.Time
	openedTicks int64
	data        *battledata.Data
	dataWrites  *rate.Limiter
	started     time.Time
	ticks       int64 // since it started
	convoy      netcode.SendBatch
	packer      wire.Packer
	seats       []*seat
	closing     []*netcode.Conn
	ticking     bool
	stopping    *wire.Goodbye
	pauses      loop.PauseWatch
	// returnsDueBy gives the members time to connect again after a pause, before their agents pass on.
	returnsDueBy time.Time
}

func (s *Scene) run() {
	result, goodbye := s.fight()
	s.battle.Close()
	if goodbye.Reason == wire.ReasonBattleFailed {
		s.Map.Close(nil, s.ageS(), goodbye.Reason)
	} else {
		s.Map.Close(s.battle.Battle, s.ageS(), goodbye.Reason)
	}
	s.setTicking(false)
	s.arrivals.Close()
	s.owner.SceneEnded(s, result)
	for _, late := range s.arrivals.Take() {
		s.dismiss(late.conn, wire.Goodbye{Reason: wire.ReasonBadTicket, Detail: "the battle is over"})
	}
	for _, st := range s.seats {
		if st.conn != nil {
			if result != nil {
				s.Send(st.conn, netcode.Events, result)
			}
			s.dismiss(st.conn, goodbye)
		}
	}
	s.seats, s.battle = nil, nil // the goodbyes may take seconds
	for s.flushClosing(); len(s.closing) > 0; s.flushClosing() {
		s.awaitTick()
	}
}

// fight returns what to tell the members: a result, once it is stored, and why they are dismissed.
// A panic ends this battle and nothing else.
func (s *Scene) fight() (result *wire.Result, goodbye wire.Goodbye) {
	defer func() {
		if cause := recover(); cause != nil {
			s.log.Error().Any("panic", cause).Bytes("stack", debug.Stack()).Msg("battle failed")
			goodbye = wire.Goodbye{Reason: wire.ReasonBattleFailed, Detail: "the battle failed on the server; its log has the cause"}
		}
	}()
	for s.battle.Result() == nil {
		if s.stopping != nil {
			return nil, *s.stopping
		}
		if s.battle.Alone() && len(s.closing) == 0 {
			s.doze()
		}
		s.tick()
	}
	result = s.battle.Result()
	s.log.Info().Stringer("winner", result.Winner).Str("reason", string(result.Reason)).Msg("battle ended")
	s.Stats.CountResult()
	saved := s.owner.KeepResult(s, result, s.playerIDs)
	for len(saved) == 0 { // the ticks keep the links alive
		s.tick()
	}
	result = new(*result)
	result.Unsaved = <-saved != nil
	if s.stopping != nil {
		return result, *s.stopping
	}
	return result, wire.Goodbye{Reason: wire.ReasonBattleOver, Detail: "the battle is over"}
}

func (s *Scene) tick() {
	s.awaitTick()
	began := time.Now()
	s.allowForPause(began)
	s.decide(began)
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
func (s *Scene) decide(now time.Time) {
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
		s.Stats.CountViolation(s.ID, s.nameOf(violations[i].Client), &violations[i])
	}
}

func (s *Scene) find(id campaign.SeatID) *seat {
	if i := slices.IndexFunc(s.seats, func(st *seat) bool { return st.ID == id }); i >= 0 {
		return s.seats[i]
	}
	return nil
}

func (s *Scene) nameOf(client wire.ClientID) string {
	if i := slices.IndexFunc(s.seats, func(st *seat) bool { return st.ID.Client == client }); i >= 0 {
		return s.seats[i].Member.Name
	}
	return ""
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
