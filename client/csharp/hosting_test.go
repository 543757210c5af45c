package csharp_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/server"
)

func TestATunnelCarriesGuests(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p platform) {
		h := newHost(t, server.Config{})
		peer := p.converse(t, "GuestsComeThroughALossyTunnel", h.joinString(h.address.String()), "")
		for peer.output.Scan() {
			var status struct {
				Players []struct{ Player, Way string }
			}
			testkit.Must(t, json.Unmarshal([]byte(h.call("GET", "/api/status", "")), &status))
			if guest := status.Players[1]; peer.output.Text() == "crash" {
				h.crash()
				h.start()
			} else if answer := h.call("POST", "/api/bans", `{"player": "`+guest.Player+`", "by_address": true}`); guest.Way != "tunnelled" || strings.Contains(answer, "reason") {
				t.Errorf("the guest is %s, and banning gives %s", guest.Way, answer)
			}
			peer.say("done")
		}
		peer.finish()
	})
}

func TestAModHostsWithOneCall(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p platform) {
		dataDir := filepath.Join(t.TempDir(), `Zoë's "data" dir`)
		isRunning := func() bool { _, err := os.Stat(filepath.Join(dataDir, "server.json")); return err == nil }
		awaitStop := func() {
			for began := time.Now(); isRunning(); time.Sleep(100 * time.Millisecond) {
				if time.Since(began) > time.Minute {
					t.Fatal("the server has not stopped")
				}
			}
		}
		defer awaitStop()
		game := func(act string) *conversation { return p.converse(t, "AHostsGame", serverProgram(t), dataDir, act) }
		first := game("fight through a crash of the server")
		join := first.hear()
		first.kill()

		second := game("rejoin")
		if found := second.hear(); found != join {
			t.Errorf("%s has become %s", join, found)
		}
		second.kill()
		awaitStop()
		game("fail, and then stop").finish()
	})
}
