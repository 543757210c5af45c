package server

import (
	"errors"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/stance"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/campaign"
	"github.com/battlesync/battlesync/server/internal/post"
)

// seat ties a member of a battle to its connection.
type seat struct {
	id     seatID
	name   string
	side   wire.Side
	player wire.PlayerID
	member *battle.Member
	conn   *netcode.Conn // nil while the player has none here
	// deadline is when the seat is lost, unless the player is viewing by then.
	deadline time.Time
	// loadBy is not put off by connecting again.
	loadBy time.Time
	// lostAt is when it last stopped viewing.
	lostAt     time.Time
	lobbyAlive bool
	gauge      gauge

	leaving bool // by the lobby's word
	how     wire.Presence

	drainedAt time.Time // when no events were last waiting to be sent
	behind    bool
	bursting  bool
	unread    bool // its share of the last tick did not cover its messages

	olderCommands                      bool
	box                                *post.Box
	requests, replays                  *rate.Limiter
	reliableLetters, unreliableLetters allowance
}

func (s *scene) newSeat(o campaign.Seat, now time.Time) *seat {
	return &seat{
		id: o.ID, name: o.Member.Name, side: o.Member.Side, player: o.Player, member: s.battle.Seat(o.Member), deadline: now.Add(seatTimeout), lobbyAlive: true, box: post.NewBox(o.ID.Client, func() {}),
		requests: rate.NewLimiter(requestsPerS, requestBurst), replays: rate.NewLimiter(replaysPerS, replayBurst),
	}
}

func (s *scene) connect(o connectOrder, now time.Time) {
	st := s.find(o.id)
	if st == nil {
		s.dismiss(o.conn, wire.Goodbye{Reason: wire.ReasonBadTicket, Detail: "the seat has been given up"})
		return
	}
	s.disconnect(st, replacedGoodbye, now)
	s.battle.Link(st.member)
	if st.loadBy.IsZero() {
		st.loadBy = now.Add(s.config.LoadLimit)
	}
	st.conn, st.deadline, st.drainedAt, st.behind = o.conn, st.loadBy, now, false
	st.conn.LimitMessages(wire.MaxSceneMessageBytes)
	st.conn.SetTick(s.config.tick())
	st.conn.SetBudget(s.config.budgetKbps())
	st.conn.SetFeed(st.member.Feed())
	st.box.Reconnect(o.hello.NextLetter)
	admitted := &wire.Admitted{
		Letters:    st.box.Sent(),
		TickRateHz: uint8(s.config.TickRateHz), BudgetKbps: uint32(s.config.budgetKbps()), Entered: st.member.Entered(),
		Tick: uint32(s.now()), ClockMicros: st.conn.Clock(s.tickStart(s.ticks)).Microseconds(),
	}
	if st.olderCommands = !slices.Contains(o.hello.Capabilities, wire.BattleDataCapability); st.olderCommands {
		st.showData(s.data.Snapshot())
	} else {
		admitted.Data = s.data.Snapshot()
	}
	s.send(st.conn, netcode.Events, admitted)
}

// disconnect closes a seat's connection, if it has one, and starts its grace period.
func (s *scene) disconnect(st *seat, goodbye wire.Goodbye, now time.Time) {
	if st.conn == nil {
		return
	}
	if st.member.Viewing() {
		st.lostAt = now
	}
	s.dismiss(st.conn, goodbye)
	s.battle.Unlink(st.member)
	st.conn, st.deadline = nil, now.Add(s.config.Grace)
}

func (s *scene) readMovement(st *seat) {
	if st.conn == nil {
		return
	}
	st.conn.Receive(func(frame []byte, _ time.Time) bool {
		acknowledge, err := s.battle.HandleFrame(st.member, frame)
		if errors.Is(err, stance.ErrMalformed) {
			s.stats.drop("malformed_stances", st.id.Client, err)
		} else if err != nil {
			s.stats.drop("malformed_movement", st.id.Client, err)
		}
		return acknowledge
	})
}

func (s *scene) readMessages(st *seat) {
	if st.conn == nil {
		return
	}
	wasViewing := st.member.Viewing()
	st.unread = false
	for _, stream := range [...]netcode.Stream{netcode.Events, netcode.Bulk} {
		st.unread = s.readStream(st, stream) || st.unread
	}
	s.readUnreliable(st.conn, st.id.Client, func(m *wire.ModMessage) { s.sendLetter(st, m) })
	if st.member.Viewing() && !wasViewing {
		st.bursting, st.loadBy = true, time.Time{}
		if s.Place == nil && st.side != wire.NoSide {
			s.playerIDs[st.id.Client] = st.player
		}
	}
}

// readStream reports whether it stopped at the seat's share of the tick.
func (s *scene) readStream(st *seat, stream netcode.Stream) (more bool) {
	began := time.Now()
	for count, bytes := 0, 0; count < sceneMessagesPerTick && bytes < sceneBytesPerTick; count++ {
		data, ok := st.conn.NextMessage(stream)
		if !ok {
			return false
		}
		bytes += len(data)
		if s.handle(st, data); time.Since(began) > sceneTimePerTick {
			break
		}
	}
	return true
}

func (s *scene) handle(st *seat, data []byte) {
	message, refusal := s.decode(data, st.id.Client)
	if refusal != nil {
		st.member.Tell(refusal)
	} else if letter, ok := message.(*wire.ModMessage); ok {
		s.sendLetter(st, letter)
	} else if message != nil && !s.answer(st, message) {
		if err := s.battle.Handle(st.member, message, data); err != nil {
			s.stats.drop("unexpected_message", st.id.Client, err)
		}
	}
}

// checkPresence unseats a member that has gone, and reports whether it did.
func (s *scene) checkPresence(st *seat, now time.Time) (gone bool) {
	if st.conn != nil && st.conn.Err() != nil && !st.unread { // what it sent before its goodbye still counts
		if departure(st.conn.Err()) == wire.Left {
			st.leaving, st.how = true, wire.Left
		} else {
			s.log.Info().Uint32("client", uint32(st.id.Client)).Str("cause", st.conn.Err().Error()).Msg("member lost its connection")
			s.disconnect(st, unseatedGoodbye, now)
		}
	}
	switch {
	case st.leaving:
	case st.member.Viewing():
		return false
	case now.After(st.deadline):
		st.how = wire.Dropped
	case now.Before(s.returnsDueBy):
		return false
	case s.battle.Alone(): // nobody could take over, and only its own game knows where its agents are
		return false
	default:
		// While the lobby hears from the player, it has a moment to reopen this one link unnoticed.
		if st.member.Entered() && now.Sub(st.lostAt) > s.config.Timeout || st.conn == nil && !st.lobbyAlive {
			s.battle.SendAway(st.member)
		}
		return false
	}
	s.disconnect(st, unseatedGoodbye, now)
	s.battle.Unseat(st.member, st.how)
	if s.battle.Result() == nil { // or else the lobby keeps the result for it
		s.sponsor.notify(s, notice{seat: st.id})
	}
	s.log.Info().Uint32("client", uint32(st.id.Client)).Msg("member " + st.how.String())
	return true
}

var unseatedGoodbye = wire.Goodbye{Reason: wire.ReasonUnseated, Detail: "you are no longer in the battle"}

// flush reports whether the seat is being sent a roster.
func (s *scene) flush(st *seat) (bursting bool) {
	conn := st.conn
	if conn == nil {
		return false
	}
	for messages := st.member.TakeMessages(); len(messages) > 0; {
		var message wire.Message
		message, messages = s.packer.Next(messages)
		s.send(conn, netcode.Events, message)
	}
	for conn.Backlog(netcode.Bulk) < bulkLookaheadBytes {
		visuals, burst := st.member.TakeVisuals()
		if visuals == nil {
			break
		}
		st.bursting = st.bursting || burst
		s.send(conn, netcode.Bulk, visuals)
	}
	now := time.Now()
	s.deliverLetters(st, now)
	st.member.RankFeed()
	bursting = st.bursting
	conn.SetBurst(bursting)
	conn.FlushInto(&s.convoy, now)

	backlog := conn.Backlog(netcode.Events)
	if backlog == 0 {
		st.drainedAt, st.behind = now, false
		st.bursting = st.bursting && conn.Backlog(netcode.Bulk) > 0
	}
	st.behind = st.behind || backlog > behindBacklogBytes || now.Sub(st.drainedAt) > behindAfter
	st.member.SetBehind(st.behind)
	return bursting
}
