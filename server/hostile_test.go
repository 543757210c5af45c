package server

import (
	"bytes"
	"errors"
	"net/netip"
	"sync"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/admission"
)

// rogue speaks the protocol by hand.
type rogue struct {
	*rig
	endpoint *netcode.Endpoint
}

func newRogue(w *rig) rogue {
	endpoint := netcode.NewEndpoint(w.network.Listen(netip.MustParseAddrPort("192.0.2.66:1")), netcode.Config{})
	w.Cleanup(endpoint.Close)
	return rogue{w, endpoint}
}

// hello returns a connection, or the reason for its refusal.
func (r rogue) hello(message wire.Message) (*netcode.Conn, wire.Reason) {
	conn, _, err := r.endpoint.Dial(r.Context(), serverAddress, "", func(*netcode.Conn) ([]byte, error) { return wire.Marshal(message) })
	if goodbye := (*netcode.GoodbyeError)(nil); errors.As(err, &goodbye) {
		reason, _ := wire.Unmarshal(goodbye.Reason)
		return nil, reason.(*wire.Goodbye).Reason
	}
	testkit.Must(r, err)
	return conn, ""
}

// send returns what the server says in the next second.
func (r rogue) send(conn *netcode.Conn, messages ...wire.Message) (replies []wire.Message) {
	for _, message := range messages {
		data, err := wire.Marshal(message)
		testkit.Must(r, err)
		conn.Send(netcode.Events, data)
	}
	for range 30 {
		conn.Flush(time.Now())
		r.play(frameTime)
		conn.Receive(nil)
		for data, ok := conn.NextMessage(netcode.Events); ok; data, ok = conn.NextMessage(netcode.Events) {
			reply, _ := wire.Unmarshal(data)
			replies = append(replies, reply)
		}
	}
	return replies
}

func (r rogue) ticketTo(battle wire.BattleID) (lobby *netcode.Conn, hello *wire.Hello) {
	lobby, _ = r.hello(&wire.Hello{Version: wire.Version})
	ticket := r.send(lobby, &wire.Join{Request: 1, Battle: battle, Side: wire.Attackers})[0].(*wire.Ticket)
	return lobby, &wire.Hello{Version: wire.Version, Ticket: ticket.Token}
}

func TestHelloOfAnotherVersion(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		r := newRogue(w)
		for hello, want := range map[wire.Message]wire.Reason{
			&wire.Hello{OldestVersion: 1, Version: 1}:                                 wire.ReasonWrongVersion,
			&wire.Hello{OldestVersion: 7, Version: 9}:                                 wire.ReasonWrongVersion,
			&wire.Hello{OldestVersion: 1, Version: 9, Capabilities: []string{"next"}}: "",
			&wire.Join{}: wire.ReasonMalformed,
		} {
			_, reason := r.hello(hello)
			expect(w, "the refusal", reason, want)
		}
	})
}

func TestTicketsCannotBeForgedOrKept(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, _ := w.duel()
		r := newRogue(w)
		_, hello := r.ticketTo(a.battle.ID())
		forged := *hello
		forged.Ticket = bytes.Clone(hello.Ticket)
		forged.Ticket[5] = byte(a.ID())
		_, reason := r.hello(&forged)
		expect(w, "another's seat", reason, wire.ReasonBadTicket)

		r.hello(hello) // as if the accept had been lost
		scene, _ := r.hello(hello)
		expect(w, "what a retry is told", len(r.send(scene)), 4) // with the stage
		lobby, hello := r.ticketTo(a.battle.ID())
		for range admission.TicketLifetime/time.Second + 1 {
			r.send(lobby)
		}
		_, reason = r.hello(hello)
		expect(w, "an old ticket", reason, wire.ReasonBadTicket)
		expect(w, "its seat", last[client.MemberChanged](w, a).Presence, client.Dropped)
	})
}

type lineCounter struct {
	sync.Mutex
	lines int
}

func (c *lineCounter) Write(line []byte) (int, error) {
	c.Lock()
	defer c.Unlock()
	c.lines++
	return len(line), nil
}

func TestNonsenseIsCountedAndHarmsNobodyElse(t *testing.T) {
	var log lineCounter
	onRig(t, Config{Log: zerolog.New(&log)}, func(w *rig) {
		a, b := w.duel()
		r := newRogue(w)
		lobby, hello := r.ticketTo(a.battle.ID())
		scene, _ := r.hello(hello)
		r.send(scene, &wire.Hit{Claim: 1}, &wire.Field{})
		for _, conn := range []*netcode.Conn{lobby, scene} {
			for range 500 {
				conn.Send(netcode.Events, []byte{0x92, 35, 0xdd, 0xff, 0xff, 0xff, 0xff})
				conn.Send(netcode.Events, []byte{0x91, 127})
				conn.Send(netcode.Events, []byte{0x91, 41})
			}
			r.send(conn, &wire.Hit{Claim: 1, Damage: -5}, &wire.Withdraw{Agents: []client.Index{0, 1, 2, 1<<32 - 1}})
		}
		flood := make([]wire.Message, 200)
		for i := range flood {
			flood[i] = &wire.ListPlayers{}
		}
		replies := r.send(lobby, flood...)
		expect(w, "replies to a flood", len(replies), len(flood))
		expect(w, "the last", replies[len(flood)-1].(*wire.Reply).Reason, wire.ReasonTooOften)
		scene.Send(netcode.Events, make([]byte, wire.MaxSceneMessageBytes+1))
		r.send(scene)

		drops := w.server.Stats().Drops
		expect(w, "the drops", [4]uint64{drops["malformed_message"], drops["unknown_message"], drops["unexpected_message"], drops["oversized_message"]}, [4]uint64{1000, 1000, 1004, 1})
		a.strike(w, 0, 3, 1)
		w.play(time.Second)
		expect(w, "the battle goes on", last[client.Hurt](w, b).Health, 99)
		expect(w, "agents", len(b.battle.Agents()), 8)
	})
	if log.lines > 40 {
		t.Errorf("%d lines of log", log.lines)
	}
}
