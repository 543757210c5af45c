package client

import (
	"context"
	"maps"
	"slices"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
)

// keptSerials is more than the server lets wait.
const keptSerials = 256

type goods struct {
	loot map[DropID]Loot
	// received are the latest receipts, and whether the game has had each.
	received []receipt
}

type receipt struct {
	serial int64
	polled bool
}

// DropLoot announces a piece of loot to the lobby. Its data is opaque, and 512 bytes at most. Unclaimed, it lasts ten minutes.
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

func (c *Client) findReceipt(serial int64) int {
	return slices.IndexFunc(c.received, func(r receipt) bool { return r.serial == serial })
}

func (c *Client) onReceipt(m *wire.Receipt) {
	if known := c.findReceipt(m.Serial); known >= 0 {
		if c.received[known].polled { // a break lost the word of it
			c.confirm(m.Serial)
		}
		return
	}
	c.received = append(c.received[max(len(c.received)+1-keptSerials, 0):], receipt{serial: m.Serial})
	if m.Loot != nil {
		c.push(LootWon{m.Serial, m.Lobby, *m.Loot})
	} else {
		c.push(Traded{m.Serial, m.Lobby, m.With, m.Gave, m.Got})
	}
}

// onPolled lets the server forget a receipt once the game has it.
func (c *Client) onPolled(event Event) {
	switch e := event.(type) {
	case Traded:
		c.confirm(e.Serial)
	case LootWon:
		c.confirm(e.Serial)
	}
}

func (c *Client) confirm(serial int64) {
	if known := c.findReceipt(serial); known >= 0 {
		c.received[known].polled = true
	}
	_ = c.send(netcode.Events, &wire.Seen{Serial: serial}) // always well-formed
}
