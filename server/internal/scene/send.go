package scene

import (
	"bytes"
	"time"

	"github.com/battlesync/battlesync/internal/journal"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
)

// flush reports whether the seat is being sent a roster.
func (s *Scene) flush(st *seat) (bursting bool) {
	conn := st.conn
	if conn == nil {
		return false
	}
	st.sendHeld(s.keeper)
	for messages := st.member.TakeMessages(); len(messages) > 0; {
		var message wire.Message
		message, messages = s.packer.Next(messages)
		s.tell(st, message)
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
		st.bursting = st.bursting && conn.Backlog(netcode.Bulk)+len(st.held) > 0
	}
	st.behind = st.behind || backlog > behindBacklogBytes || now.Sub(st.drainedAt) > behindAfter
	st.member.SetBehind(st.behind)
	return bursting
}

type heldEvent struct {
	behind journal.Position
	data   []byte
}

// tell sends an event once the journal has what led to it.
func (s *Scene) tell(st *seat, message wire.Message) {
	if behind := s.keeper.heldBehind(); behind == 0 {
		s.Send(st.conn, netcode.Events, message)
	} else if data := s.Encode(message); data != nil {
		st.held = append(st.held, heldEvent{behind, bytes.Clone(data)})
	}
}

// sendHeld sends those that a keeper releases. With nil, that is all.
func (st *seat) sendHeld(k *keeper) {
	for len(st.held) > 0 && k.releases(st.held[0].behind) {
		st.conn.Send(netcode.Events, st.held[0].data)
		st.held = st.held[1:]
	}
	if len(st.held) == 0 {
		st.held = nil
	}
}

func (s *Scene) releaseHeld() {
	for _, st := range s.seats {
		if !s.isFenced {
			st.sendHeld(s.keeper)
		}
	}
}
