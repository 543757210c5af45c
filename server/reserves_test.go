package server

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/wire"
)

// answersMusters has a game bring whoever is called, but for a troop that it lacks.
func (g *game) answersMusters(w *rig) {
	answered := 0
	g.onTick = func() {
		for _, call := range eventsOf[client.Mustered](g)[answered:] {
			answered++
			wave := client.Army{Party: call.Party, Muster: call.Muster}
			for _, entry := range call.Troops {
				for _, man := range army(int(entry.Count), entry.FirstTag).Agents {
					if man.Troop = entry.Troop; man.Troop != "unknown" {
						wave.Agents = append(wave.Agents, man)
					}
				}
			}
			_, err := g.battle.Reinforce(wave)
			testkit.Must(w, err)
		}
	}
}

// meetLord seats two friends against a lord.
func (w *rig) meetLord(battleSize int, armies ...client.LordsArmy) (opener, friend *game) {
	opener, friend = w.dial(), w.dial()
	_, err := opener.OpenEncounterWith(w.Context(), client.Meeting{Location: "Sargot", Lords: []string{"derthert"}}, battleSize, armies...)
	testkit.Must(w, err)
	joined := make(chan error, 1)
	go func() {
		battle, err := friend.JoinEncounter(w.Context(), 0, client.Attackers, "derthert")
		friend.battle = battle
		joined <- err
	}()
	time.Sleep(time.Second)
	opener.battle, err = opener.StartBattle(w.Context())
	testkit.Must(w, err)
	testkit.Must(w, <-joined)
	return opener, friend
}

func menOf(g *game, side client.Side) (men []client.Agent) {
	return slices.DeleteFunc(g.battle.Agents(), func(a client.Agent) bool { return a.Side != side })
}

// routAll has a game's men of a side flee.
func (g *game) routAll(w *rig, side client.Side) {
	for _, man := range menOf(g, side) {
		if man.Owner == g.ID() {
			testkit.Must(w, g.battle.Rout(man.Index))
		}
	}
}

func TestALordsReservesComeOnceInTheirOrderWhoeverOwnsThem(t *testing.T) {
	onDisk(t, func(w *rig) {
		lord := client.LordsArmy{Lord: "derthert", Troops: []client.Reserve{{Troop: "knight", Count: 50, FirstTag: 1000}, {Troop: "unknown", Count: 5}, {Troop: "levy", Count: 95, FirstTag: 2000}}}
		opener, friend := w.meetLord(40, lord)
		opener.answersMusters(w)
		friend.answersMusters(w)
		friend.enter(w, army(1, 200))
		w.play(2 * time.Second)
		roster := army(1, 100)
		roster.Troops = []client.Reserve{{Troop: "recruit", Count: 48, FirstTag: 101}}
		opener.enter(w, roster)
		w.play(3 * time.Second)
		expect(w, "the phase", last[client.StageChanged](w, friend).Phase, client.Fighting)
		expect(w, "the lord's share of 40, with 150 against 50", len(menOf(friend, client.Defenders)), 30)
		expect(w, "the friends' share", len(menOf(friend, client.Attackers)), 10)

		opener.routAll(w, client.Defenders)
		w.play(200 * time.Millisecond)
		opener.cut() // with its answer on the way, or not yet called
		w.play(10 * time.Second)
		expect(w, "the first of the second wave", menOf(friend, client.Defenders)[0].Tag, 1030)
		expect(w, "its owner", menOf(friend, client.Defenders)[0].Owner, friend.ID())
		opener.mend()
		w.crash(time.Second)
		for w.play(10 * time.Second); len(eventsOf[client.Ended](friend)) == 0; w.play(3 * time.Second) {
			if men := len(menOf(friend, client.Defenders)); men > 30 {
				w.Fatalf("the lord has %d men on the field", men)
			}
			friend.routAll(w, client.Defenders)
			opener.routAll(w, client.Defenders)
		}
		result := expectResult(w, friend, client.Attackers, wire.ReasonDefeat)
		var tags, want []uint32
		for _, a := range result.Agents {
			if a.Party == 3 {
				tags = append(tags, a.Tag)
			}
		}
		for _, man := range slices.Concat(army(50, 1000).Agents, army(95, 2000).Agents) {
			want = append(want, man.Tag)
		}
		if !slices.Equal(tags, want) {
			w.Errorf("the lord brought %v", tags)
		}
		expect(w, "those who never came", result.Parties[2].Reserves, 5)
		news := last[client.Unspawned](w, friend)
		expect(w, "what was said of them", fmt.Sprint(news.Troop, news.Count), "unknown5")
		expectNoComplaint(w, opener, friend)
	})
}

func TestALordIsSpreadEvenlyOverTheGames(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		opener, friend := w.meetLord(0, client.LordsArmy{Lord: "derthert", Troops: []client.Reserve{{Troop: "levy", Count: 60, FirstTag: 1000}}})
		opener.answersMusters(w)
		opener.enter(w, army(1, 100))
		friend.enter(w, army(1, 200))
		w.play(3 * time.Second)
		expectShares := func(counts ...int) {
			w.Helper()
			for i, count := range counts {
				expect(w, "a game's agents, besides its hero", len(tagsOwnedBy(opener, w.games[i]))-1, count)
			}
		}
		lord := menOf(opener, client.Defenders)[0].Party
		expectRefusal(w, w.during(func() error { return friend.battle.Spread(w.Context(), lord) }), wire.ReasonNotOwner)
		testkit.Must(w, w.during(func() error { return opener.battle.Spread(w.Context(), lord) }))
		expectShares(30, 30)
		third := w.join(opener.battle.ID(), client.Attackers, army(1, 300))
		w.play(2 * time.Second)
		expectShares(20, 20, 20)
		friend.routAll(w, client.Defenders)
		w.play(time.Second)
		wave := army(23, 2000)
		wave.Party = lord
		_, err := opener.battle.Reinforce(wave)
		testkit.Must(w, err)
		w.play(2 * time.Second)
		expectShares(21, 21, 21)
		testkit.Must(w, third.battle.CannotSpawn(third.indexOf(1000)))
		testkit.Must(w, w.during(func() error { return third.battle.Leave(w.Context()) }))
		expectShares(31, 31)
		testkit.Must(w, w.during(func() error { return opener.battle.TakeBackParty(w.Context(), lord) }))
		expectShares(62, 0)
		expectNoComplaint(w, opener, friend, third)
	})
}

func TestAFriendWhoLoadsFirstDoesNotLeadTheLords(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		opener, friend := w.meetLord(0)
		friend.enter(w, army(1, 200))
		w.play(5 * time.Second)
		opener.enter(w, army(1, 100))
		w.play(2 * time.Second)
		for _, stage := range eventsOf[client.StageChanged](friend) {
			if stage.DefendersLeader == friend.ID() {
				w.Errorf("the friend was told to field the lords: %+v", stage)
			}
		}
		expect(w, "the lords' leader", last[client.StageChanged](w, opener).DefendersLeader, opener.ID())
	})
}

func TestALordFromAFriendWhoLedOnlyWhileTheOpenerLoadedIsLate(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		opener, friend := w.meetLord(0)
		friend.enter(w, army(1, 200))
		w.play(battle.DefaultRules().LoadWait + 2*time.Second)
		expect(w, "the lords' leader", last[client.StageChanged](w, friend).DefendersLeader, friend.ID())
		opener.enter(w, army(1, 100))
		w.play(2 * time.Second)
		_, err := friend.battle.FieldLord("Caladog", client.Defenders, army(1, 300))
		testkit.Must(w, err)
		w.play(time.Second)
		expect(w, "the answer", last[client.Fielded](w, friend).Reason, wire.ReasonLate)
	})
}

func TestArmiesThatMakeNoSenseAreRefused(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		g, levy := w.dial(), []client.Reserve{{Troop: "levy", Count: 1}}
		many := slices.Repeat(levy, wire.MaxReserves)
		for reason, armies := range map[client.Reason][]client.LordsArmy{
			wire.ReasonMalformed: {{Lord: "a"}},
			wire.ReasonDuplicate: {{Lord: "a", Troops: levy}, {Lord: "A", Troops: levy}},
			wire.ReasonTooMany:   {{Lord: "a", Troops: many}, {Lord: "b", Troops: levy}},
		} {
			_, err := g.OpenEncounterWith(w.Context(), client.Meeting{}, 0, armies...)
			expectRefusal(w, err, reason)
		}
	})
}

func TestAnAlliedLordWhomNoGameCanSpawnIsWithdrawn(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		ally := client.LordsArmy{Lord: "ingalther", Side: client.Attackers, Troops: []client.Reserve{{Troop: "elephant", Count: 1, FirstTag: 500}}}
		opener, friend := w.meetLord(40, client.LordsArmy{Lord: "derthert", Troops: []client.Reserve{{Troop: "levy", Count: 1, FirstTag: 1000}}}, ally)
		opener.answersMusters(w)
		opener.enter(w, army(1, 100))
		friend.enter(w, army(1, 200))
		w.play(3 * time.Second)
		elephant := friend.indexOf(500)
		testkit.Must(w, friend.battle.CannotSpawn(elephant))
		w.play(time.Second)
		expect(w, "the allies while another game has him", len(menOf(friend, client.Attackers)), 3)
		opener.Close()
		w.play(3 * time.Second)
		testkit.Must(w, friend.battle.CannotSpawn(elephant))
		w.play(time.Second)
		expect(w, "the allies once none has", len(menOf(friend, client.Attackers)), 1)
	})
}
