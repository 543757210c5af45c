package campaign

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/battlesync/battlesync/netcode/wire"
)

type loot struct {
	wire.Loot
	expires time.Time
	// announced is false until it is on the disk. claimed is set while a claim is on its way there.
	announced, claimed bool
}

func (l *loot) key() string { return fmt.Sprint(l.ID) }

func (l *loot) record(lobby string) unclaimedRecord {
	return unclaimedRecord{lobby, lootRecord(l.Loot)}
}

func (l *lobby) removeLoot(gone *loot) {
	l.loot = slices.DeleteFunc(l.loot, func(lying *loot) bool { return lying == gone })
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
	if refusal := cmp.Or(c.chargeBroadcast(p, &dropping), c.checkRoom(len(m.Item)+len(m.Data))); refusal != nil {
		return refusal
	}
	c.lastLoot++
	dropped := &loot{Loot: wire.Loot{ID: c.lastLoot, By: p.id, Item: m.Item, Data: m.Data}, expires: c.now.Add(lootLifetime)}
	l.loot, c.looted[l.Code] = append(l.loot, dropped), l
	data, _ := json.Marshal(dropped.record(l.Code)) // plain fields cannot fail
	c.account(recordKey{lootKind, dropped.key()}, len(data))
	answer := c.answerLater(p, m.Request)
	c.commit([]Record{{lootKind, dropped.key(), data}}, func(failure *Failure) {
		if failure != nil {
			l.removeLoot(dropped)
			c.erase(lootKind, dropped.key())
			answer(failure.refusal("the drop"))
			return
		}
		dropped.announced = true
		c.broadcast(l, &dropped.Loot, nil)
		answer(&wire.Reply{Number: uint32(dropped.ID)})
	})
	return nil
}

func (c *Campaign) claimLoot(p *player, m *wire.ClaimLoot) wire.Message {
	l := p.lobby
	place := slices.IndexFunc(l.loot, func(lying *loot) bool { return lying.ID == m.ID && lying.announced && !lying.claimed })
	if place < 0 {
		return no(wire.ReasonTaken, "loot %d has been taken, or never was", m.ID)
	}
	if refusal := c.checkReceipts(p); refusal != nil {
		return refusal
	}
	won, answer := l.loot[place], c.answerLater(p, m.Request)
	won.claimed = true
	prize := &receipt{receiptRecord: receiptRecord{Serial: c.nextSerial(), Lobby: l.Code, Loot: new(lootRecord(won.Loot))}, player: p.profile.id}
	c.issue([]*receipt{prize}, []Record{{Kind: lootKind, Key: won.key()}}, func(failure *Failure) {
		if failure != nil {
			won.claimed = false
			c.keep(lootKind, won.key(), won.record(l.Code)) // in case the disk has taken the claim after all
			answer(failure.refusal("the claim"))
			return
		}
		l.removeLoot(won)
		c.account(recordKey{lootKind, won.key()}, 0)
		c.broadcast(l, &wire.LootTaken{ID: won.ID, By: p.id}, nil)
		answer(done())
	})
	return nil
}

func (c *Campaign) expireLoot() {
	for _, code := range slices.Sorted(maps.Keys(c.looted)) {
		l := c.looted[code]
		for len(l.loot) > 0 && l.loot[0].announced && !l.loot[0].claimed && !c.now.Before(l.loot[0].expires) {
			c.broadcast(l, &wire.LootTaken{ID: l.loot[0].ID}, nil)
			c.erase(lootKind, l.loot[0].key())
			l.loot = slices.Delete(l.loot, 0, 1)
		}
		if len(l.loot) == 0 {
			delete(c.looted, code)
		}
	}
}

// restoreLoot gives it its whole lifetime again, and no dropper, since client IDs start again with each run.
func (c *Campaign) restoreLoot(stored Record) error {
	var record unclaimedRecord
	if err := json.Unmarshal(stored.Data, &record); err != nil {
		return err
	}
	l := c.lobbies[record.Lobby]
	if l == nil {
		l = c.newLobby(lobbyRecord{Code: record.Lobby, CreatedMs: c.now.UnixMilli(), UsedMs: c.now.UnixMilli()})
	}
	record.By = 0
	l.loot = append(l.loot, &loot{Loot: wire.Loot(record.lootRecord), expires: c.now.Add(lootLifetime), announced: true})
	slices.SortFunc(l.loot, func(a, b *loot) int { return cmp.Compare(a.ID, b.ID) })
	c.looted[l.Code], c.lastLoot = l, max(c.lastLoot, record.ID)
	return nil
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
