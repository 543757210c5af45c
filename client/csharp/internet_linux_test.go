package csharp_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/battlesync/battlesync/internal/testkit"
)

// internet joins sites, with 100 ms of round trip between any two. Its namespaces have no route out.
// Site N has 11.0.N.2, since miniupnpd takes no range that is set aside for tests, and 2001:db8:N::/64.
type internet struct {
	*testing.T
	core  *testkit.Namespace
	sites int
}

func newInternet(t *testing.T) *internet {
	if testing.Short() {
		t.Skip("it waits for real routers")
	}
	for _, tool := range []string{"nft", "conntrack", "miniupnpd"} {
		if _, err := exec.LookPath(tool); err != nil {
			testkit.Missing(t, "routers need nft, conntrack and miniupnpd on the PATH; .ci/run installs them")
		}
	}
	return &internet{T: t, core: forwarding(t)}
}

func forwarding(t *testing.T) *testkit.Namespace {
	n := testkit.NewNamespace(t)
	n.Run("", "sh", "-c", "echo 1 > /proc/sys/net/ipv4/ip_forward; echo 1 > /proc/sys/net/ipv6/conf/all/forwarding; echo 0 > /proc/sys/net/ipv6/conf/default/accept_dad")
	return n
}

// site returns a machine whose link wan has a public address.
func (i *internet) site() (machine *testkit.Namespace, number int) {
	i.sites++
	machine, link := forwarding(i.T), fmt.Sprint("site", i.sites)
	machine.ConnectSlowly("wan", i.core, link, 25*time.Millisecond)
	i.core.IP(fmt.Sprintf("address add 11.0.%d.1/24 dev %s", i.sites, link))
	i.core.IP(fmt.Sprintf("route add 2001:db8:%d::/64 dev %s", i.sites, link))
	machine.IP(fmt.Sprintf("address add 11.0.%d.2/24 dev wan", i.sites))
	machine.IP("route add default dev wan")
	machine.IP("-6 route add default dev wan")
	return machine, i.sites
}

const firewall = `table inet filter {
	chain miniupnpd {}
	chain prerouting_miniupnpd {}
	chain postrouting_miniupnpd {}
	chain input { type filter hook input priority 0; iifname "wan" ct state new drop; }
	chain forward { type filter hook forward priority 0; policy drop; ct state established,related accept; iifname "lan" accept; jump miniupnpd; }
	chain prerouting { type nat hook prerouting priority -100; jump prerouting_miniupnpd; }
	chain postrouting { type nat hook postrouting priority 100; jump postrouting_miniupnpd; oifname "wan" meta nfproto ipv4 masquerade %s; }
}`

// homeKind's zero value is an ordinary NAT with no UPnP.
type homeKind struct {
	// daemon is miniupnpd's settings, if it runs.
	daemon                         string
	isRandom, isDouble, isIPv6Only bool
}

const (
	allowsAll   = "allow 1024-65535 192.168.1.0/24 1024-65535\n"
	byUPnP      = "enable_upnp=yes\nenable_natpmp=no\n" + allowsAll
	byNATPMP    = "enable_upnp=no\nenable_natpmp=yes\n" + allowsAll
	refusesBoth = "enable_upnp=yes\nenable_natpmp=yes\n"
)

type home struct {
	*testing.T
	homeKind
	number     int
	router, pc *testkit.Namespace
	stopDaemon func()
}

func (i *internet) home(kind homeKind) *home {
	h := &home{T: i.T, homeKind: kind, pc: forwarding(i.T), stopDaemon: func() {}}
	h.router, h.number = i.site()
	if kind.isDouble {
		modem := h.router
		modem.Run(fmt.Sprintf(firewall, ""), "nft", "-f", "-")
		h.router = forwarding(i.T)
		modem.Connect("cable", "192.168.0.1/24", h.router, "192.168.0.2/24")
		for end, name := range map[*testkit.Namespace]string{modem: "lan", h.router: "wan"} {
			end.IP("link set cable down")
			end.IP("link set cable name " + name + " up")
		}
		h.router.IP("route add default via 192.168.0.1")
	}
	gateway, own := "192.168.1.1/24", "192.168.1.20/24"
	if kind.isIPv6Only {
		gateway, own = fmt.Sprintf("2001:db8:%d::1/64", h.number), fmt.Sprintf("2001:db8:%d::20/64", h.number)
	}
	h.router.Connect("lan", gateway, h.pc, own)
	h.pc.IP("route add default via " + strings.Split(gateway, "/")[0])
	h.boot()
	i.Cleanup(func() { h.stopDaemon() })
	return h
}

// boot has the router forget all that it knew.
func (h *home) boot() {
	h.stopDaemon()
	h.router.Run("flush ruleset\n"+fmt.Sprintf(firewall, map[bool]string{true: "fully-random"}[h.isRandom]), "nft", "-f", "-")
	h.router.Run("", "conntrack", "--flush")
	if h.daemon == "" {
		return
	}
	dir := h.TempDir()
	settings := "ext_ifname=wan\nlistening_ip=lan\nsecure_mode=yes\nipv6_disable=yes\nuuid=00000000-0000-0000-0000-000000000001\n" + h.daemon + "deny 0-65535 0.0.0.0/0 0-65535\n"
	testkit.Must(h, os.WriteFile(filepath.Join(dir, "settings"), []byte(settings), 0o600))
	daemon := h.router.Enter(exec.Command("miniupnpd", "-d", "-f", filepath.Join(dir, "settings"), "-P", filepath.Join(dir, "pid")))
	h.stopDaemon = converse(h, daemon).kill
	h.await("the daemon to listen", func() bool {
		listening := h.router.Run("", "ss", "-Huln")
		return strings.Contains(listening, ":1900") || strings.Contains(listening, ":5351")
	})
}

// renumber gives a home another public address.
func (i *internet) renumber(h *home) {
	i.core.IP(fmt.Sprintf("route add blackhole 11.0.%d.2/32", h.number))
	h.router.IP("-4 address flush dev wan")
	h.router.IP(fmt.Sprintf("address add 11.0.%d.3/24 dev wan", h.number))
	h.router.IP("route replace default dev wan")
	h.router.Run("", "conntrack", "--flush")
}

func (h *home) isMapped() bool {
	return strings.Contains(h.router.Run("", "nft", "list", "chain", "inet", "filter", "prerouting_miniupnpd"), "dnat")
}

func (h *home) await(what string, holds func() bool) {
	h.Helper()
	for began := time.Now(); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Since(began) > 2*time.Minute {
			h.Fatal("waited in vain for", what)
		}
	}
}
