package server

import (
	"slices"
	"testing"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/wire"
)

// during plays on until a call that waits for the network has returned.
func (w *rig) during(call func() error) error {
	done := make(chan error, 1)
	go func() { done <- call() }()
	for len(done) == 0 {
		w.play(frameTime)
	}
	w.play(time.Second)
	return <-done
}

// tagsOwnedBy lists what a viewer takes an owner to simulate.
func tagsOwnedBy(viewer, owner *game) (tags []uint32) {
	for _, a := range viewer.battle.Agents() {
		if a.Owner == owner.ID() {
			tags = append(tags, a.Tag)
		}
	}
	slices.Sort(tags)
	return tags
}

func expectOwns(w *rig, owner *game, tags ...uint32) {
	w.Helper()
	for _, viewer := range w.games {
		if got := tagsOwnedBy(viewer, owner); viewer.Err() == nil && !slices.Equal(got, tags) {
			w.Errorf("player %d takes player %d to own %v, want %v", viewer.ID(), owner.ID(), got, tags)
		}
	}
}

func (g *game) indexOf(tag uint32) client.Index {
	agents := g.battle.Agents()
	return agents[slices.IndexFunc(agents, func(a client.Agent) bool { return a.Tag == tag })].Index
}

// answersOffers has a game accept or decline every offer of troops.
func (g *game) answersOffers(w *rig, accepts bool) {
	answered := len(eventsOf[client.TroopsOffered](g))
	g.onTick = func() {
		for _, offered := range eventsOf[client.TroopsOffered](g)[answered:] {
			answered++
			if accepts {
				testkit.Must(w, g.battle.AcceptTroops(offered.Offer))
			} else {
				testkit.Must(w, g.battle.DeclineTroops(offered.Offer))
			}
		}
	}
}

// alliance has a lender with the men 100 to 102, its ally with 300, and an enemy with 200 to 204.
func (w *rig) alliance() (lender, ally, enemy *game) {
	lender, enemy = w.duel()
	ally = w.join(lender.battle.ID(), client.Attackers, army(1, 300))
	w.play(2 * time.Second)
	return lender, ally, enemy
}

func TestLentTroopsKeepTheirPartyAndCountOnce(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		lender, ally, enemy := w.alliance()
		lend := func() error { return lender.battle.Lend(w.Context(), ally.ID(), 1, 2) }
		ally.answersOffers(w, false)
		expectRefusal(w, w.during(lend), wire.ReasonDeclined)
		ally.onTick = nil
		expectRefusal(w, w.during(lend), wire.ReasonUnanswered)
		expect(w, "the offers that have ended", len(eventsOf[client.TroopOfferEnded](ally)), 2)
		expectRefusal(w, w.during(func() error { return lender.battle.Lend(w.Context(), enemy.ID(), 1) }), wire.ReasonNotAllowed)
		expectRefusal(w, w.during(func() error { return ally.battle.Lend(w.Context(), lender.ID(), ally.indexOf(101)) }), wire.ReasonNotOwner)
		expectOwns(w, lender, 100, 101, 102)

		ally.answersOffers(w, true)
		testkit.Must(w, w.during(lend))
		expectOwns(w, ally, 101, 102, 300)
		expect(w, "the offer's first agent", last[client.TroopsOffered](w, ally).Agents[0], ally.indexOf(101))
		expect(w, "the agents acquired", len(eventsOf[client.Acquired](ally)), 2)
		ally.strike(w, ally.indexOf(101), ally.indexOf(200), 100)
		w.play(time.Second)

		testkit.Must(w, w.during(func() error { return lender.battle.TakeBack(w.Context(), 1) }))
		expectOwns(w, ally, 102, 300)
		testkit.Must(w, w.during(func() error { return ally.battle.TakeBack(w.Context(), ally.indexOf(102)) }))
		expectOwns(w, lender, 100, 101, 102)
		testkit.Must(w, enemy.battle.Surrender(0))
		w.play(2 * time.Second)
		result := expectResult(w, lender, client.Attackers, wire.ReasonSurrender)
		expect(w, "the lender's survivors", result.Parties[0].Troops[0].Survivors, 3)
		expect(w, "the lender's kills", result.Players[0].Kills, 1)
		kills, _ := result.Agents[1].Score()
		expect(w, "the lent man's kills", kills, 1)
		expectNoComplaint(w, lender, ally, enemy)
	})
}

func TestALoanPausesWhileItsKeeperIsAwayAndOutlastsACrash(t *testing.T) {
	onDisk(t, func(w *rig) {
		lender, ally, enemy := w.alliance()
		ally.answersOffers(w, true)
		testkit.Must(w, w.during(func() error { return lender.battle.LendParty(w.Context(), ally.ID(), 0) }))
		expectOwns(w, lender, 100)
		wave := army(2, 110)
		wave.Agents[0].Mounted, wave.Agents[0].Mount, wave.Agents[1].Kind = true, 1, client.Horse
		_, err := lender.battle.Reinforce(wave)
		testkit.Must(w, err)
		w.play(2 * time.Second)
		expectOwns(w, ally, 101, 102, 110, 111, 300)
		expect(w, "the wave's visuals at the enemy", must2(enemy.battle.Agent(enemy.indexOf(110))).Visuals[0], 110)

		acquired := len(eventsOf[client.Acquired](ally))
		w.crash(time.Second)
		w.play(10 * time.Second)
		expectOwns(w, ally, 101, 102, 110, 111, 300)
		expect(w, "the agents acquired for the crash", len(eventsOf[client.Acquired](ally)), acquired)

		ally.cut()
		w.play(10 * time.Second)
		expectOwns(w, lender, 100, 101, 102, 110, 111, 300)
		ally.mend()
		w.play(10 * time.Second)
		expectOwns(w, ally, 101, 102, 110, 111, 300)
		testkit.Must(w, w.during(func() error { return ally.battle.Leave(w.Context()) }))
		expect(w, "the lender's agents", len(tagsOwnedBy(enemy, lender)), 5)
		expectNoComplaint(w, lender, ally, enemy)
	})
}

func must2[T any](value T, ok bool) T {
	if !ok {
		panic("it is missing")
	}
	return value
}

func TestAGameThatLacksATroopIsNotFoughtByGhosts(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		blind, _, enemy := w.alliance()
		testkit.Must(w, blind.battle.CannotSpawn(blind.indexOf(201), blind.indexOf(202), blind.indexOf(300)))
		w.play(time.Second)
		expectOwns(w, enemy, 200, 202, 203, 204) // an enemy player's word counts for a tenth
		want := client.Unspawned{By: blind.ID(), Name: "Player 1", Count: 2, Withdrawn: 1}
		expect(w, "the owner's news", last[client.Unspawned](w, enemy), want)
		expect(w, "the blind player's", eventsOf[client.Unspawned](blind)[0], want)
	})
}

func TestADeadArchersArrowIsCreditedToHim(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		archers, targets := standing(client.Vec3{}, client.Vec3{Y: 5}), standing(client.Vec3{X: 2}, client.Vec3{X: 40})
		archers.Agents[0].Health, archers.Agents[0].Troop, archers.Agents[0].Tag, targets.Agents[1].Health = 10, "archer", 7, 10
		a, b := w.fight(archers, targets)
		shot := a.act(w, client.Action{Kind: client.Release, Weapon: bow})
		b.strike(w, 0, b.indexOf(7), 50)
		w.play(time.Second)
		expect(w, "the verdict", a.verdictOn(w, client.Hit{Kind: client.Missile, Shot: shot, Victim: 3, Damage: 50}), "")
		for _, g := range []*game{a, b} {
			want := client.Credit{Party: 1, Side: client.Attackers, Troop: "archer", Tag: 7}
			expect(w, "the hit's credit", last[client.Hurt](w, g).By, want)
			expect(w, "the kill's credit", last[client.Removed](w, g).By, want)
		}
	})
}
