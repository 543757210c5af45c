package reach

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"

	"github.com/battlesync/battlesync/internal/adapters"
	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/server/internal/router"
)

// maxOwnWays of this machine's addresses go into a join string.
const maxOwnWays = 4

// Invitation says who can reach a server, and how. docs/api.md describes it.
type Invitation struct {
	Join      string `json:"join"`
	LocalJoin string `json:"local_join"`
	// Outside is yes, ipv6, no, or asking while that is being found out. Summary says so in a sentence.
	Outside  string   `json:"outside"`
	Summary  string   `json:"summary"`
	Ways     []Way    `json:"ways"`
	Advice   []string `json:"advice"`
	Internet bool     `json:"internet"`
	Router   string   `json:"router"`
	// IsSettled is false until the router and the relay have had their time to answer.
	IsSettled bool `json:"settled"`
}

type Way struct {
	// Kind is own, router or relay.
	Kind    string `json:"kind"`
	Address string `json:"address"`
	// For says who can use it, and Note by what. Problem is empty while it works.
	For         string  `json:"for"`
	Note        string  `json:"note"`
	Problem     string  `json:"problem"`
	RoundTripMs float64 `json:"round_trip_ms,omitzero"`
}

// facts are what an Invitation is made from.
type facts struct {
	addresses   []adapters.Reachable
	isSimulated bool
	isAsked     bool
	router      router.State
	// lastMapped stays in the join string while the router is away.
	lastMapped   netip.AddrPort
	relay        keys.Way
	registration netcode.Registration
}

func (f *facts) reaches(audience string) bool {
	return slices.ContainsFunc(f.addresses, func(r adapters.Reachable) bool { return r.Audience() == audience })
}

func (f *facts) needsRouter() bool {
	return !f.isSimulated && !f.reaches(adapters.ThisMachine) && !f.reaches(adapters.TheInternet)
}

func (f *facts) outerWays() (ways []keys.Way) {
	if f.lastMapped.IsValid() {
		ways = append(ways, keys.WayTo(f.lastMapped))
	}
	if f.relay.Host != "" {
		ways = append(ways, f.relay)
	}
	return ways
}

func joinStringOf(pin keys.JoinString, ways ...keys.Way) string {
	pin.Host, pin.Port, pin.More = ways[0].Host, ways[0].Port, ways[1:]
	return pin.String()
}

// routerOutcome also finds a second NAT by what the relay sees, since a provider may number its customers from any range.
func (f *facts) routerOutcome() router.Outcome {
	switch seen := f.registration.SeenAt.Addr(); {
	case !f.isAsked:
		return "off"
	case !f.needsRouter():
		return "not_needed"
	case f.router.Outcome == "":
		return "asking"
	case f.router.Outcome == router.Mapped && seen.Is4() && adapters.IsPublic(seen) && seen != f.router.External.Addr():
		return router.SecondNAT
	}
	return f.router.Outcome
}

func (f *facts) invitation(pin keys.JoinString) Invitation {
	outcome, hasRelay := f.routerOutcome(), f.relay.Host != ""
	i := Invitation{Internet: f.isAsked, Router: string(outcome), Advice: []string{}}
	i.IsSettled = outcome != "asking" && (!hasRelay || !errors.Is(f.registration.Err, errNotYet))
	var own []keys.Way
	for _, r := range f.addresses {
		i.Ways = append(i.Ways, Way{Kind: "own", Address: r.Address.String(), For: r.Audience(), Note: r.Own.Adapter})
		if way := keys.WayTo(r.Address); own == nil || len(own) < maxOwnWays && r.Audience() != adapters.VirtualMachines && way.CanFollow() {
			own = append(own, way)
		}
	}
	i.Join = joinStringOf(pin, append(own, f.outerWays()...)...)
	if f.lastMapped.IsValid() {
		way := Way{Kind: "router", Address: f.lastMapped.String(), For: adapters.TheInternet, Note: "your router, by " + f.router.Protocol}
		if outcome != router.Mapped {
			way.Note, way.Problem = "your router", "it does not lead here just now"
		}
		i.Ways = append(i.Ways, way)
	}
	if hasRelay {
		way := Way{Kind: "relay", Address: f.relay.String(), For: adapters.TheInternet, Note: "the relay", RoundTripMs: float64(f.registration.RoundTrip.Microseconds()) / 1000}
		if f.registration.Err != nil {
			way.Problem = f.registration.Err.Error()
		}
		i.Ways = append(i.Ways, way)
	}
	i.Outside, i.Summary = f.summarise(outcome, hasRelay && f.registration.Err == nil, i.IsSettled)
	if i.IsSettled {
		i.Advice = append(i.Advice, f.advise(outcome, i.Outside == "yes")...)
	}
	return i
}

func (f *facts) summarise(outcome router.Outcome, isRegistered, isSettled bool) (outside, summary string) {
	switch {
	case f.reaches(adapters.TheInternet):
		return "yes", "Friends on the internet can reach the server directly, if its firewall lets them."
	case outcome == router.Mapped:
		return "yes", "Friends on the internet can reach the server directly, through your router."
	case isRegistered:
		return "yes", "Friends on the internet can reach the server by way of the relay."
	case !isSettled:
		return "asking", "The way from the internet is being opened."
	case f.reaches(adapters.TheInternetOverIPv6):
		return "ipv6", "From the internet, only friends with IPv6 can reach the server, and only if your router lets them in."
	case f.reaches(adapters.ThisMachine):
		return "no", "Only this machine can reach the server."
	}
	return "no", "Nobody outside your own networks can reach the server, unless you have forwarded its port."
}

func (f *facts) advise(outcome router.Outcome, isReachable bool) (advice []string) {
	first := f.addresses[0].Address
	byHand := fmt.Sprintf("forward UDP port %d to %s on your router, and put your public address before the # of the join string.", first.Port(), first.Addr())
	switch {
	case isReachable:
	case first.Addr().IsLoopback():
		return []string{"For others to join, start it without --listen."}
	case first.Addr().Is6():
		advice = append(advice, fmt.Sprintf("Allow UDP port %d in your router's IPv6 firewall.", first.Port()))
	case outcome == "off":
		advice = append(advice, "To have your router open the port, start with --internet, or use the switch on the dashboard.", "Or "+byHand)
	case outcome == router.NoRouter && f.router.Err != nil:
		advice = append(advice, fmt.Sprintf("No router could be asked: %v.", f.router.Err))
	case outcome == router.NoRouter:
		advice = append(advice, "No router answers. Turn on UPnP or NAT-PMP in its settings, or "+byHand)
	case outcome == router.Refused:
		advice = append(advice, fmt.Sprintf("Your router refuses to open the port (%s: %v). Allow that in its settings, or %s", f.router.Protocol, f.router.Err, byHand))
	case outcome == router.SecondNAT:
		advice = append(advice, "Your router has no public address: a second one stands in front of it. If that is your modem, forward the port there too. If it is your provider's, no forwarding can help.")
	}
	switch err := f.registration.Err; {
	case f.relay.Host == "" && !isReachable:
		advice = append(advice, "A relay works behind any router. If your mod or your community runs one, start with --relay HOST:PORT.")
	case f.relay.Host == "" || err == nil:
	case errors.Is(err, netcode.ErrRelayToken):
		advice = append(advice, "The relay wants a token. Ask whoever runs it, and give it with --relay-token.")
	default:
		advice = append(advice, fmt.Sprintf("The relay is of no use just now (%v). Check its address, or ask whoever runs it.", err))
	}
	return advice
}
