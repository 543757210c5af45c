package scene

import (
	"errors"
	"time"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/stance"
	"github.com/battlesync/battlesync/netcode/wire"
)

func (s *Scene) readMovement(st *seat) {
	if st.conn == nil {
		return
	}
	st.conn.Receive(func(frame []byte, _ time.Time) bool {
		st.game.Observe(frame)
		acknowledge, err := s.battle.HandleFrame(st.member, frame)
		if errors.Is(err, stance.ErrMalformed) {
			s.Stats.CountDrop("malformed_stances", st.ID.Client, err)
		} else if err != nil {
			s.Stats.CountDrop("malformed_movement", st.ID.Client, err)
		}
		return acknowledge
	})
}

func (s *Scene) readMessages(st *seat) {
	if st.conn == nil {
		return
	}
	s.LogFault(st.conn, st.ID.Client)
	wasViewing := st.member.Viewing()
	st.unread = false
	for _, stream := range [...]netcode.Stream{netcode.Events, netcode.Bulk} {
		more := s.readStream(st, stream)
		st.unread = st.unread || more
	}
	s.ReadUnreliable(st.conn, st.ID.Client, func(m *wire.ModMessage) { s.sendModMessage(st, m) })
	if st.member.Viewing() && !wasViewing {
		st.bursting, st.loadBy = true, time.Time{}
		if s.Place == nil && st.Member.Side != wire.NoSide {
			s.playerIDs[st.ID.Client] = st.Player
		}
	}
}

// readStream reports whether it stopped at the seat's share of the tick.
func (s *Scene) readStream(st *seat, stream netcode.Stream) (more bool) {
	began := time.Now()
	for count, bytes := 0, 0; count < messagesPerTick && bytes < bytesPerTick; count++ {
		data, ok := st.conn.NextMessage(stream)
		if !ok {
			return false
		}
		bytes += len(data)
		s.handle(st, data)
		if time.Since(began) > timePerTick {
			break
		}
	}
	return true
}

func (s *Scene) handle(st *seat, data []byte) {
	message, refusal := s.Decode(data, st.ID.Client)
	if refusal != nil {
		st.member.Tell(refusal)
	} else if routed, ok := message.(*wire.ModMessage); ok {
		s.sendModMessage(st, routed)
	} else if message != nil && !s.answer(st, message) {
		if err := s.battle.Handle(st.member, message, data); err != nil {
			s.Stats.CountDrop("unexpected_message", st.ID.Client, err)
		}
	}
}
