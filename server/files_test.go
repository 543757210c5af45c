package server

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/netsim"
	"github.com/battlesync/battlesync/netcode/wire"
)

func (w *rig) saveGame(sizeBytes int) string {
	data, path := make([]byte, sizeBytes), filepath.Join(w.TempDir(), "campaign.sav")
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	testkit.Must(w, os.WriteFile(path, data, 0o600))
	return path
}

func inBackground(call func() error) <-chan error {
	done := make(chan error, 1)
	go func() { done <- call() }()
	return done
}

func (g *game) sendFile(ctx context.Context, path string, to ...*game) <-chan error {
	var ids []client.ID
	for _, receiver := range to {
		ids = append(ids, receiver.ID())
	}
	return inBackground(func() error { return g.SendFile(ctx, path, ids, nil) })
}

func (g *game) awaitOffer(w *rig) client.FileOffer {
	for {
		event, err := g.Next(w.Context())
		testkit.Must(w, err)
		if offered, ok := event.(client.FileOffered); ok {
			return offered.FileOffer
		}
	}
}

// fetchCopy fails unless the next file that is offered arrives as the original is.
func (g *game) fetchCopy(ctx context.Context, w *rig, original, path string, progress func(int64, int64)) <-chan error {
	return inBackground(func() error {
		if err := g.FetchFile(ctx, g.awaitOffer(w), path, progress); err != nil {
			return err
		}
		if !bytes.Equal(must(os.ReadFile(original)), must(os.ReadFile(path))) {
			return errors.New("the copy differs")
		}
		return nil
	})
}

func expectReceiverError(w *rig, err error, g *game, reason client.Reason) {
	w.Helper()
	if failure, ok := errors.AsType[*client.ReceiverError](err); !ok || *failure != (client.ReceiverError{Player: g.ID(), Reason: reason}) {
		w.Errorf("got %v, want %s of player %d", err, reason, g.ID())
	}
}

// The time is virtual, so this is a property of the pacing and not of the machine.
func TestAFileTakesLittleLongerThanItsLinkAllows(t *testing.T) {
	const sizeBytes = 10 << 20
	for _, rateKbps := range []int{2000, 10_000} {
		for _, narrowEnd := range []string{"upload", "download"} {
			t.Run(fmt.Sprint(rateKbps, narrowEnd), func(t *testing.T) {
				onRig(t, Config{}, func(w *rig) {
					w.link = netsim.Link{Delay: 25 * time.Millisecond, Jitter: 5 * time.Millisecond, Loss: 0.01}
					sender, receiver, narrow := w.dial(), w.dial(), w.link
					narrow.RateKbps = rateKbps
					if narrowEnd == "upload" {
						sender.socket.SetLinks(narrow, w.link)
					} else {
						receiver.socket.SetLinks(w.link, narrow)
					}
					original, began := w.saveGame(sizeBytes), time.Now()
					sent := sender.sendFile(w.Context(), original, receiver)
					testkit.Must(w, <-receiver.fetchCopy(w.Context(), w, original, original+".copy", nil))
					ratio := time.Since(began).Seconds() / (sizeBytes * 8 / 1000 / float64(rateKbps))
					usable := (1 - narrow.Loss) * 1200 / 1228 // what the link leaves of its rate for UDP payload
					w.Logf("it took %.3f times what the link allows, and %.3f times its bare rate", ratio*usable, ratio)
					if ratio*usable > 1.25 {
						w.Fail()
					}
					testkit.Must(w, <-sent)
				})
			})
		}
	}
}

func TestAFileGoesUpOnceForSeveralReceivers(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		sender, original := w.dial(), w.saveGame(3<<20+5)
		a, b, unwilling := w.dial(), w.dial(), w.dial()
		sent := sender.sendFile(w.Context(), original, a, b, unwilling)
		var reached int64
		first := a.fetchCopy(w.Context(), w, original, original+".a", func(bytes, _ int64) { reached = bytes })
		unwilling.DeclineFile(unwilling.awaitOffer(w))
		time.Sleep(time.Second)
		testkit.Must(w, errors.Join(<-b.fetchCopy(w.Context(), w, original, original+".b", nil), <-first))
		expectReceiverError(w, <-sent, unwilling, wire.ReasonDeclined)
		expect(w, "the progress at the end", reached, 3<<20+5)
		if up, _ := sender.socket.Traffic(); up.WireBytes > 4<<20 {
			w.Errorf("the sender uploaded %d bytes", up.WireBytes)
		}
		empty := w.saveGame(0)
		sent = sender.sendFile(w.Context(), empty, a)
		testkit.Must(w, errors.Join(<-a.fetchCopy(w.Context(), w, empty, original+".a", nil), <-sent))
	})
}

func TestAFileGoesOnAfterBreaksAndACrash(t *testing.T) {
	onDisk(t, func(w *rig) {
		w.link.RateKbps = 2000
		sender, receiver, original := w.dial(), w.dial(), w.saveGame(8<<20)
		sent, fetched := sender.sendFile(w.Context(), original, receiver), receiver.fetchCopy(w.Context(), w, original, original+".copy", nil)
		for _, g := range []*game{sender, receiver} {
			time.Sleep(5 * time.Second)
			g.cut()
			time.Sleep(20 * time.Second)
			g.socket.SetLinks(w.link, w.link)
		}
		time.Sleep(8 * time.Second)
		expect(w, "whether it was over before the crash", len(fetched), 0)
		w.crash(3 * time.Second)
		testkit.Must(w, errors.Join(<-sent, <-fetched))
		if _, down := receiver.socket.Traffic(); down.WireBytes > 11<<20 {
			w.Errorf("the receiver downloaded %d bytes", down.WireBytes)
		}
	})
}

func TestAFileThatIsCancelledOrChangedLeavesNothingWrong(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		w.link.RateKbps = 2000
		sender, receiver, original := w.dial(), w.dial(), w.saveGame(4<<20)
		dir := w.TempDir()
		path := filepath.Join(dir, "copy.sav")
		brief := func() context.Context {
			ctx, cancel := context.WithTimeout(w.Context(), 10*time.Second)
			w.Cleanup(cancel)
			return ctx
		}
		sent := sender.sendFile(w.Context(), original, receiver)
		expect(w, "the receiver's own cancelling", errors.Is(<-receiver.fetchCopy(brief(), w, original, path, nil), context.DeadlineExceeded), true)
		expectReceiverError(w, <-sent, receiver, wire.ReasonCancelled)
		sender.sendFile(brief(), original, receiver)
		expectRefusal(w, <-receiver.fetchCopy(w.Context(), w, original, path, nil), wire.ReasonCancelled)

		sent = sender.sendFile(w.Context(), original, receiver)
		fetched := receiver.fetchCopy(w.Context(), w, original, path, nil)
		time.Sleep(3 * time.Second)
		testkit.Must(w, os.WriteFile(original, make([]byte, 4<<20), 0o600))
		expectRefusal(w, <-fetched, wire.ReasonBadChecksum)
		expectReceiverError(w, <-sent, receiver, wire.ReasonBadChecksum)
		expect(w, "the files left", len(must(os.ReadDir(dir))), 0)

		expectReceiverError(w, <-sender.sendFile(w.Context(), original, receiver), receiver, wire.ReasonUnanswered)
		time.Sleep(time.Second)
		expect(w, "the offers that the game still sees", len(polled[client.FileOffered](receiver)), 0)
		testkit.Must(w, os.Truncate(original, wire.MaxFileBytes+1))
		expectRefusal(w, <-sender.sendFile(w.Context(), original, receiver), wire.ReasonTooLarge)
	})
}

func TestASecondOfferGoesOnFromWhatWasFetched(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		w.link.RateKbps = 2000
		sender, receiver, original := w.dial(), w.dial(), w.saveGame(4<<20)
		sender.sendFile(w.Context(), original, receiver)
		fetched := receiver.fetchCopy(w.Context(), w, original, original+".copy", nil)
		time.Sleep(12 * time.Second)
		sender.Close()
		expectRefusal(w, <-fetched, wire.ReasonNoSuchPlayer)
		var resumedAt int64
		sent := w.dial().sendFile(w.Context(), original, receiver)
		testkit.Must(w, errors.Join(<-receiver.fetchCopy(w.Context(), w, original, original+".copy", func(bytes, _ int64) {
			if resumedAt == 0 {
				resumedAt = bytes
			}
		}), <-sent))
		expect(w, "whether it went on from past the first megabyte", resumedAt > 1<<20, true)
	})
}

func TestAFileLeavesABattleItsBandwidth(t *testing.T) {
	onRig(t, Config{}, func(w *rig) {
		w.link = netsim.Link{Delay: 50 * time.Millisecond, RateKbps: 1500}
		a, b := w.fight(army(400, 0), army(400, 1000))
		random, poses := rand.New(rand.NewPCG(1, 2)), make([]client.Pose, 400)
		a.onTick = func() {
			for i := range poses {
				poses[i].Yaw += random.NormFloat64() / 5
				poses[i].Position.X += random.Float64() / 10
				testkit.Must(w, errors.Join(a.battle.Move(client.Index(i), poses[i]), b.battle.Move(client.Index(i), poses[i])))
			}
		}
		measure := func() (updates int64, worst time.Duration) {
			before := b.battle.Updates()
			for range 200 {
				w.play(100 * time.Millisecond)
				worst = max(worst, a.battle.RTT(), b.battle.RTT())
			}
			return b.battle.Updates() - before, worst
		}
		w.play(5 * time.Second)
		calmUpdates, calmRTT := measure()
		original := w.saveGame(3 << 20)
		sent, fetched := a.sendFile(w.Context(), original, b), b.fetchCopy(w.Context(), w, original, original+".copy", nil)
		w.play(3 * time.Second)
		updates, rtt := measure()
		w.Logf("updates went from %d to %d, and the worst round trip from %v to %v", calmUpdates, updates, calmRTT, rtt)
		if updates < calmUpdates*95/100 || rtt > calmRTT+100*time.Millisecond {
			w.Fail()
		}
		testkit.Must(w, w.during(func() error { return errors.Join(<-sent, <-fetched) }))
		expectNoComplaint(w, a, b)
	})
}
