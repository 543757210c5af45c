package scene

import (
	"time"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
)

// flush reports whether the seat is being sent a roster.
func (s *Scene) flush(st *seat) (bursting bool) {
	conn := st.conn
	if conn == nil {
		return false
	}
	for messages := st.member.TakeMessages(); len(messages) > 0; {
		var message wire.Message
		message, messages = s.packer.Next(messages)
		s.Send(conn, netcode.Events, message)
	}
	for conn.Backlog(netcode.Bulk) < bulkLookaheadBytes {
		visuals, burst := st.member.TakeVisuals()
		if visuals == nil {
			break
		}
		st.bursting = st.bursting || burst
		s.Send(conn, netcode.Bulk, visuals)
	}
	now := time.Now()
	s.deliverModMessages(st, now)
	st.member.RankStreams()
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
