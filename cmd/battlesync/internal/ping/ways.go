package ping

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/battlesync/battlesync/internal/adapters"
	"github.com/battlesync/battlesync/netcode"
)

var wayNames = map[netcode.Way]string{netcode.Direct: "directly at", netcode.Punched: "through both routers, at", netcode.Relayed: "by way of the relay at"}

// survey tries all of a join string's ways at once, as a game does, and says how each has fared.
func (t *trial) survey(ctx context.Context) finding {
	socket, err := netcode.ListenUDP(":0")
	if err != nil {
		return fault.saying("no socket can be opened: %v", err)
	}
	t.endpoint = netcode.NewEndpoint(socket, netcode.Config{})
	t.route = t.endpoint.RouteTo(t.join, nil)
	ctx, cancel := context.WithTimeout(ctx, t.Wait)
	defer cancel()
	found := t.route.Survey(ctx)
	f := fault.saying("the server answers by none of its ways")
	for _, way := range found {
		outcome := "it answers"
		if way.Err != nil {
			outcome = way.Err.Error()
		}
		if way.IsChosen {
			f.grade, f.what = fine, fmt.Sprintf("the server is reached %s %s", wayNames[way.Way], way.Address)
		}
		f = f.advising(fmt.Sprintf("%s %s: %s", wayNames[way.Way], way.Address, outcome))
	}
	if f.grade == fault {
		return f.advising(adviceOnWays(found)...)
	}
	return f
}

func adviceOnWays(found []netcode.Finding) []string {
	has := func(err error) bool {
		return slices.ContainsFunc(found, func(f netcode.Finding) bool { return errors.Is(f.Err, err) })
	}
	isPublic := func(f netcode.Finding) bool {
		address, err := netip.ParseAddrPort(f.Address)
		return err != nil || address.Addr().Is4() && adapters.IsPublic(address.Addr())
	}
	const whatItSays = "The server's window and its dashboard say who can reach it, and what to do."
	switch {
	case has(netcode.ErrNotAtRelay):
		return []string{"You can reach the relay, so the server is not running, or has not registered there.", whatItSays}
	case has(netcode.ErrRelayFull), has(netcode.ErrRelayVersion):
		return []string{"Ask whoever runs the relay, or have the admin open the port with --internet."}
	case slices.ContainsFunc(found, func(f netcode.Finding) bool { return f.Way == netcode.Relayed }):
		return []string{"Check that this machine is online, and that no firewall or VPN blocks UDP. If so, the relay is down.", whatItSays}
	case slices.ContainsFunc(found, isPublic):
		return []string{"Ask the admin whether the server is running, and for its present join string. Its public address may have changed.", whatItSays}
	}
	return []string{"This join string leads only to the admin's own networks, or over IPv6. The admin can start the server with --internet or --relay, and send you the new one."}
}

// fire sends a volley by the way that has answered.
func (t *trial) fire(ctx context.Context, v volley) (o outcome, err error) {
	if t.route == nil {
		v.to = t.server
		return v.fire(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, time.Duration(v.count)*v.interval+v.wait)
	defer cancel()
	var echoes sync.WaitGroup
	var mu sync.Mutex
	for sent := 0; sent < v.count && ctx.Err() == nil; sent++ {
		echoes.Go(func() {
			if began := time.Now(); t.route.Echo(ctx, v.sizeBytes) {
				mu.Lock()
				defer mu.Unlock()
				if o.roundTrips = append(o.roundTrips, time.Since(began)); len(o.roundTrips) == v.enough {
					cancel()
				}
			}
		})
		time.Sleep(v.interval)
	}
	echoes.Wait()
	return o, nil
}
