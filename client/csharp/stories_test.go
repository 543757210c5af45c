package csharp_test

import (
	"regexp"
	"testing"
	"time"

	"github.com/battlesync/battlesync/server"
)

// TestStories runs those of Tests/Client, each against a server of its own.
func TestStories(t *testing.T) {
	stories := []string{
		"Connecting", "LobbiesAndGuilds", "TradesLootAndMessages", "EncountersAndChallenges", "PlacesAndBattleData",
		"HorsesDropsAndObjects", "RefusalsAndCorrections", "Breaks", "ServerRestart", "LastWordsBeforeClosing",
	}
	onEachPlatform(t, func(t *testing.T, p platform) {
		for _, story := range stories {
			t.Run(story, func(t *testing.T) { runStory(t, p, story) })
		}
	})
}

// Mono cannot count the allocations of all threads.
func TestMovementAllocatesNothing(t *testing.T) {
	dotnet.require(t)
	runStory(t, dotnet, "MovementAllocatesNothing")
}

func runStory(t *testing.T, p platform, story string) {
	t.Parallel()
	h := newHost(t, server.Config{Password: password, Timeout: 2 * time.Second})
	fragile := h.newPath(lossyLink, 2)
	peer := p.converse(t, story, h.newPath(lossyLink, 1).join, fragile.join)
	favours := map[string]func(){"cut": fragile.cut, "mend": fragile.mend, "restart": func() { h.stop(); h.start() }}
	for peer.output.Scan() {
		favours[peer.output.Text()]()
		peer.say("done")
	}
	peer.finish()
}

func TestSampleFightsToAResult(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p platform) {
		t.Parallel()
		output, err := p.command(t, "Sample", newHost(t, server.Config{}).newPath(lossyLink, 1).join).CombinedOutput()
		results := regexp.MustCompile(`hears the result: (\w+ win by defeat)`).FindAllSubmatch(output, -1)
		if err != nil || len(results) != 2 || string(results[0][1]) != string(results[1][1]) || regexp.MustCompile("refused").Match(output) {
			t.Errorf("%v\n%s", err, output)
		}
	})
}
