// Package lobby is the loop that greets new connections, keeps the players' sessions, drives
// the campaign's rules, and tells each scene its plan.
package lobby

import (
	"container/heap"
	"context"
	"crypto/sha256"
	"sync/atomic"
	"time"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/admission"
	"github.com/battlesync/battlesync/server/internal/campaign"
	"github.com/battlesync/battlesync/server/internal/campaignmap"
	"github.com/battlesync/battlesync/server/internal/loop"
	"github.com/battlesync/battlesync/server/internal/scene"
	"github.com/battlesync/battlesync/server/internal/world"
)

// Config is what a lobby needs of its server.
type Config struct {
	Door   *admission.Door
	Runner *scene.Runner
	// Scenes has no TicketKey.
	Scenes                           scene.Settings
	World                            *world.World
	DialogTimeout, EncounterTimeout  time.Duration
	MaxPlayers, MaxPlayersPerAddress int
}

// Lobby owns every connection that is not a scene's, and the campaign. Other goroutines reach it only within Call.
type Lobby struct {
	Config
	loop.Messenger
	Campaign  *campaign.Campaign
	scheduler Scheduler
	isCluster bool
	bans      *admission.Bans
	mode      battle.Mode
	pauses    loop.PauseWatch
	// A lobby that is stopping says its goodbyes by goodbyesDue, which is zero afterwards.
	stopping    bool
	goodbyesDue time.Time
	// suspends has its scenes and sessions outlast its stopping. It is frozen once the players' connections are being closed for that.
	suspends atomic.Bool
	frozen   bool
	archive  *archive
	atlas    campaignmap.Atlas

	guests      schedule
	woken       *loop.Mailbox[*guest]
	notices     *loop.Mailbox[notice]
	settlements *loop.Mailbox[settlement]
	// calls are taken until stopped is closed.
	calls   chan func()
	stopped chan struct{}

	listings map[wire.BattleID]*Listing
	// replanned are the scenes whose plans have changed since they were last given them.
	replanned  []*Listing
	sessions   map[wire.ClientID]*session
	byToken    map[tokenHash]*session
	byPlayerID map[wire.PlayerID]*session
	// fromHousehold counts the players by where they first came from.
	fromHousehold map[string]int
	// away holds the players who have no connection here.
	away map[*session]bool
}

// New returns a lobby that runs its scenes in this process, with what the store's records have kept of the campaign.
func New(config Config, records []store.Record) (l *Lobby, err error) {
	rules := &config.Scenes.Rules
	l = &Lobby{
		Config: config, Messenger: loop.Messenger{Stats: config.Runner.Stats}, mode: rules.Mode, calls: make(chan func()), stopped: make(chan struct{}),
		woken: loop.NewMailbox[*guest](), notices: loop.NewMailbox[notice](), settlements: loop.NewMailbox[settlement](),
		listings: map[wire.BattleID]*Listing{}, sessions: map[wire.ClientID]*session{},
		byToken: map[tokenHash]*session{}, byPlayerID: map[wire.PlayerID]*session{}, away: map[*session]bool{}, fromHousehold: map[string]int{},
	}
	l.scheduler = inProcess{l}
	if l.bans, err = admission.LoadBans(records); err != nil {
		return nil, err
	}
	var kept []campaign.Record
	for _, record := range records {
		kept = append(kept, campaign.Record(record))
	}
	secret := sha256.Sum256(append([]byte("battlesync campaign"), config.Runner.Storage.Key.Secret()...))
	l.Campaign, err = campaign.New(campaign.Setup{
		Secret: secret[:], World: config.World, ScenePlayers: rules.MaxMembers, Spectators: rules.MaxSpectators,
		LateJoin: rules.LateJoin, DialogTimeout: config.DialogTimeout, EncounterTimeout: config.EncounterTimeout,
		WhyFull: l.WhyFull,
	}, kept, time.Now())
	return l, err
}

// WhyFull is empty while another battle, or place, may be opened.
func (l *Lobby) WhyFull(forBattle bool) string {
	if why := l.scheduler.WhyFull(); why != "" || !forBattle {
		return why
	}
	why := l.Runner.Storage.WhyNoBattle()
	if why != "" {
		l.Stats.Warn("no_room_for_results").Str("cause", why).Msg("battle refused")
	}
	return why
}

// Run serves the connections that an endpoint accepts, until ctx has ended and all have had their goodbyes.
func (l *Lobby) Run(ctx context.Context, accepted <-chan *netcode.Conn) {
	stop, calls := ctx.Done(), l.calls
	timer := time.NewTimer(0)
	defer timer.Stop()
	sweep := time.NewTicker(time.Second)
	defer sweep.Stop()
	l.pauses.Observe(time.Now())
	l.guard(l.carryOut) // of the scenes that were restored
	for !l.stopping || len(l.guests) > 0 || !l.goodbyesDue.IsZero() {
		select {
		case <-stop:
			stop, accepted, calls = nil, nil, nil
			l.shutDown()
		case conn := <-accepted:
			g := &guest{conn: conn}
			heap.Push(&l.guests, g)
			conn.Notify(func() { l.woken.Post(g) })
		case call := <-calls:
			l.guard(l.readNotices)
			l.guard(call)
		case <-l.woken.Ready:
		case <-l.notices.Ready:
		case <-l.settlements.Ready:
		case <-timer.C:
		case <-sweep.C:
			l.sweep()
		}
		l.guard(l.readSettlements)
		for _, g := range l.woken.Take() {
			l.guests.move(g, 0)
		}
		// Each guest is served once a pass, so that a busy one cannot hold up the rest.
		for start := time.Since(l.Runner.Started); len(l.guests) > 0 && l.guests[0].due < max(start, 1); {
			l.serveGuarded(l.guests[0])
		}
		l.guard(l.readNotices)
		l.sayGoodbyesWhenDue()
		l.Stats.SetPresent(len(l.sessions), len(l.listings))
		if len(l.guests) > 0 {
			timer.Reset(l.sleepUntil(l.guests[0].due))
		} else if !l.goodbyesDue.IsZero() {
			timer.Reset(time.Until(l.goodbyesDue))
		}
	}
}

// sweep runs once a second. Each step is guarded alone, so that one which keeps failing stops no other.
func (l *Lobby) sweep() {
	l.allowForPause()
	l.guard(func() { l.Campaign.Advance(l.pauses.Last) })
	l.guard(l.scheduler.Retry)
	l.guard(l.carryOut)
	l.guard(func() { l.forgetOverdue(l.pauses.Last) })
	l.guard(l.endSecond)
}

func (l *Lobby) endSecond() {
	agents := 0
	for _, listed := range l.listings {
		report := listed.Site.Report()
		agents += report.Agents
		if report.HasRecords && !listed.HasRecords {
			listed.HasRecords = true
			l.saveScene(listed)
		}
	}
	l.save()
	l.Stats.EndSecond(agents)
}

// sleepUntil rounds a wait that is not urgent up to a grid that the scenes' ticks are on, so that one wake-up serves all.
func (l *Lobby) sleepUntil(due time.Duration) time.Duration {
	const urgentWithin, grid = 15 * time.Millisecond, 100 * time.Millisecond
	wait := due - time.Since(l.Runner.Started)
	if !l.goodbyesDue.IsZero() {
		return max(min(wait, time.Until(l.goodbyesDue)), time.Millisecond)
	}
	if wait <= urgentWithin {
		return max(wait, time.Millisecond)
	}
	return wait + (grid-due%grid)%grid
}

func (l *Lobby) allowForPause() {
	pause, unclocked := l.pauses.Observe(time.Now())
	if pause == 0 {
		return
	}
	l.Stats.Log.Warn().Stringer("for", pause.Round(time.Second)).Msg("the server was paused; that time counts against nobody")
	l.Campaign.AllowForPause(pause - unclocked)
	for p := range l.away {
		p.forgetAt = p.forgetAt.Add(pause - unclocked)
	}
}
