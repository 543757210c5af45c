package main

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"os"
	"strings"

	"github.com/rs/zerolog"

	"github.com/battlesync/battlesync/internal/discovery"
	"github.com/battlesync/battlesync/server"
)

type discoveryFlags struct {
	Name             string `placeholder:"TEXT" help:"What players on the local network see the server as (default: this machine's name)."`
	Discovery        string `placeholder:"HOST:PORT|off" help:"UDP address on which to answer searches of the local network, or off (default: the first free port from 7330 to 7337)."`
	DiscoveryAnybody bool   `help:"Answer searches from any address, and not only from local and private ones."`
}

// check refuses what is mistyped. What may go wrong later is only worth a warning.
func (f *discoveryFlags) check() error {
	if err := discovery.CheckName(f.Name); err != nil {
		return fmt.Errorf("--name: %w", err)
	}
	if err := discovery.CheckAddress(f.Discovery); err != nil && !isOff(f.Discovery) {
		return fmt.Errorf("--discovery: %w, or be off", err)
	}
	return nil
}

func (f *discoveryFlags) name() string { return cmp.Or(f.Name, serverNameFrom(os.Hostname())) }

// answerDiscovery answers searches in the background, until ctx ends or stop is called. Stop waits for that.
func (f *discoveryFlags) answerDiscovery(ctx context.Context, s *server.Server, game netip.AddrPort, log zerolog.Logger) (stop func()) {
	if isOff(f.Discovery) {
		return func() {}
	}
	warn := func(err error) {
		log.Warn().Err(err).Msg("searches of the local network will not find this server, but its join string works; see --discovery")
	}
	socket, err := discovery.Listen(cmp.Or(f.Discovery, discoveryHostFor(game.Addr().Unmap())))
	if err != nil {
		warn(err)
		return func() {}
	}
	name := f.name()
	log.Info().Stringer("listen", socket.LocalAddr()).Str("name", name).Msg("answering searches")
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := s.AnswerDiscovery(ctx, socket, server.Discovery{Name: name, Version: version(), Game: game, Anybody: f.DiscoveryAnybody}); err != nil {
			warn(err)
		}
	}()
	return func() { cancel(); <-done }
}

// discoveryHostFor keeps a server that is on loopback off the network. Any other IPv4 server
// has to listen on all addresses, since a socket that is bound to one hears no broadcast.
func discoveryHostFor(game netip.Addr) string {
	switch {
	case game.Is4() && game.IsLoopback():
		return "127.0.0.1"
	case game.Is4() || game.IsUnspecified():
		return "0.0.0.0"
	}
	return game.String()
}

func serverNameFrom(hostName string, err error) string {
	name, _, _ := strings.Cut(hostName, ".")
	if err != nil || name == "" || discovery.CheckName(name) != nil {
		return "battlesync"
	}
	return name
}
