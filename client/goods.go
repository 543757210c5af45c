package client

import (
	"context"
	"maps"
	"slices"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
)

type goods struct {
	loot map[DropID]Loot
	// The serials of receipts wait in queued until they are polled, and in unconfirmed until the server is told so.
	queued, unconfirmed []int64
	delivered           []Delivery
	// lastResult is the key of the last that an Ended has brought. The server has yet to be told of the unconfirmedResults.
	lastResult         string
	unconfirmedResults []BattleID
}

// DropLoot announces a piece of loot to the lobby, once the server has stored it. Its data is opaque, and 512 bytes at most. Unclaimed, it lasts ten minutes.
func (c *Client) DropLoot(ctx context.Context, item string, data []byte) (DropID, error) {
	reply, err := ask[*wire.Reply](ctx, &c.link, &wire.DropLoot{Item: item, Data: data})
	if err != nil {
		return 0, err
	}
	return DropID(reply.Number), nil
}

// ClaimLoot tries for a piece of loot. All but the first claim are refused as taken. Hand the item over only on the LootWon event.
func (c *Client) ClaimLoot(ctx context.Context, id DropID) error {
	return c.do(ctx, &wire.ClaimLoot{ID: id})
}

// Loot lists what lies unclaimed in the lobby, oldest first.
func (c *Client) Loot() []Loot {
	c.mu.Lock()
	defer c.mu.Unlock()
	return sortedValues(c.loot)
}

// GiveAward honours another player before the lobby.
func (c *Client) GiveAward(ctx context.Context, to ID, name, note string) error {
	return c.do(ctx, &wire.Award{To: to, Name: name, Note: note})
}

func (c *Client) onLoot(loot Loot) {
	if _, known := c.loot[loot.ID]; !known {
		c.loot[loot.ID] = loot
		c.push(LootDropped{loot})
	}
}

func (c *Client) onLootTaken(id DropID, by ID) {
	if _, known := c.loot[id]; known {
		delete(c.loot, id)
		c.push(LootTaken{id, by})
	}
}

func (c *Client) replaceLoot(present []Loot) {
	for _, id := range slices.Sorted(maps.Keys(c.loot)) {
		if !slices.ContainsFunc(present, func(loot Loot) bool { return loot.ID == id }) {
			c.onLootTaken(id, 0)
		}
	}
	for _, loot := range present {
		c.onLoot(loot)
	}
}

func (c *Client) onReceipt(m *wire.Receipt) {
	switch {
	case slices.Contains(c.queued, m.Serial), slices.Contains(c.unconfirmed, m.Serial):
		return
	case slices.Contains(c.delivered, Delivery{c.fingerprint, m.Serial}), m.Result != nil && m.Result.Key == c.lastResult: // a break or a crash lost the word of it
		c.confirm(m.Serial)
		return
	}
	c.queued = appendLatest(c.queued, m.Serial)
	switch {
	case m.Loot != nil:
		c.push(LootWon{m.Serial, m.Lobby, *m.Loot})
	case m.Result != nil:
		c.push(ResultArrived{m.Serial, m.Lobby, *m.Result})
	default:
		c.push(Traded{m.Serial, m.Lobby, m.With, m.Gave, m.Got})
	}
}

func appendLatest[T any](kept []T, latest T) []T {
	return append(kept[max(len(kept)+1-keptDeliveries, 0):], latest)
}

func (c *Client) onPolled(event Event) {
	switch e := event.(type) {
	case Traded:
		c.noteDelivery(e.Serial)
	case ResultArrived:
		c.noteDelivery(e.Serial)
	case LootWon:
		c.noteDelivery(e.Serial)
	}
}

// noteDelivery gives a game that keeps an Identity until its next poll to save the goods. For any other,
// only the server's forgetting stops a repeat, so the server is told at once.
func (c *Client) noteDelivery(serial int64) {
	c.queued = slices.DeleteFunc(c.queued, func(other int64) bool { return other == serial })
	c.delivered = appendLatest(c.delivered, Delivery{c.fingerprint, serial})
	c.unconfirmed = append(c.unconfirmed, serial)
	if c.options.Identity == nil {
		c.confirmDeliveries()
	}
}

// noteResult is noteDelivery for a battle's Ended.
func (c *Client) noteResult(battle BattleID, key string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastResult, c.unconfirmedResults = key, appendLatest(c.unconfirmedResults, battle)
	if c.options.Identity == nil {
		c.confirmResults()
	}
}

func (c *Client) confirmResults() {
	for _, battle := range c.unconfirmedResults {
		c.keepLeave(&wire.Leave{Battle: battle, HasResult: true})
	}
	c.unconfirmedResults = nil
}

func (c *Client) confirmDeliveries() {
	c.confirmResults()
	for _, serial := range c.unconfirmed {
		c.confirm(serial)
	}
	c.unconfirmed = nil
}

// confirm lets the server forget a receipt.
func (c *Client) confirm(serial int64) {
	_ = c.send(netcode.Events, &wire.Seen{Serial: serial}) // always well-formed
}
