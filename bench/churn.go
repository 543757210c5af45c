package bench

import (
	"slices"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/standin"
	"github.com/battlesync/battlesync/netcode/netsim"
)

const (
	churnEveryS = 3
	// An outage outlasts the timeout by enough for troops to change hands.
	shortestOutageS, longestOutageS = 6.5, 9
	// settleS is how long after a break or a change of owner the picture is not measured.
	settleS = 2
)

// churn has the host drop first, the owner of the NPC party next, and the new host leave. After that, anybody drops or leaves.
type churn struct{ turns int }

// absences is a bot's part of it.
type absences struct {
	// windows each last from when its link was cut, or it left, until it had caught up. The last may be open.
	windows []window
	mendAtS float64 // while its link is cut
	broken  bool    // by its client's word
	// awaitsBreak is set from when the server is killed until its client has noticed.
	awaitsBreak bool
	left        bool
	tenures     map[*party]uint32
}

type window struct {
	fromS, toS float64
	open       bool
}

func (w window) lastsUntil(atS float64) bool { return w.open || atS <= w.toS }

func (f *fight) stir() {
	c := &f.churn
	if f.nowS-f.fightBeganS < 1+churnEveryS*float64(c.turns) {
		return
	}
	c.turns++
	honest := f.bots[:len(f.bots)-f.options.Cheaters]
	b, leaves := honest[f.random.IntN(len(honest))], f.random.IntN(3) == 0
	switch c.turns {
	case 1, 2:
		b, leaves = f.bots[c.turns-1], false
	case 3:
		b, leaves = honest[2%len(honest)], true
	}
	if b.left || b.disturbed() {
		return
	}
	b.windows = append(b.windows, window{fromS: f.nowS, open: true})
	if leaves && slices.ContainsFunc(f.bots, func(ally *bot) bool { return ally != b && ally.side == b.side && !ally.left }) {
		b.leave()
		return
	}
	f.tally.drops++
	b.mendAtS = f.nowS + standin.Between(f.random, shortestOutageS, longestOutageS)
	b.socket.SetLinks(netsim.Link{Loss: 1}, netsim.Link{Loss: 1})
}

func (b *bot) leave() {
	b.left = true
	b.fight.tally.playersLeft++
	for _, position := range b.ledger.claims {
		b.fight.doubtHealth(&b.ledger.sent[position])
	}
	for _, p := range b.fight.props {
		p.letGo(b)
	}
	go b.client.Close() // the fight's own Close waits for it
}

func (b *bot) mendLink() {
	f := b.fight
	switch last := len(b.windows) - 1; {
	case last < 0 || b.left:
	case b.mendAtS > 0 && f.nowS >= b.mendAtS:
		b.mendAtS = 0
		b.socket.SetLinks(f.options.link(), f.options.downlink())
	case b.mendAtS == 0 && !b.broken && !b.awaitsBreak && b.windows[last].open:
		b.windows[last].toS, b.windows[last].open = f.nowS, false
	}
}

func (b *bot) absentAt(atS float64) bool { return b.absentBetween(atS, atS) }

func (b *bot) absentBetween(fromS, toS float64) bool {
	return slices.ContainsFunc(b.windows, func(w window) bool { return toS >= w.fromS && w.lastsUntil(fromS) })
}

// disturbed reports whether the bot is away, or only just back.
func (b *bot) disturbed() bool { return b.absentAt(b.fight.nowS) || b.absentAt(b.fight.nowS-settleS) }

func (b *bot) onParty(news client.Party) {
	f, p := b.fight, b.fight.lord
	if news.Player != 0 {
		seat := slices.IndexFunc(f.bots, func(player *bot) bool { return player.client.ID() == news.Player })
		if seat < 0 {
			return
		}
		p = f.bots[seat].party
	}
	b.tenures[p], p.tenure = news.Tenure, max(p.tenure, news.Tenure)
	if p == f.lord && news.Owner == b.client.ID() && news.Tenure == p.tenure {
		p.id, p.owner = news.ID, b
	}
}

func (b *bot) acquire(e client.Acquired) {
	s := b.game.Bodies[e.Agent]
	if s == nil { // a visitor's, which is left to stand
		return
	}
	b.watched = slices.DeleteFunc(b.watched, func(seen *sighting) bool { return seen.soldier == s })
	b.fight.tally.handovers++
	if b.tenures[s.party] < s.party.tenure { // it has passed on again, and another bot knew first
		return
	}
	if told, alive := b.game.Agent(e.Agent); alive {
		b.inheritKit(s, told)
		if !told.Mounted {
			b.unhorse(s)
		}
	}
	s.owner, s.index, s.fielded, s.steadyAtS = b, e.Agent, true, b.fight.nowS+settleS
	if shown, alive := b.game.Sample(e.Agent, b.fight.now); alive && len(s.orders.legs) > 0 {
		s.deck, s.onDeck = b.fight.propWith(shown.Deck), shown.OnDeck
	}
	s.Pose.Position = e.Pose.Position
	if !slices.Contains(b.soldiers, s) {
		b.soldiers = append(b.soldiers, s)
	}
}
