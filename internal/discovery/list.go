package discovery

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/battlesync/battlesync/netcode/wire"
)

// Server is one that answered a search. All but Ping is its own word, and its texts are safe to print.
type Server struct {
	// Join is the join string: the address that it answered from, its game port and its fingerprint.
	Join string
	Name string
	// Version is the server's release, for people to read.
	Version string
	// Compatible says that it shares a version of the messages with this client.
	Compatible          bool
	Players, MaxPlayers int
	NeedsPassword       bool
	// Ping is the shortest round trip seen.
	Ping time.Duration
}

// list has each server once, at the best of the addresses that it answered from.
type list []entry

type entry struct {
	Server
	identity identity
	address  netip.Addr
}

type identity struct {
	instance    instanceID
	fingerprint string
	gamePort    uint16
}

func (l *list) add(a *answer, from netip.Addr, ping time.Duration) {
	heard := entry{
		identity: identity{a.instance, a.fingerprint, a.gamePort}, address: from,
		Server: Server{
			Join: netip.AddrPortFrom(from, a.gamePort).String() + "#" + a.fingerprint, Name: a.name, Version: a.release,
			Compatible: a.oldestVersion <= wire.Version && a.newestVersion >= wire.OldestVersion,
			Players:    int(a.players), MaxPlayers: int(a.maxPlayers), NeedsPassword: a.password, Ping: ping,
		},
	}
	known := slices.IndexFunc(*l, func(e entry) bool { return e.identity == heard.identity })
	if known >= 0 && (*l)[known].address == from {
		heard.Ping = min(ping, (*l)[known].Ping)
		(*l)[known] = heard
		return
	}
	switch {
	case l.countAt(from) == maxServersPerAddress:
	case known < 0 && len(*l) < maxServers:
		*l = append(*l, heard)
	case known >= 0 && heard.isBetterThan(&(*l)[known]):
		(*l)[known] = heard
	}
}

func (l *list) countAt(address netip.Addr) (count int) {
	for i := range *l {
		if (*l)[i].address == address {
			count++
		}
	}
	return count
}

// isBetterThan prefers an address that can be passed on to a friend, and then the quicker way.
func (e *entry) isBetterThan(other *entry) bool {
	return cmp.Or(cmp.Compare(narrowness(e.address), narrowness(other.address)), cmp.Compare(e.Ping, other.Ping)) < 0
}

func narrowness(address netip.Addr) int {
	switch {
	case address.IsLoopback():
		return 2
	case address.IsLinkLocalUnicast():
		return 1
	}
	return 0
}

// sorted goes by name, so that a list that is refreshed keeps its order.
func (l *list) sorted() []Server {
	servers := make([]Server, len(*l))
	for i, e := range *l {
		servers[i] = e.Server
	}
	slices.SortFunc(servers, func(a, b Server) int {
		return cmp.Or(strings.Compare(strings.ToUpper(a.Name), strings.ToUpper(b.Name)), strings.Compare(a.Join, b.Join))
	})
	return servers
}
