package netcode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/battlesync/battlesync/netcode/internal/handshake"
)

// ErrSilent is the Err of a way on which nothing has come back.
var ErrSilent = handshake.ErrUnanswered

// Finding is how one way to a server has fared.
type Finding struct {
	Way     Way
	Address string
	// Err is nil if the server has answered there.
	Err      error
	IsChosen bool
}

// Survey probes every way until all have answered or ctx ends. It is for a route that has several.
func (r *Route) Survey(ctx context.Context) []Finding {
	count := func(more int) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.surveys += more
		r.rouse()
	}
	count(1)
	defer count(-1)
	for {
		select {
		case <-ctx.Done():
			return r.findings()
		case <-time.After(quickBeat):
		}
		if found := r.findings(); !slices.ContainsFunc(found, func(f Finding) bool { return f.Err != nil }) {
			return found
		}
	}
}

func (r *Route) findings() (found []Finding) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i, way := range r.ways {
		before := len(found)
		for _, c := range r.finder.candidates {
			if c.of == i {
				found = append(found, Finding{c.way, c.peer.String(), c.failure(), c == r.finder.chosen})
			}
		}
		if len(found) == before && isName(way) {
			kind := map[bool]Way{false: Direct, true: Relayed}[way.IsRelay]
			found = append(found, Finding{kind, way.String(), cmp.Or(r.lookUpErrs[i], errors.New("its name is still being looked up")), false})
		}
	}
	return found
}

func (c *candidate) failure() error {
	switch {
	case c.refusal != nil:
		return c.refusal
	case c.way == Relayed && c.verdict != nil:
		return c.verdict
	case c.answeredAt.IsZero():
		return ErrSilent
	}
	return nil
}

func (r *Route) explainSilence() string {
	var addresses, causes []string
	for _, f := range r.findings() {
		addresses = append(addresses, f.Address)
		if f.Err != nil && !errors.Is(f.Err, ErrSilent) {
			causes = append(causes, fmt.Sprintf("; %s: %v", f.Address, f.Err))
		}
	}
	return fmt.Sprintf("no answer from %s (is the server running, and its UDP port open?)%s", strings.Join(addresses, " or "), strings.Join(causes, ""))
}

// Echo sends one probe of a size by the present way, and reports whether it is answered before ctx ends.
func (r *Route) Echo(ctx context.Context, sizeBytes int) bool {
	chosen, replies := r.present.Load(), make(chan []byte, 1)
	if chosen == nil {
		return false
	}
	id := r.endpoint.dialler.Expect(replies)
	defer r.endpoint.dialler.Forget(id)
	r.endpoint.writer.Write(handshake.NewProbe(id, sizeBytes), chosen.peer)
	select {
	case <-replies:
		return true
	case <-ctx.Done():
		return false
	}
}
