package console

import (
	"strings"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/cmd/battlesync/internal/console/record"
	"github.com/battlesync/battlesync/netcode/wire"
)

func goodsCommands() []command {
	return []command{
		{"loot", "Lists the loot that lies unclaimed in the lobby.", func(c *call) (record.Fields, error) {
			return record.Of("loot", record.Each(c.player.Loot(), record.Loot)), nil
		}},
		{"drop-loot ITEM [BYTES]", "Announces a piece of loot to the lobby.", dropLoot},
		{"claim-loot LOOT", "Tries for a piece of loot, by its number. The first to claim it gets loot_won.", func(c *call) (record.Fields, error) {
			id := idOf[client.DropID](c, "the loot", c.argument(0), 0)
			return c.then(func() error { return c.player.ClaimLoot(c.ctx, id) })
		}},
		{"drops", "Lists what lies on the ground of the scene.", needsScene(func(_ *call, s *scene) (record.Fields, error) {
			return record.Of("drops", record.Each(s.Drops(), record.Drop)), nil
		})},
		{"drop-item ITEM X,Y [BYTES]", "Lays loot on the ground of the scene.", needsScene(func(c *call, s *scene) (record.Fields, error) {
			return c.drop(s, client.Drop{Item: c.argument(0), Position: c.position(c.argument(1)), Data: c.bytes(c.argument(2))}, s.PutDrop)
		})},
		{"drop-weapon AGENT [slot=0] [item=weapon]", "Lays the weapon of one of your agents at its feet.", needsScene(func(c *call, s *scene) (record.Fields, error) {
			agent, slot := c.ownAgent(s, c.argument(0)), c.slot()
			drop := client.Drop{Item: c.option("item", "weapon"), Position: s.positionOf(agent)}
			return c.drop(s, drop, func(drop client.Drop) error { return s.DropWeapon(agent.Index, slot, drop) })
		})},
		{"pick-up AGENT DROP [slot=0]", "Has one of your agents pick up a drop within 4 m. A weapon replaces what is in the slot.", needsScene(pickUp)},
		{"award PLAYER NAME [NOTE...]", "Honours a player before the lobby.", func(c *call) (record.Fields, error) {
			to := c.playerNamed(c.argument(0))
			return c.then(func() error { return c.player.GiveAward(c.ctx, to, c.argument(1), strings.Join(c.arguments[2:], " ")) })
		}},
	}
}

func dropLoot(c *call) (record.Fields, error) {
	data := c.bytes(c.argument(1))
	if c.err != nil {
		return nil, c.err
	}
	id, err := c.player.DropLoot(c.ctx, c.argument(0), data)
	return record.Of("loot", id), err
}

func (c *call) slot() uint8 { return uint8(c.count("slot=", c.option("slot", "0"), wire.MaxWeapons-1)) }

func (c *call) drop(s *scene, drop client.Drop, put func(client.Drop) error) (record.Fields, error) {
	if c.err != nil {
		return nil, c.err
	}
	s.lastTag++
	drop.Tag = s.lastTag
	return s.ask(c.ctx, func() error { return put(drop) }, func(event client.Event) *verdict {
		if e, ok := event.(client.ItemDropped); ok && e.By == s.self && e.Tag == drop.Tag {
			return &verdict{fields: record.Of("drop", e.ID)}
		}
		if e, ok := event.(client.Refused); ok && e.Subject == client.OfDrop && e.Tag == drop.Tag {
			return ruling(e)
		}
		return nil
	})
}

func pickUp(c *call, s *scene) (record.Fields, error) {
	id, slot := idOf[client.DropID](c, "the drop", c.argument(1), 0), c.slot()
	agent := c.ownAgent(s, c.argument(0))
	if c.err != nil {
		return nil, c.err
	}
	return s.ask(c.ctx, func() error { return s.PickUp(agent.Index, id, slot) }, func(event client.Event) *verdict {
		if e, ok := event.(client.PickedUp); ok && e.Ours && e.ID == id {
			return &verdict{}
		}
		if e, ok := event.(client.Refused); ok && e.Subject == client.OfPickUp && e.Drop == id {
			return ruling(e)
		}
		return nil
	})
}
