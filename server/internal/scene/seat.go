package scene

import (
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/loop"
	"github.com/battlesync/battlesync/server/internal/modmsg"
	"github.com/battlesync/battlesync/server/internal/stats"
)

// seat ties a member of a battle to its connection.
type seat struct {
	PlannedSeat
	booking *booking
	member  *battle.Member
	conn    *netcode.Conn // nil while the player has none here
	// deadline is when the seat is lost, unless the player is viewing by then.
	deadline time.Time
	// loadBy is not put off by connecting again.
	loadBy time.Time
	// lostAt is when it last stopped viewing.
	lostAt time.Time
	gauge  stats.Gauge
	game   stats.GameGauge
	// leaving is set by its goodbye, or by the plan.
	leaving bool

	// held are events that wait for the journal.
	held []heldEvent

	drainedAt time.Time // when no events were last waiting to be sent
	behind    bool
	bursting  bool
	unread    bool // its share of the last tick did not cover its messages

	olderCommands                              bool
	inbox                                      *modmsg.Inbox
	requests, subscriptions                    *rate.Limiter
	reliableModMessages, unreliableModMessages allowance
}

func newSeat(planned PlannedSeat, booked *booking, member *battle.Member, deadline time.Time) *seat {
	return &seat{
		PlannedSeat: planned, booking: booked, member: member, deadline: deadline, inbox: modmsg.NewInbox(planned.ID.Client, func() {}),
		requests: rate.NewLimiter(requestsPerS, requestBurst), subscriptions: rate.NewLimiter(subscriptionsPerS, subscriptionBurst),
	}
}

func (s *Scene) connect(arrived arrival, now time.Time) {
	st := s.find(arrived.seat)
	if st == nil {
		s.dismiss(arrived.conn, wire.Goodbye{Reason: wire.ReasonBadTicket, Detail: "the seat has been given up"})
		return
	}
	s.disconnect(st, Replaced, now)
	s.battle.Link(st.member)
	if st.loadBy.IsZero() {
		st.loadBy = now.Add(s.settings.LoadLimit)
	}
	st.conn, st.deadline, st.drainedAt, st.behind = arrived.conn, st.loadBy, now, false
	st.conn.LimitMessages(wire.MaxSceneMessageBytes)
	st.conn.SetTick(s.settings.Tick())
	st.conn.SetBudget(s.settings.Budget())
	st.conn.SetStateStream(st.member.Streams())
	st.inbox.Reconnect(arrived.hello.NextModMessage)
	admitted := &wire.Admitted{
		ModMessages: st.inbox.Sent(),
		TickRateHz:  uint8(s.settings.TickRateHz), BudgetKbps: uint32(s.settings.Budget()), Entered: st.member.Entered(),
		ResetToken: st.conn.ResetToken(), Tick: uint32(s.now()), ClockMicros: st.conn.Clock(s.tickStart(s.ticks)).Microseconds(),
	}
	st.olderCommands = !slices.Contains(arrived.hello.Capabilities, wire.BattleDataCapability)
	if st.olderCommands {
		st.showData(s.data.Snapshot())
	} else {
		admitted.Data = s.data.Snapshot()
	}
	s.Send(st.conn, netcode.Events, admitted)
}

// disconnect closes a seat's connection, if it has one, and starts its grace period.
func (s *Scene) disconnect(st *seat, goodbye wire.Goodbye, now time.Time) {
	if st.conn == nil {
		return
	}
	if st.member.Viewing() {
		st.lostAt = now
	}
	s.dismiss(st.conn, goodbye)
	s.battle.Unlink(st.member)
	st.conn, st.held, st.deadline = nil, nil, now.Add(s.settings.Grace)
}

// checkPresence unseats a member that has gone, and reports whether it did.
func (s *Scene) checkPresence(st *seat, now time.Time) (gone bool) {
	if st.conn != nil && st.conn.Err() != nil && !st.unread { // what it sent before its goodbye still counts
		if loop.Departure(st.conn.Err()) == wire.Left {
			st.leaving = true
		} else {
			s.log.Info().Uint32("client", uint32(st.ID.Client)).Str("cause", st.conn.Err().Error()).Msg("member lost its connection")
			s.disconnect(st, unseatedGoodbye, now)
		}
	}
	how := wire.Left
	switch {
	case st.leaving:
	case st.member.Viewing():
		return false
	case now.After(st.deadline):
		how = wire.Dropped
	case now.Before(s.returnsDueBy):
		return false
	case s.battle.Alone(): // nobody could take over, and only its own game knows where its agents are
		return false
	default:
		// While the lobby hears from the player, it has a moment to reopen this one link unnoticed.
		if st.member.Entered() && now.Sub(st.lostAt) > s.settings.Timeout || st.conn == nil && !st.LobbyAlive {
			s.battle.SendAway(st.member)
		}
		return false
	}
	s.disconnect(st, unseatedGoodbye, now)
	s.battle.Unseat(st.member, how)
	st.booking.vacated.Store(true)
	if s.battle.Result() == nil { // or else the lobby keeps the result for it
		s.owner.SeatVacated(s, st.ID)
	}
	s.log.Info().Uint32("client", uint32(st.ID.Client)).Msg("member " + how.String())
	return true
}

var unseatedGoodbye = wire.Goodbye{Reason: wire.ReasonUnseated, Detail: "you are no longer in the battle"}
