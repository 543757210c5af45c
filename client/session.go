package client

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
)

const defaultReconnectFor = 5 * time.Minute

// Session returns a secret that lets a restarted game take this player's place, through
// Options.Session. It changes when a Reconnected event says NewGame.
func (c *Client) Session() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return fmt.Sprintf("%s:%x", c.fingerprint, c.token)
}

// Resumed reports whether the server still knew the session when the client last connected.
// If it did and the player was in a battle, Rejoin gets that back, or its result.
func (c *Client) Resumed() (resumed bool, battle BattleID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.resumed, c.rejoinable
}

// greeter makes hellos. Only the goroutine that is dialling uses it.
type greeter struct {
	name, password, secret string
	key                    keys.AdmissionKey // only a server with the join string's fingerprint is greeted
	lobby                  string
	mods                   Mods
	nextModMessage         int64
	claim                  []byte
	// The token goes only to the server that issued it.
	issuer    string
	token     []byte
	restarted bool
	// Stretching is slow, so it is not done again when the handshake is.
	stretched    keys.Password
	stretchedFor keys.PublicKey
}

// newGreeter takes a session that makes no sense for none, as the server would.
func newGreeter(options Options, key keys.AdmissionKey) *greeter {
	g := &greeter{key: key, name: options.Name, password: options.Password, secret: options.Secret, lobby: options.Lobby, claim: claimBytes(options.Claim), restarted: true}
	g.mods, g.mods.Modules = options.Mods, slices.Clone(options.Mods.Modules)
	issuer, digits, _ := strings.Cut(strings.TrimSpace(options.Session), ":")
	if token, err := hex.DecodeString(digits); err == nil && len(token) <= 64 {
		g.issuer, g.token = issuer, token
	}
	return g
}

func (g *greeter) hello(conn *netcode.Conn) (data []byte, err error) {
	hello, key := &wire.Hello{OldestVersion: wire.OldestVersion, Version: wire.Version, Name: g.name, Lobby: g.lobby, Claim: g.claim, Mods: g.mods}, conn.ServerKey()
	// Each server gets another identity, so none can pass for the player elsewhere.
	identity := hmac.New(sha256.New, []byte(g.secret))
	identity.Write(key[:])
	hello.Identity = identity.Sum(nil)
	if key.Fingerprint() == g.issuer {
		hello.Session, hello.Restarted, hello.NextModMessage = g.token, g.restarted, g.nextModMessage
	}
	if g.key != "" {
		hello.KeyProof = g.key.Proof(conn.HandshakeHash())
	}
	if g.password != "" {
		if g.stretched == nil || key != g.stretchedFor {
			if g.stretched, err = keys.StretchPassword(g.password, key); err != nil {
				return nil, err
			}
			g.stretchedFor = key
		}
		hello.PasswordProof = g.stretched.Proof(conn.HandshakeHash())
	}
	if data, err = wire.Marshal(hello); err != nil {
		return nil, &RefusedError{wire.ReasonMalformed, "the player's name, the invite code or a module is not allowed: " + err.Error()}
	}
	if len(data) > wire.MaxHelloBytes {
		return nil, &RefusedError{wire.ReasonTooLarge, fmt.Sprintf("the list of modules is too long: the hello takes %d bytes, above the limit of %d", len(data), wire.MaxHelloBytes)}
	}
	return data, nil
}

// arrive takes the server's answer to a hello.
func (c *Client) arrive(conn *netcode.Conn, reply []byte) error {
	welcome, err := expectReply[*wire.Welcome](conn, reply)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	g := c.greeter
	c.resumed = welcome.Resumed && (g.restarted || bytes.Equal(welcome.Session, g.token))
	if !c.resumed {
		c.game++
		c.replaceLoot(nil) // its numbers start again
	}
	if c.encounter != 0 && (!c.resumed || welcome.Encounter != c.encounter) {
		c.loseEncounter()
		c.failRequests(ErrInterrupted)
	}
	if !g.restarted {
		c.push(Reconnected{NewGame: !c.resumed})
	}
	c.id, c.token, c.rejoinable = welcome.Client, welcome.Session, welcome.Battle
	g.issuer, g.token, g.restarted = c.fingerprint, welcome.Session, false
	conn.Relax(time.Duration(welcome.TimeoutMs) * time.Millisecond)
	conn.ExpectReset(welcome.ResetToken)
	c.attach(conn)
	if c.playerID != welcome.Player {
		clear(c.claims)
	}
	c.playerID = welcome.Player
	c.onArrived(&welcome.Arrived)
	c.modMessages, c.staleModMessages = welcome.Arrived.ModMessages, welcome.Arrived.ModMessages
	c.resubscribe()
	c.resumeTransfers()
	c.openMap()
	if !c.resumed {
		c.leaves = nil
	}
	for _, leave := range c.leaves {
		c.sendLeave(leave)
	}
	return nil
}

func (c lobbyUser) reconnect(cause error) error {
	if !isBreak(cause) || c.options.ReconnectFor < 0 {
		return cause
	}
	c.mu.Lock()
	// The server forgets challenges. Of earlier breaks that the game has not seen, only a new game still matters.
	newGame := false
	c.queue.events = slices.DeleteFunc(c.queue.events, func(event Event) bool {
		switch e := event.(type) {
		case Challenged, ChallengeEnded, Interrupted:
			return true
		case Reconnected:
			repeats := newGame || !e.NewGame
			newGame = newGame || e.NewGame
			return repeats
		}
		return false
	})
	c.interruptEncounter()
	c.greeter.lobby, c.greeter.claim, c.greeter.nextModMessage = c.lobby.Code, c.claims[c.lobby.Code], c.modMessages+1
	c.failModMessages(c.push)
	c.push(Interrupted{})
	c.mu.Unlock()

	ctx, cancel := context.WithTimeout(c.life, c.options.ReconnectFor)
	defer cancel()
	conn, reply, err := c.route.Dial(ctx, c.greeter.hello)
	if goodbye := goodbyeIn(err); goodbye != nil && goodbye.Reason == wire.ReasonBadClaim {
		// The claim went with a session that was resumed without its secret.
		c.greeter.claim = nil
		conn, reply, err = c.route.Dial(ctx, c.greeter.hello)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return ErrTimeout
	}
	if err != nil {
		return err
	}
	return c.arrive(conn, reply)
}
