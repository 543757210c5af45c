package scene

import (
	"cmp"
	"time"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/modmsg"
)

func (s *Scene) sendModMessage(from *seat, m *wire.ModMessage) {
	agents, known := from.member.IDsOf(m.Agents)
	if !known {
		from.member.Tell(m.Undelivered(m.Player, wire.ReasonNoSuchAgent))
		return
	}
	var receivers []*modmsg.Inbox
	for _, st := range s.seats {
		if modmsg.Addresses(m, st.ID.Client, from.ID.Client, s.battle.Host()) {
			receivers = append(receivers, st.inbox)
		}
	}
	for _, complaint := range from.inbox.Send(time.Now(), &modmsg.Routed{Message: *m, Agents: agents}, receivers) {
		from.member.Tell(complaint)
	}
}

// convert fails while the receiver has yet to hear of agents that the mod message may name.
func (st *seat) convert(routed *modmsg.Routed) (_ *wire.ModMessage, ok bool) {
	message := routed.Message
	message.Agents, ok = st.member.IndicesOf(routed.Agents)
	return &message, ok
}

// allowance paces bytes. Anything fits while it is not in debt, so it needs no burst as large as the largest message.
type allowance struct{ paidAt time.Time }

func (a *allowance) open(now time.Time) bool { return !a.paidAt.After(now) }

func (a *allowance) spend(now time.Time, bytes int, bytesPerS float64) {
	if earliest := now.Add(-modMessageBurst); a.paidAt.Before(earliest) {
		a.paidAt = earliest
	}
	a.paidAt = a.paidAt.Add(time.Duration(float64(bytes) / bytesPerS * float64(time.Second)))
}

// deliverModMessages follows the tick's events on the same stream, so that a message never overtakes what led to it.
func (s *Scene) deliverModMessages(st *seat, now time.Time) {
	const bytesPerKilobit = 125
	share := modMessageShare
	if st.member.Streams().Movement.Squeezed() {
		share = squeezedModMessageShare
	}
	bytesPerS := share * bytesPerKilobit * float64(cmp.Or(s.settings.Budget(), DefaultBudgetKbps))
	for !st.behind && st.reliableModMessages.open(now) {
		routed := st.inbox.Peek()
		if routed == nil {
			break
		}
		message, ok := st.convert(routed)
		if !ok {
			break
		}
		st.reliableModMessages.spend(now, message.SizeBytes(), bytesPerS)
		s.tell(st, message)
		st.inbox.Pop()
	}
	for _, routed := range st.inbox.TakeUnreliable() {
		if message, ok := st.convert(routed); ok && st.unreliableModMessages.open(now) {
			st.unreliableModMessages.spend(now, message.SizeBytes(), bytesPerS)
			s.Send(st.conn, netcode.Unreliable, message)
		}
	}
}
