package console

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/netcode/wire"
)

// rosterLifetime keeps a script that names a player on every line within the server's allowance of requests.
const rosterLifetime = 500 * time.Millisecond

// roster finds the lobby's players by name. Completion uses it from the goroutine that reads.
type roster struct {
	mu       sync.Mutex
	player   *client.Client
	players  []client.Player
	listedAt time.Time
}

func (r *roster) connect(player *client.Client) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.player = player
}

// list asks the server, unless it has just done so and that list suffices.
func (r *roster) list(ctx context.Context, suffices func([]client.Player) bool) ([]client.Player, error) {
	r.mu.Lock()
	player, players, fresh := r.player, r.players, time.Since(r.listedAt) < rosterLifetime
	r.mu.Unlock()
	if player == nil || fresh && suffices(players) {
		return players, nil
	}
	players, err := player.Players(ctx)
	if err == nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.players, r.listedAt = players, time.Now()
	}
	return players, err
}

// named takes a number for an ID. It ignores letter case only if no name fits exactly.
func named(players []client.Player, text string) []client.Player {
	for _, fits := range []func(client.Player) bool{
		func(p client.Player) bool { return fmt.Sprint(p.ID) == text || string(p.PlayerID) == text },
		func(p client.Player) bool { return p.Name == text },
		func(p client.Player) bool { return strings.EqualFold(p.Name, text) },
	} {
		if found := slices.DeleteFunc(slices.Clone(players), func(p client.Player) bool { return !fits(p) }); len(found) > 0 {
			return found
		}
	}
	return nil
}

func (r *roster) find(ctx context.Context, text string) (client.Player, error) {
	players, err := r.list(ctx, func(players []client.Player) bool { return len(named(players, text)) == 1 })
	if err != nil {
		return client.Player{}, err
	}
	switch found := named(players, text); len(found) {
	case 0:
		return client.Player{}, refuse(wire.ReasonNoSuchPlayer, "nobody in the lobby is called %q; players lists who is there", text)
	case 1:
		return found[0], nil
	default:
		return client.Player{}, refuse(reasonAmbiguous, "%d players are called %q; give an ID, such as %d or %d", len(found), text, found[0].ID, found[1].ID)
	}
}

// playerNamed leaves it to the server to judge an ID.
func (c *call) playerNamed(text string) client.ID {
	if isNumber(text) {
		return idOf[client.ID](c, "the player", text, 0)
	}
	player, err := c.roster.find(c.ctx, text)
	c.fail(err)
	return player.ID
}
