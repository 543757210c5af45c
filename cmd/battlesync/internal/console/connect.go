package console

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/cmd/battlesync/internal/console/keyring"
	"github.com/battlesync/battlesync/cmd/battlesync/internal/console/record"
	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/netcode/wire"
)

// The scopes of events.
const inLobby, inScene = "lobby", "scene"

func (c *Console) connect() (err error) {
	if c.keyring, err = keyring.Open(c.config.StateFile); err != nil {
		return err
	}
	if c.player, err = c.dial(); err != nil {
		return err
	}
	if err := c.keyring.Keep(c.player); err != nil {
		c.player.Close()
		return err
	}
	resumed, seat := c.player.Resumed()
	c.seat = seat
	c.roster.connect(c.player)
	c.announce(inLobby, record.Connected, c.identity().With("resumed", resumed, "battle", record.Optional(seat)))
	c.printer.hint("help lists the commands, Tab completes them, and Ctrl-D leaves.")
	c.lobby.start(c.player, c.onLobbyEvent)
	return nil
}

func (c *Console) identity() record.Fields {
	p := c.player
	return record.Of("id", p.ID(), "name", c.config.Player.Name, "player_id", p.PlayerID(), "lobby", p.Lobby().Code, "fingerprint", p.Fingerprint(), "way", string(p.Way()))
}

// dial has to guess which kept claim to show, unless the join string says which server it is.
func (c *Console) dial() (*client.Client, error) {
	options := c.config.Player
	join, err := keys.ParseJoinString(c.config.Join)
	if err = errors.Join(err, c.keyring.Identify(&options)); err != nil {
		return nil, err
	}
	guessing := options.Claim == ""
	if guessing {
		options.Claim = c.keyring.Claim(join.Fingerprint, options.Lobby)
	}
	player, err := client.Dial(c.life, c.config.Join, options)
	if refusal, ok := errors.AsType[*client.RefusedError](err); ok && guessing && refusal.Reason == wire.ReasonBadClaim {
		options.Claim = ""
		player, err = client.Dial(c.life, c.config.Join, options)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, refuse(wire.ReasonTimedOut, "no answer from %s; is a server running there, with its UDP port open?", join.Address())
	}
	if err != nil {
		return nil, fmt.Errorf("cannot connect: %w", err)
	}
	code := player.Lobby().Code
	if claim := c.keyring.Claim(player.Fingerprint(), code); guessing && claim != "" && claim != player.Claim() {
		_, _ = player.Announce(c.life, code, claim) // if it is no good any more, the new one replaces it
	}
	return player, nil
}

func (c *Console) onLobbyEvent(event client.Event) {
	name, fields := record.Event(event)
	switch e := event.(type) {
	case client.FileOffered:
		fields = append(record.Of("file", c.files.offer(e.FileOffer)), fields...)
	case client.FileOfferEnded:
		fields = append(record.Of("file", record.Optional(c.files.withdraw(e.FileOffer))), fields...)
	case client.TermsChanged:
		c.remember(func(m *memory) { m.offer = max(m.offer, e.Offer) })
	case client.Challenged:
		c.remember(func(m *memory) { m.challenger = e.By })
	case client.Summoned:
		c.remember(func(m *memory) { m.seat = e.Battle })
	case client.EncounterEnded:
		c.remember(func(m *memory) {
			m.offer = 0
			if e.Reason == wire.ReasonAttacked {
				m.seat = e.Battle
			}
		})
	case client.Reconnected, client.Traded, client.LootWon, client.ResultArrived:
		defer c.keepState() // once the event is printed
	case client.Disconnected:
		defer c.end(fmt.Errorf("disconnected: %w", e.Err))
	}
	c.announce(inLobby, name, fields)
}

func (c *Console) keepState() {
	if err := c.keyring.Keep(c.player); err != nil {
		c.end(err)
	}
}

// lobbyFeed hands on the lobby's events as they come, in order.
type lobbyFeed struct {
	player  *client.Client
	deliver func(client.Event)

	mu   sync.Mutex
	stop func() // returns once all events so far are delivered
}

func (f *lobbyFeed) start(player *client.Client, deliver func(client.Event)) {
	f.player, f.deliver = player, deliver
	f.listen()
}

func (f *lobbyFeed) listen() {
	ctx, cancel := context.WithCancel(context.Background())
	var listening sync.WaitGroup
	listening.Go(func() {
		for event, err := f.player.Next(ctx); err == nil; event, err = f.player.Next(ctx) {
			f.deliver(event)
		}
	})
	f.stop = func() {
		cancel()
		listening.Wait()
		for _, event := range f.player.Poll() {
			f.deliver(event)
		}
	}
}

// catchUp lets an answer follow the events that the server sent before it.
func (f *lobbyFeed) catchUp() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.stop()
	f.listen()
}
