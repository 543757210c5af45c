package campaign

import (
	"cmp"
	"slices"

	"github.com/battlesync/battlesync/netcode/wire"
)

// trade is what is on the table of a dialog. Its arrays are in the order of the encounter's players.
type trade struct {
	offer    wire.OfferID // 0 before the first
	by       wire.ClientID
	gives    [2][]byte
	accepted [2]bool
}

// checkNotConcluding refuses to change or end a dialog whose trade is on its way to the disk.
func (e *encounter) checkNotConcluding() *wire.Reply {
	if e.isConcluding() {
		return no(wire.ReasonBusy, "both of you have accepted, and the trade is being saved")
	}
	return nil
}

func (e *encounter) isConcluding() bool {
	return e != nil && e.trade != nil && e.trade.accepted == [2]bool{true, true}
}

func (c *Campaign) approach(p *player, m *wire.Approach) wire.Message {
	other, refusal := c.checkApproach(p, m.Player)
	if refusal != nil {
		return refusal
	}
	e := c.newEncounter(p, m.Request, wire.Meeting{Location: m.Location, Terrain: m.Terrain}, c.DialogTimeout)
	e.trade = &trade{}
	c.addTo(e, other, 0, wire.NoSide)
	c.publishEncounter(e)
	introduce := func(p *player) *wire.Dialog {
		return &wire.Dialog{ID: e.id, With: p.id, Name: p.name, Character: p.profile.Character, Location: e.Location, Options: []string{wire.OptionTrade, wire.OptionBattle}}
	}
	c.tell(other, introduce(p))
	return introduce(other)
}

// dialogOf returns a player's dialog, and its place in it.
func dialogOf(p *player) (e *encounter, me int, refusal *wire.Reply) {
	e = p.encounter
	if e == nil || e.trade == nil {
		return nil, 0, no(wire.ReasonNoSuchEncounter, "you are in no dialog with another player")
	}
	return e, slices.Index(e.players, p), nil
}

func (t *trade) termsFor(me int) *wire.Terms {
	return &wire.Terms{Offer: t.offer, By: t.by, Give: t.gives[me], Get: t.gives[1-me], YouAccepted: t.accepted[me], TheyAccepted: t.accepted[1-me]}
}

func (c *Campaign) offer(p *player, m *wire.Offer) wire.Message {
	e, me, refusal := dialogOf(p)
	refusal = cmp.Or(refusal, e.checkNotConcluding(), c.charge(p, &offering))
	if refusal != nil {
		return refusal
	}
	c.lastOffer++
	*e.trade = trade{offer: c.lastOffer, by: p.id}
	e.trade.gives[me], e.trade.gives[1-me] = m.Give, m.Get
	e.expires = c.now.Add(c.DialogTimeout)
	c.tell(e.players[1-me], e.trade.termsFor(1-me))
	return e.trade.termsFor(me)
}

func (c *Campaign) acceptOffer(p *player, m *wire.AcceptOffer) wire.Message {
	e, me, refusal := dialogOf(p)
	if refusal != nil {
		return refusal
	}
	t, other := e.trade, e.players[1-me]
	if t.offer == 0 || t.offer != m.Offer {
		return no(wire.ReasonTermsChanged, "offer %d is not the one on the table", m.Offer)
	}
	if t.accepted[me] {
		return done()
	}
	if refusal := cmp.Or(c.checkReceipts(p), c.checkReceipts(other)); refusal != nil {
		return refusal
	}
	t.accepted[me] = true
	e.expires = c.now.Add(c.DialogTimeout)
	if !t.accepted[1-me] {
		c.tell(other, t.termsFor(1-me))
		return done()
	}
	c.conclude(e, c.answerLater(p, m.Request))
	return nil
}

// conclude commits both receipts at once. The trade counts even if a break ends the dialog meanwhile.
func (c *Campaign) conclude(e *encounter, answer func(wire.Message)) {
	var receipts []*receipt
	serial, gives := c.nextSerial(), e.trade.gives
	for i, trader := range e.players {
		record := receiptRecord{Serial: serial, Lobby: e.lobby.Code, With: e.players[1-i].profile.id, Gave: gives[i], Got: gives[1-i]}
		receipts = append(receipts, &receipt{receiptRecord: record, player: trader.profile.id})
	}
	c.issue(receipts, nil, func(failure *Failure) {
		reply, ending := done(), wire.ReasonTraded
		if failure != nil {
			reply = failure.refusal("the trade")
			ending = reply.Reason
		}
		if c.encounters[e.id] == e {
			c.endEncounter(e, wire.EncounterEnded{Reason: ending})
		}
		answer(reply)
	})
}

// attack turns a dialog into a battle. The defender is not asked: it takes its seat with a Rejoin, or forfeits.
func (c *Campaign) attack(e *encounter, attacker *player, request wire.Request) {
	defender := e.players[1-slices.Index(e.players, attacker)]
	s := c.openBattle(e.lobby, e.Meeting, nil)
	e.players = []*player{attacker}
	c.release(e, defender, wire.EncounterEnded{Reason: wire.ReasonAttacked, Battle: s.id})
	c.endEncounter(e, wire.EncounterEnded{Reason: wire.ReasonStarted, Battle: s.id})
	c.seat(attacker, request, s, wire.Attackers)
	c.seat(defender, 0, s, wire.Defenders)
}
