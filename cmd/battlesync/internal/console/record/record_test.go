package record

import (
	"encoding/json"
	"flag"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
)

var update = flag.Bool("update", false, "rewrite testdata/events.golden")

func samples() []client.Event {
	players := []client.Participant{{ID: 1, Side: client.Attackers}}
	entry := func(e client.Entry) client.Event { return client.EntryChanged{Entry: e} }
	return []client.Event{
		client.Disconnected{Err: client.ErrTimeout}, client.Interrupted{}, client.Reconnected{}, client.LobbyChanged{Lobby: client.Lobby{OwnerSinceMs: 1}},
		entry(client.Entry{Gone: true}), entry(client.Entry{Player: &client.Player{}}), entry(client.Entry{Encounter: &client.Encounter{}}),
		entry(client.Entry{Battle: &client.BattleInfo{Players: players}}), entry(client.Entry{Place: &client.PlaceInfo{}}),
		entry(client.Entry{Items: &client.Items{Shown: []client.Pair{{Key: "title", Value: "Earl"}}}}), entry(client.Entry{Lobby: &client.LobbyInfo{}}),
		client.EncounterChanged{Encounter: client.Encounter{Players: players}}, client.EncounterEnded{}, client.Approached{}, client.TermsChanged{},
		client.Traded{Gave: []byte("grain"), Got: []byte{0xff}}, client.Challenged{}, client.ChallengeEnded{}, client.LootDropped{}, client.LootTaken{},
		client.LootWon{}, client.Awarded{}, client.Received{}, client.Undelivered{}, client.Missed{},
		client.Ended{Err: client.ErrClosed},
		client.Ended{Result: client.Result{Players: []client.Score{{}}, Parties: []client.Casualties{{Troops: []client.TroopCount{{}}}}, Objects: []client.ObjectHealth{{}}}},
		client.StageChanged{}, client.MemberChanged{}, client.PartyChanged{}, client.DataChanged{}, client.CommandReceived{},
		client.ItemDropped{Drop: client.Drop{Weapon: client.Weapon{MaxDamage: 1}}}, client.PickedUp{}, client.ObjectChanged{}, client.CaughtUp{},
		client.Fielded{Holes: []client.Hole{{}}}, client.Spawned{}, client.VisualsArrived{}, client.Acted{}, client.Hurt{}, client.Removed{},
		client.Corrected{Value: math.Inf(1), Limit: 10.25}, client.Refused{}, client.Acquired{}, client.Relinquished{}, client.Mounted{}, client.StanceChanged{},
		client.Acted{Action: client.Action{Kind: client.Release, Velocity: client.Vec3{X: 50}}, At: time.UnixMilli(1)},
		client.Removed{Felled: true, Blow: client.Blow{Effect: client.Effect{Direction: client.Vec3{X: 1}}}},
		client.Equipped{Weapon: client.Weapon{Ammo: 1}}, client.TimeScaleChanged{TimeScale: client.TimeScale{Wishes: map[client.ID]float64{1: 0.5}}},
		client.Mustered{Troops: []client.Reserve{{}}}, client.TroopsOffered{}, client.TroopOfferEnded{}, client.Unspawned{}, client.Summoned{},
		client.ResultArrived{Result: client.Result{Agents: []client.AgentResult{{FelledBy: 1, Weapons: []client.WeaponScore{{}}}}}},
		client.MapFull{}, client.FileOffered{}, client.FileOfferEnded{}, client.Hurt{By: client.Credit{Party: 1}},
	}
}

func TestKeysAndNamesStayAsTheyAre(t *testing.T) {
	var listing strings.Builder
	unseen := slices.Clone(EventNames)
	for _, event := range samples() {
		name, fields := Event(event)
		unseen = slices.DeleteFunc(unseen, func(known string) bool { return known == name })
		if !slices.Contains(EventNames, name) || !json.Valid([]byte(fields.JSON())) {
			t.Errorf("%T is %q with %s", event, name, fields.JSON())
		}
		if slices.ContainsFunc(fields, func(f Field) bool { return f.Key == "type" || f.Key == "event" || f.Key == "scope" }) {
			t.Errorf("%s has a key of the envelope", name)
		}
		listing.WriteString(name + " " + fields.JSON() + "\n")
	}
	if !slices.Equal(unseen, []string{Connected, SceneOpened, ObjectArrived, Arrived, FileStarted, FileProgress, FileEnded}) {
		t.Errorf("these have no sample: %v", unseen)
	}
	listing.WriteString(Of("enums", []any{
		client.NoSide, client.Attackers, client.Defenders, client.Foot, client.Horse, client.Swing, client.Release, client.Block,
		client.Killed, client.Wounded, client.Routed, client.Withdrawn, client.Melee, client.Missile, client.Area, client.Charge, client.Fall, client.Heal,
		client.Loading, client.Deployment, client.Fighting, client.Present, client.Retreated, client.Left, client.Dropped, client.Away, client.Surrendered,
		client.OfMove, client.OfAction, client.OfHit, client.OfRoster, client.OfMount, client.OfStance, client.OfObject, client.OfDrop, client.OfPickUp,
		client.Public, client.Private, client.Closed, client.ToAll, client.ToHost, client.ToPlayer,
		client.Passive, client.Unarmed, client.Surroundings, client.OfEquip, client.OfWork, client.OfPlacement, client.OfTimeScale, client.Standing,
	}).JSON() + "\n")
	if *update {
		testkit.Must(t, os.WriteFile("testdata/events.golden", []byte(listing.String()), 0o600))
	}
	want, err := os.ReadFile("testdata/events.golden")
	testkit.Must(t, err)
	if listing.String() != strings.ReplaceAll(string(want), "\r\n", "\n") {
		t.Errorf("the events differ from testdata/events.golden; if they only grew, run with -update:\n%s", &listing)
	}
}

func TestHostileTextIsEscaped(t *testing.T) {
	const hostile = "a\x1b\n\u009b\u202e\"é😀"
	fields := Of("set", Pairs(map[string]string{hostile: hostile}))
	var decoded struct{ Set map[string]string }
	testkit.Must(t, json.Unmarshal([]byte(fields.JSON()), &decoded))
	if decoded.Set[hostile] != hostile || strings.ContainsFunc(fields.JSON(), func(r rune) bool { return r < ' ' || r > '~' }) {
		t.Errorf("the JSON is %q", fields.JSON())
	}
	const quoted = `"a\x1b\n\u009b\u202e\"é😀"`
	if got := fields.Text("x"); got != "x set={"+quoted+"="+quoted+"}" {
		t.Errorf("the text is %q", got)
	}
}
