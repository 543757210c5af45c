package main

import (
	"encoding/json"
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/battlesync/battlesync/internal/testkit"
)

// busyUDP returns a loopback address that is in use.
func busyUDP(t *testing.T) net.PacketConn {
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	testkit.Must(t, err)
	t.Cleanup(func() { _ = socket.Close() })
	return socket
}

func TestWhatIsTakenIsNamedWithTheWayOut(t *testing.T) {
	t.Parallel()
	dataDir, file := t.TempDir(), filepath.Join(t.TempDir(), "file")
	testkit.Must(t, os.WriteFile(file, nil, 0o600))
	_, stop := serve(t, dataDir)
	defer stop()
	for _, c := range []struct{ listen, data, fault, wayOut string }{
		{busyUDP(t).LocalAddr().String(), t.TempDir(), "is in use", "--listen"},
		{"127.0.0.1:0", dataDir, "another server", "--data"},
		{"127.0.0.1:0", filepath.Join(file, "below"), file, "--data"},
	} {
		output, err := runWith(t, nil, "serve", "--listen", c.listen, "--data", c.data, "--http", "off", "--stop-with-stdin")
		expectOutput(t, output, c.fault, c.wayOut)
		if err == nil {
			t.Errorf("%+v was served", c)
		}
	}
}

func TestABusyDiscoveryPortIsOnlyAWarning(t *testing.T) {
	t.Parallel()
	join, stop := serve(t, t.TempDir(), "--discovery", busyUDP(t).LocalAddr().String())
	output, err := runWith(t, nil, "ping", join)
	testkit.Must(t, err)
	expectOutput(t, output+stop(), "You can play on this server.", `"level":"warn"`, "--discovery")
}

func TestDiscoverListsAServer(t *testing.T) {
	t.Parallel()
	socket := busyUDP(t)
	target := socket.LocalAddr().String()
	testkit.Must(t, socket.Close())
	join, stop := serve(t, t.TempDir(), "--discovery", target, "--name", "卡拉迪亚", "--password", "oak", "--max-players", "8")
	table, err := runWith(t, nil, "discover", target)
	testkit.Must(t, err)
	expectOutput(t, table, "NAME      PLAYERS", "卡拉迪亚  0/8", " yes ", join)

	listed, err := runWith(t, nil, "discover", "--json", target)
	var found []map[string]any
	if err != nil || json.Unmarshal([]byte(listed), &found) != nil || len(found) != 1 || found[0]["join"] != join || found[0]["password"] != true {
		t.Errorf("%v: %s", err, listed)
	}
	stop()
	none, err := runWith(t, nil, "discover", "--wait", "50ms", target)
	testkit.Must(t, err)
	expectOutput(t, none, "No server answered.")
}
