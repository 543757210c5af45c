package server

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/server/internal/admission"
	"github.com/battlesync/battlesync/server/internal/stats"
	"github.com/battlesync/battlesync/server/internal/status"
)

type playerPage struct {
	stats.Acquaintance
	Ban             *admission.Ban
	BannableAddress string `json:"bannable_address"`
}

func TestAKickedPlayerIsRememberedOverARestartAndCanBeBanned(t *testing.T) {
	config := Config{DataDir: t.TempDir()}
	onRig(t, config, func(w *rig) {
		cheat, _ := w.duel()
		key, path := get[status.Status](w, "/api/status").Scenes[0].Key, "/api/players/"+string(cheat.PlayerID())
		cheat.strike(w, 0, 3, 5000)
		w.play(time.Second)
		message := strings.Repeat("ж", 195)
		w.order("POST", path+"/kick", fmt.Sprintf(`{"message": %q}`, message))
		expect(w, "whether the whole message came", strings.Contains(nextOf[client.Disconnected](w, cheat).Err.Error(), message), true)
		w.play(time.Second)
		w.stop()
		w.serve(config)

		heir, _ := w.duel()
		expect(w, "the newcomer's number", heir.ID(), cheat.ID())
		call[any](w, "POST", path+"/kick", "", http.StatusNotFound)
		call[any](w, "POST", "/api/battles/"+key+"/end", "", http.StatusNotFound)
		page := get[playerPage](w, path)
		refusal := page.Recent[0]
		expect(w, "the player", fmt.Sprintln(page.Name, page.Departure, page.Refusals, page.BannableAddress), "Player 1 kicked map[over_damage:1] 192.0.2.2\n")
		expect(w, "its refusal's battle, and its moment", refusal.Key == key && refusal.AtS > 3 && refusal.AtS < 5, true)
		expect(w, "its namesake's tag", get[status.Status](w, "/api/status").Players[0].Tag[:4], string(heir.PlayerID()[:4]))
		expect(w, "its battles", get[resultList](w, "/api/results?player="+string(cheat.PlayerID())).Total, 1)

		ban := call[admission.Ban](w, "POST", "/api/bans", fmt.Sprintf(`{"player": %q, "by_address": true}`, cheat.PlayerID()), http.StatusCreated)
		expect(w, "the ban", ban.Name+" "+ban.Address, "Player 1 192.0.2.2")
		expect(w, "whether its page has the ban", get[playerPage](w, path).Ban != nil, true)
	})
}

func TestANewPasswordThrowsNobodyOut(t *testing.T) {
	onRig(t, Config{DataDir: t.TempDir(), Record: true}, func(w *rig) {
		a, b := w.duel()
		testkit.Must(w, w.server.SetAdmission(w.Context(), "oak", false))
		_, err := w.dialFrom(2000, client.Options{})
		expectRefusal(w, err, "wrong_password")
		expect(w, "the join string's end", strings.HasSuffix(w.server.Invitation().Join, w.server.Fingerprint()), true)

		config := w.kill()
		config.Password = "oak"
		w.serve(config)
		w.play(5 * time.Second)
		expectOnlyBreaks(w, 1, a, b)
		_, err = w.dialFrom(2001, client.Options{Password: "oak"})
		testkit.Must(w, err)
	})
}

func TestALoadingBattleSaysWhoHoldsItUp(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, b := w.dial(), w.dial()
		w.meet(a, b, "Sargot")
		for g, want := range []string{"[2]", "[]"} {
			w.games[g].enter(w, army(1, 1))
			w.play(2 * time.Second)
			expect(w, "who is waited for", fmt.Sprint(get[status.Status](w, "/api/status").Scenes[0].WaitingFor), want)
		}
	})
}

func TestBackupsAreMadeListedAndBounded(t *testing.T) {
	onRig(t, Config{DataDir: t.TempDir(), Backups: NoBackups}, func(w *rig) {
		type backup struct {
			Kind      string
			At        time.Time
			SizeBytes int64 `json:"size_bytes"`
		}
		var made backup
		for range 30 {
			time.Sleep(time.Second)
			made = call[backup](w, "POST", "/api/backups", "", http.StatusCreated)
		}
		call[any](w, "POST", "/api/backups", "", http.StatusConflict)
		listed := get[struct{ Backups []backup }](w, "/api/backups").Backups
		if len(listed) != 30 || listed[0] != made || made.Kind != "manual" || !made.At.Equal(time.Now()) || made.SizeBytes == 0 {
			t.Errorf("the last made is %+v, and listed are %+v", made, listed)
		}
	})
}
