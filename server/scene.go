package server

import (
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/time/rate"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/internal/replay"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/battledata"
	"github.com/battlesync/battlesync/server/internal/campaign"
	"github.com/battlesync/battlesync/server/internal/cluster"
	"github.com/battlesync/battlesync/server/internal/dashboard"
)

// What the lobby tells a scene, besides campaign.Seat and campaign.Unseat.
type (
	order        any
	connectOrder struct {
		id    seatID
		conn  *netcode.Conn
		hello *wire.Hello
	}
	// lobbyLinkOrder says whether the lobby is hearing from a player, and whether from a new game.
	lobbyLinkOrder struct {
		id               seatID
		alive, restarted bool
	}
	// stopOrder ends a battle as aborted, unless it was given up before anybody came.
	stopOrder  struct{ goodbye wire.Goodbye }
	abortOrder struct{ winner wire.Side }
	modeOrder  struct{ mode battle.Mode }
)

// sponsor is whoever has opened a scene: the lobby, or a battle node. The scene's goroutine calls it.
type sponsor interface {
	// keep starts storing a result. The channel gets nil once it is safe, or else an error within about 10 s.
	keep(*scene, *wire.Result) <-chan error
	notify(*scene, notice)
}

// scene drives one battle or place. It wakes only on its ticks: what arrives in between waits in each connection's inbox.
type scene struct {
	cluster.Opening
	sponsor  sponsor
	config   *Config
	endpoint *netcode.Endpoint
	log      zerolog.Logger
	messenger
	orders *mailbox[order]
	// These are for other goroutines.
	report atomic.Pointer[cluster.Report]
	feed   dashboard.Feed

	battle      *replay.Recorded
	playerIDs   map[wire.ClientID]wire.PlayerID // of those who may be in the result
	reportedAt  time.Time
	openedTicks int64
	data        *battledata.Data
	dataWrites  *rate.Limiter
	started     time.Time
	ticks       int64 // since it started
	convoy      netcode.Convoy
	packer      wire.Packer
	seats       []*seat
	closing     []*netcode.Conn
	ticking     bool
	stop        *wire.Goodbye
	pauses      pauseWatch
	// returnsDueBy gives the members time to connect again after a pause, before their agents pass on.
	returnsDueBy time.Time
}

func newScene(s *Server, config *Config, opened cluster.Opening, mode battle.Mode, sponsor sponsor) *scene {
	// All scenes tick together, so that the process wakes once for them all.
	age := time.Since(s.started)
	ticks := int64((age % time.Second).Seconds() * float64(config.TickRateHz))
	setup := battle.Setup{Rules: *config.Rules, TickRateHz: config.TickRateHz, BudgetKbps: config.budgetKbps(), Grace: config.Grace, LordsOn: opened.LordsOn}
	setup.Rules.Mode = mode
	shelf := s.storage.replays
	log := config.Log.With().Uint32("battle", uint32(opened.ID)).Logger()
	entry := log.Info().Str("location", opened.Location).Str("scene", opened.Scene)
	if place := opened.Place; place == nil {
		entry.Msg("battle opened")
	} else {
		if shelf, setup.Venue = nil, battle.PeacefulPlace; place.Combat {
			setup.Venue = battle.FightingPlace
		}
		entry.Str("place", place.Name).Msg("place opened")
	}
	header := replay.Header{Key: opened.Key, Battle: uint32(opened.ID), Lobby: opened.Lobby, Location: opened.Location, Scene: opened.Scene, Started: opened.Opened}
	created := &scene{
		Opening: opened, sponsor: sponsor, started: s.started.Add(age.Truncate(time.Second)), ticks: ticks, openedTicks: ticks,
		config: config, endpoint: s.endpoint, log: log,
		messenger: messenger{stats: s.stats}, orders: newMailbox[order](),
		battle: replay.Record(shelf, header, setup, config.firstTick+motion.Tick(ticks)), playerIDs: map[wire.ClientID]wire.PlayerID{},
		data: battledata.New(config.HostKeys), dataWrites: rate.NewLimiter(dataBytesPerS, dataBurstBytes),
	}
	created.publishReport(time.Time{})
	return created
}

func (s *scene) run() {
	result, goodbye := s.fight()
	s.battle.Close()
	if goodbye.Reason == wire.ReasonBattleFailed {
		s.feed.Close(nil, s.ageS(), goodbye.Reason)
	} else {
		s.feed.Close(s.battle.Battle, s.ageS(), goodbye.Reason)
	}
	s.setTicking(false)
	s.orders.close()
	s.sponsor.notify(s, notice{seatID{Battle: s.ID}, result})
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
	s.seats, s.battle = nil, nil // the goodbyes may take seconds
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
		if s.stop != nil {
			return nil, *s.stop
		}
		if s.battle.Alone() && len(s.closing) == 0 {
			s.doze()
		}
		s.tick()
	}
	result = s.battle.Result()
	s.log.Info().Stringer("winner", result.Winner).Str("reason", string(result.Reason)).Msg("battle ended")
	s.stats.countResult()
	saved := s.sponsor.keep(s, result)
	for len(saved) == 0 { // the ticks keep the links alive
		s.tick()
	}
	result = new(*result)
	result.Unsaved = <-saved != nil
	if s.stop != nil {
		return result, *s.stop
	}
	return result, wire.Goodbye{Reason: wire.ReasonBattleOver, Detail: "the battle is over"}
}

func (s *scene) tick() {
	s.awaitTick()
	began := time.Now()
	s.allowForPause(began)
	s.decide(began)
	joining := false
	// The seats take turns at being first, since the last meets the longest queue on the host's line.
	for i := range s.seats {
		joining = s.flush(s.seats[(i+int(s.ticks%int64(len(s.seats))))%len(s.seats)]) || joining
	}
	s.convoy.Send()
	s.flushClosing()
	s.feed.Show(s.battle.Battle, s.ageS())
	if began.Sub(s.reportedAt) >= time.Second {
		s.publishReport(began)
	}
	if s.setTicking(!s.battle.Alone()); s.ticking {
		s.stats.tick(time.Since(began), joining)
	}
}

// decide runs the battle's part of a tick.
func (s *scene) decide(now time.Time) {
	if s.config.onTick != nil {
		s.config.onTick(s.ID)
	}
	if s.ticking { // a poll sends the reader to sleep, for the next tick to stand in
		s.endpoint.Poll()
	}
	s.battle.Begin(s.now())
	for _, o := range s.orders.take() {
		s.obey(o, now)
	}
	// All movement goes first, so that every claim meets the freshest positions.
	for _, st := range s.seats {
		if !s.pauses.hasPaused() {
			s.readMovement(st)
		}
	}
	// A mod message goes through the seats, so they must be whole after each step, as they are not within slices.DeleteFunc.
	for i := 0; i < len(s.seats) && !s.pauses.hasPaused(); {
		s.readMessages(s.seats[i])
		if s.checkPresence(s.seats[i], now) {
			s.seats = slices.Delete(s.seats, i, i+1)
		} else {
			i++
		}
	}
	s.battle.End()
	violations := s.battle.Violations()
	for i := range violations {
		s.stats.violation(s.ID, s.nameOf(violations[i].Client), &violations[i])
	}
}

func (s *scene) obey(o order, now time.Time) {
	switch o := o.(type) {
	case campaign.Seat:
		s.seats = append(s.seats, s.newSeat(o, now))
	case connectOrder:
		s.connect(o, now)
	case lobbyLinkOrder:
		if st := s.find(o.id); st != nil {
			if st.lobbyAlive = o.alive; o.restarted {
				s.disconnect(st, replacedGoodbye, now)
				s.battle.SendAway(st.member)
			}
		}
	case campaign.Unseat:
		if st := s.find(o.ID); st != nil {
			st.leaving, st.how = true, wire.Left
		}
	case stopOrder:
		s.stop = &o.goodbye
		if s.Place == nil && o.goodbye != emptiedGoodbye {
			s.battle.Abort(wire.NoSide)
		}
	case abortOrder:
		s.battle.Abort(o.winner)
	case modeOrder:
		s.battle.SetMode(o.mode)
	}
}

func (s *scene) find(id seatID) *seat {
	if i := slices.IndexFunc(s.seats, func(st *seat) bool { return st.id == id }); i >= 0 {
		return s.seats[i]
	}
	return nil
}

func (s *scene) nameOf(client wire.ClientID) string {
	if i := slices.IndexFunc(s.seats, func(st *seat) bool { return st.id.Client == client }); i >= 0 {
		return s.seats[i].name
	}
	return ""
}

func (s *scene) dismiss(conn *netcode.Conn, goodbye wire.Goodbye) {
	s.close(conn, goodbye)
	s.closing = append(s.closing, conn)
}

func (s *scene) flushClosing() {
	s.closing = slices.DeleteFunc(s.closing, func(conn *netcode.Conn) bool {
		conn.Receive(nil)
		conn.Flush(time.Now())
		return conn.Err() != nil
	})
}
