package stats

import (
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"testing"

	"github.com/rs/zerolog"

	"github.com/battlesync/battlesync/netcode/wire"
)

func TestNamesakesGetTagsThatDiffer(t *testing.T) {
	var r Register
	for id, name := range map[wire.PlayerID]string{"aaaaaa11": "Sam", "aaaaaa22": "SAM\u200b", "bbbbbbbb": "Sám", "cccccccc": "Ira"} {
		r.Came(id, name, netip.Addr{})
	}
	tags := func() string {
		return fmt.Sprintf("%q", []string{r.Tag("aaaaaa11"), r.Tag("aaaaaa22"), r.Tag("bbbbbbbb"), r.Tag("cccccccc")})
	}
	if got, want := tags(), `["aaaaaa1" "aaaaaa2" "bbbb" ""]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	r.Came("aaaaaa22", "Bran", netip.Addr{})
	if got, want := tags(), `["aaaa" "" "bbbb" ""]`; got != want {
		t.Errorf("after a change of name, got %s, want %s", got, want)
	}
}

func TestTheRegisterIsBoundedAndKeepsTheDemosBots(t *testing.T) {
	var r Register
	r.MarkAsDemo("bot")
	for i := range maxRegistered + 50 {
		r.Came(wire.PlayerID(fmt.Sprint("player", i)), fmt.Sprint("name", i), netip.Addr{})
	}
	if bot, _ := r.Find("bot"); len(r.List()) != maxRegistered || len(r.namesakes) != maxRegistered || !bot.IsDemo {
		t.Errorf("it has %d players of %d names, and the bot is %+v", len(r.List()), len(r.namesakes), bot)
	}
}

func TestOneNoisyPlayerPushesNobodyOut(t *testing.T) {
	r := New(zerolog.Nop())
	for second := range 30 {
		for range 100 {
			r.refusal(Refusal{Source: Source{Player: "noisy"}, Reason: wire.ReasonTooFast})
		}
		if second < 3 {
			r.refusal(Refusal{Source: Source{Player: "quiet"}, Reason: wire.ReasonTooFast})
		}
		clear(r.refusals.addedThisSecond)
	}
	listed := map[wire.PlayerID]int{}
	for _, refusal := range r.Refusals() {
		listed[refusal.Player]++
	}
	noisy, _ := r.Players.Find("noisy")
	if listed["quiet"] != 3 || listed["noisy"] != listedRefusals-3 || noisy.Refusals["too_fast"] != 3000 || len(noisy.Recent) != refusalsPerPlayer {
		t.Errorf("listed are %v; the noisy one has %v, and %d of its own listed", listed, noisy.Refusals, len(noisy.Recent))
	}
}

func TestADamagedRegisterStartsAfresh(t *testing.T) {
	for text, want := range map[string]int{`[{"player": "a"`: 0, `[null, {"player": "a"}, {"player": "a"}]`: 1} {
		dir, r := t.TempDir(), New(zerolog.Nop())
		if err := os.WriteFile(filepath.Join(dir, registerFileName), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		r.LoadPlayers(dir)
		loaded := len(r.Players.List())
		r.refusal(Refusal{Source: Source{Player: "a"}, Reason: wire.ReasonTooFast})
		if a, _ := r.Players.Find("a"); loaded != want || a.Refusals["too_fast"] != 1 {
			t.Errorf("%s gave %d players, and then %+v", text, loaded, a)
		}
	}
}
