package server

import (
	"bytes"
	"errors"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
)

func TestARequestPastTheFormatsLimitsIsRefused(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		a, _ := w.duel()
		r := newRogue(w)
		lobby, hello := r.ticketTo(a.battle.ID())
		scene, _ := r.hello(hello)
		for _, conn := range []*netcode.Conn{lobby, scene} {
			r.send(conn)
			for path, want := range map[string]string{strings.Repeat("a", 401): "limit of 400", strings.Repeat("\U0010ffff", 99) + "\n": "text "} {
				const subscribe, request = 60, 7
				conn.Send(netcode.Events, bytes.Join([][]byte{{0x93, subscribe, request, 0xda, byte(len(path) >> 8), byte(len(path))}, []byte(path)}, nil))
				replies := r.send(conn)
				expect(w, "replies", len(replies), 1)
				if reply := replies[0].(*wire.Reply); reply.Request != request || reply.Reason != wire.ReasonMalformed || !strings.Contains(reply.Detail, want) {
					w.Errorf("the reply is %+v", reply)
				}
			}
		}
	})
}

// The guard measures the whole process, so the test's own ballast stands for what players hold.
func TestShortOfMemoryTheNewestGoFirstAndAllRecovers(t *testing.T) {
	socket, err := netcode.ListenUDP("127.0.0.1:0")
	testkit.Must(t, err)
	s, err := New(socket, Config{MaxMemoryMB: 1000})
	testkit.Must(t, err)
	var serving sync.WaitGroup
	serving.Go(func() { s.Serve(t.Context()) })
	t.Cleanup(serving.Wait)
	dial := func() (*client.Client, error) {
		player, err := client.Dial(t.Context(), socket.LocalAddr().String(), client.Options{ReconnectFor: -1})
		if err == nil {
			t.Cleanup(player.Close)
		}
		return player, err
	}
	isFull := func(err error) bool {
		refusal, ok := errors.AsType[*client.RefusedError](err)
		return ok && refusal.Reason == wire.ReasonServerFull && strings.Contains(refusal.Detail, "memory")
	}
	awaitTight := func(want bool) {
		for s.runner.Memory.Tight.Load() != want {
			runtime.GC()
			time.Sleep(time.Millisecond)
		}
	}
	first, firstErr := dial()
	second, secondErr := dial()
	testkit.Must(t, errors.Join(firstErr, secondErr))

	ballast := make([]byte, 460e6)
	awaitTight(true)
	if _, err := dial(); !isFull(err) || s.Stats().Players != 2 {
		t.Errorf("a newcomer gets %v, and there are %d players", err, s.Stats().Players)
	}
	runtime.KeepAlive(ballast)
	s.shed(t.Context())
	if event, _ := second.Next(t.Context()); !isFull(event.(client.Disconnected).Err) {
		t.Errorf("the newest player gets %+v", event)
	}
	_, err = first.Players(t.Context())
	testkit.Must(t, err)
	awaitTight(false)
	_, err = dial()
	testkit.Must(t, err)
}
