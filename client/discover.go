package client

import (
	"context"
	"time"

	"github.com/battlesync/battlesync/internal/discovery"
)

// FoundServer is a server that answered Discover. Give its Join to Dial.
type FoundServer = discovery.Server

// DiscoverOptions set up a search. All are optional.
type DiscoverOptions struct {
	// Targets are asked instead of the local networks, as on a VPN without broadcast. Each is
	// a host, or "host:port" with the server's discovery port, which is not its game port.
	Targets []string
	// Wait is how long the search takes: from 10 ms to a minute, and a second if 0.
	Wait time.Duration
}

// Discover lists the servers on the local networks and on this machine, by name. Finding none is no error.
// If ctx ends first, it returns those found so far with ctx's error.
func Discover(ctx context.Context, options DiscoverOptions) ([]FoundServer, error) {
	return discovery.Search(ctx, options.Targets, options.Wait)
}
