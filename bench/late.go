package bench

import (
	"slices"

	"github.com/battlesync/battlesync/client"
)

// lateRefusal is the server's word that somebody was gone. It is judged at the end, when all verdicts have been heard.
type lateRefusal struct {
	client.Refused
	to *bot
	// What was refused began at beganS, and the refusal came at heardS.
	beganS, heardS float64
	agent, victim  *soldier // either may be nil
	target         *prop    // in place of a victim
}

func (f *fight) judgeLateRefusals() {
	for _, r := range f.lateRefusals {
		switch {
		case !r.agent.wasGoneBy(r.heardS) && !r.victim.wasGoneBy(r.heardS) && !r.target.wasBrokenBy(r.heardS) && !r.hadChangedHands():
			f.noteFalseRefusal(r.agent, r.Refused)
		case r.Subject == client.OfHit:
			f.tally.lateHits++
		}
	}
}

// wasGoneBy is by the bots' own record: they had sent the claims that felled it, or had taken it off the field.
func (s *soldier) wasGoneBy(atS float64) bool {
	if s == nil {
		return false
	}
	if s.fell() {
		return s.lastStruckS <= atS
	}
	return s.gone && !s.toldFallen && (s.goneAtS <= atS || s.party.player.hadLeftBy(atS))
}

// hadLeftBy dates the end of a leaver's party. Viewers who are behind hear of it only after their verdicts.
func (b *bot) hadLeftBy(atS float64) bool {
	return b != nil && b.left && b.windows[len(b.windows)-1].fromS <= atS
}

func (p *prop) wasBrokenBy(atS float64) bool {
	return p != nil && (p.Health == 0 || p.healthUnsure) && p.lastStruckS <= atS
}

// hadChangedHands reports whether the sender had lost the agent to another, and did not know yet. That news comes before the refusal.
func (r *lateRefusal) hadChangedHands() bool {
	return slices.ContainsFunc(r.to.losses, func(l loss) bool { return l.soldier == r.agent && r.beganS <= l.heardS && l.heardS <= r.heardS })
}

// loss is a bot's hearing that an agent is no longer its own.
type loss struct {
	soldier *soldier
	heardS  float64
}
