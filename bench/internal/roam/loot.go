package roam

import (
	"context"
	"fmt"
	"slices"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/netcode/wire"
)

const maxLootRivals = 6

// prize is loot or a drop that bots race for.
type prize struct {
	item   string
	id     client.DropID
	winner *bot
	// told has whom each bot was told had won it.
	told map[*bot][]client.ID
}

func newPrize(item string) *prize { return &prize{item: item, told: map[*bot][]client.ID{}} }

func (p *prize) knownTo(b *bot) bool { return len(p.told[b]) > 0 }

// judge wants each witness to have been told once of the one winner.
func (p *prize) judge(witnesses []*bot) {
	for _, b := range witnesses {
		if !slices.Equal(p.told[b], []client.ID{p.winner.id}) {
			b.desync("was told that players %v won %s, which went to player %d", p.told[b], p.item, p.winner.id)
		}
	}
}

func lootText(item string, data []byte) string { return fmt.Sprintf("%s %s", item, data) }

func (b *bot) dropLoot(item string) (loot client.Loot, seen *dispatch, err error) {
	loot = client.Loot{By: b.id, Item: item, Data: startingPurse.someOf(b.random).bytes()}
	seen = b.post(kindLoot, lootText(item, loot.Data), inboxesOf(b.members)...)
	loot.ID, err = fetch(b.World, func(ctx context.Context) (client.DropID, error) { return b.client.DropLoot(ctx, item, loot.Data) })
	return loot, seen, err
}

func (l *lobby) raceForLoot() error {
	for l.pause(l.about(lootInterval)) && l.playing {
		rivals := l.shuffled(l.members)[:min(len(l.members), 2+l.random.IntN(maxLootRivals-1))]
		if err := l.raceForOnePiece(rivals); err != nil {
			return blame(rivals, err)
		}
	}
	return nil
}

func (l *lobby) raceForOnePiece(rivals []*bot) error {
	p := newPrize(fmt.Sprint("chest ", len(l.prizes)+1))
	loot, seen, err := rivals[0].dropLoot(p.item)
	if err != nil {
		return err
	}
	p.id, l.prizes = loot.ID, append(l.prizes, p)
	err = l.await("the news of "+p.item, func() bool {
		return every(rivals, func(b *bot) bool { return slices.Contains(seen.reached, b) })
	})
	if err != nil {
		return err
	}
	p.winner, err = l.race(rivals, wire.ReasonTaken, func(b *bot) error {
		won := expect(stream{kind: kindLootWon}, lootText(loot.Item, loot.Data), b.inbox)
		err := l.ask(func(ctx context.Context) error { return b.client.ClaimLoot(ctx, loot.ID) })
		if err != nil {
			won.cancel()
		}
		return err
	})
	if err == nil {
		p.winner.truePurse.exchange(goods{}, goodsIn(loot.Data))
		l.outcome.LootRaces++
	}
	return err
}

func (b *bot) onLoot(event client.Event) {
	switch e := event.(type) {
	case client.LootDropped:
		b.loot[e.ID] = e.Loot
		b.inbox.receive(stream{kindLoot, e.By}, lootText(e.Item, e.Data))
	case client.LootWon:
		b.purse.exchange(goods{}, goodsIn(e.Data))
		b.inbox.receive(stream{kind: kindLootWon}, lootText(e.Item, e.Data))
	case client.LootTaken:
		delete(b.loot, e.ID)
		if i := slices.IndexFunc(b.prizes, func(p *prize) bool { return p.id == e.ID }); i >= 0 {
			b.prizes[i].told[b] = append(b.prizes[i].told[b], e.By)
		} else {
			b.desync("was told that loot %d is taken, which nobody in its lobby claimed", e.ID)
		}
	}
}
