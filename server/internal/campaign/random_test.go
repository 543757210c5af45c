package campaign

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/wire"
)

// TestRandomPlay has a few players do anything in any order, and checks after each step what must always hold.
func TestRandomPlay(t *testing.T) {
	for seed := range uint64(20) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := &romp{stage: newStage(t), Rand: rand.New(rand.NewPCG(seed, 0)), views: map[wire.ClientID]*view{}}
			for range 1500 {
				r.act()
				r.deliver()
				r.check()
			}
			for _, id := range slices.Sorted(maps.Keys(r.players)) {
				r.quit(r.players[id])
			}
			for id := range r.scenes {
				r.SceneEnded(r.clock, id, nil)
			}
			if left := len(r.scenes) + len(r.encounters) + len(r.challenges); left > 0 {
				t.Errorf("%d scenes, encounters and challenges outlast the players", left)
			}
		})
	}
}

type romp struct {
	*stage
	*rand.Rand
	views map[wire.ClientID]*view // of connected players
}

// view is what a player knows from its present connection.
type view struct {
	unanswered    map[wire.Request]wire.Message
	subscriptions wire.Subscriptions
	entries       map[string]wire.Entry
}

func oneOf[T any](r *romp, choices ...T) T { return choices[r.IntN(len(choices))] }

// lately returns one of the last few IDs.
func lately[ID ~uint32](r *romp, last ID) ID { return last - min(last, ID(r.IntN(3))) }

func (r *romp) code() string { return oneOf(r, "", "", "", "oak") }

func (r *romp) anybody() *player {
	return r.players[oneOf(r, slices.Sorted(maps.Keys(r.players))...)]
}

func (r *romp) connect(id wire.ClientID) {
	r.views[id] = &view{unanswered: map[wire.Request]wire.Message{}, entries: map[string]wire.Entry{}}
	r.Connect(r.clock, id, wire.Welcome{})
}

func (r *romp) drop(p *player) {
	delete(r.views, p.id)
	r.Disconnect(r.clock, p.id, wire.ReasonInterrupted)
}

func (r *romp) quit(p *player) {
	if p.connected {
		r.drop(p)
	}
	r.Forget(r.clock, p.id)
}

func (r *romp) act() {
	r.clock = r.clock.Add(time.Second)
	name := oneOf[wire.PlayerID](r, "ann", "bob", "cat", "dan", "eve")
	if known := r.profiles[name]; known == nil || known.player == nil {
		if id, refusal := r.Admit(r.clock, name, &wire.Hello{Lobby: r.code()}); refusal == nil {
			r.connect(id)
		}
		return
	}
	switch p, roll := r.anybody(), r.IntN(100); {
	case roll < 1:
		r.quit(p)
	case roll < 4:
		r.clock = r.clock.Add(oneOf(r, time.Second, time.Minute, time.Hour))
		r.Advance(r.clock)
	case roll < 8:
		r.SceneEnded(r.clock, p.seat.Battle, oneOf(r, nil, &wire.Result{}))
	case roll < 10:
		r.Vacate(r.clock, p.seat)
	case !p.connected:
		if roll < 50 || r.Readmit(r.clock, p.id, &wire.Hello{Lobby: r.code()}) == nil {
			r.connect(p.id)
		}
	case roll < 12:
		r.drop(p)
	default:
		request := r.request(p)
		r.requests++
		wire.SetRequest(request, r.requests)
		r.views[p.id].unanswered[r.requests] = request
		r.Handle(r.clock, p.id, request)
	}
}

func (r *romp) request(p *player) wire.Message {
	other, side, lords := r.anybody(), oneOf(r, wire.Attackers, wire.Defenders), []string{oneOf(r, "Harlaus", "harlaus", "Yaroglek")}
	return oneOf[wire.Message](r,
		&wire.Announce{Code: r.code()},
		&wire.Configure{LobbySettings: wire.LobbySettings{Privacy: wire.Privacy(r.IntN(2)), Guild: oneOf(r, "", "smiths")}},
		&wire.JoinGuild{Name: "smiths", Key: "anvil", Leave: r.IntN(3) == 0},
		&wire.Subscribe{Path: oneOf(r, "", "lobby", "lobby/players", "lobby/places/sargot", "guilds"), Off: r.IntN(3) == 0},
		&wire.ShowItems{Shown: oneOf(r, nil, []wire.Pair{{Key: "title", Value: "Baron"}})},
		&wire.SetBlock{Player: other.profile.id, Blocked: r.IntN(4) == 0},
		&wire.OpenEncounter{Meeting: wire.Meeting{Side: side, Lords: lords}},
		&wire.JoinEncounter{Encounter: oneOf(r, 0, r.lastEncounter), Side: side, Lords: oneOf(r, nil, lords)},
		&wire.StartBattle{}, &wire.EndEncounter{},
		&wire.Approach{Player: other.id}, &wire.Offer{}, &wire.AcceptOffer{Offer: r.lastOffer},
		&wire.Challenge{Opponent: other.id}, &wire.Answer{Challenger: other.id, Accept: r.IntN(4) > 0},
		&wire.Join{Battle: lately(r, r.lastBattle), Side: side}, &wire.Spectate{Battle: lately(r, r.lastBattle)},
		&wire.Rejoin{Battle: lately(r, r.lastBattle)}, &wire.Visit{Location: "Sargot", Place: oneOf(r, "Arena", "Tavern")},
		&wire.Leave{Battle: p.seat.Battle}, &wire.Leave{Earlier: p.enteredBy},
		&wire.DropLoot{}, &wire.ClaimLoot{ID: lately(r, r.lastLoot)},
	)
}

func (r *romp) carryOut() {
	for _, effect := range r.TakeEffects() {
		switch e := effect.(type) {
		case Tell:
			r.receive(e.To, e.Message)
		case Invite:
			r.receive(e.Seat.Client, &e.Ticket)
		case Record:
			r.store(e)
		case Commit:
			r.unsettled = append(r.unsettled, e)
		}
	}
}

// settleAll fails one commit in five.
func (r *romp) settleAll() {
	for len(r.unsettled) > 0 {
		r.settleOldest(r.IntN(5) == 0)
		r.carryOut()
	}
}

// deliver sometimes leaves commits and news waiting, as a slow disk and a slow link do.
func (r *romp) deliver() {
	r.carryOut()
	if r.IntN(3) == 0 {
		return
	}
	r.settleAll()
	for _, id := range slices.Sorted(maps.Keys(r.views)) {
		if r.IntN(3) == 0 {
			for news := r.NextNews(id); news != nil; news = r.NextNews(id) {
				r.receive(id, news)
			}
			r.checkView(r.players[id], r.views[id])
		}
	}
}

func (r *romp) receive(id wire.ClientID, message wire.Message) {
	_, err := wire.Marshal(message)
	testkit.Must(r.T, err)
	v, number := r.views[id], wire.RequestOf(message)
	if v == nil {
		return
	}
	if entry, ok := message.(*wire.Entry); ok {
		v.entries[entry.Path] = *entry
		if entry.Gone {
			delete(v.entries, entry.Path)
		}
	}
	if number != 0 && v.unanswered[number] == nil {
		r.Fatalf("player %d did not ask for %+v, or has had its answer", id, message)
	}
	if m, ok := v.unanswered[number].(*wire.Subscribe); ok && message.(*wire.Reply).Reason == "" {
		node := wire.CleanPath(m.Path)
		v.subscriptions = v.subscriptions.With(node, m.Off)
		maps.DeleteFunc(v.entries, func(path string, _ wire.Entry) bool { return m.Off && wire.Within(path, node) })
	}
	delete(v.unanswered, number)
}

// checkView judges a player who has had all its news.
func (r *romp) checkView(p *player, v *view) {
	for number, request := range v.unanswered {
		made := r.challenges[p.id]
		if waits := made != nil && made.request == number || p.encounter != nil && p.enteredBy == number; !waits {
			r.Fatalf("player %d has no answer to %T%+[2]v", p.id, request)
		}
	}
	want := map[string]any{}
	for _, member := range p.lobby.members {
		want[leaf("players", member.id)] = new(member.card())
	}
	for _, e := range r.encounters {
		if e.lobby == p.lobby {
			want[leaf("encounters", e.id)] = new(e.info())
		}
	}
	for _, s := range r.scenes {
		if s.lobby == p.lobby {
			want[s.path()] = s.id
		}
	}
	maps.DeleteFunc(want, func(path string, _ any) bool { return !v.subscriptions.Cover(path) })
	got := map[string]any{}
	for path, entry := range v.entries {
		switch {
		case entry.Player != nil:
			got[path] = entry.Player
		case entry.Encounter != nil:
			got[path] = entry.Encounter
		case entry.Battle != nil:
			got[path] = entry.Battle.ID
		case entry.Place != nil:
			got[path] = entry.Place.Battle
		}
	}
	if !reflect.DeepEqual(got, want) {
		r.Fatalf("player %d sees %v, and there is %v", p.id, got, want)
	}
}

func (r *romp) check() {
	must := func(holds bool, rule string) {
		if !holds {
			r.Fatalf("broken by request %d: %s", r.requests, rule)
		}
	}
	for _, p := range r.players {
		e, s, made := p.encounter, p.scene, r.challenges[p.id]
		must(e == nil || s == nil, "a player is in one encounter or scene")
		must(e == nil || p.connected && r.encounters[e.id] == e && e.lobby == p.lobby && slices.Contains(e.players, p), "its encounter has it")
		must(s == nil || r.scenes[s.id] == s && s.lobby == p.lobby && slices.Contains(*s.listFor(p), p), "its scene has it")
		must(made == nil || e == nil && s == nil && made.opponent.scene == nil && made.opponent.encounter == nil && made.opponent.lobby == p.lobby, "a challenge is between free players of a lobby")
		must(!p.connected || p.lobby.owner.connected && p.lobby.owner.lobby == p.lobby && p.lobby.owner.claimMs <= p.claimMs, "the oldest claim owns the lobby")
		for _, engagedIn := range p.lobby.lords {
			must(r.encounters[engagedIn.id] == engagedIn, "a lord is engaged only while his encounter lasts")
		}
	}
	for _, s := range r.scenes {
		must(s.place == nil || len(s.players) > 0, "an open place has visitors")
		must(len(s.players) <= r.ScenePlayers && len(s.spectators) <= r.Spectators, "a scene keeps its limits")
		for _, p := range slices.Concat(s.players, s.spectators) {
			must(p.scene == s, "a scene's members are in it")
		}
	}
}
