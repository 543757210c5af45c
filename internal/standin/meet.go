package standin

import (
	"context"
	"net"
	"net/netip"

	"golang.org/x/sync/errgroup"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/netcode"
)

// Meet brings players into one battle as people would: the first challenges the second, and the others join. Their sides alternate.
func Meet(ctx context.Context, players []*client.Client, location string) ([]*client.Battle, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	battles := make([]*client.Battle, len(players))
	err := Together(2, func(seat int) (err error) {
		if seat == 0 {
			battles[0], err = players[0].Challenge(ctx, players[1].ID(), location)
		} else {
			battles[1], err = acceptChallenge(ctx, players[1], players[0].ID())
		}
		if err != nil {
			cancel()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return battles, Together(len(players)-2, func(late int) (err error) {
		seat := late + 2
		battles[seat], err = players[seat].Join(ctx, battles[0].ID(), SideOf(seat))
		return err
	})
}

// SideOf returns the side that Meet gives a player.
func SideOf(seat int) client.Side { return []client.Side{client.Attackers, client.Defenders}[seat%2] }

func acceptChallenge(ctx context.Context, player *client.Client, from client.ID) (*client.Battle, error) {
	for {
		event, err := player.Next(ctx)
		if err != nil {
			return nil, err
		}
		if _, challenged := event.(client.Challenged); challenged {
			return player.Accept(ctx, from)
		}
	}
}

// Dismiss closes players all at once. Some may be nil.
func Dismiss(players []*client.Client) {
	_ = Together(len(players), func(seat int) error {
		if players[seat] != nil {
			players[seat].Close()
		}
		return nil
	})
}

// Together runs a step for so many seats at once, and returns the first error to occur.
func Together(seats int, step func(seat int) error) error {
	var group errgroup.Group
	for seat := range seats {
		group.Go(func() error { return step(seat) })
	}
	return group.Wait()
}

// Listen opens a player's socket. It keeps off other interfaces when the server is on loopback.
func Listen(join string) (netcode.Socket, error) {
	parsed, _ := keys.ParseJoinString(join) // Dial reports a bad one
	if server, err := netip.ParseAddr(parsed.Host); err == nil && server.IsLoopback() && len(parsed.More) == 0 {
		return netcode.ListenUDP(net.JoinHostPort(server.String(), "0"))
	}
	return netcode.ListenUDP(":0")
}
