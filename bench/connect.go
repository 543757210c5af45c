package bench

import (
	"context"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/netsim"
)

// connect brings the bots into one battle as players would: by a challenge, and then by joining.
func (f *fight) connect(ctx context.Context) error {
	if err := together(f.bots, func(b *bot) error { return b.dial(ctx) }); err != nil {
		return err
	}
	challenger, defender := f.bots[0], f.bots[1]
	ctx, cancel := context.WithTimeout(ctx, joinPatience)
	defer cancel()
	err := together(f.bots[:2], func(b *bot) (err error) {
		if b == challenger {
			b.battle, err = b.client.Challenge(ctx, defender.client.ID(), f.location())
		} else if err = awaitChallenge(ctx, b.client); err == nil {
			b.battle, err = b.client.Accept(ctx, challenger.client.ID())
		}
		if err != nil {
			cancel()
		}
		return err
	})
	if err != nil {
		return err
	}
	return together(f.bots[2:], func(b *bot) (err error) {
		b.battle, err = b.client.Join(ctx, challenger.battle.ID(), b.side)
		return err
	})
}

func awaitChallenge(ctx context.Context, player *client.Client) error {
	for {
		event, err := player.Next(ctx)
		if _, challenged := event.(client.Challenged); challenged || err != nil {
			return err
		}
	}
}

func (b *bot) dial(ctx context.Context) (err error) {
	o := b.fight.options
	var socket netcode.Socket
	if o.newSocket != nil {
		socket = o.newSocket()
	} else if socket, err = netcode.ListenUDP(localAddressFor(o.Server)); err != nil {
		return err
	}
	serial := b.fight.number*o.Players + b.seat
	b.socket = netsim.Shape(socket, o.link(), o.Seed<<16+uint64(serial))
	b.socket.SetLinks(o.link(), o.downlink())
	player := b.identity(serial)
	player.Password, player.Socket = o.Password, b.socket
	b.client, err = client.Dial(ctx, o.Server, player)
	return err
}

// localAddressFor keeps the bots off other interfaces when the server is on loopback.
func localAddressFor(join string) string {
	parsed, _ := keys.ParseJoinString(join) // Dial reports a bad one
	if server, err := netip.ParseAddr(parsed.Host); err == nil && server.IsLoopback() {
		return net.JoinHostPort(server.String(), "0")
	}
	return ":0"
}

func (f *fight) enter() {
	f.epoch = time.Now()
	interval := f.options.frameInterval()
	phase := time.Duration(f.random.Int64N(int64(interval)))
	rosters, reserves := make([][]*soldier, len(f.bots)), make([]int, len(f.bots))
	for seat, b := range f.bots {
		rosters[seat], reserves[seat] = f.script.muster(b)
	}
	for seat, b := range f.bots {
		var own, lords []*soldier
		for _, s := range rosters[seat] {
			if s.party == f.lord {
				lords = append(lords, s)
				continue
			}
			s.fielded, s.index = true, client.Index(len(own))
			b.known[s.index], own = s, append(own, s)
		}
		for _, s := range f.soldiers {
			if s.recruiter != b {
				b.awaited[s] = true
			}
		}
		b.enteredAt = time.Now()
		b.lastFrameS = f.seconds(b.enteredAt)
		b.frameDue = b.enteredAt.Add(phase + interval*time.Duration(seat)/time.Duration(len(f.bots)))
		f.fail(b.battle.Enter(client.Army{Agents: b.enrol(own), Reserves: reserves[seat]}))
		if b.waves[0] = own; len(lords) > 0 {
			wave, err := b.battle.FieldLord("lord_1", f.lord.side, client.Army{Agents: b.enrol(lords), Reserves: reserves[seat]})
			b.waves[wave], f.lord.owner = lords, b
			f.fail(err)
		}
		f.fail(b.battle.Ready())
	}
}

func (f *fight) disconnect() {
	_ = together(f.bots, func(b *bot) error {
		if b.client != nil {
			b.client.Close()
		}
		return nil
	})
}

// together runs a step for all bots at once, and returns the first error to occur.
func together(bots []*bot, step func(*bot) error) (first error) {
	var group sync.WaitGroup
	var once sync.Once
	for _, b := range bots {
		group.Go(func() {
			if err := step(b); err != nil {
				once.Do(func() { first = err })
			}
		})
	}
	group.Wait()
	return first
}
