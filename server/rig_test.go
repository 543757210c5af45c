package server

import (
	"context"
	"errors"
	"math"
	"net/http"
	"net/netip"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/journal"
	"github.com/battlesync/battlesync/internal/replay"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/netsim"
	"github.com/battlesync/battlesync/server/internal/lobby"
)

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m, goleak.IgnoreCurrent()) // importing kcp-go starts goroutines
}

const frameTime = time.Second / 30

var (
	serverAddress = netip.MustParseAddrPort("192.0.2.1:7347")
	slowLink      = netsim.Link{Delay: 100 * time.Millisecond}
	deadLink      = netsim.Link{Loss: 1}
)

// rig is a real server and real clients on virtual time.
type rig struct {
	*testing.T
	network netsim.Network
	server  *Server
	handler http.Handler
	socket  *netsim.Socket
	stop    func()
	filter  atomic.Pointer[[4]byte]
	link    netsim.Link
	games   []*game
	// isPublic hides from the server that its network is simulated.
	isPublic  bool
	replayDir string
	// diskDelay is how long each write and sync of a journal takes. While diskIsFull, writes fail.
	diskDelay  atomic.Int64
	diskIsFull atomic.Bool
	// The server's writes wait until resumeAt.
	resumeAt atomic.Pointer[time.Time]
}

// filtered is a socket that loses, both ways, the connection with a chosen ID.
type filtered struct {
	*netsim.Socket
	rig *rig
}

func (f filtered) loses(datagram []byte) bool {
	id := f.rig.filter.Load()
	return id != nil && *id == [4]byte(datagram[1:])
}

func (f filtered) ReadFromUDPAddrPort(buffer []byte) (int, netip.AddrPort, error) {
	for {
		if size, from, err := f.Socket.ReadFromUDPAddrPort(buffer); err != nil || !f.loses(buffer) {
			return size, from, err
		}
	}
}

func (f filtered) WriteToUDPAddrPort(datagram []byte, to netip.AddrPort) (int, error) {
	f.rig.standStill()
	if f.loses(datagram) {
		return len(datagram), nil
	}
	return f.Socket.WriteToUDPAddrPort(datagram, to)
}

// game is a client with a game loop that keeps every event.
type game struct {
	*client.Client
	socket *netsim.Shaped
	battle *client.Battle
	events []client.Event
	frozen bool
	onTick func()
}

func onRig(t *testing.T, config Config, test func(w *rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		w := &rig{T: t, link: slowLink}
		if !config.Record {
			w.replayDir = t.TempDir()
			w.Cleanup(func() { w.verifyReplays(w.replayDir) })
		}
		w.serve(config)
		test(w)
	})
}

// verifyReplays follows every test, so that whatever a test has a battle do is shown to be recorded.
func (w *rig) verifyReplays(dir string) []replay.Summary {
	replays, err := (&replay.Catalogue{Dir: dir}).List()
	testkit.Must(w, err)
	for _, summary := range replays {
		report, err := replay.Judge(summary, new(summary.Rules()))
		testkit.Must(w, err)
		if !report.Verified && report.PlayedS > 1.1 || !slices.Equal(report.Refusals, report.Rejudged) {
			w.Errorf("battle %d does not replay: %s; it refused %+v, and judged again %+v", summary.Battle, report.Fault, report.Refusals, report.Rejudged)
		}
	}
	return replays
}

func (w *rig) serve(config Config) {
	w.socket = w.network.Listen(serverAddress)
	var socket netcode.Socket = filtered{w.socket, w}
	if w.isPublic {
		socket = struct{ netcode.Socket }{socket}
	}
	server, err := New(socket, config)
	testkit.Must(w, err)
	if w.replayDir != "" {
		server.runner.Storage.Replays = replay.NewShelf(w.replayDir, math.MaxInt64, config.Log)
	}
	if open := server.runner.Storage.OpenJournal; open != nil {
		server.runner.Storage.OpenJournal = func(key string) journal.Medium { return &rigDisk{open(key), w} }
	}
	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	go func() { server.Serve(ctx); close(stopped) }()
	w.server, w.stop = server, func() { cancel(); <-stopped }
	w.handler = server.Handler(HTTPOptions{Token: testToken})
	w.Cleanup(w.stop)
}

func (w *rig) dialFrom(port uint16, options client.Options) (*game, error) {
	g := &game{socket: netsim.Shape(w.network.Listen(netip.AddrPortFrom(netip.MustParseAddr("192.0.2.2"), port)), w.link, uint64(port))}
	options.Socket = g.socket
	var err error
	if g.Client, err = client.Dial(w.Context(), serverAddress.String()+"#"+w.server.Fingerprint(), options); err == nil {
		w.games = append(w.games, g)
		w.Cleanup(g.Close)
	}
	return g, err
}

func (w *rig) dial() *game {
	w.Helper()
	g, err := w.dialFrom(uint16(1000+len(w.games)), client.Options{})
	testkit.Must(w, err)
	return g
}

// challenge has a challenge made, and returns a wait for its outcome.
func (w *rig) challenge(ctx context.Context, from, to *game, location string) (outcome func() error) {
	done := make(chan error, 1)
	go func() {
		var err error
		from.battle, err = from.Challenge(ctx, to.ID(), location)
		done <- err
	}()
	time.Sleep(time.Second)
	return func() error { return <-done }
}

func (w *rig) meet(attacker, defender *game, location string) {
	w.Helper()
	outcome := w.challenge(w.Context(), attacker, defender, location)
	var err error
	defender.battle, err = defender.Accept(w.Context(), attacker.ID())
	testkit.Must(w, errors.Join(err, outcome()))
}

// duel starts a battle of 3 men against 5.
func (w *rig) duel() (attacker, defender *game) {
	w.Helper()
	attacker, defender = w.dial(), w.dial()
	w.meet(attacker, defender, "Sargot")
	attacker.enter(w, army(3, 100))
	w.play(time.Second)
	defender.enter(w, army(5, 200))
	w.play(2 * time.Second)
	return attacker, defender
}

func (w *rig) join(battle client.BattleID, side client.Side, roster client.Army) *game {
	w.Helper()
	g := w.dial()
	var err error
	g.battle, err = g.Join(w.Context(), battle, side)
	testkit.Must(w, err)
	g.enter(w, roster)
	return g
}

// army has men with tags that count up, all at the origin.
func army(count int, firstTag uint32) (a client.Army) {
	for i := range uint32(count) {
		a.Agents = append(a.Agents, client.Recruit{Tag: firstTag + i, Health: 100, Weapons: []client.Weapon{{MaxDamage: 100}}, Visuals: []byte{byte(firstTag + i)}})
	}
	return a
}

func (w *rig) play(span time.Duration) {
	for range span / frameTime {
		time.Sleep(frameTime)
		for _, g := range w.games {
			if g.battle == nil || g.frozen {
				continue
			}
			g.events = append(g.events, g.battle.Poll()...)
			if g.onTick != nil {
				g.onTick()
			}
			g.battle.Flush(time.Now())
		}
	}
}

func (g *game) strike(w *rig, attacker, victim client.Index, damage int) client.Claim {
	w.Helper()
	_, actErr := g.battle.Act(client.Action{Agent: attacker})
	claim, err := g.battle.Hit(client.Hit{Attacker: attacker, Victim: victim, Damage: damage})
	testkit.Must(w, errors.Join(actErr, err))
	return claim
}

func (g *game) enter(w *rig, roster client.Army) {
	w.Helper()
	testkit.Must(w, errors.Join(g.battle.Enter(roster), g.battle.Ready()))
}

func (g *game) cut()  { g.socket.SetLinks(deadLink, deadLink) }
func (g *game) mend() { g.socket.SetLinks(slowLink, slowLink) }

func expectResult(w *rig, g *game, winner client.Side, reason client.Reason) client.Result {
	w.Helper()
	ended, ok := g.events[len(g.events)-1].(client.Ended)
	if !ok || ended.Err != nil || ended.Result.Winner != winner || ended.Result.Reason != reason {
		w.Fatalf("the last event is %+v, want a win for the %v by %s", g.events[len(g.events)-1], winner, reason)
	}
	return ended.Result
}

func (g *game) sees(agent client.Index) client.Pose {
	shown, _ := g.battle.Sample(agent, g.battle.ViewTime(time.Now()))
	return shown.Pose
}

func eventsOf[T client.Event](g *game) (found []T) {
	for _, event := range g.events {
		if e, ok := event.(T); ok {
			found = append(found, e)
		}
	}
	return found
}

func last[T client.Event](w *rig, g *game) T {
	w.Helper()
	found := eventsOf[T](g)
	if len(found) == 0 {
		w.Fatalf("no %T among %+v", *new(T), g.events)
	}
	return found[len(found)-1]
}

func expect[T comparable](w *rig, what string, got, want T) {
	w.Helper()
	if got != want {
		w.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func expectRefusal(w *rig, err error, reason client.Reason) {
	w.Helper()
	if refusal := (*client.RefusedError)(nil); !errors.As(err, &refusal) || refusal.Reason != reason || refusal.Detail == "" {
		w.Errorf("got %v, want a refusal for %s", err, reason)
	}
}

func (w *rig) inLobby(call func(*lobby.Lobby)) {
	testkit.Must(w, w.server.lobby.Call(w.Context(), func() error { call(w.server.lobby); return nil }))
}

func undated(hurt client.Hurt) client.Hurt {
	hurt.At, hurt.By = time.Time{}, client.Credit{}
	return hurt
}

// fight starts a battle of two armies. The second's indices follow the first's, for the first player.
func (w *rig) fight(first, second client.Army) (attacker, defender *game) {
	w.Helper()
	attacker, defender = w.dial(), w.dial()
	w.meet(attacker, defender, "Sargot")
	attacker.enter(w, first)
	w.play(time.Second)
	defender.enter(w, second)
	w.play(2 * time.Second)
	return attacker, defender
}

// expectNoComplaint fails if any of the games has had something refused or corrected.
func expectNoComplaint(w *rig, games ...*game) {
	w.Helper()
	for _, g := range games {
		if refused, corrected := eventsOf[client.Refused](g), eventsOf[client.Corrected](g); len(refused)+len(corrected) > 0 {
			w.Errorf("player %d had refused %+v, and corrected %+v", g.ID(), refused, corrected)
		}
	}
}

func expectNear(w *rig, what string, got, want client.Vec3, withinM float64) {
	w.Helper()
	if !(got.Distance(want) <= withinM) {
		w.Errorf("%s: got %+v, want %+v to within %v", what, got, want, withinM)
	}
}

// refusalOf plays on for a second, and returns the reason of the game's next refusal, if any.
func (g *game) refusalOf(w *rig, call func()) client.Reason {
	before := len(eventsOf[client.Refused](g))
	call()
	w.play(time.Second)
	return append(eventsOf[client.Refused](g), client.Refused{})[before].Reason
}

func (g *game) act(w *rig, action client.Action) client.Shot {
	w.Helper()
	shot, err := g.battle.Act(action)
	testkit.Must(w, err)
	return shot
}

func (g *game) hit(w *rig, hit client.Hit) {
	w.Helper()
	_, err := g.battle.Hit(hit)
	testkit.Must(w, err)
}

// verdictOn returns why a hit was refused, or "" if it counted.
func (g *game) verdictOn(w *rig, hit client.Hit) client.Reason {
	w.Helper()
	claim, err := g.battle.Hit(hit)
	testkit.Must(w, err)
	w.play(500 * time.Millisecond)
	for _, event := range slices.Backward(g.events) {
		if refused, ok := event.(client.Refused); ok && refused.Claim == claim {
			return refused.Reason
		}
		if hurt, ok := event.(client.Hurt); ok && hurt.Claim == claim {
			return ""
		}
	}
	return "no verdict"
}

// standing returns hardy men with a sword, a shield, a bow and a quiver, one at each position.
func standing(positions ...client.Vec3) (a client.Army) {
	for _, position := range positions {
		a.Agents = append(a.Agents, client.Recruit{
			Health: 10_000, Pose: client.Pose{Position: position},
			Weapons: []client.Weapon{{Item: 1, MaxDamage: 100}, {Item: 2, ShieldHealth: 500}, {Item: 3, MaxDamage: 80, Ranged: true}, {Item: 4, Ammo: 30}},
		})
	}
	return a
}

const sword, shield, bow, quiver = 0, 1, 2, 3

// duringABreak loses a game's link to its scene, and makes calls before it has another. Its agents stay its own.
func (w *rig) duringABreak(g *game, calls func()) {
	w.Helper()
	g.onTick = func() { testkit.Must(w, g.battle.FocusOn(0)) } // so that this is its busiest link
	w.lose(g, true)
	g.onTick = nil
	for before := len(eventsOf[client.Interrupted](g)); len(eventsOf[client.Interrupted](g)) == before; {
		w.play(frameTime)
	}
	calls()
	w.play(5 * time.Second)
}
