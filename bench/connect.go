package bench

import (
	"context"
	"fmt"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/standin"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/netsim"
)

func (f *fight) connect(ctx context.Context) error {
	o := f.options
	err := standin.Together(len(f.bots), func(seat int) (err error) {
		b, serial := f.bots[seat], f.number*o.Players+seat
		b.socket, err = o.listen(serial)
		if err == nil {
			b.client, err = client.Dial(ctx, o.Server, client.Options{Name: fmt.Sprint("bot ", serial+1), Password: o.Password, Socket: b.socket, Mods: client.Mods{Any: true}})
		}
		return err
	})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, joinPatience)
	defer cancel()
	battles, err := standin.Meet(ctx, f.players(), "bench")
	for seat, battle := range battles {
		f.bots[seat].game = standin.New[*soldier](battle, f.bots[seat])
	}
	return err
}

func (f *fight) players() (players []*client.Client) {
	for _, b := range f.bots {
		players = append(players, b.client)
	}
	return players
}

// listen opens the socket of one of the run's players, behind its link.
func (o *Options) listen(serial int) (*netsim.Shaped, error) {
	socket, err := o.openSocket()
	if err != nil {
		return nil, err
	}
	shaped := netsim.Shape(socket, o.link(), o.Seed<<16+uint64(serial))
	shaped.SetLinks(o.link(), o.downlink())
	return shaped, nil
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
			own = append(own, s)
		}
		for _, s := range f.soldiers {
			if s.recruiter != b {
				b.awaited[s] = true
			}
		}
		b.enteredAt = time.Now()
		b.lastFrameS = f.seconds(b.enteredAt)
		b.frameDue = b.enteredAt.Add(phase + interval*time.Duration(seat)/time.Duration(len(f.bots)))
		f.fail(b.game.Enter(client.Army{Agents: b.enrol(own), Reserves: reserves[seat]}, own))
		if len(lords) > 0 {
			_, err := b.game.FieldLord("lord_1", f.lord.side, client.Army{Agents: b.enrol(lords), Reserves: reserves[seat]}, lords)
			f.lord.owner = b
			f.fail(err)
		}
		f.fail(b.game.Ready())
	}
}

func (o *Options) openSocket() (netcode.Socket, error) {
	if o.newSocket != nil {
		return o.newSocket(), nil
	}
	if o.Relayed {
		socket, err := standin.Listen(o.relay.String())
		return walledIn{socket, o.relay}, err
	}
	return standin.Listen(o.Server)
}
