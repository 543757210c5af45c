package roam

import (
	"context"
	"slices"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/netcode/wire"
)

// bargain is an offer, as the bot that made it meant it.
type bargain struct {
	id        client.OfferID
	by, to    *bot
	give, get goods
}

func otherOf(pair []*bot, b *bot) *bot { return without(pair, b)[0] }

// meet opens a dialog between a pair. If both approach, one of them finds itself busy.
func (l *lobby) meet(pair, approaching []*bot) error {
	var told *dispatch
	_, err := l.race(approaching, wire.ReasonBusy, func(b *bot) error {
		other := otherOf(pair, b)
		approached := b.post(kindApproach, string(b.character()), other.inbox)
		dialog, err := fetch(l.World, func(ctx context.Context) (client.Dialog, error) {
			return b.client.Approach(ctx, other.id, fieldName, fieldTerrain)
		})
		if err != nil {
			approached.cancel()
			return err
		}
		told = approached
		if dialog.With != other.id || !slices.Equal(dialog.Character, other.character()) {
			b.desync("approached %s, and met %q", other.name, dialog.Character)
		}
		return nil
	})
	if err != nil {
		return err
	}
	l.outcome.DialogsOpened++
	return l.await("the news of an approach", told.arrived)
}

// offer returns once the other has seen the terms.
func (b *bot) offer(to *bot) (x bargain, err error) {
	x = bargain{by: b, to: to, give: b.truePurse.someOf(b.random), get: to.truePurse.someOf(b.random)}
	give, get := x.give.bytes(), x.get.bytes()
	seen := b.post(kindOffer, termsText(get, give), to.inbox)
	if x.id, err = fetch(b.World, func(ctx context.Context) (client.OfferID, error) { return b.client.Offer(ctx, give, get) }); err != nil {
		return x, err
	}
	b.outcome.Offers++
	return x, b.await("an offer", seen.arrived)
}

func (b *bot) accept(x bargain) error {
	return b.ask(func(ctx context.Context) error { return b.client.AcceptOffer(ctx, x.id) })
}

func expectParting(reason client.Reason, bots ...*bot) *dispatch {
	return expect(stream{kind: kindParting}, string(reason), inboxesOf(bots)...)
}

// closeDeal has those accept who have not yet. Both true purses change by the same goods, so none are made or lost.
func (l *lobby) closeDeal(x bargain, accepting ...*bot) error {
	give, get := x.give.bytes(), x.get.bytes()
	expect(stream{kind: kindTrade}, tradeText(x.to.client.PlayerID(), give, get), x.by.inbox)
	expect(stream{kind: kindTrade}, tradeText(x.by.client.PlayerID(), get, give), x.to.inbox)
	parted := expectParting(wire.ReasonTraded, x.by, x.to)
	if err := together(l.World, accepting, func(b *bot) error { return b.accept(x) }); err != nil {
		return err
	}
	x.by.truePurse.exchange(x.give, x.get)
	x.to.truePurse.exchange(x.get, x.give)
	l.outcome.Trades++
	l.outcome.EventsSent++
	return l.await("the end of a dialog", parted.arrived)
}

func (l *lobby) haggle(pair []*bot) error {
	const maxCounterOffers = 3
	if err := l.meet(pair, pair[:1]); err != nil {
		return err
	}
	x, err := pair[0].offer(pair[1])
	for left := 1 + l.random.IntN(maxCounterOffers); left > 0 && err == nil; left-- {
		x, err = x.to.offer(x.by)
	}
	if err != nil {
		return err
	}
	return l.closeDeal(x, pair...)
}

// crossOffers has both approach at once, offer at once, and accept their own terms, of which only one set stands.
func (l *lobby) crossOffers(pair []*bot) error {
	if err := l.meet(pair, pair); err != nil {
		return err
	}
	offers := map[*bot]bargain{}
	err := together(l.World, pair, func(b *bot) error {
		x, err := b.offer(otherOf(pair, b))
		offers[b] = x
		return err
	})
	if err != nil {
		return err
	}
	standing, err := l.race(pair, wire.ReasonTermsChanged, func(b *bot) error { return b.accept(offers[b]) })
	if err != nil {
		return err
	}
	l.outcome.CrossedOffers++
	return l.closeDeal(offers[standing], otherOf(pair, standing))
}

// attack is a dialog that turns to blows after the first offer.
func (l *lobby) attack(pair []*bot) error {
	attacker, defender := pair[0], pair[1]
	if err := l.meet(pair, pair[:1]); err != nil {
		return err
	}
	if _, err := defender.offer(attacker); err != nil {
		return err
	}
	s := newScene(l)
	expectParting(wire.ReasonStarted, attacker)
	attacked := expectParting(wire.ReasonAttacked, defender)
	err := together(l.World, pair, func(b *bot) error {
		if b == attacker {
			return s.admit(b, client.Attackers, b.client.StartBattle)
		}
		if err := l.await("the news of an attack", attacked.arrived); err != nil {
			return err
		}
		battle := b.parting.Battle
		return s.admit(b, client.Defenders, func(ctx context.Context) (*client.Battle, error) { return b.client.Rejoin(ctx, battle) })
	})
	if err != nil {
		return err
	}
	l.outcome.Attacks++
	return s.fight("", nil)
}
