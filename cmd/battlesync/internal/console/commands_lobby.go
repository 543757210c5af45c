package console

import (
	"context"
	"strings"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/cmd/battlesync/internal/console/record"
)

func lobbyCommands() []command {
	return []command{
		{"players", "Lists everybody in the lobby, with the encounter or scene that each is in.", func(c *call) (record.Fields, error) {
			players, err := c.player.Players(c.ctx)
			return record.Of("players", record.Each(players, record.Player)), err
		}},
		{"lobby", "Shows the lobby's settings and owner.", func(c *call) (record.Fields, error) { return record.Lobby(c.player.Lobby()), nil }},
		{"announce CODE [claim=CLAIM]", `Moves to the lobby of an invite code, creating it if need be; "" is the default lobby. ` +
			"It shows the claim that you were last given there, unless you give another. With claim=none you come as a newcomer, and get a new claim.", announceLobby},
		{"configure [description=TEXT] [privacy=public|private|closed] [guild=NAME]", "Changes settings of the lobby that you own. The others stay.", configure},
		{"claim", "Shows your signed claim to the lobby. The oldest claim owns it. It is good only with the same secret.", func(c *call) (record.Fields, error) {
			return record.Of("lobby", c.player.Lobby().Code, "claim", c.player.Claim()), nil
		}},
		{"secret", "Shows what makes you the same player next time, through --secret. Keep it private.", func(c *call) (record.Fields, error) {
			return record.Of("secret", c.player.Secret()), nil
		}},
		{"report TEXT...", "Stores a status report about the campaign.", func(c *call) (record.Fields, error) {
			return nil, c.player.ReportStatus(c.ctx, strings.Join(c.arguments, " "))
		}},
		{"reports", "Lists the lobby's last 16 status reports.", func(c *call) (record.Fields, error) {
			reports, err := c.player.Reports(c.ctx)
			return record.Of("reports", record.Each(reports, record.Report)), err
		}},
		{"upload-world FILE", "Gives the lobby that you own the places and battlefields of a world file. battlesync world prints one to start from.", uploadWorld},
		{"join-guild NAME KEY", "Joins a guild. The first to name one founds it, and chooses its key.", func(c *call) (record.Fields, error) {
			return nil, c.player.JoinGuild(c.ctx, c.argument(0), c.argument(1))
		}},
		{"leave-guild NAME", "Leaves a guild.", func(c *call) (record.Fields, error) { return nil, c.player.LeaveGuild(c.ctx, c.argument(0)) }},
		{"profile", "Shows your character, whom you block, and your guilds.", func(c *call) (record.Fields, error) {
			profile, err := c.player.Profile(c.ctx)
			return record.Profile(profile), err
		}},
		{"set-character BYTES", "Stores what another player gets of you when you meet.", func(c *call) (record.Fields, error) {
			data := c.bytes(c.argument(0))
			return c.then(func() error { return c.player.SetCharacter(c.ctx, data) })
		}},
		{"set-items [KEY=VALUE...]", "Replaces what you show while online, such as banner=red title=Earl. Others see it under lobby/items.", func(c *call) (record.Fields, error) {
			return nil, c.player.ShowItems(c.ctx, c.pairs)
		}},
		{"block PLAYER", "Stops a player from approaching, challenging, awarding or sending a direct message to you. Name one who is elsewhere by its player_id.", block((*client.Client).Block)},
		{"unblock PLAYER", "Undoes block. Name a player who is elsewhere by its player_id, which profile lists.", block((*client.Client).Unblock)},
	}
}

func announceLobby(c *call) (record.Fields, error) {
	code := c.argument(0)
	claim := c.option("claim", c.keyring.Claim(c.player.Fingerprint(), code))
	if claim == "none" {
		claim = " " // for an empty one, the client would show the one that it has
	}
	lobby, err := c.player.Announce(c.ctx, code, claim)
	if err != nil {
		return nil, err
	}
	return record.Lobby(lobby), c.keyring.Keep(c.player)
}

func configure(c *call) (record.Fields, error) {
	privacies := map[string]client.Privacy{"public": client.Public, "private": client.Private, "closed": client.Closed}
	old := c.player.Lobby()
	settings := client.LobbySettings{
		Description: c.option("description", old.Description),
		Privacy:     oneOf(c, "privacy=", c.option("privacy", old.Privacy.String()), privacies),
		Guild:       c.option("guild", old.Guild),
	}
	return c.then(func() error { return c.player.Configure(c.ctx, settings) })
}

func uploadWorld(c *call) (record.Fields, error) {
	if c.argument(0) == "" {
		return nil, refuse(reasonBadCommand, "the file's name is empty")
	}
	world, err := c.config.ReadWorld(c.argument(0))
	if err != nil {
		return nil, refuse(reasonBadCommand, "%v", err)
	}
	counts := record.Of("place_count", len(world.Places), "location_count", len(world.Locations), "terrain_count", len(world.Terrains))
	return counts, c.player.SetWorld(c.ctx, world)
}

func block(change func(*client.Client, context.Context, client.PlayerID) error) handler {
	return func(c *call) (record.Fields, error) {
		id, err := c.lastingID(c.argument(0))
		if err != nil {
			return nil, err
		}
		return record.Of("player_id", id), change(c.player, c.ctx, id)
	}
}

// lastingID takes what looks like a player ID for one, but never a misspelt name.
func (c *call) lastingID(text string) (client.PlayerID, error) {
	if len(text) == len(c.player.PlayerID()) && strings.Trim(text, "0123456789abcdef") == "" {
		return client.PlayerID(text), nil
	}
	player, err := c.roster.find(c.ctx, text)
	return player.PlayerID, err
}
