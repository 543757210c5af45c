package simulation

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/netcode/wire"
)

const town = "Charas"

// onMap is a game's state in the lobby.
type onMap struct {
	subscribed, subscribing bool
	// seeking is set while a call that may give a seat, or give one up, is under way.
	seeking bool
	// owed is a battle in which the server keeps a seat for it.
	owed    client.BattleID
	entries map[string]client.Entry // as its events have told
}

func (g *game) arrive() {
	g.lobby, g.session, g.entries = g.openDiary(0), g.client.Session(), map[string]client.Entry{}
	_, g.owed = g.client.Resumed()
}

func (g *game) onLobbyEvent(event client.Event) {
	c := g.client
	switch e := event.(type) {
	case client.Disconnected:
		g.stop(false, time.Second)
	case client.Reconnected:
		_, g.owed = c.Resumed()
		if e.NewGame {
			g.lobby, g.session = g.openDiary(0), c.Session()
		}
	case client.EntryChanged:
		g.entries[e.Path] = e.Entry
		if e.Gone {
			delete(g.entries, e.Path)
		}
	case client.Summoned:
		g.owed = e.Battle
	case client.EncounterEnded:
		if e.Reason == wire.ReasonAttacked {
			g.owed = e.Battle
		}
	case client.Challenged:
		if g.free() && g.dice.chance(0.8) {
			g.seek(func(ctx context.Context) (*client.Battle, error) { return c.Accept(ctx, e.By) })
		} else {
			g.request(func(ctx context.Context) error { return c.Decline(ctx, e.By) })
		}
	case client.TermsChanged:
		if !e.YouAccepted {
			g.request(func(ctx context.Context) error { return c.AcceptOffer(ctx, e.Offer) })
		}
	case client.LootDropped:
		if g.dice.chance(0.6) {
			g.request(func(ctx context.Context) error { return c.ClaimLoot(ctx, e.ID) })
		}
	}
}

func (g *game) free() bool { return g.seat == nil && !g.seeking && g.owed == 0 }

// roam is a frame's part on the campaign map.
func (g *game) roam() {
	c := g.client
	if g.seat != nil && g.owed == g.seat.scene {
		g.owed = 0
	}
	if c.Err() != nil {
		return
	}
	if !g.subscribed && !g.subscribing {
		g.subscribing = true
		g.task(time.Minute, func(ctx context.Context) func() {
			err := c.Subscribe(ctx, "lobby")
			return func() { g.subscribed, g.subscribing = err == nil, false }
		})
	}
	if g.owed != 0 && g.seat == nil && !g.seeking {
		g.takeOwedSeat()
	}
	if !g.storming {
		return
	}
	if g.free() && g.dice.every(1) {
		g.setOut()
	}
	if g.dice.every(2) {
		g.write(g.lobby, c.Send, nil)
	}
	if g.dice.every(12) {
		item := fmt.Sprint("loot ", g.next())
		g.request(func(ctx context.Context) error { _, err := c.DropLoot(ctx, item, nil); return err })
	}
}

// takeOwedSeat tries until the server has answered.
func (g *game) takeOwedSeat() {
	id, forfeit := g.owed, g.dice.chance(0.05)
	g.seekThen(func(ctx context.Context) (*client.Battle, error) {
		if forfeit {
			return nil, g.client.Forfeit(ctx, id)
		}
		return g.client.Rejoin(ctx, id)
	}, func(err error) {
		refusal, refused := errors.AsType[*client.RefusedError](err)
		if g.owed == id && (err == nil || refused && refusal.Reason == wire.ReasonNoSuchBattle) {
			g.owed = 0
		}
	})
}

func (g *game) seek(call func(context.Context) (*client.Battle, error)) {
	g.seekThen(call, func(error) {})
}

func (g *game) seekThen(call func(context.Context) (*client.Battle, error), then func(error)) {
	g.seeking = true
	g.task(g.dice.spanMs(1000, 10_000), func(ctx context.Context) func() {
		battle, err := call(ctx)
		return func() {
			g.seeking = false
			if battle != nil {
				g.takeSeat(battle)
			}
			then(err)
		}
	})
}

// setOut looks for company, most often in a battle that is under way.
func (g *game) setOut() {
	c, d := g.client, g.dice
	battles, encounters, players := c.Entries("lobby/battles"), c.Entries("lobby/encounters"), c.Entries("lobby/players")
	side, name := pick(d, client.Attackers, client.Defenders), fmt.Sprint(g.next())
	var other client.ID
	if len(players) > 0 {
		other = pick(d, players...).Player.ID
	}
	var call func(context.Context) (*client.Battle, error)
	switch choice := d.IntN(20); {
	case choice < 9 && len(battles) > 0:
		call = func(ctx context.Context) (*client.Battle, error) { return c.Join(ctx, battles[0].Battle.ID, side) }
	case choice < 10 && len(battles) > 0:
		id := pick(d, battles...).Battle.ID
		call = func(ctx context.Context) (*client.Battle, error) { return c.Spectate(ctx, id) }
	case choice < 12 && len(encounters) > 0:
		id := pick(d, encounters...).Encounter.ID
		call = func(ctx context.Context) (*client.Battle, error) { return c.JoinEncounter(ctx, id, side) }
	case choice%4 == 0:
		wait := d.spanMs(0, 2000)
		call = func(ctx context.Context) (*client.Battle, error) { return meetLord(ctx, c, "lord "+name, wait) }
	case choice%8 == 1:
		call = func(ctx context.Context) (*client.Battle, error) { return c.Challenge(ctx, other, town) }
	case choice%8 == 5:
		call = func(ctx context.Context) (*client.Battle, error) { return c.Visit(ctx, town, "Arena") }
	default:
		attack := d.chance(0.3)
		call = func(ctx context.Context) (*client.Battle, error) { return approach(ctx, c, other, attack, name) }
	}
	g.seek(call)
}

func meetLord(ctx context.Context, c *client.Client, lord string, wait time.Duration) (*client.Battle, error) {
	if _, err := c.OpenEncounter(ctx, client.Meeting{Location: town, Lords: []string{lord}}); err != nil {
		return nil, err
	}
	time.Sleep(wait)
	return c.StartBattle(ctx)
}

func approach(ctx context.Context, c *client.Client, other client.ID, attack bool, goods string) (*client.Battle, error) {
	if _, err := c.Approach(ctx, other, town, ""); err != nil {
		return nil, err
	}
	if attack {
		return c.StartBattle(ctx)
	}
	offer, err := c.Offer(ctx, []byte("wool "+goods), []byte("gold "+goods))
	if err != nil {
		return nil, err
	}
	return nil, c.AcceptOffer(ctx, offer)
}

// write sends everybody a reliable mod message, which may name an agent.
func (g *game) write(d *diary, send func(client.Message) error, about *puppet) {
	l := modMessage{text: fmt.Sprint(g.next())}
	message := client.Message{Channel: l.text, To: client.ToAll, Payload: make([]byte, pick(g.dice, 0, 20, 1500))}
	if about != nil {
		l.about, message.Agents = about.name, []client.Index{about.index}
	}
	if send(message) == nil {
		g.note(d, l)
	}
}
