package csharp_test

import (
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	natsserver "github.com/nats-io/nats-server/v2/server"

	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/server"
)

// TestStories runs those of Tests/Client, each against a server of its own.
func TestStories(t *testing.T) {
	stories := []string{
		"Connecting", "LobbiesAndGuilds", "TradesLootAndMessages", "EncountersAndChallenges", "PlacesAndBattleData",
		"HorsesDropsAndObjects", "RefusalsAndCorrections", "Breaks", "AStoppedServerBeginsANewGame", "LastWordsBeforeClosing", "SummonedByACampaignServer",
		"APlacedManIsNeverSeenInBetween", "AStalledGamesHorseSettlesWhereItStopped", "NobodyIsCorrectedForMakingUpALongFrame",
		"AReceiptComesOnceThoughTheServerNeverHeardOfItsDelivery", "AnAwaitThatBeganBeforeAContextWasInstalledContinuesInsidePoll",
		"ALonePlayerWhoRestartsIsDressedAndWhereHeWas", "AGoodbyeWaitsForTheVisualsOfAnNpcParty",
		"AnOlderModsBlowsAllCount", "AHitCarriesItsEffectAndItsKiller", "BadValuesAreRefusedAndThrowNothing", "AGuestThrowsAStoneFromAPile",
		"TimeChangesWhenAllAgree", "AHungGamesLordPassesOnWithWhatHisArchersHaveLeft", "APlacementIsAJumpOrIsUndone",
		"MenKeepTheirSpotsOnAMovingDeck", "EnginesAreWorkedAndAGateKeepsItsDamage",
		"ABattleOutlastsTwoCrashes", "AnOpenEncounterOutlastsACrash",
		"TroopsAreLentAndCountOnce", "ALordsWavesComeThroughBreaksAndAreSpread", "AnUnknownTroopIsWithdrawn", "AnAbsentPlayerGetsItsResultOnce", "AResultWhoseHandlerThrewComesAgain",
		"ModsAreChecked", "ABurstOfLargeMessagesArrives", "AFileGoesThroughABreakAndACrash", "TheMapIsPublished", "ARefusalNamesItsAgents",
	}
	onEachPlatform(t, func(t *testing.T, p platform) {
		for _, story := range stories {
			t.Run(story, func(t *testing.T) { runStory(t, p, story) })
		}
	})
}

// Mono cannot count the allocations of all threads.
func TestMovementAndStancesAllocateNothing(t *testing.T) {
	dotnet.require(t)
	runStory(t, dotnet, "MovementAndStancesAllocateNothing")
}

func runStory(t *testing.T, p platform, story string) {
	t.Parallel()
	tell(t, p, story, newHost(t, server.Config{Password: password, Timeout: 2 * time.Second}))
}

func TestStoriesFollowTicketsToABattleNode(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p platform) {
		for _, story := range []string{"EncountersAndChallenges", "SummonedByACampaignServer", "ABattleMovesToAnotherNode"} {
			t.Run(story, func(t *testing.T) {
				t.Parallel()
				nats, err := natsserver.NewServer(&natsserver.Options{Host: "127.0.0.1", Port: -1, JetStream: true, StoreDir: t.TempDir(), NoSigs: true})
				testkit.Must(t, err)
				t.Cleanup(func() { nats.Shutdown(); nats.WaitForShutdown() })
				nats.Start()
				if !nats.ReadyForConnections(time.Minute) {
					t.Fatal("NATS did not start")
				}
				lobby := newHost(t, server.Config{Password: password, Cluster: server.ClusterConfig{Role: server.LobbyRole, NATS: nats.ClientURL()}})
				lobby.addNode()
				tell(t, p, story, lobby)
			})
		}
	})
}

func tell(t *testing.T, p platform, story string, h *host) {
	tellOver(t, p, story, h, h.newPath(lossyLink, 1), h.newPath(lossyLink, 2))
}

func tellOver(t *testing.T, p platform, story string, h *host, lossy, fragile *path) {
	peer := p.converse(t, story, lossy.join, fragile.join)
	favours := map[string]func(){
		"cut": fragile.cut, "mend": fragile.mend, "restart": func() { h.stop(); h.start() },
		"crash": func() { h.crash(); h.start() }, "drain": func() { h.addNode().stop() },
		"summon": func() { h.call("POST", "/api/battles", `{"location": "Sargot", "defenders": [1]}`) },
		"abort":  func() { h.call("POST", "/api/battles/1/end", "") },
	}
	for peer.output.Scan() {
		favours[peer.output.Text()]()
		peer.say("done")
	}
	peer.finish()
}

func TestSampleHostsFightsThroughACrashAndAppliesOneResult(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p platform) {
		output, err := p.command(t, "Sample", serverProgram(t)).CombinedOutput()
		story := regexp.MustCompile(`(?s)Bo has Ira's campaign.*Bo sees the lord.*Bo takes [1-9].*Bo's game crashes.*Bo is back`)
		results := regexp.MustCompile(`(?m)applies the result, in which the (\w+ win by defeat: .*prisoners: [1-9].*)$`).FindAllSubmatch(output, -1)
		if err != nil || !story.Match(output) || len(results) != 2 || string(results[0][1]) != string(results[1][1]) || regexp.MustCompile("refused").Match(output) {
			t.Errorf("%v\n%s", err, output)
		}
	})
}

func TestANameThatHasMovedIsFollowed(t *testing.T) {
	if runtime.GOOS == "darwin" {
		t.Skip("needs a second loopback address")
	}
	onEachPlatform(t, func(t *testing.T, p platform) {
		for _, story := range []string{"ReconnectingFollowsANameThatHasMoved", "AConnectionFollowsANameThatHasMoved"} {
			t.Run(story, func(t *testing.T) {
				t.Parallel()
				h := newHost(t, server.Config{Password: password, Timeout: 30 * time.Second})
				before := h.newPath(lossyLink, 2)
				after := h.newPathAt(strings.Replace(before.front.LocalAddr().String(), "127.0.0.1", "127.0.0.2", 1), lossyLink, 1)
				tellOver(t, p, story, h, after, before)
			})
		}
	})
}

func TestAStrangerNeedsTheWholeJoinString(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p platform) {
		h := newHost(t, server.Config{})
		h.stop()
		h.disguise = func(socket netcode.Socket) netcode.Socket { return testkit.FromAfar{Socket: socket} }
		h.start()
		tell(t, p, "AStrangerNeedsTheWholeJoinString", h)
	})
}
