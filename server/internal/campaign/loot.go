package campaign

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/battlesync/battlesync/netcode/wire"
)

type loot struct {
	wire.Loot
	expires time.Time
}

// chargeBroadcast takes from a player's allowance, and then from its lobby's.
func (c *Campaign) chargeBroadcast(p *player, a *allowance) *wire.Reply {
	refusal := c.charge(p, a)
	if refusal == nil && !p.lobby.spent.take(&broadcasting, c.now) {
		return no(wire.ReasonTooOften, "the lobby has had too much loot and too many awards; wait a second")
	}
	return refusal
}

func (c *Campaign) dropLoot(p *player, m *wire.DropLoot) wire.Message {
	l, own := p.lobby, 0
	for _, lying := range l.loot {
		if lying.By == p.id {
			own++
		}
	}
	if own >= maxLootOfOne || len(l.loot) >= wire.MaxLoot {
		return no(wire.ReasonTooMany, "too much loot lies unclaimed: a player may leave %d pieces, and a lobby %d", maxLootOfOne, wire.MaxLoot)
	}
	if refusal := c.chargeBroadcast(p, &dropping); refusal != nil {
		return refusal
	}
	c.lastLoot++
	dropped := &loot{wire.Loot{ID: c.lastLoot, By: p.id, Item: m.Item, Data: m.Data}, c.now.Add(lootLifetime)}
	l.loot, c.looted[l.Code] = append(l.loot, dropped), l
	c.broadcast(l, &dropped.Loot, nil)
	return &wire.Reply{Number: uint32(dropped.ID)}
}

func (c *Campaign) claimLoot(p *player, m *wire.ClaimLoot) wire.Message {
	l := p.lobby
	place := slices.IndexFunc(l.loot, func(lying *loot) bool { return lying.ID == m.ID })
	if place < 0 {
		return no(wire.ReasonTaken, "loot %d has been taken, or never was", m.ID)
	}
	if refusal := checkReceipts(p); refusal != nil {
		return refusal
	}
	c.giveReceipt(p, receiptRecord{Serial: c.nextSerial(), Lobby: l.Code, Loot: new(lootRecord(l.loot[place].Loot))})
	c.broadcast(l, &wire.LootTaken{ID: m.ID, By: p.id}, nil)
	l.loot = slices.Delete(l.loot, place, place+1)
	return done()
}

func (c *Campaign) expireLoot() {
	for _, code := range slices.Sorted(maps.Keys(c.looted)) {
		l := c.looted[code]
		for len(l.loot) > 0 && !c.now.Before(l.loot[0].expires) {
			c.broadcast(l, &wire.LootTaken{ID: l.loot[0].ID}, nil)
			l.loot = slices.Delete(l.loot, 0, 1)
		}
		if len(l.loot) == 0 {
			delete(c.looted, code)
		}
	}
}

func (c *Campaign) award(p *player, m *wire.Award) wire.Message {
	_, refusal := c.findOther(p, m.To)
	if m.Name == "" {
		refusal = cmp.Or(refusal, no(wire.ReasonMalformed, "the award needs a name"))
	}
	if refusal == nil {
		refusal = c.chargeBroadcast(p, &awarding)
	}
	if refusal != nil {
		return refusal
	}
	c.broadcast(p.lobby, &wire.Award{From: p.id, To: m.To, Name: m.Name, Note: m.Note}, nil)
	return done()
}
