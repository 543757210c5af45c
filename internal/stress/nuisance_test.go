//go:build linux

package stress

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/net/ipv4"

	"github.com/battlesync/battlesync/bench"
	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
)

const datagramsPerS = 50_000

// nuisance goes on until ctx ends, and counts what it does.
type nuisance struct {
	*server
	ctx      context.Context
	password keys.Password
	done     atomic.Int64
}

// BenchmarkBeside fights the reference battle beside each kind of nuisance, which starts once the armies are in.
func BenchmarkBeside(b *testing.B) {
	for _, kind := range []struct {
		name string
		run  func(*nuisance)
	}{
		{"nothing", func(*nuisance) {}}, {"junk", (*nuisance).junk}, {"handshakes", (*nuisance).handshakes}, {"guessing", (*nuisance).guessing},
		{"flooding", (*nuisance).flooding}, {"deafness", (*nuisance).deafness}, {"churning", (*nuisance).churning}, {"hoarding", (*nuisance).hoarding},
	} {
		b.Run(kind.name, func(b *testing.B) { beside(startServer(b), kind.run) })
	}
}

func beside(s *server, run func(*nuisance)) {
	const span = 15 * time.Second
	fought := make(chan bench.Report, 1)
	go func() { fought <- s.bench("--duration=20s") }()
	for len(fought) == 0 && s.metrics()["battlesync_agents"] < 1900 {
		time.Sleep(100 * time.Millisecond)
	}
	time.Sleep(4 * time.Second) // for the visuals
	ctx, cancel := context.WithTimeout(s.Context(), span)
	defer cancel()
	n := &nuisance{server: s, ctx: ctx}
	n.connect(n.endpoint(), &wire.Hello{}).Abandon() // which learns the password's key
	before, linesBefore := s.metrics(), s.logLines.Load()
	var all sync.WaitGroup
	all.Go(func() { run(n) })
	all.Go(func() { s.ReportMetric(s.newcomerS(ctx), "newcomer-s") })
	peakBytes, after := 0.0, before
	for ; ctx.Err() == nil; time.Sleep(200 * time.Millisecond) {
		after = s.metrics()
		peakBytes = max(peakBytes, after["process_resident_memory_bytes"])
	}
	logLines := s.logLines.Load() - linesBefore
	all.Wait()
	r, perS := <-fought, func(name string) float64 { return (after[name] - before[name]) / span.Seconds() }
	if r.PlayersAtEnd != 8 || peakBytes > memoryMB*1e6 {
		s.Errorf("%d players are left, and the server took %.0f MB", r.PlayersAtEnd, peakBytes/1e6)
	}
	for unit, value := range map[string]float64{
		"ns/op": 0, "done/s": float64(n.done.Load()) / span.Seconds(), "dropped/s": perS("battlesync_drops_total"), "cpu-%": 100 * perS("process_cpu_seconds_total"),
		"peak-MB": peakBytes / 1e6, "log-lines": float64(logLines), "near-m": r.NearErrorP99M, "far-m": r.FarErrorP99M, "delay-ms": r.DisplayDelayP99Ms, "event-ms": r.EventLatencyP50Ms,
	} {
		s.ReportMetric(value, unit)
	}
}

// newcomerS is how long an honest player takes to connect, 3 s into a nuisance, or -1 if it does not get in.
func (s *server) newcomerS(ctx context.Context) float64 {
	time.Sleep(3 * time.Second)
	start := time.Now()
	player, err := client.Dial(ctx, s.Join, client.Options{Password: password})
	if err != nil {
		return -1
	}
	defer player.Close()
	return time.Since(start).Seconds()
}

func (n *nuisance) together(count int, work func(number int)) {
	var all sync.WaitGroup
	for number := range count {
		all.Go(func() {
			for n.ctx.Err() == nil {
				work(number)
			}
		})
	}
	all.Wait()
}

// endpoint never gives up on a link by itself.
func (n *nuisance) endpoint() *netcode.Endpoint {
	socket, err := netcode.ListenUDP("127.0.0.1:0")
	testkit.Must(n, err)
	e := netcode.NewEndpoint(socket, netcode.Config{Timeout: time.Hour})
	n.Cleanup(e.Close)
	return e
}

// connect returns a closed connection if it is refused. A hello that has no proof gets the right one.
func (n *nuisance) connect(e *netcode.Endpoint, hello *wire.Hello) *netcode.Conn {
	conn, _, err := e.Dial(n.ctx, n.Listen, "", func(conn *netcode.Conn) ([]byte, error) {
		if n.password == nil {
			n.password, _ = keys.StretchPassword(password, conn.ServerKey())
		}
		said := *hello
		said.OldestVersion, said.Version = wire.OldestVersion, wire.Version
		if said.PasswordProof == nil {
			said.PasswordProof = n.password.Proof(conn.HandshakeHash())
		}
		return wire.Marshal(&said)
	})
	if err != nil {
		return netcode.Closed()
	}
	return conn
}

func say(conn *netcode.Conn, on netcode.Stream, message wire.Message) {
	data, _ := wire.Marshal(message)
	conn.Send(on, data)
}

// pump keeps a connection going for a moment, and returns any ticket that has come.
func pump(conn *netcode.Conn, pause time.Duration) (ticket *wire.Ticket) {
	conn.Flush(time.Now())
	time.Sleep(pause)
	conn.Receive(func([]byte, time.Time) bool { return true })
	for _, on := range []netcode.Stream{netcode.Events, netcode.Bulk} {
		for data, ok := conn.NextMessage(on); ok; data, ok = conn.NextMessage(on) {
			if data[1] == 17 { // a Ticket; decoding all would cost the bots their core
				message, _ := wire.Unmarshal(data)
				ticket, _ = message.(*wire.Ticket)
			}
		}
	}
	return ticket
}

// seat connects to a lobby, and to the scene that a request leads to.
func (n *nuisance) seat(e *netcode.Endpoint, lobbyCode string, requests ...wire.Message) (lobby, scene *netcode.Conn) {
	lobby = n.connect(e, &wire.Hello{Lobby: lobbyCode})
	if lobby.Err() != nil {
		time.Sleep(50 * time.Millisecond)
		return lobby, lobby
	}
	for i, request := range requests {
		wire.SetRequest(request, wire.Request(i+1))
		say(lobby, netcode.Events, request)
	}
	for range 100 {
		if ticket := pump(lobby, 10*time.Millisecond); ticket != nil {
			return lobby, n.connect(e, &wire.Hello{Ticket: ticket.Token})
		}
	}
	return lobby, netcode.Closed()
}

func (n *nuisance) spray(fill func(number int, datagram []byte) []byte) {
	const batch = 100
	socket, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(n.Listen))
	testkit.Must(n, err)
	defer func() { _ = socket.Close() }()
	messages := make([]ipv4.Message, batch)
	for i := range messages {
		datagram := make([]byte, netcode.MaxDatagramBytes)
		_, _ = rand.Read(datagram)
		messages[i].Buffers = [][]byte{fill(i, datagram)}
	}
	for out, start, sent := ipv4.NewPacketConn(socket), time.Now(), 0; n.ctx.Err() == nil; {
		time.Sleep(time.Until(start.Add(time.Duration(sent) * time.Second / datagramsPerS)))
		count, _ := out.WriteBatch(messages, 0)
		sent += max(count, 1)
		n.done.Add(int64(count))
	}
}

// junk has every type of datagram, and sizes up to the largest.
func (n *nuisance) junk() {
	n.spray(func(i int, datagram []byte) []byte {
		datagram[0] = byte(i % 8)
		return datagram[:12*(i+1)]
	})
}

// handshakes are good probes and forged inits, and as many whole key agreements as the server will make.
func (n *nuisance) handshakes() {
	e := n.endpoint()
	go n.together(32, func(int) {
		_, _, _ = e.Dial(n.ctx, n.Listen, "", func(*netcode.Conn) ([]byte, error) { return nil, context.Canceled })
	})
	n.spray(func(i int, datagram []byte) []byte {
		datagram[0] = 3
		if i%2 == 0 {
			return datagram[:73]
		}
		datagram[0] = 1
		copy(datagram[9:], "battlesync\x01\x00")
		return datagram[:96]
	})
}

func (n *nuisance) guessing() {
	e := n.endpoint()
	n.together(32, func(int) {
		if n.connect(e, &wire.Hello{PasswordProof: []byte(rand.Text())}).Err() == nil {
			n.Error("a wrong password was let in")
		}
		n.done.Add(1)
	})
}

// flooding has two spectators of the battle itself send all that their links take, there and in the lobby.
func (n *nuisance) flooding() {
	n.together(2, func(int) {
		lobby, scene := n.seat(n.endpoint(), "", &wire.Spectate{Battle: 1})
		say(scene, netcode.Events, &wire.Field{})
		chatter := &wire.ModMessage{Channel: "flood", Payload: make([]byte, 100)}
		for n.ctx.Err() == nil && lobby.Err() == nil && scene.Err() == nil {
			for conn, messages := range map[*netcode.Conn][]wire.Message{
				lobby: {&wire.ListPlayers{Request: 9}, &wire.ListPlaces{Request: 9}, &wire.Subscribe{Request: 9, Path: "lobby"}, chatter},
				scene: {&wire.Hit{Claim: 1}, &wire.Action{}, &wire.Focus{}, &wire.Subscribe{Request: 9, Path: "scene"}, chatter},
			} {
				for conn.Backlog(netcode.Events) < 64<<10 && conn.Err() == nil {
					for _, message := range messages {
						say(conn, netcode.Events, message)
						n.done.Add(1)
					}
				}
				pump(conn, 5*time.Millisecond)
			}
		}
	})
}

// deafness has four spectators acknowledge nothing, and four acknowledge but never read. All keep asking for more.
func (n *nuisance) deafness() {
	n.together(8, func(number int) {
		lobby, scene := n.seat(n.endpoint(), "", &wire.Spectate{Battle: 1})
		say(scene, netcode.Events, &wire.Field{})
		for n.ctx.Err() == nil && scene.Err() == nil {
			say(lobby, netcode.Events, &wire.ListPlaces{Request: 9})
			say(scene, netcode.Events, &wire.Subscribe{Request: 9, Path: "scene", Off: n.done.Add(1)%2 == 0})
			for _, conn := range []*netcode.Conn{lobby, scene} {
				if number%2 == 0 {
					conn.Receive(nil)
				}
				conn.Flush(time.Now())
			}
			time.Sleep(50 * time.Millisecond)
		}
	})
}

func newBattle() []wire.Message {
	return []wire.Message{&wire.OpenEncounter{Meeting: wire.Meeting{Side: wire.Attackers, Lords: []string{"lord"}}}, &wire.StartBattle{}}
}

// churning has ever new players open a lobby and a battle, and leave.
func (n *nuisance) churning() {
	e := n.endpoint()
	n.together(16, func(int) {
		lobby, scene := n.seat(e, rand.Text(), newBattle()...)
		if scene.Err() == nil {
			n.done.Add(1)
		}
		scene.Abandon()
		lobby.Abandon()
	})
}

// hoarding has them fill each battle with agents, and stay.
func (n *nuisance) hoarding() {
	roster := &wire.Field{}
	for i := range 2040 {
		roster.Agents = append(roster.Agents, wire.Agent{Health: 1, Troop: fmt.Sprint(i)})
	}
	data, _ := wire.Marshal(roster)
	e := n.endpoint()
	n.together(4, func(int) {
		lobby, scene := n.seat(e, rand.Text(), newBattle()...)
		if scene.Err() != nil {
			return
		}
		n.done.Add(1)
		scene.Send(netcode.Events, data)
		go func() {
			for n.ctx.Err() == nil && lobby.Err() == nil {
				for pump(scene, 0); scene.Backlog(netcode.Events) > 0 && scene.Err() == nil && n.ctx.Err() == nil; {
					pump(scene, 10*time.Millisecond)
				}
				pump(lobby, 500*time.Millisecond)
			}
		}()
	})
}
