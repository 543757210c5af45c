package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/cluster"
)

// fleet is the placement of a lobby node. What it hears through NATS reaches it as errands of the lobby's goroutine.
type fleet struct {
	*lobby
	link    *cluster.Link
	id, run string
	roster  cluster.Roster
	echoed  time.Time
	remotes map[string]*remote // by key
	// changed have a plan to send, or tickets to give.
	changed []*remote
	workers sync.WaitGroup
}

func newFleet(l *lobby) *fleet {
	return &fleet{lobby: l, link: l.server.link, id: l.server.Fingerprint(), run: rand.Text(), remotes: map[string]*remote{}}
}

// post waits for the lobby's goroutine to run an errand, and fails once the server is stopping.
func (f *fleet) post(errand func()) bool {
	done := make(chan struct{})
	select {
	case f.server.errands <- func(l *lobby) { defer close(done); errand(); l.carryOut() }:
		<-done
		return true
	case <-f.server.stopping:
		return false
	}
}

// listen returns at once. Wait for the workers once ctx has ended.
func (f *fleet) listen(ctx context.Context) {
	f.workers.Go(func() { f.link.Watch(ctx, f.id, func(s cluster.Sighting) { f.post(func() { f.see(s) }) }) })
	f.workers.Go(func() { f.link.Consume(ctx, f.id, f.save) })
	if err := f.link.TakeAnnouncements(f.id, func(o *cluster.Outcome) { _, _ = f.takeOutcome(o) }); err != nil { // the stream has what matters
		f.server.config.Log.Error().Err(err).Msg("cannot subscribe to NATS")
	}
}

// hearing reports whether NATS is working.
func (f *fleet) hearing() bool { return f.link.Connected() && time.Since(f.echoed) < 3*cluster.Beat }

func (f *fleet) whyFull() string {
	if !f.hearing() {
		return "the battle servers cannot be reached just now; try again shortly"
	}
	if node, whyNone := f.roster.Choose(nil); node == nil {
		return whyNone
	}
	return ""
}

func (f *fleet) open(listed *listing) site {
	r := &remote{fleet: f, listing: listed, links: map[seatID]lobbyLink{}, report: cluster.Report{Strength: cluster.Strength{Phase: wire.Loading.String()}}}
	f.remotes[listed.Key] = r
	r.change()
	return r
}

func (f *fleet) settle() {
	changed := f.changed
	f.changed = nil
	for _, r := range changed {
		r.advance()
	}
}

func (f *fleet) see(s cluster.Sighting) {
	f.roster.See(s)
	if s.Afresh || s.Echo {
		f.echoed = time.Now()
	}
	if s.Node != nil {
		for key, scene := range s.Node.Scenes {
			if r := f.remotes[key]; r != nil && r.node == s.Node.ID {
				r.hear(scene)
			}
		}
	}
	if s.Echo {
		for _, r := range f.remotes {
			if r.placed && f.roster.Lost(r.heardAt) {
				r.abandon()
			}
		}
	}
}

// retry is called once a second, also while NATS is away.
func (f *fleet) retry() {
	for _, r := range f.remotes {
		if r.paused = false; r.taken < r.version || len(r.invites) > 0 {
			f.changed = append(f.changed, r)
		}
	}
}

var errStopping = errors.New("the server is stopping")

// save returns nil once an outcome's result is on the disk.
func (f *fleet) save(o *cluster.Outcome) error {
	stored, err := f.takeOutcome(o)
	if stored != nil {
		err = cmp.Or(<-stored, err)
	}
	return err
}

// takeOutcome may be given the same one any number of times, also of a scene from an earlier run.
func (f *fleet) takeOutcome(o *cluster.Outcome) (stored <-chan error, err error) {
	var result *wire.Result
	if len(o.Result) > 0 {
		message, _ := wire.Unmarshal(o.Result)
		if result, _ = message.(*wire.Result); result == nil {
			return nil, errors.New("the result makes no sense")
		}
		stored = f.server.storage.writer.Save(storedForm(o.Opening, o.Ended, result, o.PlayerIDs))
	}
	posted := f.post(func() {
		switch r := f.remotes[o.Key]; {
		case r == nil || r.node != o.Node:
		case result == nil:
			r.abandon()
		default:
			r.end(result)
		}
	})
	if !posted {
		err = errStopping
	}
	return stored, err
}
