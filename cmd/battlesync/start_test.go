package main

import (
	"bytes"
	"encoding/json"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/battlesync/battlesync/internal/adapters"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/server"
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

func TestTheDefaultRoutesAddressComesFirst(t *testing.T) {
	var found adapters.List
	for _, pair := range [][2]string{
		{"127.0.0.1", "lo"}, {"172.17.0.1", "docker0"}, {"100.64.0.7", "Tailscale"}, {"fe80::1", "Wi-Fi"},
		{"2001:db8::1", "Wi-Fi"}, {"2001:db8::2", "Wi-Fi"}, {"192.168.56.1", "Ethernet 2"}, {"192.168.1.20", "vEthernet (Default)"},
	} {
		ip := netip.MustParseAddr(pair[0])
		found = append(found, adapters.Address{Prefix: netip.PrefixFrom(ip, ip.BitLen()), Adapter: pair[1], OnDefaultRoute: pair[0] == "192.168.1.20"})
	}
	var printed bytes.Buffer
	(&banner{addresses: rankAddresses(found, 7347), joinString: "it", admission: server.ByPassword, dataDir: "here"}).print(&printed)
	want := `Join string: it
		Who can join: Whoever has the password.
		Addresses: 192.168.1.20:7347 for your local network (vEthernet (Default))
		192.168.56.1:7347 for your local network (Ethernet 2)
		100.64.0.7:7347 for your VPN (Tailscale)
		[2001:db8::1]:7347 for the internet, over IPv6 (Wi-Fi)
		172.17.0.1:7347 for virtual machines on this one (docker0)
		For the internet, forward UDP port 7347 on your router, and put your public address before the #.
		Data: here`
	if strings.Join(strings.Fields(printed.String()), " ") != strings.Join(strings.Fields(want), " ") {
		t.Error(printed.String())
	}
}
