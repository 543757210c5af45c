package server

import (
	"runtime/debug"
	"slices"
	"time"

	"github.com/rs/zerolog"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// What the lobby tells a scene.
type (
	order     any
	seatOrder struct {
		id   seatID
		name string
		side wire.Side
	}
	connectOrder struct {
		id   seatID
		conn *netcode.Conn
	}
	unseatOrder struct {
		id  seatID
		how wire.Presence
	}
	// lobbyLinkOrder says whether the lobby is hearing from a player, and whether from a new game.
	lobbyLinkOrder struct {
		id               seatID
		alive, restarted bool
	}
	stopOrder struct{}
)

// scene drives one battle. It wakes only on its ticks: what arrives in between waits in each connection's inbox.
type scene struct {
	id                wire.BattleID
	location, sceneID string
	opened            time.Time
	results           *results
	config            *Config
	endpoint          *netcode.Endpoint
	log               zerolog.Logger
	messenger
	orders  *mailbox[order]
	notices *mailbox[notice]

	battle  *battle.Battle
	started time.Time
	ticks   int64 // since it started
	seats   []*seat
	closing []*netcode.Conn
	stopped bool
}

func newScene(s *Server, id wire.BattleID, location string, notices *mailbox[notice]) *scene {
	config := &s.config
	// All scenes tick together, so that the process wakes once for them all.
	age := time.Since(s.started)
	ticks := int64((age % time.Second).Seconds() * float64(config.TickRateHz))
	return &scene{
		started: s.started.Add(age.Truncate(time.Second)), ticks: ticks,
		location: location, sceneID: pickScene(config.Scenes, location), opened: time.Now(), results: s.results,
		id: id, config: config, endpoint: s.endpoint, log: config.Log.With().Uint32("battle", uint32(id)).Logger(),
		messenger: messenger{stats: s.stats}, orders: newMailbox[order](), notices: notices,
		battle: battle.New(battle.Setup{Rules: *config.Rules, TickRateHz: config.TickRateHz, BudgetKbps: config.BudgetKbps, Grace: config.Grace}, config.firstTick+motion.Tick(ticks)),
	}
}

func (s *scene) run() {
	result, goodbye := s.fight()
	s.orders.close()
	s.notices.post(notice{seatID{Battle: s.id}, result})
	for _, o := range s.orders.take() {
		if connect, ok := o.(connectOrder); ok {
			s.dismiss(connect.conn, wire.Goodbye{Reason: wire.ReasonBadTicket, Detail: "the battle is over"})
		}
	}
	for _, st := range s.seats {
		if st.conn != nil {
			if result != nil {
				s.send(st.conn, netcode.Events, result)
			}
			s.dismiss(st.conn, goodbye)
		}
	}
	for s.flushClosing(); len(s.closing) > 0; s.flushClosing() {
		s.awaitTick()
	}
}

// fight returns what to tell the members: a result, once it is stored, and why they are dismissed.
// A panic ends this battle and nothing else.
func (s *scene) fight() (result *wire.Result, goodbye wire.Goodbye) {
	defer func() {
		if cause := recover(); cause != nil {
			s.log.Error().Any("panic", cause).Bytes("stack", debug.Stack()).Msg("battle failed")
			goodbye = wire.Goodbye{Reason: wire.ReasonBattleFailed, Detail: "the battle failed on the server; its log has the cause"}
		}
	}()
	for s.battle.Result() == nil {
		if s.stopped {
			return nil, shutdownGoodbye
		}
		s.tick()
	}
	result = s.battle.Result()
	s.log.Info().Stringer("winner", result.Winner).Str("reason", string(result.Reason)).Msg("battle ended")
	s.awaitStore(s.results.keep(s, result))
	return result, wire.Goodbye{Reason: wire.ReasonBattleOver, Detail: "the battle is over"}
}

// awaitStore keeps the links alive meanwhile. If the store fails, its writer says so and tries again.
func (s *scene) awaitStore(stored <-chan error) {
	for start := time.Now(); time.Since(start) < storePatience; {
		if s.tick(); len(stored) > 0 {
			return
		}
	}
	s.log.Warn().Msg("the store is slow; the result is announced before it is saved")
}

func (s *scene) tick() {
	s.awaitTick()
	began := time.Now()
	s.decide(began)
	for _, st := range s.seats {
		s.flush(st)
	}
	s.flushClosing()
	s.stats.tick(time.Since(began))
}

// tickStart returns when the tick of that ordinal begins.
func (s *scene) tickStart(ticks int64) time.Time {
	rate := int64(s.config.TickRateHz)
	return s.started.Add(time.Duration(ticks/rate)*time.Second + time.Duration(ticks%rate)*time.Second/time.Duration(rate))
}

func (s *scene) now() motion.Tick { return s.config.firstTick + motion.Tick(s.ticks) }

// awaitTick skips ticks that were missed, so that the scene's clock keeps to real time.
func (s *scene) awaitTick() {
	time.Sleep(time.Until(s.tickStart(s.ticks + 1)))
	s.ticks = max(s.ticks+1, int64(time.Since(s.started).Seconds()*float64(s.config.TickRateHz)))
}

// decide runs the battle's part of a tick.
func (s *scene) decide(now time.Time) {
	if s.config.onTick != nil {
		s.config.onTick(s.id)
	}
	s.endpoint.Poll()
	s.battle.Begin(s.now())
	for _, o := range s.orders.take() {
		s.obey(o, now)
	}
	// All movement goes first, so that every claim meets the freshest positions.
	for _, st := range s.seats {
		s.readMovement(st)
	}
	s.seats = slices.DeleteFunc(s.seats, func(st *seat) bool {
		s.readMessages(st)
		return s.checkPresence(st, now)
	})
	s.battle.End()
	violations := s.battle.Violations()
	for i := range violations {
		s.stats.violation(s.id, &violations[i])
	}
}

func (s *scene) obey(o order, now time.Time) {
	switch o := o.(type) {
	case seatOrder:
		s.seats = append(s.seats, &seat{id: o.id, member: s.battle.Seat(o.id.Client, o.name, o.side), deadline: now.Add(seatTimeout), lobbyAlive: true})
	case connectOrder:
		s.connect(o, now)
	case lobbyLinkOrder:
		if st := s.find(o.id); st != nil {
			if st.lobbyAlive = o.alive; o.restarted {
				s.disconnect(st, replacedGoodbye, now)
				s.battle.SendAway(st.member)
			}
		}
	case unseatOrder:
		if st := s.find(o.id); st != nil {
			st.leaving, st.how = true, o.how
		}
	case stopOrder:
		s.stopped = true
	}
}

func (s *scene) find(id seatID) *seat {
	if i := slices.IndexFunc(s.seats, func(st *seat) bool { return st.id == id }); i >= 0 {
		return s.seats[i]
	}
	return nil
}

func (s *scene) dismiss(conn *netcode.Conn, goodbye wire.Goodbye) {
	s.close(conn, goodbye)
	s.closing = append(s.closing, conn)
}

func (s *scene) flushClosing() {
	if len(s.closing) > 0 {
		s.endpoint.Poll()
	}
	s.closing = slices.DeleteFunc(s.closing, func(conn *netcode.Conn) bool {
		conn.Receive(nil)
		conn.Flush(time.Now())
		return conn.Err() != nil
	})
}
