package client

import (
	"context"

	"github.com/battlesync/battlesync/netcode/wire"
)

// Profile is what the server keeps of a player between sessions.
type Profile struct {
	Character []byte
	Blocked   []PlayerID
	// Guilds are in lower case.
	Guilds []string
}

// Secret returns what makes this player the same one next time, through Options.Secret. Keep it private.
func (c *Client) Secret() string { return c.options.Secret }

// PlayerID returns what this server knows the player by across sessions.
func (c *Client) PlayerID() PlayerID {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.playerID
}

// Profile fetches what the server keeps of this player.
func (c *Client) Profile(ctx context.Context) (Profile, error) {
	p, err := ask[*wire.Profile](ctx, &c.link, &wire.GetProfile{})
	if err != nil {
		return Profile{}, err
	}
	return Profile{p.Character, p.Blocked, p.Guilds}, nil
}

// SetCharacter stores what another player gets of this one when they meet. It is opaque, and 16 KB at most.
func (c *Client) SetCharacter(ctx context.Context, data []byte) error {
	return c.do(ctx, &wire.SetCharacter{Data: data})
}

// Block stops a player from approaching, challenging, awarding or sending a direct message to this one, and from joining what it leads.
func (c *Client) Block(ctx context.Context, player PlayerID) error {
	return c.do(ctx, &wire.SetBlock{Player: player, Blocked: true})
}

// Unblock undoes Block.
func (c *Client) Unblock(ctx context.Context, player PlayerID) error {
	return c.do(ctx, &wire.SetBlock{Player: player})
}

// JoinGuild makes the player a member of a guild. The first to name a guild founds it, and chooses its key.
func (c *Client) JoinGuild(ctx context.Context, name, key string) error {
	return c.do(ctx, &wire.JoinGuild{Name: name, Key: key})
}

// LeaveGuild undoes JoinGuild. A guild ends with its last member.
func (c *Client) LeaveGuild(ctx context.Context, name string) error {
	return c.do(ctx, &wire.JoinGuild{Name: name, Leave: true})
}
