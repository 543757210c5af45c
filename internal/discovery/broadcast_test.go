package discovery

import (
	"net/netip"
	"strings"
	"sync"
	"testing"

	"github.com/battlesync/battlesync/internal/testkit"
)

// TestBroadcast puts eight servers on one machine, and searches from it and from five others.
func TestBroadcast(t *testing.T) {
	t.Parallel()
	switch role := testkit.Role(); role {
	case "":
	case "servers":
		hostEightServers(t)
		return
	default:
		searchAs(t, role)
		return
	}
	host := testkit.NewNamespace(t)
	machines := map[string]*testkit.Namespace{"host": host}
	for _, name := range []string{"lan", "two links", "hamachi", "tailscale", "internet"} {
		machines[name] = testkit.NewNamespace(t)
	}
	host.Connect("lan", "192.168.7.1/24", machines["lan"], "192.168.7.2/24")
	host.IP("address add 192.168.7.3/24 dev lan")
	host.Connect("wire", "10.1.0.1/24", machines["two links"], "10.1.0.2/24")
	host.Connect("wifi", "169.254.0.1/16", machines["two links"], "169.254.0.2/16")
	host.Connect("hamachi", "25.1.1.1/8", machines["hamachi"], "25.2.2.2/8")
	host.Connect("tailscale", "100.64.0.1/32", machines["tailscale"], "100.64.0.2/32")
	host.IP("route add 100.64.0.2 dev tailscale")
	machines["tailscale"].IP("route add 100.64.0.1 dev tailscale")
	// With no range of its own, this one has only the limited broadcast.
	host.Connect("internet", "198.51.100.1/32", machines["internet"], "203.0.113.2/32")
	host.IP("route add 203.0.113.2 dev internet")
	machines["internet"].IP("route add default dev internet")

	host.Host("servers")
	var searching sync.WaitGroup
	for role, machine := range machines {
		searching.Go(func() { machine.Play(role) })
	}
	searching.Wait()
}

func hostEightServers(t *testing.T) {
	for name, game := range map[string]string{
		"all": "[::]:1", "ipv4": "0.0.0.0:2", "open": "[::]:3", "lan": "192.168.7.1:4", "second": "192.168.7.3:5",
		"hamachi": "25.1.1.1:6", "loopback": "127.0.0.1:7", "tailscale": "100.64.0.1:8",
	} {
		advert := advertOf(name, game)
		advert.Anybody = name == "open"
		respond(t, "", advert)
	}
	if _, err := Listen(""); err == nil || !strings.Contains(err.Error(), "7330 to 7337") {
		t.Errorf("a ninth server gets %v", err)
	}
	testkit.StandBy(t)
}

func searchAs(t *testing.T, role string) {
	expect := func(want string, targets ...string) {
		found, err := Search(t.Context(), targets, testWait)
		testkit.Must(t, err)
		var got []string
		for _, s := range found {
			address, _, _ := strings.Cut(s.Join, "#")
			ip := netip.MustParseAddrPort(address).Addr()
			if role == "host" && !strings.Contains(want, s.Name+"@"+ip.String()) && narrowness(ip) == 0 {
				got = append(got, s.Name+"@shareable") // whichever link was quickest
			} else {
				got = append(got, s.Name+"@"+ip.String())
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("asking %v finds %v, not %s", targets, got, want)
		}
	}
	switch role {
	case "host":
		expect("all@shareable hamachi@25.1.1.1 ipv4@shareable lan@192.168.7.1 loopback@127.0.0.1 open@shareable second@192.168.7.3 tailscale@100.64.0.1")
	case "lan":
		expect("all@192.168.7.1 ipv4@192.168.7.1 lan@192.168.7.1 open@192.168.7.1 second@192.168.7.3")
		if _, err := Search(t.Context(), []string{"10.9.9.9"}, testWait); err == nil || !strings.Contains(err.Error(), "no query could be sent") {
			t.Errorf("a target with no route gives %v", err)
		}
	case "two links":
		expect("all@10.1.0.1 ipv4@10.1.0.1 open@10.1.0.1")
	case "hamachi":
		expect("all@25.1.1.1 hamachi@25.1.1.1 ipv4@25.1.1.1 open@25.1.1.1")
	case "tailscale":
		expect("")
		expect("all@100.64.0.1 ipv4@100.64.0.1 open@100.64.0.1 tailscale@100.64.0.1", "100.64.0.1")
	case "internet":
		expect("open@198.51.100.1")
	default:
		t.Fatalf("there is no role %q", role)
	}
}
