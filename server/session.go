package server

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"net/netip"
	"slices"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/time/rate"

	"github.com/battlesync/battlesync/netcode/wire"
)

const sessionTokenBytes, playerIDBytes = 32, 12

// tokenHash stands for a token, so that the time of a look-up says nothing about any token.
type tokenHash [sha256.Size]byte

// session ties a player of the campaign to its connection, which it outlives by the grace period.
type session struct {
	id        wire.ClientID
	playerID  wire.PlayerID
	token     []byte // nil after a restart, until its player shows it
	tokenHash tokenHash
	guest     *guest         // nil while it has no connection to the lobby
	address   netip.AddrPort // of its last
	household string         // of its first
	forgetAt  time.Time
	links     *rate.Limiter // connections to scenes, each of which costs the present state
}

func newSession(id wire.PlayerID) *session {
	return &session{playerID: id, links: rate.NewLimiter(sceneLinksPerS, sceneLinkBurst)}
}

func newToken() []byte {
	token := make([]byte, sessionTokenBytes)
	_, _ = rand.Read(token) // never fails
	return token
}

func (p *session) setToken(token []byte) { p.token, p.tokenHash = token, sha256.Sum256(token) }

func (l *lobby) enrol(p *session) {
	l.sessions[p.id], l.byToken[p.tokenHash], l.byPlayerID[p.playerID] = p, p, p
}

func (p *session) peer() netip.AddrPort {
	if p.guest != nil {
		return p.guest.conn.Peer()
	}
	return p.address
}

func playerIDOf(identity []byte) wire.PlayerID {
	sum := sha256.Sum256(identity)
	return wire.PlayerID(hex.EncodeToString(sum[:playerIDBytes]))
}

// recognise finds a player who is still here, by its token or else its identity.
func (l *lobby) recognise(hello *wire.Hello) *session {
	if p := l.byToken[sha256.Sum256(hello.Session)]; p != nil || len(hello.Identity) == 0 {
		return p
	}
	return l.byPlayerID[playerIDOf(hello.Identity)]
}

func (l *lobby) admit(g *guest, hello *wire.Hello) *wire.Reply {
	p := newSession(playerIDOf(hello.Identity))
	if p.setToken(newToken()); len(hello.Identity) == 0 {
		p.playerID = playerIDOf(p.token)
	}
	var refusal *wire.Reply
	if p.id, refusal = l.campaign.Admit(time.Now(), p.playerID, hello); refusal != nil {
		return refusal
	}
	p.household = household(g.conn.Peer().Addr())
	l.fromHousehold[p.household]++
	l.enrol(p)
	l.welcome(g, hello, p, false)
	return nil
}

// readmit lets the newcomer win over a connection that still looks alive.
func (l *lobby) readmit(g *guest, hello *wire.Hello, p *session) *wire.Reply {
	if p.guest != nil {
		l.hangUp(p, replacedGoodbye, wire.ReasonInterrupted)
	}
	if p.token == nil && sha256.Sum256(hello.Session) == p.tokenHash {
		p.token = hello.Session
	} else if p.token == nil {
		delete(l.byToken, p.tokenHash)
		p.setToken(newToken())
		l.enrol(p)
	}
	hello.Restarted = hello.Restarted || !slices.Equal(hello.Session, p.token)
	if hello.Restarted {
		if refusal := l.campaign.Readmit(time.Now(), p.id, hello); refusal != nil {
			return refusal
		}
	}
	l.welcome(g, hello, p, true)
	return nil
}

func (l *lobby) welcome(g *guest, hello *wire.Hello, p *session, resumed bool) {
	g.player, p.guest = p, g
	delete(l.away, p)
	seat := l.campaign.SeatOf(p.id)
	l.order(seat.Battle, lobbyLinkOrder{seat, true, hello.Restarted})
	g.conn.SetTick(l.server.config.tick()) // while scenes tick, it is they who read the socket
	g.conn.Relax(l.server.config.Timeout)
	g.conn.LimitMessages(wire.MaxLobbyMessageBytes)
	g.conn.SetBudget(l.server.config.budgetKbps())
	if hello.Restarted {
		hello.NextLetter = 0
	}
	l.campaign.Box(p.id).Reconnect(hello.NextLetter)
	l.campaign.Connect(time.Now(), p.id, wire.Welcome{
		Version: min(hello.Version, wire.Version), Capabilities: []string{wire.BattleDataCapability}, Session: p.token, Resumed: resumed,
		TimeoutMs: uint32(l.server.config.Timeout.Milliseconds()),
	})
	l.carryOut()
	event := "player connected"
	if resumed {
		event = "player came back"
	}
	l.logPlayer(p).Stringer("address", g.conn.Peer()).Msg(event)
}

// hangUp closes a player's connection. Why is what those who were dealing with it are told.
func (l *lobby) hangUp(p *session, goodbye wire.Goodbye, why wire.Reason) {
	p.guest.player = nil
	l.close(p.guest.conn, goodbye)
	l.guests.move(p.guest, 0)
	l.detach(p, why)
}

// detach starts a player's grace period.
func (l *lobby) detach(p *session, why wire.Reason) {
	now := time.Now()
	p.address = p.peer()
	p.guest, p.forgetAt, l.away[p] = nil, now.Add(l.server.config.Grace), true
	l.campaign.Disconnect(now, p.id, why)
	l.carryOut()
}

// disconnect erases a player who said goodbye, and keeps one who did not.
func (l *lobby) disconnect(p *session, cause error) {
	l.detach(p, wire.ReasonNoSuchPlayer)
	if departure(cause) == wire.Left {
		l.forget(p, "player left")
		return
	}
	seat := l.campaign.SeatOf(p.id)
	l.order(seat.Battle, lobbyLinkOrder{id: seat})
	l.carryOut()
	l.logPlayer(p).Str("cause", cause.Error()).Msg("player lost its connection")
}

// forgetOverdue leaves a player with a seat to its scene, which may still be hearing from it.
func (l *lobby) forgetOverdue(now time.Time) {
	for p := range l.away {
		if l.campaign.SeatOf(p.id).Battle == 0 && now.After(p.forgetAt) {
			l.forget(p, "player did not come back")
		}
	}
}

func (l *lobby) forget(p *session, event string) {
	l.logPlayer(p).Msg(event)
	l.campaign.Forget(time.Now(), p.id)
	l.carryOut()
	if l.fromHousehold[p.household]--; l.fromHousehold[p.household] <= 0 {
		delete(l.fromHousehold, p.household)
	}
	delete(l.sessions, p.id)
	delete(l.byToken, p.tokenHash)
	delete(l.byPlayerID, p.playerID)
	delete(l.away, p)
}

func (l *lobby) logPlayer(p *session) *zerolog.Event {
	return l.server.config.Log.Info().Uint32("client", uint32(p.id)).Str("player", string(p.playerID)).Str("name", l.campaign.Name(p.id))
}
