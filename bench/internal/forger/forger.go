// Package forger speaks the protocol without the client, so that it can send what the client never would.
package forger

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// Forger is a player with one man, who is its agent 0. It is not safe for concurrent use.
type Forger struct {
	// Lead is how far ahead of the scene's clock its own man's moves are stamped.
	Lead time.Duration

	endpoint     *netcode.Endpoint
	lobby, scene *netcode.Conn
	self         wire.ClientID
	admitted     *wire.Admitted
	deployed     bool
	correction   *wire.Correction
	epoch        uint8
	lastClaim    uint32

	table  motion.Table
	sender *motion.Sender
	slots  map[agentmap.Index]motion.Slot
}

// New takes over a socket. Call Close, also if Join fails.
func New(socket netcode.Socket) *Forger {
	return &Forger{endpoint: netcode.NewEndpoint(socket, netcode.Config{}), lobby: netcode.Closed(), scene: netcode.Closed(), slots: map[agentmap.Index]motion.Slot{}}
}

// Join enters a battle as an attacker, and says that it is ready.
func (f *Forger) Join(ctx context.Context, join, password string, battle wire.BattleID, man wire.Agent) (err error) {
	var welcome *wire.Welcome
	if f.lobby, welcome, err = dial[*wire.Welcome](ctx, f, join, password, nil); err != nil {
		return err
	}
	f.self = welcome.Client
	send(f.lobby, &wire.Join{Request: 1, Battle: battle, Side: wire.Attackers})
	ticket, err := f.awaitTicket(ctx)
	if err != nil {
		return err
	}
	if f.scene, f.admitted, err = dial[*wire.Admitted](ctx, f, cmp.Or(ticket.Server, join), "", ticket.Token); err != nil {
		return err
	}
	f.sender = motion.NewSender(&f.table, int(f.admitted.TickRateHz), motion.FullRate)
	f.scene.SetStateStream(f.sender)
	send(f.scene, &wire.Field{Tick: uint32(f.tickAt(time.Now())), Agents: []wire.Agent{man}})
	send(f.scene, &wire.Ready{})
	return nil
}

// dial returns a connection that has ended if it fails.
func dial[Answer wire.Message](ctx context.Context, f *Forger, join, password string, ticket []byte) (_ *netcode.Conn, answer Answer, _ error) {
	parsed, err := keys.ParseJoinString(join)
	if err != nil {
		return netcode.Closed(), answer, err
	}
	conn, data, err := f.endpoint.RouteTo(parsed, nil).Dial(ctx, func(conn *netcode.Conn) ([]byte, error) {
		stretched, err := keys.StretchPassword(password, conn.ServerKey())
		if err != nil {
			return nil, err
		}
		return wire.Marshal(&wire.Hello{
			OldestVersion: wire.Version, Version: wire.Version, Name: "forger", Ticket: ticket,
			PasswordProof: stretched.Proof(conn.HandshakeHash()), KeyProof: parsed.Key.Proof(conn.HandshakeHash()),
		})
	})
	if err != nil {
		return netcode.Closed(), answer, fmt.Errorf("a forger cannot connect: %w", err)
	}
	message, _ := wire.Unmarshal(data)
	answer, expected := message.(Answer)
	if !expected {
		return conn, answer, fmt.Errorf("a forger's hello was answered with %+v", message)
	}
	return conn, answer, nil
}

func send(conn *netcode.Conn, message wire.Message) {
	data, _ := wire.Marshal(message) // plain numbers
	conn.Send(netcode.Events, data)
}

// exchange returns what has come, and sends what is due.
func exchange(conn *netcode.Conn) (messages []wire.Message) {
	conn.Receive(func([]byte, time.Time) bool { return true })
	for data, ok := conn.NextMessage(netcode.Events); ok; data, ok = conn.NextMessage(netcode.Events) {
		message, _ := wire.Unmarshal(data)
		messages = append(messages, message)
	}
	conn.Flush(time.Now())
	return messages
}

func (f *Forger) awaitTicket(ctx context.Context) (*wire.Ticket, error) {
	for ctx.Err() == nil && f.lobby.Err() == nil {
		for _, message := range exchange(f.lobby) {
			switch m := message.(type) {
			case *wire.Ticket:
				return m, nil
			case *wire.Reply:
				return nil, fmt.Errorf("a forger cannot join: %s", m.Detail)
			}
		}
		time.Sleep(10 * time.Millisecond)
	}
	return nil, cmp.Or(ctx.Err(), f.lobby.Err())
}

func (f *Forger) tickAt(moment time.Time) motion.Tick {
	since := f.scene.PeerClock(moment) - time.Duration(f.admitted.ClockMicros)*time.Microsecond
	return motion.Tick(f.admitted.Tick).Add(int(since.Seconds() * float64(f.admitted.TickRateHz)))
}

// Exchange keeps both connections going. Call it on each frame.
func (f *Forger) Exchange() error {
	exchange(f.lobby)
	f.sender.Rank(f.tickAt(time.Now()), nil, 0)
	for _, message := range exchange(f.scene) {
		switch m := message.(type) {
		case *wire.Party:
			f.deployed = f.deployed || m.Player == f.self && !m.Deploying
		case *wire.Correction:
			f.correction, f.epoch = m, m.Epoch
		}
	}
	return cmp.Or(f.lobby.Err(), f.scene.Err())
}

// Deployed reports whether its man has to keep to the rules of movement.
func (f *Forger) Deployed() bool { return f.deployed }

// TakeCorrection returns where the server has last sent its man back to, once.
func (f *Forger) TakeCorrection() (to motion.Vec3, corrected bool) {
	if f.correction != nil {
		to, corrected = motion.Point(f.correction.To.Position).Metres(), true
	}
	f.correction = nil
	return to, corrected
}

// Move uploads a pose for any agent.
func (f *Forger) Move(agent agentmap.Index, pose motion.Pose) {
	sample := motion.Sample{State: pose.Quantise(), Tick: f.tickAt(time.Now())}
	if agent == 0 {
		sample.Tick, sample.Epoch = f.tickAt(time.Now().Add(f.Lead)), f.epoch
	}
	if slot, known := f.slots[agent]; known {
		f.table.Set(slot, &sample)
		return
	}
	f.slots[agent] = f.table.Add(sample)
	f.sender.Add(f.slots[agent], agent)
}

// Harm claims that the surroundings have hurt any agent, in the name of any.
func (f *Forger) Harm(attacker, victim agentmap.Index, damage int32) {
	f.lastClaim++
	send(f.scene, &wire.Hit{Claim: f.lastClaim, Kind: wire.Surroundings, Attacker: attacker, Victim: victim, Damage: damage, Tick: uint32(f.tickAt(time.Now()))})
}

// Equip puts a weapon into any agent's first slot.
func (f *Forger) Equip(agent agentmap.Index, weapon wire.Weapon) {
	send(f.scene, &wire.Equip{Agent: agent, Weapon: weapon})
}

// Release stops uploading an agent.
func (f *Forger) Release(agent agentmap.Index) {
	if slot, known := f.slots[agent]; known {
		f.sender.Drop(slot)
		f.table.Remove(slot)
		delete(f.slots, agent)
	}
}

func (f *Forger) Close() {
	f.scene.Abandon()
	f.lobby.Abandon()
	f.endpoint.Close()
}
