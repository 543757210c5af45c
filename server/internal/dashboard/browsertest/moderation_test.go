package browsertest

import (
	"errors"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/netcode/wire"
)

func wantRefusal(t *testing.T, err error, reason client.Reason, message string) {
	t.Helper()
	if refused, ok := errors.AsType[*client.RefusedError](err); !ok || refused.Reason != reason || !strings.Contains(refused.Detail, message) {
		t.Fatalf("the player got %v, want %s with %q", err, reason, message)
	}
}

func TestKick(t *testing.T) {
	h, b := start(t)
	player := h.dial(client.Options{Name: "Ira"})
	h.open(b, "players")
	b.see("tbody tr", " ms")

	b.click("tbody button", "Kick")
	b.see("dialog h2", "Kick Ira?")
	b.press(kb.Escape)
	b.seeNo("dialog", "")
	if len(h.status().Players) != 1 {
		t.Fatal("the player was kicked without confirmation")
	}

	b.press(kb.Enter) // the focus is back on the button
	b.see("dialog h2", "Kick Ira?")
	message := strings.Repeat("ж", 195)
	b.enter("dialog input", message)
	b.press(kb.Enter)
	wantRefusal(t, next[client.Disconnected](t, player).Err, wire.ReasonKicked, message)
	b.see(".note", "Nobody is connected")
}

func TestBanAndUnban(t *testing.T) {
	h, b := start(t)
	player := h.dial(client.Options{Name: "Ira"})
	again := client.Options{Name: "Ira", Secret: player.Secret()}
	h.open(b, "players")

	b.click("tbody button", "Ban")
	b.see("dialog h2", "Ban Ira?")
	b.press("Speed hack")
	b.seeNo("dialog [name=by_address]", "") // which would be refused for this machine's own
	b.confirm("Ban")
	wantRefusal(t, next[client.Disconnected](t, player).Err, wire.ReasonBanned, "Speed hack")
	b.see("[aria-label=Bans] tbody tr", "Speed hack")
	b.see(".note", "Nobody is connected")
	_, err := h.tryDial(again)
	wantRefusal(t, err, wire.ReasonBanned, "Speed hack")

	b.click("tbody button", "Lift ban")
	b.confirm("Lift ban")
	b.see(".note", "Nobody is banned")
	h.dial(again)
	b.see("[aria-label=Players] tbody tr", "Ira")
}

func TestEndingABattle(t *testing.T) {
	h, b := start(t)
	d := h.startDuel(plainCast)
	h.open(b, "battles")
	b.click("tbody a", "Watch")
	b.see(".party", "Ira")

	b.click(".viewer button", "End battle")
	b.click("dialog label", "Defenders")
	b.confirm("End battle")
	if result := d.result(); result.Winner != client.Defenders || result.Reason != wire.ReasonAborted {
		t.Errorf("the player heard that the %v win by %s", result.Winner, result.Reason)
	}
	b.see(".outcome", "Defenders winAborted")

	b.click(".viewer a", "Result")
	b.see(".summary h2", "Defenders win")
	b.see("[aria-label=Troops] tbody tr", "lancer")
	b.visit("battles")
	b.see("[aria-label=Results] tbody tr", "Defenders win")
	b.see(".note", "No battle is being fought")
}

func TestSwitchingTheMode(t *testing.T) {
	h, b := start(t)
	h.open(b, "")
	for _, label := range []string{"Observe", "Enforce"} {
		b.click("#mode [aria-pressed=false]", label)
		b.confirm("Switch")
		b.see("#mode [aria-pressed=true]", label)
		b.await(`document.querySelector('#observing').checkVisibility() === %s`, label == "Observe")
		if mode := h.status().Mode; mode != strings.ToLower(label) {
			t.Fatalf("the mode is %s after a click on %s", mode, label)
		}
	}
}
