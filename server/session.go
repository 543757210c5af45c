package server

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/time/rate"

	"github.com/battlesync/battlesync/netcode/wire"
)

const sessionTokenBytes = 32

// sessionKey is a token's hash, so that the time of a look-up says nothing about any token.
type sessionKey [sha256.Size]byte

// player outlives its connection by the grace period.
type player struct {
	id                wire.ClientID
	name              string
	token             []byte
	guest             *guest // nil while it has no connection to the lobby
	forgetAt          time.Time
	requests, entries *rate.Limiter
	links             *rate.Limiter // connections to scenes, each of which costs the present state
	challenge         *challenge    // the one that it has made

	seat     seatID // zero outside a battle
	seatedBy wire.Request
	side     wire.Side
	// outcome is its last battle's, until the game says that it has it.
	outcome *wire.Outcome
}

func (l *lobby) newPlayer(name string) *player {
	l.lastClient++
	p := &player{
		id: l.lastClient, token: make([]byte, sessionTokenBytes),
		name:     cmp.Or(strings.TrimSpace(name), fmt.Sprint("Player ", l.lastClient)),
		requests: rate.NewLimiter(requestsPerS, requestBurst),
		links:    rate.NewLimiter(entriesPerS, 2*entryBurst),
		entries:  rate.NewLimiter(entriesPerS, entryBurst),
	}
	_, _ = rand.Read(p.token) // never fails
	l.players[p.id], l.sessions[sha256.Sum256(p.token)] = p, p
	return p
}

// welcome connects a player, new or returning. The token wins over a connection that still looks alive.
func (l *lobby) welcome(g *guest, hello *wire.Hello, p *player) {
	event := "player came back"
	if p == nil {
		p, event = l.newPlayer(hello.Name), "player connected"
	}
	if old := p.guest; old != nil {
		l.endChallengesOf(p, wire.ReasonInterrupted, "the player's connection broke")
		old.player = nil
		l.close(old.conn, replacedGoodbye)
		l.guests.move(old, time.Time{})
	}
	g.player, p.guest = p, g
	delete(l.away, p)
	l.orderScene(p, lobbyLinkOrder{p.seat, true, hello.Restarted})
	g.conn.LimitMessages(wire.MaxLobbyMessageBytes)
	g.conn.SetBudget(l.server.config.BudgetKbps)
	reply := &wire.Welcome{Version: min(hello.Version, wire.Version), Client: p.id, Session: p.token, Battle: p.seat.Battle}
	if p.outcome != nil {
		reply.Battle = p.outcome.Ticket.Battle
	}
	l.tell(p, reply)
	l.logPlayer(p).Stringer("address", g.conn.Peer()).Msg(event)
}

// disconnect erases a player who said goodbye, and keeps one who did not.
func (l *lobby) disconnect(p *player, cause error) {
	p.guest = nil
	l.endChallengesOf(p, wire.ReasonNoSuchPlayer, "the player has left")
	if departure(cause) == wire.Left {
		l.unseat(p, wire.Left)
		l.forget(p, "player left")
		return
	}
	l.away[p], p.forgetAt = true, time.Now().Add(l.server.config.Grace)
	l.orderScene(p, lobbyLinkOrder{id: p.seat})
	l.logPlayer(p).Str("cause", cause.Error()).Msg("player lost its connection")
}

// forgetOverdue leaves a player with a seat to its scene, which may still be hearing from it.
func (l *lobby) forgetOverdue() {
	for p := range l.away {
		if p.seat.Battle == 0 && time.Now().After(p.forgetAt) {
			l.forget(p, "player did not come back")
		}
	}
}

func (l *lobby) forget(p *player, event string) {
	delete(l.players, p.id)
	delete(l.sessions, sha256.Sum256(p.token))
	delete(l.away, p)
	l.logPlayer(p).Msg(event)
}

func (l *lobby) logPlayer(p *player) *zerolog.Event {
	return l.server.config.Log.Info().Uint32("client", uint32(p.id)).Str("name", p.name)
}
