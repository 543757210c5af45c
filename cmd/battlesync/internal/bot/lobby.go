package bot

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/battlesync/battlesync/client"
)

const (
	// sideLobby is where a bot goes for a moment, to come back as the newest member.
	sideLobby = "battlesync bot"
	// noClaim has Announce show none.
	noClaim = " "
	// yieldPause keeps within the server's allowance of moves between lobbies.
	yieldPause = 3 * time.Second
)

// mark lets bots tell each other from people.
var mark = client.Pair{Key: "tool", Value: "battlesync bot"}

func (b *bot) showMark(ctx context.Context) error {
	return b.player.ShowItems(ctx, map[string]string{mark.Key: mark.Value})
}

// people returns the lobby's players who are no bots.
func (b *bot) people() map[client.ID]client.Player {
	people := map[client.ID]client.Player{}
	for _, entry := range b.player.Entries("lobby/players") {
		if entry.Player != nil && !b.isBot(entry.Player.ID) {
			people[entry.Player.ID] = *entry.Player
		}
	}
	return people
}

func (b *bot) isBot(player client.ID) bool {
	return player == b.player.ID() || slices.ContainsFunc(b.player.Entries("lobby/items"), func(entry client.Entry) bool {
		return entry.Items != nil && entry.Items.Player == player && slices.Contains(entry.Items.Shown, mark)
	})
}

// yieldLobby hands the lobby to a person who has come after the bot. The oldest claim owns a lobby, so the bot takes a new one.
func (b *bot) yieldLobby(ctx context.Context) error {
	if !b.player.IsOwner() || time.Now().Before(b.nextYieldAt) || !slices.ContainsFunc(slices.Collect(maps.Values(b.people())), func(p client.Player) bool { return !p.Away }) {
		return nil
	}
	b.nextYieldAt = time.Now().Add(yieldPause)
	home := b.player.Lobby().Code
	if _, err := b.player.Announce(ctx, sideLobby, noClaim); err != nil {
		return nil // it is in a dialog, or the link is broken, and it tries again
	}
	if _, err := b.player.Announce(ctx, home, noClaim); err != nil {
		return fmt.Errorf("the bot left the lobby to hand it over, and cannot come back: %w", err)
	}
	b.say("Handed the lobby's ownership over.")
	return nil
}

// follow joins the first encounter or battle of a person that the bot has not tried yet.
func (b *bot) follow(ctx context.Context) {
	people := b.people()
	for _, entry := range b.player.Entries("lobby/encounters") {
		e := entry.Encounter
		if e == nil || len(e.Lords) == 0 || len(e.Players) == 0 || e.Battle != 0 || b.triedEncounters[e.ID] {
			continue
		}
		b.triedEncounters[e.ID] = true
		side := b.sideBeside(e.Players[0].Side)
		b.say("Joining the encounter of %s with the %s, and waiting for its start.", people[e.Players[0].ID].Name, side.Name())
		b.attend(ctx)(b.player.JoinEncounter(ctx, e.ID, side))
		return
	}
	for _, entry := range b.player.Entries("lobby/battles") {
		if entry.Battle == nil || b.triedBattles[entry.Battle.ID] {
			continue
		}
		for _, participant := range entry.Battle.Players {
			if person, isPerson := people[participant.ID]; isPerson && !person.Away {
				b.triedBattles[entry.Battle.ID] = true
				b.say("Joining the battle of %s.", person.Name)
				b.attend(ctx)(b.player.Join(ctx, entry.Battle.ID, b.sideBeside(participant.Side)))
				return
			}
		}
	}
}

// sideBeside returns the bot's side, given the author's.
func (b *bot) sideBeside(author client.Side) client.Side {
	if b.Ally {
		return author
	}
	return opposite(author)
}

func opposite(side client.Side) client.Side {
	if side == client.Attackers {
		return client.Defenders
	}
	return client.Attackers
}
