package server

import (
	"time"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/post"
)

func (s *scene) sendLetter(from *seat, m *wire.ModMessage) {
	agents, known := from.member.IDsOf(m.Agents)
	if !known {
		from.member.Tell(&wire.Undelivered{Channel: m.Channel, Player: m.Player, Reason: wire.ReasonNoSuchAgent})
		return
	}
	var receivers []*post.Box
	for _, st := range s.seats {
		if post.Addresses(m, st.id.Client, from.id.Client, s.battle.Host()) {
			receivers = append(receivers, st.box)
		}
	}
	for _, complaint := range from.box.Send(time.Now(), &post.Letter{Message: *m, Agents: agents}, receivers) {
		from.member.Tell(complaint)
	}
}

// convert fails while the receiver has yet to hear of agents that the letter may name.
func (st *seat) convert(letter *post.Letter) (_ *wire.ModMessage, ok bool) {
	message := letter.Message
	message.Agents, ok = st.member.IndicesOf(letter.Agents)
	return &message, ok
}

// deliverLetters follows the tick's events on the same stream, so that a message never overtakes what led to it.
func (s *scene) deliverLetters(st *seat, now time.Time) {
	for letter := st.box.Peek(); letter != nil && !st.behind; letter = st.box.Peek() {
		message, ok := st.convert(letter)
		if !ok || !st.letterBytes.AllowN(now, message.SizeBytes()) {
			break
		}
		s.send(st.conn, netcode.Events, message)
		st.box.Pop()
	}
	for _, letter := range st.box.TakeUnreliable() {
		if message, ok := st.convert(letter); ok {
			s.send(st.conn, netcode.Unreliable, message)
		}
	}
}
