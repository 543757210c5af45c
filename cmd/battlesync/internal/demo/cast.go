package demo

import (
	"context"
	"errors"
	"slices"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/standin"
	"github.com/battlesync/battlesync/netcode/wire"
)

// names are by seat, so the sides alternate.
var names = []string{"Aldric (bot)", "Brenna (bot)", "Caradoc (bot)", cheater}

const cheater = "Mordred (cheating bot)"

// gather connects the bots that are not banned, and returns them with their names. Dismiss them, also after an error.
func (d Demo) gather(ctx context.Context) (players []*client.Client, present []string, err error) {
	players = make([]*client.Client, len(names))
	err = standin.Together(len(names), func(seat int) (err error) {
		players[seat], err = d.dial(ctx, names[seat])
		if isRemoval(err) {
			return nil
		}
		return err
	})
	for seat, player := range players {
		if player != nil {
			present = append(present, names[seat])
		}
	}
	return slices.DeleteFunc(players, func(p *client.Client) bool { return p == nil }), present, err
}

// dial gives up any session that a restarted server has kept for the bot, since the bot has forgotten that battle.
func (d Demo) dial(ctx context.Context, name string) (*client.Client, error) {
	for isFirstTry := true; ; isFirstTry = false {
		socket, err := d.Listen(d.Join)
		if err != nil {
			return nil, err
		}
		player, err := client.Dial(ctx, d.Join, client.Options{Name: name, Secret: d.Secret + name, Password: d.Password(), Socket: socket, Mods: client.Mods{Any: true}})
		if err != nil {
			return nil, err
		}
		d.Joined(player.PlayerID())
		if resumed, _ := player.Resumed(); !resumed || !isFirstTry {
			return player, nil
		}
		player.Close()
	}
}

// isRemoval reports whether an error is the admin's doing.
func isRemoval(err error) bool {
	refusal, isRefusal := errors.AsType[*client.RefusedError](err)
	return isRefusal && (refusal.Reason == wire.ReasonBanned || refusal.Reason == wire.ReasonKicked)
}
