package client

import (
	"cmp"
	"context"
	"encoding/hex"
	"strings"

	"github.com/battlesync/battlesync/netcode/wire"
)

// campaign is the player's lobby as the server has told it.
type campaign struct {
	playerID PlayerID
	lobby    Lobby
	// claims has the player's to each lobby that it has been in, by code.
	claims    map[string][]byte
	encounter EncounterID
	isDialog  bool
	// staleModMessages counts through the last that was sent in the lobby before.
	staleModMessages int64
	tree
	goods
}

// Lobby returns the settings and the owner of the player's lobby.
func (c *Client) Lobby() Lobby {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.lobby
}

// IsOwner reports whether this player owns its lobby, so that messages to the host go to it there.
func (c *Client) IsOwner() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.lobby.Owner == c.id
}

// Claim returns the player's signed claim to its lobby. Save it with the campaign, and give it to
// Announce or Options.Claim next time: the oldest claim owns the lobby. It is good only with the same Secret.
func (c *Client) Claim() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return hex.EncodeToString(c.claims[c.lobby.Code])
}

// claimBytes leaves it to the server to refuse one that makes no sense.
func claimBytes(claim string) []byte {
	data, err := hex.DecodeString(strings.TrimSpace(claim))
	if err != nil || len(data) > wire.MaxTokenBytes {
		return []byte{0}
	}
	return data
}

// Announce moves the player to the lobby of an invite code, creating it if need be. The default
// lobby's code is empty. With an empty claim, the client shows any that it has been given there; with a blank one, " ", none.
func (c *Client) Announce(ctx context.Context, code, claim string) (Lobby, error) {
	request := &wire.Announce{Code: code, Claim: claimBytes(claim)}
	if claim == "" {
		c.mu.Lock()
		request.Claim = c.claims[strings.ToLower(strings.TrimSpace(code))]
		c.mu.Unlock()
	}
	arrived, err := askThen(ctx, &c.link, request, func(m *wire.Arrived) {
		hasMoved := m.Lobby.Code != c.lobby.Code
		c.onArrived(m)
		if hasMoved {
			c.openMap()
		}
	})
	if err != nil {
		return Lobby{}, err
	}
	return arrived.Lobby, nil
}

func (c *Client) onArrived(m *wire.Arrived) {
	if c.claims == nil { // the first lobby is no change
		c.claims, c.lobby = map[string][]byte{}, m.Lobby
	}
	if m.Lobby.Code != c.lobby.Code {
		c.staleModMessages = m.ModMessages
	}
	c.claims[m.Lobby.Code] = m.Claim
	c.onLobby(m.Lobby)
	c.replaceLoot(m.Loot)
}

func (c *Client) onLobby(lobby Lobby) {
	if lobby != c.lobby {
		c.lobby = lobby
		c.push(LobbyChanged{lobby})
	}
}

// Configure changes the lobby's settings. Only its owner may, and only a member of a guild may name that.
func (c *Client) Configure(ctx context.Context, settings LobbySettings) error {
	return c.do(ctx, &wire.Configure{LobbySettings: settings})
}

// ReportStatus stores a line about the campaign, with its time. Nobody is told.
func (c *Client) ReportStatus(ctx context.Context, text string) error {
	return c.do(ctx, &wire.ReportStatus{Text: text})
}

// Reports returns the lobby's last 16 status reports, oldest first.
func (c *Client) Reports(ctx context.Context) ([]Report, error) {
	list, err := ask[*wire.Reports](ctx, &c.link, &wire.ListReports{})
	return cmp.Or(list, &wire.Reports{}).Reports, err
}

// Players lists everybody in the lobby, with the encounter, battle or place that each is in.
func (c *Client) Players(ctx context.Context) ([]Player, error) {
	list, err := ask[*wire.Players](ctx, &c.link, &wire.ListPlayers{})
	return cmp.Or(list, &wire.Players{}).Players, err
}

// Places lists the places of the lobby's world, with their visitors.
func (c *Client) Places(ctx context.Context) ([]PlaceInfo, error) {
	list, err := ask[*wire.Places](ctx, &c.link, &wire.ListPlaces{})
	return cmp.Or(list, &wire.Places{}).Places, err
}

// SetWorld uploads the running game's places and battlefields. Only the lobby's owner may.
// For each list that is empty, the server's own applies.
func (c *Client) SetWorld(ctx context.Context, world World) error {
	return c.do(ctx, &wire.SetWorld{World: world})
}
