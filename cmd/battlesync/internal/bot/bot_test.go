package bot

import (
	"bytes"
	"context"
	"math"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/netsim"
	"github.com/battlesync/battlesync/server"
)

var serverAddress = netip.MustParseAddrPort("192.0.2.1:7347")

// world is a real server, bots and an author, on virtual time.
type world struct {
	*testing.T
	network  netsim.Network
	server   *server.Server
	lastPort uint16
	// lastSocket is that of the latest player.
	lastSocket *netsim.Shaped
}

func inWorld(t *testing.T, test func(w *world)) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{T: t}
		var err error
		w.server, err = server.New(w.network.Listen(serverAddress), server.Config{})
		testkit.Must(t, err)
		var serving sync.WaitGroup
		ctx, cancel := context.WithCancel(context.Background())
		serving.Go(func() { w.server.Serve(ctx) })
		t.Cleanup(func() { cancel(); serving.Wait() })
		test(w)
		if refusals := w.server.Stats().Refusals; len(refusals) > 0 {
			t.Errorf("the server has refused %v", refusals)
		}
	})
}

func (w *world) options(name string) client.Options {
	w.lastPort++
	socket := w.network.Listen(netip.AddrPortFrom(netip.MustParseAddr("192.0.2.2"), w.lastPort))
	link := netsim.Link{Delay: 30 * time.Millisecond, Jitter: 5 * time.Millisecond, Loss: 0.01}
	w.lastSocket = netsim.Shape(socket, link, uint64(w.lastPort))
	return client.Options{Name: name, Lobby: "camp", Socket: w.lastSocket}
}

// startBot's stop returns what it printed.
func (w *world) startBot(ally bool) (stop func() string) {
	var out bytes.Buffer
	var running sync.WaitGroup
	ctx, cancel := context.WithCancel(context.Background())
	config := Config{Join: serverAddress.String(), Player: w.options("Bot"), Ally: ally, Out: &out}
	running.Go(func() {
		if err := Run(ctx, config); err != nil {
			w.Error(err)
		}
	})
	stop = func() string { cancel(); running.Wait(); return out.String() }
	w.Cleanup(func() {
		if printed := stop(); w.Failed() || strings.Contains(printed, "refused") {
			w.Error("the bot has printed:\n" + printed)
		}
	})
	time.Sleep(time.Second)
	return stop
}

func (w *world) dialAuthor() *client.Client {
	options := w.options("Ira")
	options.Mods = client.Mods{Game: "1.3", Modules: []client.Module{{ID: "Coop"}}}
	player, err := client.Dial(w.Context(), serverAddress.String(), options)
	testkit.Must(w, err)
	w.Cleanup(player.Close)
	time.Sleep(2 * time.Second)
	return player
}

func (w *world) botID(author *client.Client) client.ID {
	players, err := author.Players(w.Context())
	testkit.Must(w, err)
	return players[slices.IndexFunc(players, func(p client.Player) bool { return p.Name == "Bot" })].ID
}

func heightM(x, y float64) float64 { return 40 + 0.3*x + 1.5*math.Sin(x/5) + math.Cos(y/4) }

// trail is a bend round a pit, which a straight walk between its ends would cross.
func trail(lane int, walkedM float64) client.Pose {
	radiusM, angle := 12+1.5*float64(lane), min(walkedM/12, math.Pi)
	x, y := radiusM*math.Cos(angle), radiusM*math.Sin(angle)
	return client.Pose{Position: client.Vec3{X: x, Y: y, Z: heightM(x, y)}}
}

func authorsArmy() []client.Recruit {
	sword, bow := client.Weapon{Item: 3, MaxDamage: 20}, client.Weapon{Item: 4, MaxDamage: 60, Ranged: true, Ammo: 9}
	army := []client.Recruit{
		{Troop: "hero", Hero: true, Health: 80, MaxHealth: 120, Weapons: []client.Weapon{bow, sword}, Stance: client.Stance{MainHand: 2}},
		{Troop: "archer", Health: 60, MaxHealth: 60, Weapons: []client.Weapon{bow}},
		{Troop: "charger", Kind: client.Horse, Health: 200, MaxHealth: 200},
		{Troop: "knight", Health: 90, MaxHealth: 90, Weapons: []client.Weapon{sword}, Mounted: true, Mount: 2},
	}
	for i := range army {
		army[i].Tag, army[i].Visuals, army[i].Pose = uint32(i), bytes.Repeat([]byte(army[i].Troop), 1500), trail(min(i, 2), 0)
	}
	return army
}

// outcome is what the author has seen. Others are the agents that it did not field, as they came.
type outcome struct {
	client.Result
	others  []client.Agent
	walkedM float64
}

// march takes the author's army along the trail, where it never strikes, and checks that the others keep to that ground.
func (w *world) march(battle *client.Battle, err error, onFrame func(foughtS float64)) (seen outcome) {
	testkit.Must(w, err)
	testkit.Must(w, battle.Enter(client.Army{Agents: authorsArmy()}))
	testkit.Must(w, battle.Ready())
	foughtS, lastAt := 0.0, map[client.Index]client.Vec3{}
	for began := time.Now(); time.Since(began) < 3*time.Minute; time.Sleep(frameTime) {
		for _, event := range battle.Poll() {
			switch e := event.(type) {
			case client.Spawned:
				seen.others = append(seen.others, e.Agent)
			case client.VisualsArrived:
				if i := slices.IndexFunc(seen.others, func(a client.Agent) bool { return a.Index == e.Agent }); i >= 0 {
					seen.others[i].Visuals = e.Visuals
				}
			case client.Ended:
				testkit.Must(w, e.Err)
				seen.Result = e.Result
				return seen
			}
		}
		if battle.Stage().Phase == client.Fighting {
			foughtS += frameTime.Seconds()
			for lane := range 3 {
				_ = battle.Move(client.Index(lane), trail(lane, 6*foughtS)) // it may be lent
			}
			onFrame(foughtS)
		}
		for _, other := range seen.others {
			if sighting, alive := battle.Sample(other.Index, battle.ViewTime(time.Now())); alive {
				at := sighting.Position
				if radiusM := math.Hypot(at.X, at.Y); radiusM < 11.5 || radiusM > 15.5 || at.Y < -0.5 || math.Abs(at.Z-heightM(at.X, at.Y)) > 0.3 {
					w.Fatalf("%s is off the ground, at %v", other.Troop, at)
				}
				if before, known := lastAt[other.Index]; known {
					seen.walkedM += before.Distance(at)
				}
				lastAt[other.Index] = at
			}
		}
		battle.Flush(time.Now())
	}
	w.Fatal("the battle does not end")
	return seen
}

func (w *world) checkMirror(others []client.Agent, side client.Side) {
	army, tags := authorsArmy(), map[uint32]bool{0: true, 1: true, 2: true, 3: true}
	if len(others) != len(army) {
		w.Fatalf("the mirror has %d agents", len(others))
	}
	position := func(troop string) int {
		return slices.IndexFunc(army, func(r client.Recruit) bool { return r.Troop == troop })
	}
	for _, a := range others {
		i := position(a.Troop)
		copied := client.Recruit{
			Kind: a.Kind, Troop: a.Troop, Tag: army[i].Tag, Health: a.Health, MaxHealth: a.MaxHealth, Hero: a.Hero, Weapons: append([]client.Weapon(nil), a.Weapons...),
			Stance: a.Stance, Mounted: a.Mounted, Visuals: a.Visuals, Pose: army[i].Pose,
		}
		if a.Mounted {
			copied.Mount = position(others[slices.IndexFunc(others, func(horse client.Agent) bool { return horse.Index == a.Mount })].Troop)
		}
		if !reflect.DeepEqual(copied, army[i]) || tags[a.Tag] || a.Side != side || !a.HasVisuals {
			w.Errorf("the mirror of the %s differs, or has the tag %d or the side %v", army[i].Troop, a.Tag, a.Side)
		}
		tags[a.Tag] = true
	}
}

func TestAnOpponentMirrorsTheAuthorAndKeepsToItsGroundBattleAfterBattle(t *testing.T) {
	inWorld(t, func(w *world) {
		stop := w.startBot(false)
		author := w.dialAuthor()
		if !author.IsOwner() {
			w.Error("the bot, which came first, keeps the lobby")
		}
		for _, meet := range []func() (*client.Battle, error){
			func() (*client.Battle, error) { return author.Challenge(w.Context(), w.botID(author), "Sargot") },
			func() (*client.Battle, error) {
				_, err := author.Approach(w.Context(), w.botID(author), "Sargot", "")
				testkit.Must(w, err)
				return author.StartBattle(w.Context())
			},
		} {
			battle, err := meet()
			seen := w.march(battle, err, func(float64) {})
			w.checkMirror(seen.others, client.Defenders)
			if seen.Winner != client.Defenders || seen.walkedM < 60 {
				w.Errorf("the winner is %v, and the bot's agents have walked %.0f m", seen.Winner, seen.walkedM)
			}
			time.Sleep(time.Second)
		}
		if printed := stop(); strings.Count(printed, "The defenders have won") != 2 || !strings.HasSuffix(printed, "Leaving.\n") {
			w.Error("it has not told of both battles, and of its leaving")
		}
	})
}

func lordsMeeting() (client.Meeting, client.LordsArmy) {
	return client.Meeting{Location: "Sargot", Lords: []string{"derthert"}, Side: client.Attackers},
		client.LordsArmy{Lord: "derthert", Side: client.NoSide, Troops: []client.Reserve{{Troop: "knight", Count: 2, FirstTag: 50}, {Troop: "militia", Count: 1, FirstTag: 60}}}
}

func TestAnOpponentJoinsAnEncounterAndBringsTheLordsMen(t *testing.T) {
	inWorld(t, func(w *world) {
		author := w.dialAuthor()
		w.startBot(false)
		meeting, army := lordsMeeting()
		_, err := author.OpenEncounterWith(w.Context(), meeting, 0, army)
		testkit.Must(w, err)
		time.Sleep(time.Second)
		battle, err := author.StartBattle(w.Context())
		seen := w.march(battle, err, func(float64) {})
		for tag, troop := range map[uint32]string{50: "knight", 51: "knight", 60: "militia"} {
			if !slices.ContainsFunc(seen.others, func(a client.Agent) bool {
				return a.Tag == tag && a.Troop == troop && a.Mounted == (troop == "knight") && len(a.Visuals) > 0
			}) {
				w.Errorf("no %s has come with the tag %d", troop, tag)
			}
		}
		if seen.Winner != client.Defenders {
			w.Errorf("the winner is %v", seen.Winner)
		}
	})
}

func TestAnAllyJoinsLateAndFightsWithLentMen(t *testing.T) {
	inWorld(t, func(w *world) {
		author := w.dialAuthor()
		meeting, _ := lordsMeeting()
		_, err := author.OpenEncounter(w.Context(), meeting)
		testkit.Must(w, err)
		battle, err := author.StartBattle(w.Context())
		testkit.Must(w, err)
		w.startBot(true)
		var lending sync.WaitGroup
		lend := sync.OnceFunc(func() {
			lending.Go(func() { testkit.Must(w, battle.Lend(w.Context(), w.botID(author), 0)) })
		})
		time.AfterFunc(time.Second, func() {
			_, err := battle.FieldLord("derthert", client.Defenders, client.Army{Agents: []client.Recruit{{Troop: "looter", Tag: 99, Health: 900, Pose: trail(1, 20)}}})
			testkit.Must(w, err)
		})
		seen := w.march(battle, nil, func(foughtS float64) {
			if foughtS > 7 {
				lend()
			}
		})
		lending.Wait()
		w.checkMirror(seen.others, client.Attackers)
		if _, damage := seen.Agents[slices.IndexFunc(seen.Agents, func(a client.AgentResult) bool { return a.Tag == 0 })].Score(); seen.Winner != client.Attackers || damage == 0 {
			w.Errorf("the winner is %v, and the lent man has done %d damage", seen.Winner, damage)
		}
	})
}

func TestTheBotTurnsToAnAuthorWhoseGameHasCrashed(t *testing.T) {
	inWorld(t, func(w *world) {
		w.startBot(false)
		crashed := w.dialAuthor()
		battle, err := crashed.Challenge(w.Context(), w.botID(crashed), "Sargot")
		testkit.Must(w, err)
		testkit.Must(w, battle.Enter(client.Army{Agents: authorsArmy()}))
		time.Sleep(time.Second)
		w.lastSocket.SetLinks(netsim.Link{Loss: 1}, netsim.Link{Loss: 1})
		time.Sleep(10 * time.Second)
		author := w.dialAuthor()
		if !author.IsOwner() {
			w.Error("the bot keeps the lobby")
		}
		battle, err = author.Challenge(w.Context(), w.botID(author), "Sargot")
		w.checkMirror(w.march(battle, err, func(float64) {}).others, client.Defenders)
	})
}

func TestTwoBotsLeaveTheLobbyToTheAuthorAndThenRest(t *testing.T) {
	inWorld(t, func(w *world) {
		stops := []func() string{w.startBot(false), w.startBot(true)}
		time.Sleep(10 * time.Second)
		author := w.dialAuthor()
		time.Sleep(time.Minute)
		if !author.IsOwner() {
			w.Error("a bot keeps the lobby")
		}
		for _, stop := range stops {
			if handovers := strings.Count(stop(), "Handed"); handovers > 2 {
				w.Errorf("a bot has handed the lobby over %d times", handovers)
			}
		}
	})
}
