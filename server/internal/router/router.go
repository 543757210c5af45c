// Package router keeps a UDP port mapped at a home router, by NAT-PMP or UPnP.
package router

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"time"

	"github.com/libp2p/go-netroute"

	"github.com/battlesync/battlesync/internal/adapters"
)

const (
	// lease is short, so that a mapping does not long outlast a server that is killed.
	lease = 10 * time.Minute
	// checkEvery is how soon a lost mapping or a new address is noticed.
	checkEvery = 10 * time.Second
	// After a failure, the wait doubles each time.
	firstRetry, longestRetry = time.Second, time.Minute
	// patience is for one round of requests.
	patience = 8 * time.Second
)

// Outcome is what has come of asking the router.
type Outcome string

const (
	Mapped Outcome = "mapped"
	// NoRouter means that none answers, by either protocol.
	NoRouter Outcome = "no_router"
	Refused  Outcome = "refused"
	// SecondNAT means that the router has no public address itself.
	SecondNAT Outcome = "second_nat"
)

// State is an Outcome with its particulars.
type State struct {
	Outcome  Outcome
	Protocol string
	// External may lack its address with SecondNAT. Its port is 0 if nothing is mapped.
	External netip.AddrPort
	Err      error
}

// protocol is one way of talking to one router.
type protocol interface {
	fmt.Stringer
	// externalAddress returns the zero Addr if the router has none to give.
	externalAddress(ctx context.Context) (netip.Addr, error)
	// keep makes sure that there is a mapping, if it can at the wanted port, and returns its port and how long it lasts.
	keep(ctx context.Context, internal, wanted uint16) (external uint16, lasts time.Duration, err error)
	remove(ctx context.Context, internal, external uint16) error
}

// way leads from this machine to its router.
type way struct{ own, gateway netip.Addr }

var errNoGateway = errors.New("this machine has no IPv4 route to the internet")

func findWay(bound netip.Addr) (way, error) {
	routes, err := netroute.New()
	if err != nil {
		return way{}, err
	}
	_, gatewayIP, ownIP, err := routes.Route(net.IPv4(192, 88, 99, 254)) // a reserved address, so by the default route
	gateway, _ := netip.AddrFromSlice(gatewayIP)
	own, _ := netip.AddrFromSlice(ownIP)
	switch w := (way{own.Unmap(), gateway.Unmap()}); {
	case err != nil || !w.gateway.Is4() || w.gateway.IsUnspecified():
		return w, errNoGateway
	case !bound.IsUnspecified() && bound != w.own:
		return w, fmt.Errorf("the server does not listen at %s, which leads to the router", w.own)
	default:
		return w, nil
	}
}

// Mapping is one port's. Only one goroutine may use it at a time.
type Mapping struct {
	// Local is what the server's socket is bound to.
	Local netip.AddrPort
	// ExternalPort is the one to ask for, and then the one that was given.
	ExternalPort uint16

	way way
	// talking is nil until a router has mapped the port.
	talking protocol
}

// Keep maps the port and renews it until ctx ends, and reports after each round. It leaves the mapping in place.
func (m *Mapping) Keep(ctx context.Context, report func(State)) {
	for retry := firstRetry; ; {
		round, cancel := context.WithTimeout(ctx, patience)
		state, lasts := m.renew(round)
		cancel()
		if ctx.Err() != nil {
			return
		}
		report(state)
		wait := min(max(lasts/2, firstRetry), checkEvery)
		if lasts == 0 {
			wait, retry = retry, min(2*retry, longestRetry)
		} else {
			retry = firstRetry
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
	}
}

func (m *Mapping) renew(ctx context.Context) (state State, lasts time.Duration) {
	w, err := findWay(m.Local.Addr().Unmap())
	if err != nil {
		return State{Outcome: NoRouter, Err: err}, 0
	}
	if m.talking != nil && w == m.way {
		if state, lasts = m.ask(ctx, m.talking); lasts > 0 {
			return state, lasts
		}
	}
	m.way, state = w, State{Outcome: NoRouter}
	for _, find := range finders {
		for _, found := range find(ctx, w) {
			answer, lasts := m.ask(ctx, found)
			if lasts > 0 {
				m.talking = found
				return answer, lasts
			}
			if state.Outcome != SecondNAT {
				state = answer
			}
		}
	}
	return state, 0
}

// finders are in the order of preference. NAT-PMP answers sooner, and needs no multicast.
var finders = []func(context.Context, way) []protocol{findNATPMP, findUPnP}

func (m *Mapping) ask(ctx context.Context, router protocol) (state State, lasts time.Duration) {
	state = State{Outcome: Refused, Protocol: router.String()}
	address, err := router.externalAddress(ctx)
	if err != nil {
		state.Err = err
		return state, 0
	}
	// Behind a second NAT a mapping is still of use, to whoever forwards the port there too.
	port, lasts, err := router.keep(ctx, m.Local.Port(), cmp.Or(m.ExternalPort, m.Local.Port()))
	state.External, state.Err, m.ExternalPort = netip.AddrPortFrom(address, port), err, cmp.Or(port, m.ExternalPort)
	if !adapters.IsPublic(address) {
		state.Outcome = SecondNAT
	} else if err == nil {
		state.Outcome = Mapped
	}
	return state, lasts
}

// Remove takes away the mapping that Keep has made. With isLeftOver, it looks for one that an earlier run has made.
func (m *Mapping) Remove(ctx context.Context, isLeftOver bool) error {
	if talking := m.talking; talking != nil {
		m.talking = nil
		return talking.remove(ctx, m.Local.Port(), m.ExternalPort)
	}
	if !isLeftOver {
		return nil
	}
	w, err := findWay(m.Local.Addr().Unmap())
	if err != nil {
		return err
	}
	for _, find := range finders {
		for _, found := range find(ctx, w) {
			if err = found.remove(ctx, m.Local.Port(), m.ExternalPort); err == nil {
				return nil
			}
		}
	}
	return err
}
