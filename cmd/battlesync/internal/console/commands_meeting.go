package console

import (
	"context"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/cmd/battlesync/internal/console/record"
	"github.com/battlesync/battlesync/netcode/wire"
)

func meetingCommands() []command {
	const background = " It waits in the background; cancel takes it back, and scene_opened says that the battle is there."
	start := func(c *call) (record.Fields, error) { return c.seek(c.player.StartBattle) }
	return []command{
		{"open-encounter LOCATION LORD... [side=attackers|defenders] [terrain=NAME] [armies=LORD:TROOP:MEN,...] [allies=LORD,...] [size=MEN]",
			"Says that you have met NPC lords, so that others can join. Follow it with start or cancel. The server keeps the armies that you declare, " +
				"and musters them up to the battle's size. They are against you, but for the allies. A :TAG after MEN is the first man's.", openEncounter},
		{"join-encounter ENCOUNTER|LORD [LORD...] [side=attackers|defenders]", "Joins an encounter, by its number or its lords, until its opener starts the battle." + background, joinEncounter},
		{"start", "Starts the battle of the encounter that you opened.", start},
		{"cancel", "Ends your encounter or dialog, or takes back a challenge or a join-encounter.", cancel},
		{"approach PLAYER [LOCATION] [terrain=NAME]", "Opens a dialog with a player. Either of you can then offer, attack or cancel.", approach},
		{"offer GIVE GET", "Puts terms on the table; each is BYTES. Offering is not accepting: both players must accept-offer.", offer},
		{"accept-offer [OFFER]", "Accepts the latest terms or, given their number, only those. The traded event concludes it.", func(c *call) (record.Fields, error) {
			id := idOf(c, "the offer", c.argument(0), c.recall().offer)
			return c.then(func() error { return c.player.AcceptOffer(c.ctx, id) })
		}},
		{"attack", "Attacks the player that you are in a dialog with, who then has 30 s to take-seat or forfeit.", start},
		{"take-seat [BATTLE]", "Takes your seat in a battle: after you were attacked, or after a console with --state was killed in one.", func(c *call) (record.Fields, error) {
			id := c.waitingSeat()
			return c.seek(func(ctx context.Context) (*client.Battle, error) { return c.player.Rejoin(ctx, id) })
		}},
		{"forfeit [BATTLE]", "Gives up the seat that take-seat would take.", func(c *call) (record.Fields, error) {
			id := c.waitingSeat()
			return c.then(func() error {
				c.remember(func(m *memory) { m.seat = 0 })
				return c.player.Forfeit(c.ctx, id)
			})
		}},
		{"challenge PLAYER [LOCATION]", "Asks a player for a battle, in which you attack. It has a minute to answer." + background, func(c *call) (record.Fields, error) {
			opponent := c.playerNamed(c.argument(0))
			return c.seekInBackground(func(ctx context.Context) (*client.Battle, error) {
				return c.player.Challenge(ctx, opponent, c.argument(1))
			})
		}},
		{"accept-challenge [PLAYER]", "Takes up a player's challenge, by default the latest.", func(c *call) (record.Fields, error) {
			id := c.challengerNamed()
			return c.seek(func(ctx context.Context) (*client.Battle, error) { return c.player.Accept(ctx, id) })
		}},
		{"decline-challenge [PLAYER]", "Turns down a player's challenge, by default the latest.", func(c *call) (record.Fields, error) {
			id := c.challengerNamed()
			return c.then(func() error { return c.player.Decline(c.ctx, id) })
		}},
	}
}

func openEncounter(c *call) (record.Fields, error) {
	meeting := client.Meeting{Location: c.argument(0), Lords: c.arguments[1:], Terrain: c.option("terrain", ""), Side: c.side(c.option("side", "attackers"))}
	armies, size := c.lordsArmies(meeting.Side), whole(c, "size", 0, wire.MaxAgents)
	if c.err != nil {
		return nil, c.err
	}
	encounter, err := c.player.OpenEncounterWith(c.ctx, meeting, size, armies...)
	return record.Encounter(encounter), err
}

func joinEncounter(c *call) (record.Fields, error) {
	var id client.EncounterID
	lords, side := c.arguments, c.side(c.option("side", "attackers"))
	if isNumber(lords[0]) {
		id, lords = idOf(c, "the encounter", lords[0], id), lords[1:]
	}
	return c.seekInBackground(func(ctx context.Context) (*client.Battle, error) {
		return c.player.JoinEncounter(ctx, id, side, lords...)
	})
}

func cancel(c *call) (record.Fields, error) {
	if !c.pending.waiting() {
		return nil, c.player.EndEncounter(c.ctx)
	}
	c.pending.cancel()
	return nil, c.awaitAnswer(c.ctx)
}

func approach(c *call) (record.Fields, error) {
	other := c.playerNamed(c.argument(0))
	if c.err != nil {
		return nil, c.err
	}
	dialog, err := c.player.Approach(c.ctx, other, c.argument(1), c.option("terrain", ""))
	return record.Dialog(dialog), err
}

func offer(c *call) (record.Fields, error) {
	give, get := c.bytes(c.argument(0)), c.bytes(c.argument(1))
	if c.err != nil {
		return nil, c.err
	}
	id, err := c.player.Offer(c.ctx, give, get)
	c.remember(func(m *memory) { m.offer = max(m.offer, id) })
	return record.Of("offer", id), err
}

func (c *call) waitingSeat() client.BattleID {
	id := idOf(c, "the battle", c.argument(0), c.recall().seat)
	if id == 0 {
		c.fail(refuse(wire.ReasonNoSuchBattle, "no seat is waiting for you"))
	}
	return id
}

func (c *call) challengerNamed() client.ID {
	if len(c.arguments) == 0 {
		return c.recall().challenger
	}
	return c.playerNamed(c.argument(0))
}
