package server

import (
	"context"
	"maps"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/campaign"
	"github.com/battlesync/battlesync/server/internal/cluster"
)

// node hosts the scenes that lobby nodes place on it.
type node struct {
	server  *Server
	id      string
	outbox  *outbox
	changed chan struct{} // asks for an early entry in the registry
	workers sync.WaitGroup

	mu       sync.Mutex
	hosted   map[string]*hosted // by key
	draining bool
}

// hosted is a scene, and as much of its plan as it has been given.
type hosted struct {
	*scene
	tickets    ticketOffice
	owner, run string
	version    int64
	mode       battle.Mode
	// confirmed means that the lobby has chosen this node. Otherwise it may have given up waiting, and chosen another.
	confirmed bool
	seats     map[seatID]*plannedSeat
}

type plannedSeat struct {
	cluster.Seat
	vacated bool
	links   *rate.Limiter
}

func newNode(s *Server, unsent []*cluster.Outcome) *node {
	const idLength = 10
	return &node{server: s, id: s.Fingerprint()[:idLength], outbox: newOutbox(s.link, s.storage, unsent), changed: make(chan struct{}, 1), hosted: map[string]*hosted{}}
}

// run serves until ctx ends, and then until it has drained.
func (n *node) run(ctx context.Context) {
	s := n.server
	if err := s.link.TakePlans(n.id, n.takePlan); err != nil {
		s.config.Log.Error().Err(err).Msg("cannot subscribe to NATS")
	}
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	n.workers.Go(func() { n.register(life) })
	n.workers.Go(func() { n.outbox.run(life) })
	n.workers.Go(func() { n.admit(life) })
	n.workers.Go(func() { n.keepHistory(life) })
	<-ctx.Done()
	n.drain()
	close(s.stopping)
	end()
	n.workers.Wait()
	s.link.Deregister(n.id)
}

func (n *node) drain() {
	log, limit := n.server.config.Log, n.server.config.Cluster.DrainTime
	n.mu.Lock()
	n.draining = true
	log.Info().Int("scenes", len(n.hosted)).Stringer("limit", limit).Msg("draining")
	n.mu.Unlock()
	n.signal()
	deadline := time.AfterFunc(limit, func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		for _, h := range n.hosted {
			if h.Place == nil {
				h.orders.post(abortOrder{wire.NoSide})
			} else {
				h.orders.post(stopOrder{shutdownGoodbye})
			}
		}
	})
	defer deadline.Stop()
	n.server.scenes.Wait()
}

func (n *node) signal() {
	select {
	case n.changed <- struct{}{}:
	default:
	}
}

func (n *node) register(ctx context.Context) {
	const shortestGap = 100 * time.Millisecond
	beat := time.NewTicker(cluster.Beat)
	defer beat.Stop()
	for {
		n.server.link.Register(ctx, n.entry())
		select {
		case <-ctx.Done():
			return
		case <-beat.C:
		case <-n.changed:
			time.Sleep(shortestGap)
		}
	}
}

func (n *node) keepHistory(ctx context.Context) {
	second := time.NewTicker(time.Second)
	defer second.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-second.C:
		}
		players, scenes, agents := 0, 0, 0
		for _, s := range n.entry().Scenes {
			if !s.Ended {
				players, scenes, agents = players+s.Seats, scenes+1, agents+s.Agents
			}
		}
		n.server.stats.setPresent(players, scenes)
		n.server.endSecond(agents)
	}
}

func (n *node) entry() *cluster.Node {
	s := n.server
	entry := &cluster.Node{
		ID: n.id, Join: s.config.Cluster.Advertise + "#" + s.Fingerprint(), Dashboard: s.config.Cluster.Dashboard,
		Cores: runtime.GOMAXPROCS(0), MaxScenes: s.config.MaxScenes, Scenes: map[string]cluster.Scene{},
	}
	entry.Busy = s.stats.busyCores() / float64(entry.Cores)
	n.mu.Lock()
	defer n.mu.Unlock()
	entry.Draining, entry.ShortOfMemory = n.draining, s.memory.tight.Load()
	for _, key := range n.outbox.keys() {
		entry.Scenes[key] = cluster.Scene{Ended: true}
	}
	for key, h := range n.hosted {
		scene := cluster.Scene{Report: *h.report.Load()}
		for id, seat := range h.seats {
			if seat.vacated {
				scene.Vacated = append(scene.Vacated, id)
			} else {
				scene.Seats++
			}
		}
		entry.Scenes[key] = scene
	}
	return entry
}

func (n *node) takePlan(plan *cluster.Plan) cluster.Verdict {
	n.mu.Lock()
	defer n.mu.Unlock()
	h := n.hosted[plan.Key]
	if h != nil {
		h.follow(plan)
		return cluster.Verdict{}
	}
	s := n.server
	switch {
	case plan.Settings == nil:
		return cluster.Verdict{Refusal: "it has no such scene"}
	case n.draining:
		return cluster.Verdict{Refusal: "it is draining"}
	case s.config.MaxScenes > 0 && len(n.hosted) >= s.config.MaxScenes:
		return cluster.Verdict{Refusal: "it is full"}
	case !keyForm.MatchString(plan.Key):
		return cluster.Verdict{Refusal: "the scene's key is malformed"}
	}
	config := s.config.with(plan.Settings)
	if err := config.Check(); err != nil {
		return cluster.Verdict{Refusal: err.Error()}
	}
	h = &hosted{
		scene: newScene(s, config, plan.Opening, plan.Mode, n), tickets: ticketOffice{plan.Key, plan.Settings.TicketKey},
		owner: plan.Owner, mode: plan.Mode, seats: map[seatID]*plannedSeat{},
	}
	n.hosted[plan.Key] = h
	h.follow(plan)
	s.scenes.Go(h.scene.run)
	return cluster.Verdict{}
}

// follow turns the difference from the last plan into the orders that a lobby in this process would have given.
func (h *hosted) follow(plan *cluster.Plan) {
	if plan.Run == h.run && plan.Version <= h.version {
		return
	}
	h.run, h.version, h.confirmed = plan.Run, plan.Version, h.confirmed || plan.Settings == nil
	for _, id := range slices.Collect(maps.Keys(h.seats)) {
		if !slices.ContainsFunc(plan.Seats, func(seat cluster.Seat) bool { return seat.ID == id }) {
			delete(h.seats, id)
			h.orders.post(campaign.Unseat{ID: id})
		}
	}
	for _, seat := range plan.Seats {
		known := h.seats[seat.ID]
		if known == nil {
			known = &plannedSeat{Seat: cluster.Seat{LobbyAlive: true, Restarts: seat.Restarts}, links: rate.NewLimiter(sceneLinksPerS, sceneLinkBurst)}
			h.seats[seat.ID] = known
			h.orders.post(seat.Seat)
		}
		if restarted := seat.Restarts > known.Restarts; restarted || seat.LobbyAlive != known.LobbyAlive {
			h.orders.post(lobbyLinkOrder{seat.ID, seat.LobbyAlive, restarted})
		}
		known.Seat = seat
	}
	if plan.Mode != h.mode {
		h.mode = plan.Mode
		h.orders.post(modeOrder{plan.Mode})
	}
	if plan.Abort != nil && h.Place == nil {
		h.orders.post(abortOrder{*plan.Abort})
	}
	if plan.Closed {
		h.orders.post(stopOrder{emptiedGoodbye})
	}
}

func (n *node) outcomeOf(h *hosted) *cluster.Outcome {
	return &cluster.Outcome{Opening: h.Opening, Owner: h.owner, Node: n.id, Ended: time.Now().UTC()}
}

func (n *node) keep(s *scene, result *wire.Result) <-chan error {
	n.mu.Lock()
	h := n.hosted[s.Key]
	outcome, confirmed := n.outcomeOf(h), h.confirmed
	n.mu.Unlock()
	kept := make(chan error, 1)
	if !confirmed {
		kept <- nil
		return kept
	}
	outcome.PlayerIDs = maps.Clone(s.playerIDs)
	outcome.Result, _ = wire.Marshal(result) // the players are told the same
	n.server.storage.keep(storedForm(s.Opening, outcome.Ended, result, s.playerIDs))
	n.workers.Go(func() {
		n.outbox.send(outcome)
		n.server.link.Announce(outcome)
		kept <- nil
	})
	return kept
}

func (n *node) notify(s *scene, news notice) {
	n.mu.Lock()
	defer n.mu.Unlock()
	defer n.signal()
	h := n.hosted[s.Key]
	if news.seat.Client == 0 {
		if delete(n.hosted, s.Key); news.result == nil || !h.confirmed {
			outcome := n.outcomeOf(h)
			n.workers.Go(func() { n.server.link.Announce(outcome) })
		}
		return
	}
	if seat := h.seats[news.seat]; seat != nil {
		seat.vacated = true
	}
	for _, seat := range h.seats {
		if !seat.vacated {
			return
		}
	}
	if h.Place != nil { // its lobby may be away
		h.orders.post(stopOrder{emptiedGoodbye})
	}
}
