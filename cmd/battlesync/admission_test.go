package main

import (
	"bufio"
	"bytes"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/battlesync/battlesync/internal/testkit"
)

func TestOnARealNetworkStrangersNeedTheJoinStringOfTheDefaultRoute(t *testing.T) {
	t.Parallel()
	host, stranger, neighbour, vpnPeer := testkit.NewNamespace(t), testkit.NewNamespace(t), testkit.NewNamespace(t), testkit.NewNamespace(t)
	host.Connect("eth0", "192.168.56.1/24", neighbour, "192.168.56.2/24")
	host.Connect("ham0", "25.1.1.1/8", vpnPeer, "25.2.2.2/8")
	host.Connect("docker0", "203.0.113.1/24", stranger, "203.0.113.2/24")
	host.IP("route add default via 203.0.113.2")

	dataDir := t.TempDir()
	server, _ := command(t, "serve", "--http", "off", "--data", dataDir, "--stop-with-stdin")
	stdin, inErr := host.Enter(server).StdinPipe()
	stdout, outErr := server.StdoutPipe()
	testkit.Must(t, errors.Join(inErr, outErr, server.Start()))
	banner := bufio.NewReader(stdout)
	first, _ := banner.ReadString('\n')
	second, _ := banner.ReadString('\n')
	expectOutput(t, first+second, "203.0.113.1:7347#", "Who can join:")
	join := strings.TrimSpace(strings.TrimPrefix(first, "Join string:"))

	ping := func(from *testkit.Namespace, join string) string {
		cmd, _ := command(t, "ping", join)
		output, _ := from.Enter(cmd).Output() // which says how it went
		return string(output)
	}
	const admitted = "You can play"
	expectOutput(t, ping(neighbour, "192.168.56.1"), admitted)
	expectOutput(t, ping(vpnPeer, "25.1.1.1"), admitted)
	expectOutput(t, ping(stranger, "203.0.113.1"), "ask the admin for the whole join string")
	expectOutput(t, ping(stranger, join), admitted)

	renewed := "203.0.113.1#" + strings.Fields(pinOf(mustRun(t, "renew-key", "--data", dataDir)))[0]
	for tries := 0; !strings.Contains(ping(stranger, renewed), admitted); tries++ {
		if tries == 50 {
			t.Fatal("the renewed key admits nobody")
		}
	}
	expectOutput(t, ping(stranger, join), "renewed")
	testkit.Must(t, errors.Join(stdin.Close(), server.Wait()))
	for _, used := range []string{join, renewed} {
		if _, key, _ := strings.Cut(used, "-"); bytes.Contains(server.Stderr.(*bytes.Buffer).Bytes(), []byte(key)) {
			t.Errorf("the log has the key of %s", used)
		}
	}
}

func TestTheMachineIsKeptAwakeOnlyWhileThereArePlayers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		var holds []bool
		began := time.Now()
		stop := keepAwake(func() bool { return time.Since(began)/time.Minute%2 == 1 }, func(held bool) {
			mu.Lock()
			defer mu.Unlock()
			holds = append(holds, held)
		})
		time.Sleep(3*time.Minute + 30*time.Second)
		stop()
		if !slices.Equal(holds, []bool{true, false, true, false}) {
			t.Errorf("held %v", holds)
		}
	})
}
