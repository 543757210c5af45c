package console

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/cmd/battlesync/internal/console/prompt"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/netsim"
)

func TestMistakesNameTheirLineAndFailTheRun(t *testing.T) {
	inWorld(t, func(w *world) {
		r := w.start(as("Ira"), "# mistakes\n\nplayrs\n! playrs\n! players\n!busy start\nsend chat a b\nsend chat a too=host\n"+
			"sleep 2\nwait trade\nsend chat hex:f\noffer \"a\nenter\naccept\nlobby")
		w.shows(w.fails(r, "12 commands failed, the first on line 3"),
			"line 3: playrs: there is no such command; did you mean players?", "line 4: playrs", "line 5: players: it was carried out",
			"line 6: start: you are in no encounter", `line 7: send: "b" is a word too many`, "line 8: send: there is no option too=",
			`line 9: sleep: "2" is not a time`, "did you mean traded?", "line 11: send: hex:", `line 12: offer: a closing " is missing`,
			"line 13: enter: you are in no battle", "accept-offer or accept-challenge", "ok lobby")
	})
}

func TestFailFastRunsNoFurtherCommand(t *testing.T) {
	inWorld(t, func(w *world) {
		config := as("Ira")
		config.FailFast = true
		if output := w.fails(w.start(config, "start\nlobby"), "line 1"); strings.Contains(output, "ok lobby") {
			t.Error(output)
		}
	})
}

func TestWaitUsesUpItsEventAndThoseBefore(t *testing.T) {
	inWorld(t, func(w *world) {
		ira := w.start(as("Ira"), "sleep 5s\nwait received payload=2\n!timed_out wait received 1s payload=1\nwait received payload=3\n!timed_out wait received 1s")
		w.succeeds(w.start(as("Oto"), "send chat 1\nsend chat 2\nsend chat 3"))
		w.succeeds(ira)
	})
}

func TestTheEndOfInputFinishesWhatIsPending(t *testing.T) {
	inWorld(t, func(w *world) {
		ira := w.start(as("Ira"), "wait challenged\nsleep 10s\ndecline-challenge")
		w.shows(w.fails(w.start(as("Oto"), "challenge Ira\nlobby"), "line 1"), "ok lobby", "line 1: challenge: the challenge was declined")
		w.succeeds(ira)
		w.shows(w.succeeds(w.start(as("Una"), "visit Sargot Arena\nenter\nwalk 0 40,0")), "* arrived agent=0 at=[40 0 0]")
	})
}

func TestAMovingObjectIsPrintedSeldomAndAtItsLastPose(t *testing.T) {
	const sail = "visit Sargot Arena\nenter\nput-object 1\nsleep 3s\nmove-object 1 80,0\nwait object_arrived\nsleep 3s"
	for _, watched := range []bool{false, true} { // a player who is alone sends poses as messages
		inWorld(t, func(w *world) {
			runs := []*run{w.start(as("Ira"), sail)}
			if watched {
				runs = append(runs, w.start(as("Oto"), "visit Sargot Arena\nenter\nsleep 25s"))
			}
			for _, r := range runs {
				output := w.succeeds(r)
				w.shows(output, "* object_changed object=1 party=1 owner=1 at=[80 0 0]")
				if lines := strings.Count(output, "* object_changed"); lines < 5 || lines > 9 {
					t.Errorf("a voyage of 20 s takes %d lines:\n%s", lines, output)
				}
			}
		})
	}
}

func TestTheEndOfInputDoesNotWaitForAWalkInAPause(t *testing.T) {
	inWorld(t, func(w *world) {
		r := w.start(as("Ira"), "visit Sargot Arena\nenter\ntime-scale 0\nwait time_scale_changed scale=0\nwalk 0 1,0")
		select {
		case <-r.done:
		case <-time.After(time.Minute):
			t.Error("the console does not leave")
			r.end(errQuit)
		}
		if output := w.succeeds(r); strings.Contains(output, "* arrived") {
			t.Error(output)
		}
	})
}

func TestTheLastMessageSurvivesALossyLink(t *testing.T) {
	inWorld(t, func(w *world) {
		ira := w.start(as("Ira"), "wait received 1m payload=last")
		w.link = netsim.Link{Delay: 300 * time.Millisecond, Loss: 0.3}
		w.succeeds(w.start(as("Oto"), strings.Repeat("send chat "+strings.Repeat("x", 16_000)+"\n", 3)+"send chat last"))
		w.succeeds(ira)
	})
}

func TestOtherPlayersCannotSendControlCharacters(t *testing.T) {
	for _, json := range []bool{false, true} {
		inWorld(t, func(w *world) {
			config := as("Ira")
			config.JSON = json
			ira := w.start(config, "wait approached\nplayers\n! approach \"\\x1b[2J\"\n! \x1b[2J")
			w.succeeds(w.start(as("Oto"), `send chat "\x1b[2J\r\n\u009b\u202e\x7f"`+"\n"+`set-character hex:9b1b07`+"\napproach Ira"))
			output := ira.finish()
			w.shows(output, "1b5b324a0d0ac29be280ae7f", "9b1b07")
			if strings.ContainsFunc(output, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }) {
				t.Errorf("%q", output)
			}
		})
	}
}

func TestTwoPlayersOfOneNameNeedAnID(t *testing.T) {
	inWorld(t, func(w *world) {
		first, second := w.start(as("Ira"), "sleep 5s"), w.start(as("Ira"), "wait approached")
		w.succeeds(w.start(as("Oto"), "!ambiguous_name approach Ira\napproach 2"))
		w.succeeds(first)
		w.succeeds(second)
	})
}

func TestTheStateFileWinsALobbyBack(t *testing.T) {
	inWorld(t, func(w *world) {
		ira, oto := as("Ira"), as("Oto")
		ira.StateFile, oto.Player.Lobby = filepath.Join(t.TempDir(), "ira.json"), "camp"
		w.succeeds(w.start(ira, "announce Camp"))
		guest := w.start(oto, "sleep 20s")
		w.shows(w.succeeds(w.start(ira, "announce camp\nstatus")), "lobby_owner=true")
		ira.Player.Lobby = "Camp"
		w.succeeds(w.start(ira, "configure description=mine\nannounce other\nannounce camp claim=none\n!not_owner configure description=x"))
		w.succeeds(guest)

		info, err := os.Stat(ira.StateFile)
		testkit.Must(t, err)
		if runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
			t.Errorf("the state file has mode %v", info.Mode())
		}
		ira.Player.Secret = "another"
		stranger := w.start(ira, "")
		w.fails(stranger, "holds another secret")
		testkit.Must(t, stranger.socket.Close())
	})
}

func TestTheStateFileKeepsATradeFromComingTwiceAndIsNeverTakenForNew(t *testing.T) {
	inWorld(t, func(w *world) {
		ira := as("Ira")
		ira.StateFile = filepath.Join(t.TempDir(), "ira.json")
		trader := w.start(ira, "wait terms_changed\naccept-offer\nwait traded")
		w.succeeds(w.start(as("Oto"), "approach Ira\noffer gold horse\naccept-offer\nwait traded"))
		w.succeeds(trader)
		saved, err := client.LoadIdentity(ira.StateFile)
		if err != nil || len(saved.Delivered) != 1 {
			t.Errorf("the state file has %+v, %v", saved, err)
		}
		w.succeeds(w.start(ira, "!timed_out wait traded 2s"))

		testkit.Must(t, os.Truncate(ira.StateFile, 0))
		emptied := w.start(ira, "")
		w.fails(emptied, "is damaged")
		testkit.Must(t, emptied.socket.Close())
	})
}

func TestAKilledConsoleTakesItsSeatAgain(t *testing.T) {
	inWorld(t, func(w *world) {
		ira := as("Ira")
		ira.StateFile = filepath.Join(t.TempDir(), "ira.json")
		killed := w.start(ira, "wait challenged\naccept-challenge\nenter 2\nready\nsleep 10s")
		oto := w.start(as("Oto"), "challenge Ira\nwait scene_opened\nenter\nready\nwait battle_ended 1m winner=defenders")
		time.Sleep(2 * time.Second)
		killed.socket.SetLinks(netsim.Link{Loss: 1}, netsim.Link{Loss: 1})
		killed.finish()
		w.succeeds(w.start(ira, "wait connected resumed=true\ntake-seat\nwait acquired\nfight\nwait battle_ended winner=defenders"))
		w.succeeds(oto)
	})
}

func TestAServerThatStopsEndsTheRun(t *testing.T) {
	inWorld(t, func(w *world) {
		r := w.start(as("Ira"), "visit Sargot Arena\nwait traded 1h")
		w.stop()
		w.shows(w.fails(r, "disconnected"), "* disconnected reason=shutdown")
	})
}

func TestAPersonCanCompleteNamesAndLeaveDuringAWait(t *testing.T) {
	inWorld(t, func(w *world) {
		other := w.start(as("Oto the Bold"), "sleep 5s")
		input, keyboard := io.Pipe()
		r := w.startOn(as("Ira"), input, true)
		_, err := io.WriteString(keyboard, "playrs\nchallenge 1\nwait traded 1h\n")
		testkit.Must(t, err)
		time.Sleep(time.Second)
		for typed, want := range map[string]string{
			"appr": "approach ", "approach o": `approach "Oto the Bold" `, `! block "oto t`: `! block "Oto the Bold" `, "wait tra": "wait traded ",
			"enter 5 he": "enter 5 health=", "subscribe lobby/pl": "subscribe lobby/pla", "SETBATTLEDATA Host a=1": "SETBATTLEDATA Host a=1<TAB>",
		} {
			if got, _ := prompt.Complete(typed, r.Following); got != want {
				t.Errorf("%q became %q, not %q", typed, got, want)
			}
		}
		if _, choices := prompt.Complete("accept-", r.Following); !slices.Equal(choices, []string{"accept-offer", "accept-challenge", "accept-troops"}) {
			t.Errorf("the choices are %q", choices)
		}
		testkit.Must(t, keyboard.Close())
		w.shows(w.succeeds(r), "error: playrs", "challenge is waiting")
		w.shows(w.succeeds(other), "* challenge_ended")
	})
}
