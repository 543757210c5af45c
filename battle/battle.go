// Package battle holds the rules of one battle: rosters, moves, combat and the result.
//
// It has no socket, goroutine, lock or clock. On each tick the driver calls Begin, feeds
// in what members sent, calls End, and takes each Member's messages and movement.
package battle

import (
	"errors"
	"slices"
	"time"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// ErrUnexpected means a message that a member may not send, or not yet.
var ErrUnexpected = errors.New("unexpected message")

// Battle is one battle.
type Battle struct {
	rules      Rules
	tickRateHz int
	// historyTicks covers the oldest claim and its rewind.
	historyTicks int
	now          motion.Tick

	members []*Member // longest-standing first
	ids     agentmap.Issuer
	agents  map[agentmap.ID]*agent // the living, and the lately removed
	living  []*agent               // by ID
	removed []*agent               // oldest first
	table   motion.Table
	upload  upload

	sides      [wire.Defenders + 1]side
	result     *wire.Result
	violations []Violation
}

// New returns a battle with no members.
func New(rules Rules, tickRateHz int, now motion.Tick) *Battle {
	b := &Battle{rules: rules, tickRateHz: tickRateHz, now: now, agents: map[agentmap.ID]*agent{}}
	b.historyTicks = b.ticks(historySpan + maxRewind)
	return b
}

// Begin starts a tick.
func (b *Battle) Begin(now motion.Tick) {
	b.now, b.violations = now, b.violations[:0]
	for len(b.removed) > 0 && now.Since(b.removed[0].removedAt) > b.ticks(historySpan) {
		delete(b.agents, b.removed[0].id)
		b.removed[0], b.removed = nil, b.removed[1:]
	}
}

// Handle applies a member's reliable message.
func (b *Battle) Handle(m *Member, message wire.Message) error {
	if b.result != nil {
		return nil
	}
	switch message := message.(type) {
	case *wire.Field:
		b.field(m, message)
		return nil
	case *wire.Retreat:
		b.retreat(m)
		return nil
	}
	if !m.entered {
		return ErrUnexpected
	}
	switch message := message.(type) {
	case *wire.Visuals:
		return b.storeVisuals(m, message)
	case *wire.Withdraw:
		b.withdraw(m, message.Agents)
	case *wire.Focus:
		m.focus = message
	case *wire.Action:
		b.act(m, message)
	case *wire.Hit:
		if message.Damage < 0 || message.Claim == 0 {
			return ErrUnexpected
		}
		b.hit(m, message)
	default:
		return ErrUnexpected
	}
	return nil
}

// End finishes a tick: it decides the battle if it is over, and ranks each viewer's movement.
func (b *Battle) End() {
	b.decide()
	b.shareFoci()
	for _, m := range b.members {
		if !m.entered {
			continue
		}
		var foci []motion.Point
		if point, ok := b.focusOf(m); ok {
			foci = []motion.Point{point}
		}
		m.movement.Rank(b.now, foci, b.lagTicksFor(m))
	}
}

// Seat adds a member, who counts as still to come until its roster arrives.
func (b *Battle) Seat(id wire.ClientID, name string, side wire.Side) *Member {
	m := &Member{
		battle:   b,
		info:     wire.Member{ID: id, Name: name, Side: side},
		movement: motion.NewSender(&b.table, b.tickRateHz, motion.Download),
	}
	m.Reintroduce()
	b.members = append(b.members, m)
	b.announce(m)
	return m
}

// Unseat withdraws a member's agents and forgets it. How is wire.Left or wire.Dropped.
func (b *Battle) Unseat(m *Member, how wire.Presence) {
	b.members = slices.DeleteFunc(b.members, func(other *Member) bool { return other == m })
	if b.result == nil {
		b.pullOut(m, wire.ReasonAbandoned)
		m.info.Presence = how
		b.announce(m)
	}
}

func (b *Battle) announce(m *Member) {
	for _, viewer := range b.members {
		viewer.send(m.card())
	}
}

func (b *Battle) ticks(span time.Duration) int {
	return int(span * time.Duration(b.tickRateHz) / time.Second)
}

func (b *Battle) perTick(perS float64) float64 { return perS / float64(b.tickRateHz) }

// bounded keeps a sender's time from running ahead of the server's.
func (b *Battle) bounded(tick motion.Tick) motion.Tick {
	if latest := b.now.Add(clockLeadTicks); tick.Since(latest) > 0 {
		return latest
	}
	return tick
}

// recent also keeps it within the history.
func (b *Battle) recent(tick uint32) motion.Tick {
	return motion.Later(b.now.Add(-b.ticks(historySpan)), b.bounded(motion.Tick(tick)))
}
