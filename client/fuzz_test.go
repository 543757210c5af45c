package client

import (
	"math"
	"math/rand/v2"
	"net/netip"
	"reflect"
	"testing"
	"testing/synctest"
	"time"

	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/netsim"
	"github.com/battlesync/battlesync/netcode/wire"
)

// There is no Ticket among these, since one could send the client to any address.
var (
	lobbyNews = []wire.Message{
		&wire.Lobby{}, &wire.Entry{}, &wire.Encounter{}, &wire.EncounterEnded{}, &wire.Dialog{}, &wire.Terms{}, &wire.Receipt{}, &wire.Loot{},
		&wire.LootTaken{}, &wire.Award{}, &wire.ModMessage{}, &wire.Undelivered{}, &wire.Summoned{}, &wire.Challenged{}, &wire.ChallengeEnded{},
	}
	sceneNews = []wire.Message{
		&wire.Batch{}, &wire.Stage{}, &wire.Drop{}, &wire.PickUp{}, &wire.DataChange{}, &wire.Command{}, &wire.ModMessage{}, &wire.Member{},
		&wire.Party{}, &wire.Party{}, &wire.Object{}, &wire.Fielded{}, &wire.Spawned{}, &wire.Spawned{}, &wire.Visuals{}, &wire.Removed{}, &wire.Mount{}, &wire.Mount{},
		&wire.Action{}, &wire.Action{}, &wire.Damage{}, &wire.Correction{}, &wire.Refusal{}, &wire.Foci{}, &wire.Resumed{}, &wire.CaughtUp{},
	}
)

// senselessServer lets a client in, and says nothing more of its own accord.
type senselessServer struct {
	*testing.T
	*netcode.Endpoint
	conns        []*netcode.Conn
	lobby, scene *netcode.Conn
	frame        []byte
}

func (s *senselessServer) Wanted() int       { return len(s.frame) }
func (*senselessServer) Allow(int)           {}
func (*senselessServer) Settle(uint64, bool) {}

func (s *senselessServer) Fill(_ uint64, room []byte) (size int) {
	size, s.frame = copy(room, s.frame), nil
	return size
}

func (s *senselessServer) say(conn *netcode.Conn, message wire.Message) {
	if data, err := wire.Marshal(message); err == nil {
		conn.Send(netcode.Events, data)
	}
}

func (s *senselessServer) tick() {
	select {
	case conn := <-s.Accepted():
		s.conns = append(s.conns, conn)
	case <-time.After(34 * time.Millisecond):
	}
	for _, conn := range s.conns {
		conn.Receive(func([]byte, time.Time) bool { return true })
		for data, ok := conn.NextMessage(netcode.Events); ok; data, ok = conn.NextMessage(netcode.Events) {
			message, err := wire.Unmarshal(data)
			testkit.Must(s, err)
			conn.LimitMessages(wire.MaxSceneMessageBytes)
			switch m := message.(type) {
			case *wire.Hello:
				if m.Ticket == nil {
					s.lobby = conn
					s.say(conn, &wire.Welcome{Client: 1})
					continue
				}
				s.say(conn, &wire.Admitted{TickRateHz: 30, BudgetKbps: 500, Entered: s.scene != nil})
				s.scene = conn
				conn.SetStateStream(s)
			case *wire.Join, *wire.Rejoin:
				s.say(conn, &wire.Ticket{Request: wire.RequestOf(m), Battle: 1, Token: []byte{1}})
			}
		}
		conn.Flush(time.Now())
	}
	synctest.Wait()
}

func (s *senselessServer) during(work func()) {
	done := make(chan struct{}, 1)
	go func() { work(); done <- struct{}{} }()
	for len(done) == 0 {
		s.tick()
	}
}

// FuzzServer has a server say anything that decodes, in any order, to a game that plays on. The client
// must neither panic nor hang, show only finite poses, send only what decodes, and leave no goroutine behind.
func FuzzServer(f *testing.F) {
	const stepLobby, stepFrame, stepBreak, stepPlay, stepKinds = 26, 29, 31, 32, 44
	frames := append(testkit.Vectors(f, "movement.txt", "frame ", 1), testkit.Vectors(f, "stances.txt", "frame ", 1)...)
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(frames), reflect.Swapper(frames))
	for seed := range uint64(12) {
		f.Add([]byte(testkit.Script{}.Then(stepFrame, frames[seed]...).Then(stepPlay)), seed<<8|250)
	}
	// One of the client's own agents is said to ride itself.
	const party, spawned = 8, 12
	f.Add([]byte(testkit.Script{}.Then(party, 1, 0, 0, 0, 1).Then(spawned, 0, 1, 5, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 6).Then(stepPlay).Then(stepPlay)), uint64(0))
	key, err := keys.NewKey()
	testkit.Must(f, err)
	f.Fuzz(func(t *testing.T, script []byte, seed uint64) {
		synctest.Test(t, func(t *testing.T) {
			var network netsim.Network
			s := &senselessServer{T: t, Endpoint: netcode.NewEndpoint(network.Listen(netip.MustParseAddrPort("192.0.2.1:7347")), netcode.Config{Key: key})}
			defer s.Close()
			var c *Client
			var b *Battle
			var err error
			s.during(func() {
				c, err = Dial(t.Context(), "192.0.2.1:7347", Options{Socket: network.Listen(netip.MustParseAddrPort("192.0.2.2:5000"))})
			})
			testkit.Must(t, err)
			defer s.during(c.Close)
			s.during(func() { b, err = c.Join(t.Context(), 1, Attackers) })
			testkit.Must(t, err)
			testkit.Must(t, b.Enter(riders))
			for kind, body := range testkit.Script(script).Improvise(seed).Steps {
				fill := &testkit.Filler{Data: body, Words: []string{"", "", "", "a", "lobby/players/1"}}
				kind %= stepKinds
				switch {
				case kind < stepLobby:
					s.say(s.scene, testkit.New(fill, sceneNews[kind]))
				case kind < stepFrame:
					s.say(s.lobby, testkit.New(fill, lobbyNews[int(fill.Byte()+5*(kind-stepLobby))%len(lobbyNews)]))
				case kind == stepFrame:
					s.frame = body
				case kind < stepBreak:
					s.frame = frames[int(fill.Byte())%len(frames)]
				case kind == stepBreak && fill.Byte() == 3:
					s.scene.Abandon()
					for range 4 {
						s.tick()
					}
				default:
					s.tick()
					play(t, c, b, kind, fill)
				}
			}
		})
	})
}

var riders = Army{Agents: []Recruit{{Health: 1, Visuals: []byte{1}}, {Kind: Horse, Health: 1}, {Health: 1, Mounted: true, Mount: 1}}}

// play is a frame of a game. Its deeds may be refused, since it names any agents.
func play(t *testing.T, c *Client, b *Battle, deed byte, fill *testkit.Filler) {
	c.Poll()
	b.Poll()
	for _, a := range b.Agents() {
		if seen, _ := b.Sample(a.Index, b.ViewTime(time.Now())); !(math.Abs(seen.Position.X+seen.Position.Y+seen.Position.Z+seen.Yaw) < 1e9) {
			t.Fatalf("agent %d is shown at %+v", a.Index, seen)
		}
	}
	one, other := Index(fill.Byte()), Index(fill.Byte())
	switch deed % 10 {
	case 0:
		_ = b.Mount(one, other)
	case 1:
		_ = b.Dismount(one)
	case 2:
		_ = b.Withdraw(one)
	case 3:
		_, _ = b.Reinforce(riders)
	case 4:
		_, _ = b.Act(Action{Agent: one})
		_, _ = b.Hit(Hit{Attacker: one, Victim: other})
	case 5:
		_ = b.SetStance(one, Stance{Channels: [2]Channel{{Animation: int32(other), Progress: uint16(fill.Byte()) << 8}}})
	case 6:
		_ = b.PickUp(one, DropID(other), 0)
		_ = b.DropWeapon(one, 0, Drop{})
	default:
		_ = b.Move(one, Pose{Position: Vec3{X: float64(other)}})
	}
	b.Flush(time.Now())
}
