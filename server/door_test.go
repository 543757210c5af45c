package server

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/datadir"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/netsim"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/lobby"
	"github.com/battlesync/battlesync/server/internal/storage"
)

const (
	stranger  = "198.51.100.7"
	neighbour = "192.168.1.7"
)

// onInternet has the server take the simulated network for a real one.
func onInternet(t *testing.T, config Config, test func(w *rig)) {
	onRig(t, config, func(w *rig) {
		w.stop()
		w.isPublic = true
		w.serve(config)
		test(w)
	})
}

func (w *rig) knock(from, join string, options client.Options) (*game, error) {
	g := &game{socket: netsim.Shape(w.network.Listen(netip.AddrPortFrom(netip.MustParseAddr(from), uint16(1000+len(w.games)))), w.link, 1)}
	options.Socket = g.socket
	player, err := client.Dial(w.Context(), join, options)
	if err == nil {
		g.Client, w.games = player, append(w.games, g)
		w.Cleanup(g.Close)
	}
	return g, err
}

func (w *rig) expectAdmitted(from, join string) *game {
	w.Helper()
	g, err := w.knock(from, join, client.Options{})
	testkit.Must(w, err)
	return g
}

func (w *rig) expectTurnedAway(join, advice string) {
	w.Helper()
	_, err := w.knock(stranger, join, client.Options{})
	expectRefusal(w, err, wire.ReasonNotInvited)
	if err != nil && !strings.Contains(err.Error(), advice) {
		w.Errorf("%v does not say %q", err, advice)
	}
}

func TestAStrangerNeedsTheKeyWhichLeavesNoTrace(t *testing.T) {
	var log, sent lockedBuffer
	config := Config{DataDir: t.TempDir(), Record: true, Log: zerolog.New(&log)}
	var key string
	onInternet(t, config, func(w *rig) {
		w.network.Tap(func(payload []byte, _, _ netip.AddrPort) { _, _ = sent.Write(payload) })
		join := w.server.JoinString(serverAddress.String())
		keyless, secret, _ := strings.Cut(join, "-")
		key = secret
		w.expectTurnedAway(serverAddress.String(), "whole join string")
		w.expectTurnedAway(keyless, "whole join string")
		w.expectTurnedAway(keyless+"-aaaaaaaaaaaaaaaa", "present join string")
		friend, local := w.expectAdmitted(stranger, strings.ToUpper(join)), w.expectAdmitted(neighbour, serverAddress.String())
		w.meet(friend, local, "Sargot")
		friend.enter(w, army(1, 0))
		w.play(2 * time.Second)
		w.stop()
		w.serve(config)
		w.expectAdmitted(stranger, join)
	})
	replays, _ := filepath.Glob(filepath.Join(config.DataDir, "replays", "*"))
	replay, err := os.ReadFile(replays[0])
	testkit.Must(t, err)
	if bytes.Contains(replay, []byte(key)) || strings.Contains(log.String(), key) || strings.Contains(sent.String(), key) {
		t.Error("the key is in a replay, the log or a datagram")
	}
}

func TestARenewedKeyShutsOutOldJoinStringsAndNobodyWhoIsThere(t *testing.T) {
	config := Config{DataDir: t.TempDir()}
	onInternet(t, config, func(w *rig) {
		for _, renew := range []func(){
			func() { call[any](w, "POST", "/api/admission-key", "", http.StatusOK) },
			func() {
				_, err := datadir.RenewAdmissionKey(config.DataDir)
				testkit.Must(w, err)
				time.Sleep(storage.KeyFileInterval + time.Millisecond)
			},
		} {
			old := w.server.JoinString(serverAddress.String())
			friend := w.expectAdmitted(stranger, old)
			renew()
			w.expectTurnedAway(old, "renewed")
			friend.cut()
			time.Sleep(10 * time.Second)
			friend.mend()
			expect(w, "a new game after a break", last[client.Reconnected](w, friend.listen(5*time.Second)).NewGame, false)
		}
		renewed := w.server.JoinString(serverAddress.String())
		w.stop()
		w.serve(config)
		w.expectAdmitted(stranger, renewed)
	})
}

func TestAnOpenServerOrAPasswordNeedsNoKey(t *testing.T) {
	for _, config := range []Config{{Open: true}, {Password: "oak"}} {
		onInternet(t, config, func(w *rig) {
			expect(w, "the join string", w.server.JoinString("here"), "here#"+w.server.Fingerprint())
			_, err := w.knock(stranger, serverAddress.String(), client.Options{Password: config.Password})
			testkit.Must(w, err)
		})
	}
	if err := (Config{Open: true, Password: "oak"}).withDefaults().Check(); err == nil {
		t.Error("a server can be open and have a password")
	}
}

func TestAPanicInTheLobbyFailsOneRequest(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, b := w.duel()
		visitor := w.dial()
		w.inLobby(func(l *lobby.Lobby) { l.Campaign.WhyFull = func(bool) string { panic("a fault") } })
		_, err := visitor.Visit(w.Context(), "Charas", "Tavern")
		expectRefusal(w, err, wire.ReasonServerError)
		call[any](w, "POST", "/api/battles", `{"attackers": [3]}`, http.StatusInternalServerError)

		w.inLobby(func(l *lobby.Lobby) { l.Door = nil })
		impatient, cancel := context.WithTimeout(w.Context(), 5*time.Second)
		defer cancel()
		_, err = client.Dial(impatient, serverAddress.String(), client.Options{Socket: w.network.Listen(netip.MustParseAddrPort("192.0.2.3:1"))})
		expectRefusal(w, err, wire.ReasonServerError)

		_, err = visitor.Players(w.Context())
		testkit.Must(w, errors.Join(err, b.battle.Retreat(0)))
		w.play(time.Second)
		expectResult(w, a, client.Attackers, wire.ReasonRetreat)
		expect(w, "panics", w.server.Stats().Drops["server_error"], 3)
	})
}

func TestACopyOfTheDirectoryBringsBackNoRevokedKeyAndALostKeyFileIsWrittenAgain(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be deleted here")
	}
	config, copied := Config{DataDir: filepath.Join(t.TempDir(), "data")}, filepath.Join(t.TempDir(), "copy")
	onInternet(t, config, func(w *rig) {
		synctest.Wait()
		revoked := w.server.JoinString(serverAddress.String())
		testkit.Must(w, os.CopyFS(copied, os.DirFS(config.DataDir)))
		call[any](w, "POST", "/api/admission-key", "", http.StatusOK)
		renewed := w.server.JoinString(serverAddress.String())
		testkit.Must(w, errors.Join(os.RemoveAll(config.DataDir), os.Rename(copied, config.DataDir)))
		time.Sleep(2 * storage.KeyFileInterval)
		w.expectTurnedAway(revoked, "renewed")
		w.expectAdmitted(stranger, renewed).Close()

		time.Sleep(time.Second)
		testkit.Must(w, os.Remove(filepath.Join(config.DataDir, "server.key")))
		time.Sleep(time.Hour)
		w.stop()
		w.serve(config)
		w.expectAdmitted(stranger, renewed)
	})
}
