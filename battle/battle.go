// Package battle holds the rules of one scene, a battle or a place: phases, time, rosters, ownership, moves, objects, combat and the result.
//
// It has no socket, goroutine, lock or clock. On each tick the driver calls Begin, feeds
// in what members sent, calls End, and for each Member takes its messages, calls RankStreams and sends its Streams.
package battle

import (
	"errors"
	"time"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/stance"
	"github.com/battlesync/battlesync/netcode/wire"
)

// errUnexpected means a message that a member may not send, or not yet.
var errUnexpected = errors.New("unexpected message")

// Battle is one battle.
type Battle struct {
	setup      Setup
	rules      Rules
	terms      Terms
	venue      Venue
	tickRateHz int
	now        motion.Tick

	members []*Member // longest-standing first
	stays   int
	stage   wire.Stage
	// phaseEnds is when the present phase is cut short, once somebody has entered.
	phaseEnds motion.Tick
	parties   []*party // by ID, from 1; none is ever taken out of a battle
	troopRows int
	ledger    ledger
	lending
	mustering
	scenery
	ground
	time battleTime

	ids       agentmap.Issuer
	agents    map[agentmap.ID]*agent // the living, and the lately removed
	living    []*agent               // by ID
	removed   []*agent               // oldest first
	looks     map[uint32]*look       // by checksum
	fates     fates
	table     motion.Table
	stances   stance.Table
	download  motion.Leg
	positions positionLog
	upload    upload
	// judged is the present message, and staleness is its.
	judged    wire.Message
	staleness Staleness

	relayedPerS float64
	relayed     bucket
	sides       [wire.Defenders + 1]side
	result      *wire.Result
	// actions and damages hold the messages of which there are most, so that those cost no allocation.
	actions    []wire.Action
	damages    []wire.Damage
	violations []Violation
	strikes    []Strike

	// unsaved is nil until Save is called.
	unsaved *unsaved

	// original is set for a Shadow, which reads whether the present message has passed there.
	original *Battle
	passed   bool
}

// Setup is what a battle needs to know of its server.
type Setup struct {
	Rules      Rules
	TickRateHz int
	// BudgetKbps of 0 has every sample sent.
	BudgetKbps int
	// Grace is how long a member may be away.
	Grace time.Duration
	Venue Venue
	// LordsOn is a side that is not beaten before its first NPC party has had time to come.
	LordsOn wire.Side
	// Armies are fielded when the deployment begins. BattleSize is the men that reserves may fill the field up to, or 0 for the most.
	Armies     []wire.LordsArmy `json:",omitempty"`
	BattleSize int              `json:",omitempty"`
}

// Venue is the kind of a scene. A place has no phases, no sides and no result.
type Venue uint8

// The venues.
const (
	Battlefield Venue = iota
	PeacefulPlace
	FightingPlace
)

// New returns a battle with no members.
func New(setup Setup, now motion.Tick) *Battle {
	b := &Battle{
		setup: setup, rules: setup.Rules, venue: setup.Venue, tickRateHz: setup.TickRateHz, now: now, relayedPerS: relayedPerKbit * float64(setup.BudgetKbps),
		looks: map[uint32]*look{}, agents: map[agentmap.ID]*agent{},
		scenery: scenery{objects: map[wire.ObjectID]*object{}, numbered: map[motion.ObjectNumber]*object{}, lastHealth: map[wire.ObjectID]wire.ObjectHealth{}},
		ground:  ground{onDecks: map[wire.DropID]standpoint{}},
		time:    battleTime{slowest: 1, fastest: 1, told: wire.TimeScale{Percent: wire.NormalPercent}, reckonedAt: now},
	}
	b.sides[setup.LordsOn].awaitsLords = setup.LordsOn != wire.NoSide
	if b.venue != Battlefield {
		b.stage.Phase, b.rules.FriendlyFire = wire.Fighting, true
	}
	b.download = motion.Download
	if setup.BudgetKbps == 0 {
		b.download, b.relayedPerS = motion.FullRate, relayedPerKbit*unbudgetedKbps
	}
	b.fates.keepTicks = b.ticks(setup.Grace + 2*historySpan)
	return b
}

// Begin starts a tick.
func (b *Battle) Begin(now motion.Tick) {
	b.now, b.violations, b.strikes = now, b.violations[:0], b.strikes[:0]
	b.recycleEvents()
	b.positions.forget(now.Add(-b.ticks(stalestPicture + maxRewind)))
	for len(b.removed) > 0 && now.Since(b.removed[0].removedAt) > b.ticks(historySpan) {
		b.fates.add(b.removed[0], now)
		delete(b.agents, b.removed[0].id)
		b.removed[0], b.removed = nil, b.removed[1:]
	}
	b.table.PrefetchDigests()
	b.forgetRemovedObjects()
	b.retryEarlyMoves()
}

// Handle applies a member's reliable message.
func (b *Battle) Handle(m *Member, message wire.Message) error {
	return b.HandleWith(m, message, askSender)
}

// HandleWith is Handle with the answer of StalenessFor, for a battle that is recorded or played again.
func (b *Battle) HandleWith(m *Member, message wire.Message, staleness Staleness) error {
	b.passed, b.judged, b.staleness = false, message, staleness
	if b.result != nil {
		return nil
	}
	if wave, isField := message.(*wire.Field); isField && !m.entered {
		return b.enter(m, wave)
	}
	if request, isResume := message.(*wire.Resume); isResume && m.entered && !m.linked {
		b.resume(m, request)
		return nil
	}
	if _, isFocus := message.(*wire.Focus); !m.Viewing() || m.info.Spectator && !isFocus {
		if request := wire.RequestOf(message); request != 0 {
			m.send(&wire.Reply{Request: request, Reason: wire.ReasonNotOwner, Detail: "you have no troops in this battle"})
		}
		return errUnexpected
	}
	switch message := message.(type) {
	case *wire.Field:
		return b.reinforce(m, message)
	case *wire.Visuals:
		return b.storeVisuals(m, message)
	case *wire.Withdraw:
		b.withdraw(m, message)
	case *wire.Retreat:
		b.retreat(m, message)
	case *wire.Lend:
		b.lend(m, message)
	case *wire.Consent:
		b.consent(m, message)
	case *wire.CannotSpawn:
		b.cannotSpawn(m, message)
	case *wire.Ready:
		m.party.ready = true
	case *wire.Focus:
		m.focus = message
	case *wire.Mount:
		b.mount(m, message)
	case *wire.Object:
		return b.putObject(m, message)
	case *wire.Work:
		b.work(m, message)
	case *wire.Equip:
		b.equip(m, message)
	case *wire.Relocate:
		b.relocate(m, message)
	case *wire.Pace:
		b.keepPace(m, message)
	case *wire.Drop:
		b.drop(m, message)
	case *wire.PickUp:
		b.pickUp(m, message)
	case *wire.Action:
		b.act(m, message)
	case *wire.Hit:
		if message.Damage < 0 || message.Claim == 0 || message.Kind > wire.Surroundings {
			return errUnexpected
		}
		b.hit(m, message)
	default:
		return errUnexpected
	}
	return nil
}

// SetMode applies to all that is judged from now on.
func (b *Battle) SetMode(mode Mode) { b.rules.Mode = mode }

// End finishes a tick: it decides the battle if it is over.
func (b *Battle) End() {
	b.finishCatchingUp()
	b.expireProposals()
	b.advancePhase()
	b.tendObjects()
	b.keepTime()
	b.decide()
	b.shareFoci()
	for _, m := range b.members {
		if m.Viewing() {
			m.reportShedding()
		}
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
