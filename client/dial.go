package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
)

// dialTimeout applies when the caller's context has no deadline.
const dialTimeout = 15 * time.Second

// Options set up a Client. All are optional.
type Options struct {
	Name     string
	Password string
	// Timeout is the silence after which the server counts as gone. The default is 5 s.
	Timeout time.Duration
	// ReconnectFor is how long the client tries to get back after a break: five minutes if 0, and not at all if negative.
	ReconnectFor time.Duration
	// Session is what Client.Session returned before the game was restarted.
	Session string
	// Secret is what Client.Secret returned on an earlier run. With none, the player is a new one to every server.
	Secret string
	// Identity takes the place of Session and Secret, and also keeps a trade or won loot from reaching the game twice.
	Identity *Identity
	// Lobby is the invite code of the lobby to start in, and Claim what Client.Claim returned there.
	Lobby, Claim string
	// Mods are the game's version and modules. A lobby takes those of its owner, and refuses others as mods_differ.
	Mods Mods
	// OlderCommands has the battle data come as CommandReceived events.
	OlderCommands bool
	// Socket replaces the client's own UDP socket, as with netsim. The client closes it.
	Socket netcode.Socket
}

// Dial connects to a server. The join string is what the server prints; on its own network, the address is enough.
// The client tries all of its ways at once, and keeps to the best. A server that says no gives a *RefusedError.
func Dial(ctx context.Context, join string, options Options) (*Client, error) {
	ctx, cancel := withDialDeadline(ctx)
	defer cancel()
	target, addresses, err := resolve(ctx, join)
	socket := options.Socket
	if err == nil && socket == nil {
		socket, err = netcode.ListenUDP(localAddressFor(addresses))
	}
	if err != nil {
		if socket != nil {
			err = errors.Join(err, socket.Close())
		}
		return nil, err
	}
	options.ReconnectFor = cmp.Or(options.ReconnectFor, defaultReconnectFor)
	var delivered []Delivery
	if saved := options.Identity; saved != nil {
		options.Secret, options.Session, delivered = cmp.Or(saved.Secret, options.Secret), cmp.Or(saved.Session, options.Session), slices.Clone(saved.Delivered)
	}
	options.Secret = cmp.Or(strings.TrimSpace(options.Secret), rand.Text())
	c := &Client{
		options: options, boundTo: localAddressFor(addresses), greeter: newGreeter(options, target.Key),
		endpoint: netcode.NewEndpoint(socket, netcode.Config{Timeout: options.Timeout}),
		queue:    eventQueue{condense: condenseLobby},
		arrived:  make(chan struct{}, 1),
	}
	c.init(wire.MaxLobbyMessageBytes, lobbyModBurst)
	c.outgoing = map[wire.TransferID]*outgoingFile{}
	c.entries, c.loot, c.delivered = map[string]Entry{}, map[DropID]Loot{}, delivered
	c.route = c.endpoint.RouteTo(target, addresses)
	conn, reply, err := c.route.Dial(ctx, c.greeter.hello)
	if err == nil {
		c.fingerprint = conn.ServerKey().Fingerprint()
		err = c.arrive(conn, reply)
	}
	if err != nil {
		c.endLife()
		c.endpoint.Close()
		return nil, explain(err)
	}
	go c.run(lobbyUser{c})
	return c, nil
}

func withDialDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	if _, has := ctx.Deadline(); has {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, dialTimeout)
}

// dialScene goes to the server that a ticket names, or else to the lobby's.
func (c *Client) dialScene(ctx context.Context, join string, hello func(*netcode.Conn) ([]byte, error)) (*netcode.Conn, []byte, error) {
	if join == "" {
		return c.route.Dial(ctx, hello)
	}
	node, addresses, err := resolve(ctx, join)
	if err != nil {
		return nil, nil, err
	}
	endpoint, err := c.endpointFor(addresses)
	if err != nil {
		return nil, nil, err
	}
	route := endpoint.RouteTo(node, addresses)
	defer route.Close()
	return route.Dial(ctx, hello)
}

// endpointFor opens a second socket if the first is on loopback, and cannot reach the addresses.
func (c *Client) endpointFor(addresses []netip.AddrPort) (*netcode.Endpoint, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.options.Socket != nil || c.boundTo == anyAddress || c.boundTo == localAddressFor(addresses) {
		return c.endpoint, nil
	}
	if c.closed {
		return nil, ErrClosed
	}
	if c.farEndpoint == nil {
		socket, err := netcode.ListenUDP(anyAddress)
		if err != nil {
			return nil, err
		}
		c.farEndpoint = netcode.NewEndpoint(socket, netcode.Config{Timeout: c.options.Timeout})
	}
	return c.farEndpoint, nil
}

func expectReply[T wire.Message](conn *netcode.Conn, data []byte) (T, error) {
	message, _ := wire.Unmarshal(data) // nil is not a T either
	reply, ok := message.(T)
	if !ok {
		conn.Abandon()
		return reply, errors.New("the server's answer to the hello makes no sense")
	}
	return reply, nil
}

// resolve returns the addresses of a join string that has one way. Of several, none may hold up the others, so the route looks them up.
func resolve(ctx context.Context, text string) (keys.JoinString, []netip.AddrPort, error) {
	join, err := keys.ParseJoinString(text)
	if err != nil || len(join.More) > 0 {
		return join, nil, err
	}
	addresses, err := netcode.LookUp(ctx, join.Ways()[0])
	return join, addresses, err
}

const anyAddress = ":0"

// localAddressFor stays on loopback where it can, which spares the player a firewall prompt.
func localAddressFor(servers []netip.AddrPort) string {
	if len(servers) != 1 || !servers[0].Addr().IsLoopback() {
		return anyAddress
	} else if servers[0].Addr().Is6() {
		return "[::1]:0"
	}
	return "127.0.0.1:0"
}
