package netcode

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/netcode/internal/handshake"
)

// lookUpEvery is for names, while no way works. A dynamic one may have moved.
const lookUpEvery = 4 * time.Second

// Route is the best of a join string's ways, as that changes. The connections that it dials follow it. It is safe for concurrent use.
type Route struct {
	endpoint *Endpoint
	ways     []keys.Way
	// only is valid if there is nothing to choose.
	only    netip.AddrPort
	present atomic.Pointer[candidate]
	wake    chan struct{}
	life    context.Context
	end     context.CancelFunc

	mu     sync.Mutex
	finder wayfinder
	// changed is closed, and replaced, when the way changes or is refused.
	changed             chan struct{}
	doubtedAt           time.Time
	shakingSince        []time.Time // of each handshake that is under way
	lookUpAt            time.Time
	lookUps, surveys    int
	lookUpErrs          []error // by way
	isRefusalLookedInto bool
}

// RouteTo starts finding the way. Known has the addresses of the first way, if the caller has looked those up.
// It ends with Close, or with the endpoint.
func (e *Endpoint) RouteTo(join keys.JoinString, known []netip.AddrPort) *Route {
	r := &Route{endpoint: e, ways: join.Ways(), wake: make(chan struct{}, 1), changed: make(chan struct{})}
	r.life, r.end = context.WithCancel(context.Background())
	r.finder = wayfinder{endpoint: e, replies: make(chan []byte, 64), fingerprint: join.Fingerprint, changedAt: time.Now()}
	r.lookUpErrs = make([]error, len(r.ways))
	if len(r.ways) == 1 && !isName(r.ways[0]) {
		addresses, _ := LookUp(r.life, r.ways[0])
		r.only = addresses[0]
		return r
	}
	r.finder.setAddresses(0, false, known)
	if len(r.ways) == 1 && len(known) > 0 {
		r.lookUpAt, r.isRefusalLookedInto = time.Now().Add(lookUpEvery), true
		if len(known) == 1 {
			r.finder.chosen = r.finder.candidates[0]
			r.present.Store(r.finder.chosen)
		}
	}
	e.workers.Go(r.run)
	return r
}

// Close leaves the connections on the way that they have.
func (r *Route) Close() { r.end() }

// Way returns the present one, or "" while there is none.
func (r *Route) Way() Way {
	if r.only.IsValid() {
		return Direct
	}
	if c := r.present.Load(); c != nil {
		return c.way
	}
	return ""
}

func (r *Route) rouse() {
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

func (r *Route) doubt(now time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.doubtedAt = now
	if r.finder.doubtSince.IsZero() {
		r.rouse()
	}
}

func (r *Route) run() {
	defer r.end()
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		var reply []byte
		select {
		case reply = <-r.finder.replies:
		case <-r.wake:
		case <-timer.C:
		case <-r.life.Done():
			r.mu.Lock()
			defer r.mu.Unlock()
			r.finder.remove(func(*candidate) bool { return true })
			return
		case <-r.endpoint.closed:
			return
		}
		if next := r.step(reply, time.Now()); !next.IsZero() {
			timer.Reset(time.Until(next))
		}
	}
}

func (r *Route) step(reply []byte, now time.Time) (next time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	f := &r.finder
	f.setDoubt(now.Sub(r.doubtedAt) < doubtLasts || len(r.shakingSince) > 0 && now.Sub(r.shakingSince[0]) > doubtAfter, now)
	if reply != nil {
		f.takeReply(reply, now)
	}
	isRefused := f.refusal() != nil
	if f.isSearching() && r.lookUps == 0 && (!now.Before(r.lookUpAt) || isRefused && !r.isRefusalLookedInto) {
		r.lookUpAt, r.isRefusalLookedInto = now.Add(lookUpEvery), isRefused
		r.lookUp()
	}
	if r.present.Swap(f.chosen) != f.chosen || r.finalRefusal() != nil {
		close(r.changed)
		r.changed = make(chan struct{})
	}
	if next = f.beat(now, r.surveys > 0); next.IsZero() && len(r.shakingSince) > 0 {
		return now.Add(quickBeat)
	}
	return next
}

// finalRefusal waits for the names to be looked up again, since an address that one has lost may now be another server's.
func (r *Route) finalRefusal() error {
	if !r.isRefusalLookedInto || r.lookUps > 0 {
		return nil
	}
	return r.finder.refusal()
}

// lookUp asks for all names at once, so that none holds up another way.
func (r *Route) lookUp() {
	for i, way := range r.ways {
		if !isName(way) {
			addresses, _ := LookUp(r.life, way)
			r.finder.setAddresses(i, way.IsRelay, addresses)
			continue
		}
		r.lookUps++
		r.endpoint.workers.Go(func() {
			addresses, err := LookUp(r.life, way)
			r.mu.Lock()
			defer r.mu.Unlock()
			if r.lookUps, r.lookUpErrs[i] = r.lookUps-1, err; err == nil && r.life.Err() == nil {
				r.finder.setAddresses(i, way.IsRelay, addresses)
			}
			r.rouse()
		})
	}
}

// Dial is Endpoint.Dial by the best way. Once it has succeeded, the route leads only to that server.
func (r *Route) Dial(ctx context.Context, hello func(*Conn) ([]byte, error)) (conn *Conn, reply []byte, err error) {
	r.mu.Lock()
	fingerprint := r.finder.fingerprint
	r.mu.Unlock()
	if r.only.IsValid() {
		conn, reply, err = r.endpoint.Dial(ctx, r.only, fingerprint, hello)
	} else {
		conn, reply, err = r.dialAny(ctx, fingerprint, hello)
	}
	if err == nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.finder.fingerprint, r.isRefusalLookedInto = conn.serverKey.Fingerprint(), false
	}
	return conn, reply, err
}

func (r *Route) dialAny(ctx context.Context, fingerprint string, hello func(*Conn) ([]byte, error)) (*Conn, []byte, error) {
	for {
		session, err := r.shakeHands(ctx, fingerprint)
		var conn *Conn
		var reply []byte
		if err == nil {
			conn, reply, err = r.endpoint.open(ctx, session, r, hello)
		}
		if err != nil && ctx.Err() != nil {
			return nil, nil, fmt.Errorf("%s: %w", r.explainSilence(), ctx.Err())
		}
		if !errors.Is(err, handshake.ErrUnanswered) {
			return conn, reply, err
		}
	}
}

// shakeHands gives up as unanswered when the way changes, since a cookie is good for only one.
func (r *Route) shakeHands(ctx context.Context, fingerprint string) (*handshake.Session, error) {
	began := time.Now()
	r.mu.Lock()
	chosen, changed, refusal := r.present.Load(), r.changed, r.finalRefusal()
	if refusal != nil {
		r.mu.Unlock()
		return nil, refusal
	}
	r.shakingSince = append(r.shakingSince, began)
	r.mu.Unlock()
	r.rouse()

	onThisWay, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		defer cancel()
		select {
		case <-changed:
		case <-onThisWay.Done():
		case <-r.life.Done():
		}
	}()
	var session *handshake.Session
	err := handshake.ErrUnanswered
	if chosen != nil {
		session, err = r.endpoint.dialler.ShakeHands(onThisWay, chosen.peer, fingerprint)
	} else {
		<-onThisWay.Done()
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	i := slices.Index(r.shakingSince, began)
	r.shakingSince = slices.Delete(r.shakingSince, i, i+1)
	switch {
	case err == nil:
		return session, nil
	case r.life.Err() != nil:
		return nil, net.ErrClosed
	case errors.Is(err, ErrWrongServer), errors.Is(err, ErrWrongVersion):
		r.finder.setDoubt(true, time.Now())
		r.finder.noteRefusal(chosen, err)
		r.present.Store(r.finder.chosen)
	case errors.Is(err, handshake.ErrUnanswered) && chosen != nil:
		r.doubtedAt = time.Now()
	case onThisWay.Err() == nil:
		return nil, err
	}
	return nil, handshake.ErrUnanswered
}
