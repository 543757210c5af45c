package server

import (
	"time"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
)

// seat ties a member of a battle to its connection.
type seat struct {
	id        seatID
	member    *battle.Member
	conn      *netcode.Conn // nil until the player connects
	connectBy time.Time

	leaving bool // by the lobby's word
	how     wire.Presence

	drainedAt time.Time // when no events were last waiting to be sent
	behind    bool
	bursting  bool
}

func (s *scene) connect(o connectOrder) {
	st := s.find(o.id)
	// Until a player has entered, a second connection is its handshake tried again.
	if st == nil || st.member.Entered() {
		s.dismiss(o.conn, wire.Goodbye{Reason: wire.ReasonBadTicket, Detail: "the ticket has been used"})
		return
	}
	if st.conn != nil {
		st.conn.Abandon()
		st.member.Reintroduce()
	}
	st.conn, st.drainedAt = o.conn, time.Now()
	st.conn.LimitMessages(wire.MaxSceneMessageBytes)
	st.conn.SetBudget(s.config.BudgetKbps)
	st.conn.SetFeed(st.member.Movement())
	s.send(st.conn, netcode.Events, &wire.Admitted{
		TickRateHz: uint8(s.config.TickRateHz), BudgetKbps: uint32(s.config.BudgetKbps),
		Tick: uint32(s.now()), ClockMicros: st.conn.Clock(s.tickStart(s.ticks)).Microseconds(),
	})
}

func (s *scene) readMovement(st *seat) {
	if st.conn == nil {
		return
	}
	st.conn.Receive(func(frame []byte, _ time.Time) bool {
		acknowledge, err := s.battle.HandleMovement(st.member, frame)
		if err != nil {
			s.stats.drop("malformed_movement", st.id.Client, err)
		}
		return acknowledge
	})
}

func (s *scene) readMessages(st *seat) {
	if st.conn == nil {
		return
	}
	hadEntered := st.member.Entered()
	for _, stream := range [...]netcode.Stream{netcode.Events, netcode.Bulk} {
		for count, bytes := 0, 0; count < sceneMessagesPerTick && bytes < sceneBytesPerTick; count++ {
			data, ok := st.conn.NextMessage(stream)
			if !ok {
				break
			}
			bytes += len(data)
			if message := s.decode(data, st.id.Client); message != nil {
				if err := s.battle.Handle(st.member, message); err != nil {
					s.stats.drop("unexpected_message", st.id.Client, err)
				}
			}
		}
	}
	st.bursting = st.bursting || st.member.Entered() && !hadEntered
}

// checkPresence unseats a member that has gone, and reports whether it did.
func (s *scene) checkPresence(st *seat, now time.Time) (gone bool) {
	switch {
	case st.conn != nil && st.conn.Err() != nil:
		st.how = departure(st.conn.Err())
	case st.leaving:
	case st.conn == nil && now.After(st.connectBy):
		st.how = wire.Dropped
	default:
		return false
	}
	s.battle.Unseat(st.member, st.how)
	s.notices.post(notice{st.id})
	if st.conn != nil {
		s.dismiss(st.conn, wire.Goodbye{Reason: wire.ReasonUnseated, Detail: "you have left the battle"})
	}
	s.log.Info().Uint32("client", uint32(st.id.Client)).Msg("member " + st.how.String())
	return true
}

func (s *scene) queueEvents(st *seat) {
	if st.conn == nil {
		return
	}
	for _, message := range st.member.TakeMessages() {
		s.send(st.conn, netcode.Events, message)
	}
}

func (s *scene) flush(st *seat) {
	conn := st.conn
	if conn == nil {
		return
	}
	s.queueEvents(st)
	for conn.Backlog(netcode.Bulk) < bulkLookaheadBytes {
		visuals, burst := st.member.TakeVisuals()
		if visuals == nil {
			break
		}
		st.bursting = st.bursting || burst
		s.send(conn, netcode.Bulk, visuals)
	}
	now := time.Now()
	conn.SetBurst(st.bursting)
	conn.Flush(now)

	backlog := conn.Backlog(netcode.Events)
	if backlog == 0 {
		st.drainedAt, st.behind = now, false
		st.bursting = st.bursting && conn.Backlog(netcode.Bulk) > 0
	}
	st.behind = st.behind || backlog > behindBacklogBytes || now.Sub(st.drainedAt) > behindAfter
	st.member.SetBehind(st.behind)
}
