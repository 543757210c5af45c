package server

import (
	"context"
	"net/netip"

	"github.com/battlesync/battlesync/internal/discovery"
	"github.com/battlesync/battlesync/netcode"
)

// Discovery is how a server shows itself to those who search the local network.
type Discovery struct {
	// Name and Version are shown to players. Each is text of at most 64 bytes.
	Name, Version string
	// Game is the local address of the socket that was given to New.
	Game netip.AddrPort
	// Anybody answers public addresses too, and not only local and private ones.
	Anybody bool
}

// AnswerDiscovery answers searches until ctx ends, and closes the socket, which must not be the game's.
// Searches ask UDP ports 7330 to 7337. It fails only at once, for a Discovery that cannot be sent.
func (s *Server) AnswerDiscovery(ctx context.Context, socket netcode.Socket, d Discovery) error {
	return discovery.Respond(ctx, socket, discovery.Advert{
		Name: d.Name, Release: d.Version, Game: d.Game, Anybody: d.Anybody, Fingerprint: s.Fingerprint(),
		Players: func() int { return s.Stats().Players }, MaxPlayers: s.config.MaxPlayers, Password: s.Admission() == ByPassword,
	})
}
