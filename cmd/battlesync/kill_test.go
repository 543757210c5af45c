package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/netsim"
)

var kills = flag.Int("kills", 12, "how many times to kill a server in mid-trade")

// trader is a game that is started afresh with each server.
type trader struct {
	*client.Client
	socket   *netsim.Shaped
	identity *client.Identity
	// receipts counts those of each trade, by its goods.
	receipts map[string]int
}

func (g *trader) dial(t testing.TB, join string) {
	socket, err := netcode.ListenUDP("127.0.0.1:0")
	testkit.Must(t, err)
	g.socket = netsim.Shape(socket, netsim.Link{}, 1)
	g.Client, err = client.Dial(t.Context(), join, client.Options{Identity: g.identity, Socket: g.socket, ReconnectFor: -1})
	testkit.Must(t, err)
	_, err = g.Players(t.Context()) // whose answer follows any receipts
	testkit.Must(t, err)
	g.poll()
}

func (g *trader) poll() {
	for _, event := range g.Poll() {
		if trade, ok := event.(client.Traded); ok {
			g.receipts[string(trade.Got)]++
		}
	}
	g.identity = g.Identity()
}

// concludeAndKill returns whether the trade was granted before the kill.
func concludeAndKill(t *testing.T, a, b *trader, goods string, random *rand.Rand, kill func()) (granted bool) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, approachErr := a.Approach(ctx, b.ID(), "", "")
	offer, offerErr := a.Offer(ctx, []byte(goods), []byte(goods))
	testkit.Must(t, errors.Join(approachErr, offerErr, a.AcceptOffer(ctx, offer)))
	if random.IntN(3) == 0 {
		a.socket.SetLinks(netsim.Link{Loss: 1}, netsim.Link{Loss: 1})
	}
	answer := make(chan error, 1)
	go func() { answer <- b.AcceptOffer(ctx, offer) }()
	// Any moment must do. These run from 30 µs to 300 ms, to fall before, in and after the commit.
	time.Sleep(time.Duration(30e3 * math.Pow(10, 4*math.Pow(random.Float64(), 1.5))))
	kill()
	time.AfterFunc(20*time.Millisecond, cancel)
	return <-answer == nil
}

func TestAServerThatIsKilledInMidTradeGivesItToBothOrNeither(t *testing.T) {
	t.Parallel()
	dataDir, random := t.TempDir(), rand.New(rand.NewPCG(1, 0))
	traders := [2]*trader{{receipts: map[string]int{}}, {receipts: map[string]int{}}}
	var closing sync.WaitGroup
	defer closing.Wait()
	granted, heardBeforeRestart := map[string]bool{}, map[string]int{}
	for round := 0; round <= *kills; round++ {
		server, _, join := startServer(t, dataDir)
		kill := func() {
			testkit.Must(t, server.Process.Kill())
			_ = server.Wait() // reports the kill
		}
		for _, g := range traders {
			g.dial(t, join)
		}
		goods := fmt.Sprint(round)
		if round < *kills {
			granted[goods] = concludeAndKill(t, traders[0], traders[1], goods, random, kill)
		} else {
			kill()
		}
		for _, g := range traders {
			g.poll()
			heardBeforeRestart[goods] += g.receipts[goods]
			closing.Go(g.Close)
		}
	}
	outcomes := map[string]int{}
	for goods, wasGranted := range granted {
		first, second := traders[0].receipts[goods], traders[1].receipts[goods]
		if first != second || first > 1 || wasGranted && first == 0 {
			t.Errorf("trade %s, granted: %v, reached its players %d and %d times", goods, wasGranted, first, second)
		}
		outcomes[fmt.Sprintf("%d before the restart and %d after", heardBeforeRestart[goods], first+second-heardBeforeRestart[goods])]++
	}
	t.Logf("trades, by their receipts: %v", outcomes)
}

// BenchmarkTrade times the second acceptance of a trade on a real server and disk, beside a request that needs no disk.
func BenchmarkTrade(b *testing.B) {
	_, stdin, join := startServer(b, b.TempDir())
	defer func() { _ = stdin.Close() }()
	var plain, concluding []time.Duration
	timed := func(request func() error) time.Duration {
		time.Sleep(300 * time.Millisecond) // for the link and the disk to fall quiet
		began := time.Now()
		testkit.Must(b, request())
		return time.Since(began)
	}
	for b.Loop() {
		first, second := &trader{}, &trader{}
		first.dial(b, join)
		second.dial(b, join)
		_, approachErr := first.Approach(b.Context(), second.ID(), "", "")
		offer, offerErr := first.Offer(b.Context(), []byte("gold"), []byte("horse"))
		testkit.Must(b, errors.Join(approachErr, offerErr))
		plain = append(plain, timed(func() error { return first.AcceptOffer(b.Context(), offer) }))
		concluding = append(concluding, timed(func() error { return second.AcceptOffer(b.Context(), offer) }))
		first.Close()
		second.Close()
	}
	for unit, times := range map[string][]time.Duration{"ms/first-acceptance": plain, "ms/second-acceptance": concluding} {
		slices.Sort(times)
		b.ReportMetric(times[len(times)/2].Seconds()*1000, unit)
	}
}
