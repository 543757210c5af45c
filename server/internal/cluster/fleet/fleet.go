// Package fleet is a lobby node's side of a cluster: it chooses a battle node for each scene, and sends it the plans.
package fleet

import (
	"context"
	"crypto/rand"
	"sync"
	"time"

	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/cluster/bus"
	"github.com/battlesync/battlesync/server/internal/lobby"
	"github.com/battlesync/battlesync/server/internal/scene"
	"github.com/battlesync/battlesync/server/internal/status"
	"github.com/battlesync/battlesync/server/internal/storage"
)

// Fleet is the lobby's Scheduler. What it hears through NATS reaches it as calls on the lobby's goroutine.
type Fleet struct {
	lobby   *lobby.Lobby
	disk    *storage.Storage
	link    *bus.Link
	id, run string
	roster  bus.Roster
	echoed  time.Time
	remotes map[string]*remote // by key
	workers sync.WaitGroup
	// resultsMu makes one step of looking for a scene's result and storing one.
	resultsMu sync.Mutex
}

// New connects to NATS, and takes over a lobby's scenes.
func New(l *lobby.Lobby, access bus.Access) (*Fleet, error) {
	link, err := bus.Connect(access, "battlesync lobby node", l.Stats.Log)
	if err != nil {
		return nil, err
	}
	disk := l.Runner.Storage
	f := &Fleet{lobby: l, disk: disk, link: link, id: disk.Key.Public().Fingerprint(), run: rand.Text(), remotes: map[string]*remote{}}
	l.UseCluster(f)
	return f, nil
}

func (f *Fleet) Close() {
	f.workers.Wait()
	f.link.Close()
}

// call fails once the server is stopping.
func (f *Fleet) call(work func()) error {
	return f.lobby.Call(context.Background(), func() error { work(); return nil })
}

// Listen returns at once. Call Close once ctx has ended and the lobby has stopped.
func (f *Fleet) Listen(ctx context.Context) {
	f.workers.Go(func() { f.link.Watch(ctx, f.id, func(s bus.Sighting) { _ = f.call(func() { f.see(s) }) }) })
	f.workers.Go(func() { f.link.Consume(ctx, f.id, f.takeOutcome) })
	if err := f.link.TakeAnnouncements(f.id, func(o *bus.Outcome) { _ = f.takeOutcome(o) }); err != nil { // the stream has what matters
		f.lobby.Stats.Log.Error().Err(err).Msg("cannot subscribe to NATS")
	}
}

// hearing reports whether NATS is working.
func (f *Fleet) hearing() bool { return f.link.Connected() && time.Since(f.echoed) < 3*bus.Beat }

func (f *Fleet) WhyFull() string {
	if !f.hearing() {
		return "the battle servers cannot be reached just now; try again shortly"
	}
	if node, whyNone := f.roster.Choose(nil); node == nil {
		return whyNone
	}
	return ""
}

func (f *Fleet) Open(listed *lobby.Listing) lobby.Site {
	r := &remote{fleet: f, listing: listed, report: scene.Report{Strength: scene.Strength{Phase: wire.Loading.String()}}}
	f.remotes[listed.Key] = r
	switch {
	case listed.Node != "": // in an earlier run
		r.node, r.assigned = listed.Node, true
		saved, _ := f.lobby.Campaign.Save(listed.ID)
		for _, seat := range saved.Seats {
			r.takenSeats = append(r.takenSeats, seat.ID)
		}
	case listed.Resumes:
		r.giveUpAt = time.Now().Add(f.lobby.Scenes.Grace)
	}
	return r
}

func (f *Fleet) see(s bus.Sighting) {
	f.roster.See(s)
	if s.Afresh && !f.echoed.IsZero() { // NATS has been away, perhaps for the nodes too
		for _, r := range f.remotes {
			r.isStale = r.assigned
		}
	}
	if s.Afresh || s.Echo {
		f.echoed = time.Now()
	}
	if s.Node != nil {
		for key, reported := range s.Node.Scenes {
			if r := f.remotes[key]; r != nil && r.node == s.Node.ID {
				r.hear(reported, s.Node.Draining)
			}
		}
	}
	if s.Echo {
		for _, r := range f.remotes {
			if r.assigned && f.roster.Lost(r.heardAt) {
				r.followSilence()
			}
		}
	}
}

// Retry is called also while NATS is away.
func (f *Fleet) Retry() {
	for _, r := range f.remotes {
		r.paused = false
		r.advance()
	}
}

func (f *Fleet) AddStatus(s *status.Status) {
	s.NATS = f.hearing()
	for _, m := range f.roster.Members() {
		node := m.Status()
		node.Scenes, _ = m.Load()
		s.Nodes = append(s.Nodes, node)
	}
	for i := range s.Scenes {
		s.Scenes[i].Node = f.remotes[s.Scenes[i].Key].node
	}
}
