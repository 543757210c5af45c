package lobby

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"time"

	"github.com/rs/zerolog"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/admission"
	"github.com/battlesync/battlesync/server/internal/loop"
	"github.com/battlesync/battlesync/server/internal/scene"
)

const sessionTokenBytes, PlayerIDBytes = 32, 12

// tokenHash stands for a token, so that the time of a look-up says nothing about any token.
type tokenHash [sha256.Size]byte

// session ties a player of the campaign to its connection, which it outlives by the grace period.
type session struct {
	id        wire.ClientID
	playerID  wire.PlayerID
	token     []byte // nil after a restart, until its player shows it
	tokenHash tokenHash
	guest     *guest       // nil while it has no connection to the lobby
	lastPeer  netcode.Peer // of its last
	household string       // of its first
	forgetAt  time.Time
	// restarts counts the times that its player has come back with a new game.
	restarts int
	// resultKey is that of its last scene.
	resultKey string
}

func newToken() []byte {
	token := make([]byte, sessionTokenBytes)
	_, _ = rand.Read(token) // never fails
	return token
}

func (p *session) setToken(token []byte) { p.token, p.tokenHash = token, sha256.Sum256(token) }

func (l *Lobby) enrol(p *session) {
	l.sessions[p.id], l.byToken[p.tokenHash], l.byPlayerID[p.playerID] = p, p, p
}

func (p *session) peer() netcode.Peer {
	if p.guest != nil {
		return p.guest.conn.Peer()
	}
	return p.lastPeer
}

func playerIDOf(identity []byte) wire.PlayerID {
	sum := sha256.Sum256(identity)
	return wire.PlayerID(hex.EncodeToString(sum[:PlayerIDBytes]))
}

// recognise finds a player who is still here, by its token or else its identity.
func (l *Lobby) recognise(hello *wire.Hello) *session {
	if p := l.byToken[sha256.Sum256(hello.Session)]; p != nil || len(hello.Identity) == 0 {
		return p
	}
	return l.byPlayerID[playerIDOf(hello.Identity)]
}

func (l *Lobby) admit(g *guest, hello *wire.Hello) *wire.Reply {
	p := &session{playerID: playerIDOf(hello.Identity)}
	p.setToken(newToken())
	if len(hello.Identity) == 0 {
		p.playerID = playerIDOf(p.token)
	}
	var refusal *wire.Reply
	p.id, refusal = l.Campaign.Admit(time.Now(), p.playerID, hello)
	if refusal != nil {
		return refusal
	}
	p.household = admission.Household(g.conn.Peer().Address().Addr())
	l.fromHousehold[p.household]++
	l.enrol(p)
	l.welcome(g, hello, p, false)
	return nil
}

// readmit lets the newcomer win over a connection that still looks alive.
func (l *Lobby) readmit(g *guest, hello *wire.Hello, p *session) *wire.Reply {
	if p.guest != nil {
		l.hangUp(p, scene.Replaced, wire.ReasonInterrupted)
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
		if refusal := l.Campaign.Readmit(time.Now(), p.id, hello); refusal != nil {
			return refusal
		}
	}
	l.welcome(g, hello, p, true)
	return nil
}

func (l *Lobby) welcome(g *guest, hello *wire.Hello, p *session, resumed bool) {
	g.player, p.guest = p, g
	delete(l.away, p)
	l.replan(l.Campaign.SeatOf(p.id).Battle)
	g.conn.SetTick(l.Scenes.Tick()) // while scenes tick, it is they who read the socket
	g.conn.Relax(l.Scenes.Timeout)
	g.conn.LimitMessages(wire.MaxLobbyMessageBytes)
	g.conn.SetBudget(l.Scenes.Budget())
	if hello.Restarted {
		hello.NextModMessage = 0
		p.restarts++
	}
	l.Campaign.Inbox(p.id).Reconnect(hello.NextModMessage)
	l.Campaign.Connect(time.Now(), p.id, wire.Welcome{
		Version: min(hello.Version, wire.Version), Capabilities: []string{wire.BattleDataCapability}, Session: p.token, Resumed: resumed,
		TimeoutMs: uint32(l.Scenes.Timeout.Milliseconds()), ResetToken: g.conn.ResetToken(),
	})
	l.carryOut()
	if listed := l.listings[l.Campaign.SeatOf(p.id).Battle]; listed != nil {
		listed.Site.Greet(p.id)
	}
	l.Stats.Players.Came(p.playerID, l.Campaign.Name(p.id), g.conn.Peer().Address().Addr())
	event := "player connected"
	if resumed {
		event = "player came back"
	}
	l.logPlayer(p).Stringer("address", g.conn.Peer().Address()).Str("way", string(g.conn.Peer().Way())).Msg(event)
}

// hangUp closes a player's connection. Why is what those who were dealing with it are told.
func (l *Lobby) hangUp(p *session, goodbye wire.Goodbye, why wire.Reason) {
	p.guest.player = nil
	l.Close(p.guest.conn, goodbye)
	l.guests.move(p.guest, 0)
	l.detach(p, why)
}

// detach starts a player's grace period.
func (l *Lobby) detach(p *session, why wire.Reason) {
	now := time.Now()
	p.lastPeer = p.peer()
	l.closeMap(p.guest)
	p.guest, p.forgetAt, l.away[p] = nil, now.Add(l.Scenes.Grace), true
	l.Campaign.Disconnect(now, p.id, why)
	l.carryOut()
}

// disconnect erases a player who said goodbye, and keeps one who did not.
func (l *Lobby) disconnect(p *session, cause error) {
	l.detach(p, wire.ReasonNoSuchPlayer)
	if loop.Departure(cause) == wire.Left {
		l.forget(p, "left", "player left")
		return
	}
	l.replan(l.Campaign.SeatOf(p.id).Battle)
	l.carryOut()
	l.logPlayer(p).Str("cause", cause.Error()).Msg("player lost its connection")
}

// forgetOverdue leaves a player with a seat to its scene, which may still be hearing from it.
func (l *Lobby) forgetOverdue(now time.Time) {
	for p := range l.away {
		if l.Campaign.SeatOf(p.id).Battle == 0 && now.After(p.forgetAt) {
			l.forget(p, "dropped", "player did not come back")
		}
	}
}

func (l *Lobby) forget(p *session, departure, event string) {
	l.Stats.Players.Went(p.playerID, l.Campaign.Name(p.id), departure)
	l.logPlayer(p).Msg(event)
	l.Campaign.Forget(time.Now(), p.id)
	l.carryOut()
	l.fromHousehold[p.household]--
	if l.fromHousehold[p.household] <= 0 {
		delete(l.fromHousehold, p.household)
	}
	delete(l.sessions, p.id)
	delete(l.byToken, p.tokenHash)
	delete(l.byPlayerID, p.playerID)
	delete(l.away, p)
}

func (l *Lobby) logPlayer(p *session) *zerolog.Event {
	return l.Stats.Log.Info().Uint32("client", uint32(p.id)).Str("player", string(p.playerID)).Str("name", l.Campaign.Name(p.id))
}

// expel ends a player's session.
func (l *Lobby) expel(p *session, goodbye wire.Goodbye) {
	if p.guest != nil {
		l.hangUp(p, goodbye, wire.ReasonNoSuchPlayer)
	}
	l.forget(p, string(goodbye.Reason), "player removed: "+string(goodbye.Reason))
}
