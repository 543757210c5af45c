package ping

import (
	"net/netip"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/netcode"
)

// trial is what the steps so far have learned, for those that follow.
type trial struct {
	Options
	join keys.JoinString

	addresses []netip.AddrPort
	server    netip.AddrPort // the address that answered
	// A join string with several ways has a route in place of those.
	endpoint *netcode.Endpoint
	route    *netcode.Route
	// Once the server is identified, there is a player or a refusal.
	player  *client.Client
	refusal *client.RefusedError
}

func (t *trial) close() {
	if t.player != nil {
		t.player.Close()
	}
	if t.endpoint != nil {
		t.endpoint.Close()
	}
}
