package campaign

import (
	"time"

	"github.com/battlesync/battlesync/netcode/wire"
)

// What a driver needs whose scenes run on other machines, where they may not start.

// checkCapacity comes before anything is changed for a new scene.
func (c *Campaign) checkCapacity(forBattle bool) *wire.Reply {
	if c.WhyFull != nil {
		if why := c.WhyFull(forBattle); why != "" {
			return no(wire.ReasonNoCapacity, "%s", why)
		}
	}
	return nil
}

// Withhold takes a seat back, and refuses the request that its Invite was to answer.
func (c *Campaign) Withhold(now time.Time, invite Invite, why string) {
	c.now = now
	if p := c.players[invite.Seat.Client]; p != nil {
		c.answer(p, invite.Ticket.Request, no(wire.ReasonNoCapacity, "%s", why))
		if p.seat == invite.Seat {
			c.unseat(p)
		}
	}
}

// AnswerLate answers for an Invite whose seat has gone since: with the battle's outcome, if there is one.
func (c *Campaign) AnswerLate(invite Invite) {
	switch p := c.players[invite.Seat.Client]; {
	case p == nil:
	case p.outcome != nil && p.outcome.Ticket.Battle == invite.Seat.Battle && invite.Again:
		c.answer(p, invite.Ticket.Request, new(*p.outcome))
	default:
		c.answer(p, invite.Ticket.Request, no(wire.ReasonUnseated, "you are no longer in that battle or place"))
	}
}
