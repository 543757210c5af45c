package server

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/netsim"
	"github.com/battlesync/battlesync/server/internal/status"
)

var goodLink = netsim.Link{Delay: 20 * time.Millisecond}

// mill has three games' men weave about in one battle, which takes 110 kbit/s to each.
func (w *rig) mill(games ...*game) {
	const men = 150
	w.meet(games[0], games[1], "Sargot")
	var err error
	games[2].battle, err = games[2].Join(w.Context(), games[0].battle.ID(), client.Attackers)
	testkit.Must(w, err)
	began := time.Now()
	for _, g := range games {
		g.enter(w, army(men, 0))
		g.onTick = func() {
			for i := range client.Index(men) {
				turn := time.Since(began).Seconds() * (1 + float64(i)/men)
				testkit.Must(w, g.battle.Move(i, client.Pose{Position: client.Vec3{X: 2 * math.Sin(turn), Y: math.Sin(1.7 * turn)}, Yaw: turn}))
			}
		}
	}
	w.play(3 * time.Second)
}

func (w *rig) expectLag(want, says string) {
	w.Helper()
	s := get[status.Status](w, "/api/status")
	var found []string
	for _, finding := range s.Lag {
		found = append(found, fmt.Sprint(finding.Cause, finding.Players))
		if finding.Advice == "" || !strings.Contains(finding.Summary, says) {
			w.Errorf("the finding is %+v, want %q in it", finding, says)
		}
	}
	if got := strings.Join(found, " "); got != want {
		w.Errorf("lag is blamed on %q, want %q. The upload carries %d, and the players are %+v", got, want, s.FoundUploadKbps, s.Players)
	}
}

func TestLagIsBlamedOnWhatCausesIt(t *testing.T) {
	linkOfSecond := func(up, down netsim.Link) func(*rig) {
		return func(w *rig) { w.games[1].socket.SetLinks(up, down) }
	}
	far, lossy := netsim.Link{Delay: 180 * time.Millisecond}, netsim.Link{Delay: goodLink.Delay, Loss: 0.15}
	for name, c := range map[string]struct {
		config     Config
		cause      func(*rig)
		eachFrame  func(w *rig, frame int)
		want, says string
	}{
		"nothing, with a player idle in the lobby": {cause: func(w *rig) { w.dial() }},
		"a long link":     {cause: linkOfSecond(far, far), want: "link[2]", says: "ms of ping"},
		"a lossy link":    {cause: linkOfSecond(lossy, lossy), want: "link[2]", says: "loss"},
		"a narrow link":   {cause: linkOfSecond(goodLink, netsim.Link{Delay: goodLink.Delay, RateKbps: 70}), want: "link[2]", says: "carries only"},
		"a dead link":     {cause: linkOfSecond(deadLink, deadLink), want: "link[2]", says: "is down"},
		"a capped upload": {config: Config{UploadKbps: 200}, want: "upload[]", says: "cap of 200"},
		"a narrow upload": {want: "upload[]", says: "is full", cause: func(w *rig) {
			line := &netsim.Bottleneck{RateKbps: 230}
			for _, g := range w.games {
				g.socket.SetLinks(goodLink, netsim.Link{Delay: goodLink.Delay, Shared: line})
			}
		}},
		"a game that hangs": {cause: func(w *rig) { w.games[2].frozen = true }, want: "game[3]", says: "stood still"},
		"a slow game":       {eachFrame: func(w *rig, frame int) { w.games[2].frozen = frame%5 > 0 }, want: "game[3]", says: "about 6 frames"},
		"a starved server": {want: "cpu[]", says: "misses", eachFrame: func(w *rig, frame int) {
			if frame%4 == 0 {
				w.resumeAt.Store(new(time.Now().Add(3 * frameTime)))
			}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			onRig(t, c.config, func(w *rig) {
				w.link = goodLink
				w.mill(w.dial(), w.dial(), w.dial())
				if c.cause != nil {
					c.cause(w)
				}
				for frame := range 12 * 30 {
					if c.eachFrame != nil {
						c.eachFrame(w, frame)
					}
					w.play(frameTime)
				}
				w.expectLag(c.want, c.says)
			})
		})
	}
}

func TestLagThroughARelayIsTheRelaysOrThePlayers(t *testing.T) {
	onRig(t, Config{Relay: relayAddress.String()}, func(w *rig) {
		w.link = goodLink
		relaySocket := netsim.Shape(w.network.Listen(relayAddress), netsim.Link{}, 1)
		stopRelay := w.startRelayOn(relaySocket)
		relayed, err := w.dialRelayed("203.0.113.7:1", w.server.Invitation().Join)
		testkit.Must(w, err)
		w.mill(relayed, w.dial(), w.dial())
		w.expectLag("", "")

		relayed.socket.SetLinks(netsim.Link{Delay: 180 * time.Millisecond}, netsim.Link{Delay: 180 * time.Millisecond})
		w.play(8 * time.Second)
		w.expectLag("link[1]", "ms of ping")

		relayed.socket.SetLinks(goodLink, goodLink)
		relaySocket.SetLinks(slowLink, slowLink)
		w.play(20 * time.Second)
		w.expectLag("relay[1]", "200 ms from the server")

		stopRelay()
		w.play(20 * time.Second)
		w.expectLag("relay[1]", "does not answer")
	})
}
