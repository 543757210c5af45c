package client

import (
	"errors"
	"math"
	"time"

	"github.com/battlesync/battlesync/netcode/wire"
)

// Action is something that an agent does with a weapon.
type Action struct {
	Agent Index
	Kind  ActionKind
	// Weapon is the slot.
	Weapon uint8
	// Variant is the game's own: which way the swing goes, or its animation.
	Variant uint16
}

// Claim numbers a hit. Its verdict, a Hurt or a Refused event, bears the same.
type Claim uint32

// Act shows the others an action of one of this client's agents, at the pose of its
// last Move. It only animates. An agent that has just died is ignored.
func (b *Battle) Act(action Action) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	m, err := b.moverOf(action.Agent)
	if m == nil {
		return err
	}
	return b.tell(&wire.Action{
		Agent: action.Agent, Kind: action.Kind, Weapon: action.Weapon, Variant: action.Variant,
		Tick: uint32(b.clock.moment(time.Now()).Tick), At: placementOf(&m.pose),
	})
}

// Hit claims that the attacker's latest Swing struck a victim, where it is shown at ViewTime.
// Change no health until the Hurt event comes, not even between this client's own agents.
func (b *Battle) Hit(attacker, victim Index, damage int) (Claim, error) {
	if damage < 0 {
		return 0, errors.New("damage cannot be negative")
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if _, err := b.moverOf(attacker); err != nil {
		return 0, err
	}
	now := time.Now()
	tick, seen := b.clock.moment(now).Tick, b.clock.moment(b.viewTime(now))
	b.lastClaim = max(b.lastClaim+1, 1)
	b.sender.SendHeader() // tells the server that an attacker at rest still is
	return b.lastClaim, b.tell(&wire.Hit{
		Claim: uint32(b.lastClaim), Attacker: attacker, Victim: victim, Damage: clampInt32(damage),
		Tick: uint32(tick), ViewLagTicks: uint8(min(max(math.Round(-seen.Since(tick)), 0), math.MaxUint8)),
	})
}
