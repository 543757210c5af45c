package console

import (
	"path/filepath"
	"regexp"
	"testing"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
)

func TestAMissedResultComesOnceAndIsFetchedByItsKey(t *testing.T) {
	inWorld(t, func(w *world) {
		ira := as("Ira")
		ira.StateFile = filepath.Join(t.TempDir(), "ira.json")
		leaver := w.start(ira, "wait challenged\naccept-challenge\nenter 2 tag=5\nready\nwait stage_changed phase=fighting\nleave\nwait result_arrived result.agents.tag=6")
		w.succeeds(w.start(as("Oto"), "challenge Ira\nwait scene_opened\nenter\nready\nwait battle_ended"))
		key := regexp.MustCompile(`result_key=(\S+)`).FindStringSubmatch(w.succeeds(leaver))
		saved, err := client.LoadIdentity(ira.StateFile)
		if key == nil || err != nil || len(saved.Delivered) != 1 {
			t.Fatalf("the key is %q, and the state file has %+v, %v", key, saved, err)
		}
		w.shows(w.succeeds(w.start(ira, "!timed_out wait result_arrived 2s\nresult "+key[1])), "ok result winner=attackers", "key="+key[1], "tag=6")
	})
}

func TestModulesAreCheckedUnlessNoneIsDeclared(t *testing.T) {
	with := func(name, version string, modules ...string) Config {
		config := as(name)
		mods, err := ParseMods(version, modules)
		testkit.Must(t, err)
		config.Player.Mods = mods
		return config
	}
	inWorld(t, func(w *world) {
		owner := w.start(with("Ira", "1.3", "Native:1", "Coop:2", "Hud:1:optional"), "sleep 10s")
		w.fails(w.start(with("Oto", "1.3", "Native:1", "Coop:3"), ""), "you have Coop 3 and need 2")
		w.succeeds(w.start(with("Una", "1.3", "Native:1", "Coop:2"), "lobby"))
		w.succeeds(w.start(with("Tool", ""), "lobby"))
		w.succeeds(owner)
	})
	if _, err := ParseMods("", []string{"Coop:1:maybe"}); err == nil {
		t.Error("an unknown mark is taken")
	}
}
