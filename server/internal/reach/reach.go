// Package reach opens the ways to a server from outside, and knows who can reach it.
package reach

import (
	"context"
	"encoding/json"
	"errors"
	"net/netip"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/battlesync/battlesync/internal/adapters"
	"github.com/battlesync/battlesync/internal/atomicfile"
	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/server/internal/loop"
	"github.com/battlesync/battlesync/server/internal/router"
)

const (
	memoFileName = "router.json"
	// addressesLifetime is how long the list of this machine's addresses is used before it is read again.
	addressesLifetime = 5 * time.Second
	removalPatience   = 3 * time.Second
)

// Config says which ways to open.
type Config struct {
	// Local is what the socket is bound to. IsSimulated means that it is on none of this machine's networks.
	Local       netip.AddrPort
	IsSimulated bool
	Internet    bool
	// Relay has no Host if there is none.
	Relay      keys.Way
	RelayToken string
	DataDir    string
	Log        zerolog.Logger
}

// memo is what one run leaves the next about the router.
type memo struct {
	// ExternalPort is asked for again, so that the join string stays good.
	ExternalPort uint16 `json:"external_port"`
	// These are set only after a crash or a restart.
	IsMapped     bool `json:"mapped"`
	IsSwitchedOn bool `json:"switched_on"`
}

// Reach is safe for concurrent use.
type Reach struct {
	config   Config
	switched chan struct{}

	mu sync.Mutex
	facts
	addressesAt time.Time
	memo        memo
}

func New(config Config) *Reach {
	r := &Reach{config: config, switched: make(chan struct{}, 1)}
	if data, err := os.ReadFile(filepath.Join(config.DataDir, memoFileName)); err == nil && config.DataDir != "" {
		_ = json.Unmarshal(data, &r.memo) // a damaged file says nothing
	}
	r.isAsked, r.relay, r.registration.Err = config.Internet || r.memo.IsSwitchedOn, config.Relay, errNotYet
	return r
}

// SetInternet has the router asked, or its mapping removed, until the server is stopped.
func (r *Reach) SetInternet(on bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if on != r.isAsked {
		r.isAsked, r.router, r.lastMapped = on, router.State{}, netip.AddrPort{}
		r.note(func(m *memo) { m.IsSwitchedOn = on })
		loop.Signal(r.switched)
	}
}

// note needs the mutex.
func (r *Reach) note(change func(*memo)) {
	before := r.memo
	if change(&r.memo); r.memo == before || r.config.DataDir == "" {
		return
	}
	data, _ := json.Marshal(r.memo) // plain fields
	if err := atomicfile.Write(filepath.Join(r.config.DataDir, memoFileName), data); err != nil {
		r.config.Log.Warn().Err(err).Msg("cannot note the router's port, so the join string may change at the next start")
	}
}

// Run keeps the ways open until ctx ends. It then removes the mapping, unless the server will be back.
func (r *Reach) Run(ctx context.Context, endpoint *netcode.Endpoint, willBeBack func() bool) {
	var registering sync.WaitGroup
	defer registering.Wait()
	if r.config.Relay.Host != "" {
		registering.Go(func() { endpoint.Register(ctx, r.config.Relay, r.config.RelayToken, r.takeRegistration) })
	}
	r.mu.Lock()
	mapping := &router.Mapping{Local: r.config.Local, ExternalPort: r.memo.ExternalPort}
	r.mu.Unlock()
	for ctx.Err() == nil {
		r.mu.Lock()
		isAsked, isWanted := r.isAsked, r.isAsked && r.current().needsRouter()
		r.mu.Unlock()
		if !isWanted {
			r.unmap(ctx, mapping)
		}
		r.untilSwitched(ctx, isAsked, isWanted, mapping)
	}
	if !willBeBack() {
		r.unmap(context.WithoutCancel(ctx), mapping)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.note(func(m *memo) { m.IsSwitchedOn = false })
	}
}

// untilSwitched also returns now and then if a router is asked for and not needed, since this machine's addresses may change.
func (r *Reach) untilSwitched(ctx context.Context, isAsked, isWanted bool, mapping *router.Mapping) {
	var keeping sync.WaitGroup
	defer keeping.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var lookAgain <-chan time.Time
	if isWanted {
		keeping.Go(func() { mapping.Keep(ctx, r.takeRouterState) })
	} else if isAsked {
		lookAgain = time.After(addressesLifetime)
	}
	select {
	case <-ctx.Done():
	case <-r.switched:
	case <-lookAgain:
	}
}

func (r *Reach) unmap(ctx context.Context, mapping *router.Mapping) {
	ctx, cancel := context.WithTimeout(ctx, removalPatience)
	defer cancel()
	r.mu.Lock()
	isLeftOver := r.memo.IsMapped && r.current().needsRouter()
	r.mu.Unlock()
	if err := mapping.Remove(ctx, isLeftOver); err != nil {
		r.config.Log.Warn().Err(err).Msg("the router has not removed the mapping; most let it lapse within ten minutes")
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.note(func(m *memo) { m.IsMapped = false })
}

func (r *Reach) takeRouterState(state router.State) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if port := state.External.Port(); port != 0 {
		r.note(func(m *memo) { m.ExternalPort, m.IsMapped = port, true })
	}
	before := r.router
	if !r.isAsked {
		return
	}
	r.router = state
	switch log := &r.config.Log; {
	case state.Outcome == before.Outcome && state.External == before.External:
	case state.Outcome != router.Mapped:
		log.Warn().Err(state.Err).Str("outcome", string(state.Outcome)).Msg("the router gives no way in")
	case r.lastMapped.IsValid() && r.lastMapped != state.External:
		log.Warn().Stringer("was", r.lastMapped).Stringer("address", state.External).Msg("the public address has changed, and with it the join string")
	default:
		log.Info().Stringer("address", state.External).Str("by", state.Protocol).Msg("the router has mapped the port")
	}
	if state.Outcome == router.Mapped {
		r.lastMapped = state.External
	}
}

var errNotYet = errors.New("the relay is being asked")

func (r *Reach) takeRegistration(now netcode.Registration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	before := r.registration
	r.registration = now
	if now.Err == nil && now.SeenAt != before.SeenAt {
		r.config.Log.Info().Stringer("relay", r.relay).Stringer("seen_at", now.SeenAt).Msg("registered at the relay")
	} else if now.Err != nil && (before.Err == nil || before.Err.Error() != now.Err.Error()) {
		r.config.Log.Warn().Stringer("relay", r.relay).Err(now.Err).Msg("not registered at the relay; trying on")
	}
}

// current needs the mutex.
func (r *Reach) current() *facts {
	if r.config.IsSimulated {
		r.addresses, r.isSimulated = []adapters.Reachable{{Address: r.config.Local}}, true
	} else if time.Since(r.addressesAt) >= addressesLifetime {
		r.addresses, r.addressesAt = adapters.ReachableAt(r.config.Local), time.Now()
	}
	return &r.facts
}

// Invitation takes a join string that has the fingerprint and any key.
func (r *Reach) Invitation(pin keys.JoinString) Invitation {
	r.mu.Lock()
	defer r.mu.Unlock()
	invitation := r.current().invitation(pin)
	invitation.LocalJoin = joinStringOf(pin, keys.WayTo(adapters.OwnAddress(r.config.Local)))
	return invitation
}

// OuterWays are the router's and the relay's, as far as there are any.
func (r *Reach) OuterWays() []keys.Way {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.outerWays()
}
