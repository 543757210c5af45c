package bench

import (
	"slices"

	"github.com/battlesync/battlesync/client"
)

// claim is a bot's bid to work a prop, as that bot knows it. It stands from fromS until it is over at toS.
type claim struct {
	by               *bot
	worker           *soldier
	fromS, wonS, toS float64
	won, over        bool
	// taken is the server's word that somebody else was first.
	taken *client.Refused
}

func (b *bot) work(s *soldier, p *prop) {
	c := &claim{by: b, worker: s, fromS: b.fight.nowS}
	p.claims, b.viewOf(p).claim = append(p.claims, c), c
	b.fight.fail(b.game.Work(s.index, p.ID))
}

func (b *bot) stopWork(p *prop) {
	b.endClaim(b.viewOf(p))
	b.fight.fail(b.game.StopWork(p.ID))
}

func (b *bot) endClaim(view *propView) {
	if c := view.claim; c != nil {
		c.over, c.toS, view.claim = true, b.fight.nowS, nil
	}
}

// followClaim takes news of a prop as news of the bot's claim to it.
func (b *bot) followClaim(view *propView) {
	switch c, works := view.claim, view.Worked && view.Owner == b.client.ID(); {
	case c == nil:
	case works && !c.won:
		c.won, c.wonS = true, b.fight.nowS
		b.fight.tally.deeds[workWon]++
	case !works && c.won:
		b.endClaim(view)
	}
}

// judgeClaims counts a lost claim as a false refusal unless another player's won. It reports whether no two won at once.
func (f *fight) judgeClaims() (oneWinnerEach bool) {
	oneWinnerEach = true
	lagS := f.inFlight().Seconds()
	for _, p := range f.props {
		for _, c := range p.claims {
			beaten, shared := false, false
			for _, rival := range p.claims {
				if rival.by == c.by {
					continue
				}
				untilS := f.endOf(rival)
				unsure := rival.by.absentBetween(rival.fromS, untilS+lagS) // its word, or the server's, may have been lost
				beaten = beaten || rival.fromS <= c.toS && (rival.won && untilS+lagS >= c.fromS || unsure)
				shared = shared || c.won && rival.won && !unsure && min(untilS, f.endOf(c))-max(rival.wonS, c.wonS) > lagS
			}
			if c.taken != nil && !beaten {
				f.noteFalseRefusal(c.worker, *c.taken)
			}
			if (shared || !c.won && !c.over) && !c.by.absentBetween(c.fromS, f.endOf(c)+lagS) {
				oneWinnerEach = false
			}
		}
	}
	return oneWinnerEach
}

func (f *fight) endOf(c *claim) float64 {
	if c.over {
		return c.toS
	}
	return f.nowS
}

// isRightlyHeld wants a prop with the player whose claim stands, and otherwise with its keeper.
func (p *prop) isRightlyHeld(worked bool) bool {
	standing := slices.IndexFunc(p.claims, func(c *claim) bool { return c.won && !c.over && !c.by.left })
	switch {
	case standing >= 0:
		return worked && p.owner() == p.claims[standing].by && !p.claims[standing].worker.gone
	case worked: // by a cheat, which the referee judges, or by a claim whose answer a break has lost
		return p.tool || len(p.owner().windows) > 0
	}
	return p.owner() == p.keeper || p.keeper.left
}
