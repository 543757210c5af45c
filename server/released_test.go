package server

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/replay"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/cluster/bus"
	"github.com/battlesync/battlesync/server/internal/lobby"
)

// Each folder of testdata/released is a data directory as a release left it, on virtual time. None is ever changed.
// When a stored format changes, add one: BATTLESYNC_PIN=testdata/released/NAME go test -run TestWhatIsStoredToday
const releasedDir, witnessFile = "testdata/released", "witness.json"

// witness is what players and the HTTP API knew when the directory was written.
type witness struct {
	Fingerprint, Claim   string
	Owner, Banned        wire.PlayerID
	OwnerSinceMs         int64
	Results, Bans, Tapes any
}

var pinnedPaths = []string{"/api/results", "/api/bans", "/api/replays"}

func TestWhatEachReleaseStoredOpensWhole(t *testing.T) {
	releases, err := filepath.Glob(releasedDir + "/*")
	if err != nil || len(releases) == 0 {
		t.Fatal("no release is pinned", err)
	}
	for _, release := range releases {
		t.Run(filepath.Base(release), func(t *testing.T) { expectWhole(t, release) })
	}
}

func TestWhatIsStoredTodayOpensWhole(t *testing.T) {
	dir := t.TempDir()
	onRig(t, Config{DataDir: dir, Record: true}, func(w *rig) {
		data, err := json.MarshalIndent(storeOneOfEverything(w), "", " ")
		testkit.Must(w, errors.Join(err, os.WriteFile(filepath.Join(dir, witnessFile), data, 0o600)))
	})
	expectWhole(t, dir)
	if pin := os.Getenv("BATTLESYNC_PIN"); pin != "" && !t.Failed() {
		testkit.Must(t, errors.Join(os.Remove(filepath.Join(dir, "server.lock")), os.CopyFS(pin, os.DirFS(dir))))
	}
}

func storeOneOfEverything(w *rig) (known witness) {
	ctx := w.Context()
	owner, ownerErr := w.dialFrom(1, client.Options{Secret: "the owner's secret", Name: "Ira", Lobby: "Oak"})
	banned, bannedErr := w.dialFrom(2, client.Options{Secret: "the other's secret", Name: "Två", Lobby: "Oak"})
	testkit.Must(w, errors.Join(ownerErr, bannedErr))
	testkit.Must(w, errors.Join(
		owner.JoinGuild(ctx, "wolves", "howl"), owner.Configure(ctx, client.LobbySettings{Description: "ours", Guild: "wolves"}),
		owner.ReportStatus(ctx, "day 12"), owner.SetCharacter(ctx, []byte("archer")),
		owner.SetWorld(ctx, client.World{Places: []client.Place{{Location: "Oakford", Name: "Pit", Scene: "pit_a", Combat: true}}}),
	))
	_, err := owner.Approach(ctx, banned.ID(), "", "")
	offer, offerErr := owner.Offer(ctx, []byte("gold"), []byte("horse"))
	testkit.Must(w, errors.Join(err, offerErr, owner.AcceptOffer(ctx, offer), banned.AcceptOffer(ctx, offer)))
	loot, err := banned.DropLoot(ctx, "sword", []byte{1})
	testkit.Must(w, errors.Join(err, owner.ClaimLoot(ctx, loot)))
	_ = owner.EndEncounter(ctx) // unless the trade has ended it

	w.meet(owner, banned, "Sargot")
	owner.enter(w, army(3, 100))
	w.play(time.Second)
	banned.enter(w, army(5, 200))
	var pose client.Pose
	owner.onTick = func() { pose.Position.X += 0.02; testkit.Must(w, owner.battle.Move(1, pose)) }
	w.play(2 * time.Second)
	owner.strike(w, 0, 3, 100)
	owner.strike(w, 2, 4, 5000)
	w.play(2 * time.Second)
	owner.onTick = nil
	testkit.Must(w, banned.battle.Retreat(0))
	w.play(2 * time.Second)

	testkit.Must(w, owner.Block(ctx, banned.PlayerID()))
	call[any](w, "POST", "/api/bans", fmt.Sprintf(`{"player": %q, "message": "too rough"}`, banned.PlayerID()), http.StatusCreated)
	return witness{
		w.server.Fingerprint(), owner.Claim(), owner.PlayerID(), banned.PlayerID(), owner.Lobby().OwnerSinceMs,
		get[any](w, pinnedPaths[0]), get[any](w, pinnedPaths[1]), get[any](w, pinnedPaths[2]),
	}
}

func expectWhole(t *testing.T, stored string) {
	dir := t.TempDir()
	testkit.Must(t, os.CopyFS(dir, os.DirFS(stored)))
	var known witness
	data, err := os.ReadFile(filepath.Join(dir, witnessFile))
	testkit.Must(t, errors.Join(err, json.Unmarshal(data, &known)))
	onRig(t, Config{DataDir: dir, Record: true}, func(w *rig) {
		time.Sleep(time.Hour)
		ctx := w.Context()
		for i, before := range []any{known.Results, known.Bans, known.Tapes} {
			if now := get[any](w, pinnedPaths[i]); !hasAllOf(now, before) {
				w.Errorf("%s gave %v, and now gives %v", pinnedPaths[i], before, now)
			}
		}
		_, err := w.dialFrom(1, client.Options{Secret: "the other's secret"})
		expectRefusal(w, err, wire.ReasonBanned)
		expectRefusal(w, w.dial().JoinGuild(ctx, "wolves", "bark"), wire.ReasonWrongKey)
		testkit.Must(w, w.dial().JoinGuild(ctx, "wolves", "howl"))

		owner, err := w.dialFrom(2, client.Options{Secret: "the owner's secret", Lobby: "Oak", Claim: known.Claim})
		testkit.Must(w, err)
		expect(w, "the server and the player", [2]any{owner.Fingerprint(), owner.PlayerID()}, [2]any{known.Fingerprint, known.Owner})
		expect(w, "the lobby", owner.Lobby(), client.Lobby{
			Code: "oak", LobbySettings: client.LobbySettings{Description: "ours", Guild: "wolves"}, Owner: owner.ID(), OwnerSinceMs: known.OwnerSinceMs,
		})
		profile, profileErr := owner.Profile(ctx)
		reports, reportsErr := owner.Reports(ctx)
		places, placesErr := owner.Places(ctx)
		testkit.Must(w, errors.Join(profileErr, reportsErr, placesErr))
		expect(w, "the profile", fmt.Sprintf("%s", profile), fmt.Sprintf("{archer [%s] [wolves]}", known.Banned))
		expect(w, "the report", reports[0].Name+": "+reports[0].Text, "Ira: day 12")
		expect(w, "the world", places[0].Place, client.Place{Location: "Oakford", Name: "Pit", Scene: "pit_a", Combat: true})
		owner.listen(time.Second)
		expect(w, "what was never polled", string(last[client.Traded](w, owner).Got)+" "+last[client.LootWon](w, owner).Item, "horse sword")
	})
	tapes, err := (&replay.Catalogue{Dir: filepath.Join(dir, replay.DirName)}).List()
	testkit.Must(t, err)
	report, err := replay.Judge(tapes[0], nil)
	if err != nil || !report.Verified || report.Hits != 1 || len(report.Refusals) != 1 || report.Refusals[0].Reason != wire.ReasonOverDamage {
		t.Errorf("the replay gives %+v, %v", report, err)
	}
}

// hasAllOf compares JSON values, and lets objects gain keys.
func hasAllOf(now, before any) bool {
	switch before := before.(type) {
	case map[string]any:
		object, _ := now.(map[string]any)
		for key, value := range before {
			if found, ok := object[key]; !ok || !hasAllOf(found, value) {
				return false
			}
		}
		return object != nil
	case []any:
		list, _ := now.([]any)
		return slices.EqualFunc(list, before, hasAllOf)
	}
	return reflect.DeepEqual(now, before)
}

// These wait in a store or in NATS while a cluster is upgraded.
func TestAClustersRecordsKeepEveryField(t *testing.T) {
	for name, record := range map[string]any{"remote_scene": &lobby.SavedScene{}, "unsent_result": &bus.Outcome{}} {
		stored, err := os.ReadFile("testdata/" + name + ".json")
		testkit.Must(t, errors.Join(err, json.Unmarshal(stored, record)))
		var now, before any
		again, err := json.Marshal(record)
		testkit.Must(t, errors.Join(err, json.Unmarshal(again, &now), json.Unmarshal(stored, &before)))
		if !hasAllOf(now, before) {
			t.Errorf("%s is read as %s", bytes.TrimSpace(stored), again)
		}
	}
}
