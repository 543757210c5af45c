package scene

import (
	"cmp"
	"time"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/post"
)

func (s *Scene) sendLetter(from *seat, m *wire.ModMessage) {
	agents, known := from.member.IDsOf(m.Agents)
	if !known {
		from.member.Tell(&wire.Undelivered{Channel: m.Channel, Player: m.Player, Reason: wire.ReasonNoSuchAgent})
		return
	}
	var receivers []*post.Box
	for _, st := range s.seats {
		if post.Addresses(m, st.ID.Client, from.ID.Client, s.battle.Host()) {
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

// allowance paces bytes. Anything fits while it is not in debt, so it needs no burst as large as the largest message.
type allowance struct{ paidAt time.Time }

func (a *allowance) open(now time.Time) bool { return !a.paidAt.After(now) }

func (a *allowance) spend(now time.Time, bytes int, bytesPerS float64) {
	if earliest := now.Add(-letterBurst); a.paidAt.Before(earliest) {
		a.paidAt = earliest
	}
	a.paidAt = a.paidAt.Add(time.Duration(float64(bytes) / bytesPerS * float64(time.Second)))
}

// deliverLetters follows the tick's events on the same stream, so that a message never overtakes what led to it.
func (s *Scene) deliverLetters(st *seat, now time.Time) {
	const bytesPerKilobit = 125
	share := letterShare
	if st.member.Feed().Movement.Squeezed() {
		share = squeezedLetterShare
	}
	bytesPerS := share * bytesPerKilobit * float64(cmp.Or(s.settings.Budget(), DefaultBudgetKbps))
	for !st.behind && st.reliableLetters.open(now) {
		letter := st.box.Peek()
		if letter == nil {
			break
		}
		message, ok := st.convert(letter)
		if !ok {
			break
		}
		st.reliableLetters.spend(now, message.SizeBytes(), bytesPerS)
		s.Send(st.conn, netcode.Events, message)
		st.box.Pop()
	}
	for _, letter := range st.box.TakeUnreliable() {
		if message, ok := st.convert(letter); ok && st.unreliableLetters.open(now) {
			st.unreliableLetters.spend(now, message.SizeBytes(), bytesPerS)
			s.Send(st.conn, netcode.Unreliable, message)
		}
	}
}
