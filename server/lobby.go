package server

import (
	"container/heap"
	"context"
	"crypto/sha256"
	"time"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/campaign"
	atlas "github.com/battlesync/battlesync/server/internal/world"
)

// lobby owns every connection that is not a scene's, and the campaign.
type lobby struct {
	server *Server
	messenger
	placement placement
	fleet     *fleet // the placement, on a lobby node
	bans      *banList
	mode      battle.Mode
	pauses    pauseWatch
	// A lobby that is stopping says its goodbyes by goodbyesDue, which is zero afterwards.
	stopping    bool
	goodbyesDue time.Time

	guests      schedule
	woken       *mailbox[*guest]
	notices     *mailbox[notice]
	settlements *mailbox[settlement]

	campaign   *campaign.Campaign
	scenes     map[wire.BattleID]*listing
	sessions   map[wire.ClientID]*session
	byToken    map[tokenHash]*session
	byPlayerID map[wire.PlayerID]*session
	// fromHousehold counts the players by where they first came from.
	fromHousehold map[string]int
	// away holds the players who have no connection here.
	away map[*session]bool
}

// guest is a connection in the lobby. It has a player once its hello is accepted.
type guest struct {
	conn    *netcode.Conn
	player  *session
	greeted bool
	gauge   gauge

	// due is in the time since the server started, which compares faster than a time.Time.
	due      time.Duration
	position int // in the schedule; -1 once it is gone
}

func newLobby(s *Server, places *atlas.World, records []campaign.Record) (l *lobby, err error) {
	config := &s.config
	l = &lobby{
		server: s, messenger: messenger{stats: s.stats}, mode: config.Rules.Mode,
		woken: newMailbox[*guest](), notices: newMailbox[notice](), settlements: newMailbox[settlement](),
		scenes: map[wire.BattleID]*listing{}, sessions: map[wire.ClientID]*session{},
		byToken: map[tokenHash]*session{}, byPlayerID: map[wire.PlayerID]*session{}, away: map[*session]bool{}, fromHousehold: map[string]int{},
	}
	l.placement = &here{lobby: l}
	if l.bans, err = loadBans(records); err != nil {
		return nil, err
	}
	secret := sha256.Sum256(append([]byte("battlesync campaign"), s.key.Secret()...))
	l.campaign, err = campaign.New(campaign.Setup{
		Secret: secret[:], World: places, ScenePlayers: config.Rules.MaxMembers, Spectators: config.Rules.MaxSpectators,
		LateJoin: config.Rules.LateJoin, DialogTimeout: config.DialogTimeout, EncounterTimeout: config.EncounterTimeout,
		WhyFull: l.whyFull,
	}, records, time.Now())
	return l, err
}

func (l *lobby) whyFull(forBattle bool) string {
	if why := l.placement.whyFull(); why != "" || !forBattle {
		return why
	}
	why := l.server.storage.whyNoBattle()
	if why != "" {
		l.stats.notice("no_room_for_results").Str("cause", why).Msg("battle refused")
	}
	return why
}

func (l *lobby) run(ctx context.Context) {
	stop, accepted, errands := ctx.Done(), l.server.endpoint.Accepted(), l.server.errands
	if l.fleet != nil {
		l.fleet.listen(ctx)
		defer l.fleet.workers.Wait()
	}
	timer := time.NewTimer(0)
	defer timer.Stop()
	sweep := time.NewTicker(time.Second)
	defer sweep.Stop()
	l.pauses.observe(time.Now())
	for !l.stopping || len(l.guests) > 0 {
		select {
		case <-stop:
			stop, accepted, errands = nil, nil, nil
			l.shutDown()
		case conn := <-accepted:
			g := &guest{conn: conn}
			heap.Push(&l.guests, g)
			conn.Notify(func() { l.woken.post(g) })
		case errand := <-errands:
			l.guard(l.readNotices)
			l.guard(func() { errand(l) })
		case <-l.woken.ready:
		case <-l.notices.ready:
		case <-l.settlements.ready:
		case <-timer.C:
		case <-sweep.C:
			l.sweep()
		}
		l.guard(l.readSettlements)
		for _, g := range l.woken.take() {
			l.guests.move(g, 0)
		}
		// Each guest is served once a pass, so that a busy one cannot hold up the rest.
		for start := time.Since(l.server.started); len(l.guests) > 0 && l.guests[0].due < max(start, 1); {
			l.serveGuarded(l.guests[0])
		}
		l.guard(l.readNotices)
		l.sayGoodbyesWhenDue()
		l.stats.setPresent(len(l.sessions), len(l.scenes))
		if len(l.guests) > 0 {
			timer.Reset(l.sleepUntil(l.guests[0].due))
		}
	}
}

// sweep runs once a second. Each step is guarded alone, so that one which keeps failing stops no other.
func (l *lobby) sweep() {
	l.allowForPause()
	l.guard(func() { l.campaign.Advance(l.pauses.last) })
	if l.fleet != nil {
		l.guard(l.fleet.retry)
	}
	l.guard(l.carryOut)
	l.guard(func() { l.forgetOverdue(l.pauses.last) })
	l.guard(l.endSecond)
}

func (l *lobby) endSecond() {
	agents := 0
	for _, s := range l.scenes {
		agents += s.lastReport().Agents
	}
	l.server.endSecond(agents)
}

// sleepUntil rounds a wait that is not urgent up to a grid that the scenes' ticks are on, so that one wake-up serves all.
func (l *lobby) sleepUntil(due time.Duration) time.Duration {
	const urgentWithin, grid = 15 * time.Millisecond, 100 * time.Millisecond
	wait := due - time.Since(l.server.started)
	if !l.goodbyesDue.IsZero() {
		return max(min(wait, time.Until(l.goodbyesDue)), time.Millisecond)
	}
	if wait <= urgentWithin {
		return max(wait, time.Millisecond)
	}
	return wait + (grid-due%grid)%grid
}

func (l *lobby) serve(g *guest) {
	g.conn.Receive(nil)
	// A scene posts its notice before it tells the player, so a request that follows from the news finds it here.
	l.readNotices()
	read := 0
	for ; read < lobbyMessagesPerPass && (g.conn.Backlog(netcode.Events) < lobbyBacklogBytes || g.conn.Err() != nil); read++ {
		data, ok := g.conn.NextMessage(netcode.Events)
		if !ok {
			break
		}
		if g.player != nil {
			message, refusal := l.decode(data, g.player.id)
			if l.handle(g.player, message); refusal != nil {
				l.send(g.conn, netcode.Events, refusal)
			}
		} else if !g.greeted && l.greet(g, data) {
			heap.Remove(&l.guests, g.position)
			return
		}
	}
	more := false
	if p := g.player; p != nil {
		l.readUnreliable(g.conn, p.id, func(m *wire.ModMessage) { l.handle(p, m) })
		more = l.topUp(p.id, g.conn)
	}
	now := time.Now()
	g.conn.Flush(now)
	switch err := g.conn.Err(); {
	case err != nil && read < lobbyMessagesPerPass: // what it sent before its goodbye still counts
		heap.Remove(&l.guests, g.position)
		if g.player != nil {
			l.disconnect(g.player, err)
		}
	case more && g.conn.Backlog(netcode.Events)+g.conn.Backlog(netcode.Bulk) == 0 || read == lobbyMessagesPerPass:
		l.guests.move(g, now.Sub(l.server.started)+time.Millisecond)
	default:
		l.guests.move(g, max(g.conn.NextFlush(now).Sub(l.server.started), now.Sub(l.server.started), 1))
	}
}

func (l *lobby) shutDown() {
	l.stopping, l.goodbyesDue = true, time.Now().Add(shutdownLinger)
	close(l.server.stopping)
	for id := range l.scenes {
		l.order(id, stopOrder{shutdownGoodbye})
	}
}

// sayGoodbyesWhenDue lets the results and the receipts that are on their way go first.
func (l *lobby) sayGoodbyesWhenDue() {
	if l.goodbyesDue.IsZero() {
		return
	}
	quiet := l.campaign.IsQuiet() && (l.fleet != nil || len(l.scenes) == 0)
	if !quiet && time.Now().Before(l.goodbyesDue) {
		return
	}
	l.goodbyesDue = time.Time{}
	goodbye := shutdownGoodbye
	if l.fleet != nil {
		goodbye = restartGoodbye
	}
	for _, g := range l.guests {
		l.close(g.conn, goodbye)
		l.woken.post(g)
	}
}
