package client

import (
	"errors"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/battlesync/battlesync/netcode/motion"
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
	// Object is a siege engine that the agent works in place of a Weapon, or 0.
	Object ObjectID
}

// Shot numbers a missile.
type Shot uint32

// Claim numbers a hit. Its verdict, a Hurt or a Refused event, bears the same.
type Claim uint32

// Hit is a claim that health should change.
type Hit struct {
	Kind HitKind
	// Attacker is this client's agent: the horse in a Charge, the victim itself in a Fall.
	// A Missile or an Area hit needs its Shot instead.
	Attacker Index
	Shot     Shot
	Victim   Index
	// Object is what was hit in place of a Victim, or 0.
	Object ObjectID
	// Damage is what a Heal restores.
	Damage int
	// Blocked means that the victim's shield in the slot Shield took it.
	Blocked bool
	Shield  uint8
	// Wounds means that if the blow fells the victim, it is wounded and not killed.
	Wounds bool
	// Impact is where an Area hit's missile landed.
	Impact Vec3
}

type combat struct {
	lastClaim Claim
	claims    map[Claim]Index  // the attackers of those that await a verdict
	dropping  []Refused        // what to say of the drops that await theirs, oldest first, if the link breaks
	reaching  map[DropID]Index // likewise for pick-ups
	// Shots up to voidShots were released before or during the last break, and the server does not know them.
	lastShot, voidShots Shot
}

// Act shows the others an action of one of this client's agents, at the pose of its last
// Move. It only animates. A Release returns the Shot that its hits must name.
// An agent that has just died or changed hands is ignored.
func (b *Battle) Act(action Action) (Shot, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	m, err := b.moverOf(action.Agent)
	if m == nil || b.stage.Alone && action.Kind == Block {
		return 0, err
	}
	var shot Shot
	if action.Kind == Release {
		b.lastShot++
		shot = b.lastShot
	}
	if !b.live {
		b.voidShots = b.lastShot
		return shot, nil
	}
	now := b.clock.moment(time.Now())
	message := &wire.Action{
		Agent: action.Agent, Kind: action.Kind, Weapon: action.Weapon, Variant: action.Variant, Object: action.Object,
		Tick: uint32(now.Tick), At: placementOf(new(m.wholePose(now))), Shot: uint32(shot),
	}
	if action.Kind == Swing {
		m.heldSwing = nil
		if b.stage.Alone {
			m.heldSwing = message
			return 0, nil
		}
	}
	return shot, b.tell(message)
}

// Hit claims that a victim was struck where it is shown at ViewTime. A Melee hit follows the attacker's
// latest Swing. Change no health until the Hurt event comes, not even between this client's own agents.
func (b *Battle) Hit(hit Hit) (Claim, error) {
	if hit.Damage < 0 || hit.Kind > Heal || hit.Shield >= wire.MaxWeapons || !(&Pose{Position: hit.Impact}).Valid() {
		return 0, errors.New("the hit has a negative damage, or no such kind, slot or impact")
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	flies := hit.Kind == Missile || hit.Kind == Area
	if _, err := b.moverOf(hit.Attacker); err != nil && (!flies || b.checkPlaying() != nil) {
		return 0, err
	}
	b.lastClaim = max(b.lastClaim+1, 1)
	refused := Refused{Subject: OfHit, Agent: hit.Attacker, Claim: b.lastClaim, At: time.Now(), Reason: wire.ReasonInterrupted}
	switch {
	case b.ended:
	case flies && hit.Shot == 0: // Act ignored its release
		refused.Reason = wire.ReasonLate
		b.queue.push(refused)
	case !b.live || flies && hit.Shot <= b.voidShots:
		b.queue.push(refused)
	default:
		claim := &wire.Hit{
			Claim: uint32(b.lastClaim), Kind: hit.Kind, Attacker: hit.Attacker, Shot: uint32(hit.Shot), Victim: hit.Victim, Object: hit.Object,
			Damage: clampInt32(hit.Damage), Wounds: hit.Wounds, Tick: b.now(), ViewLagTicks: b.viewLagTicks(),
		}
		if hit.Blocked {
			claim.Shield = hit.Shield + 1
		}
		m := b.movers[hit.Attacker]
		if hit.Kind == Area {
			claim.Impact = hit.Impact.Steps()
		} else if m != nil && (hit.Kind == Melee || hit.Kind == Charge) && b.posesAreFresh() {
			claim.Impact = m.wholePose(b.clock.moment(time.Now())).Position.Steps()
		}
		if hit.Kind == Melee && m != nil && m.heldSwing != nil {
			_ = b.tell(m.heldSwing) // it has only numbers
			m.heldSwing = nil
		}
		b.claims[b.lastClaim] = hit.Attacker
		b.sender.SendHeader() // tells the server that an attacker at rest still is
		return b.lastClaim, b.tell(claim)
	}
	return b.lastClaim, nil
}

func (b *Battle) viewLagTicks() uint8 {
	now := time.Now()
	lag := -b.clock.moment(b.viewTime(now)).Since(b.clock.moment(now).Tick)
	return uint8(min(max(math.Round(lag), 0), math.MaxUint8))
}

// voidClaims answers the claims that a break has left open. None is sent again, so none can count twice.
func (b *Battle) voidClaims() {
	for _, claim := range slices.Sorted(maps.Keys(b.claims)) {
		b.queue.push(Refused{Subject: OfHit, Agent: b.claims[claim], Claim: claim, At: time.Now(), Reason: wire.ReasonInterrupted})
	}
	clear(b.claims)
	b.voidDrops()
	b.voidShots = b.lastShot
}

func (b *Battle) onAction(m *wire.Action) {
	pose := poseOf(m.At)
	if a := b.agents[m.Agent]; m.Unplaced && a != nil {
		shown := a.poseAt(motion.Moment{Tick: motion.Tick(m.Tick)})
		pose = Pose{Position: shown.Position, Yaw: shown.Yaw, Pitch: shown.Pitch}
	}
	b.queue.push(Acted{Action{m.Agent, m.Kind, m.Weapon, m.Variant, m.Object}, b.clock.timeOf(m.Tick), pose})
}

func (b *Battle) onDamage(m *wire.Damage) {
	delete(b.claims, Claim(m.Claim))
	event := Hurt{Kind: m.Kind, Attacker: m.Attacker, Victim: m.Victim, Object: m.Object, Damage: int(m.Damage), Health: int(m.Health), Claim: Claim(m.Claim)}
	if m.Shield != 0 {
		event.Blocked, event.Shield = true, m.Shield-1
	}
	switch a := b.agents[m.Victim]; {
	case m.Object != 0:
		if o, known := b.objects[m.Object]; known {
			o.Health = event.Health
			b.objects[m.Object] = o
		}
	case a == nil:
	case !event.Blocked:
		a.Health = event.Health
	case int(event.Shield) < len(a.Weapons):
		a.Weapons = slices.Clone(a.Weapons) // the game may hold the old ones
		a.Weapons[event.Shield].ShieldHealth = m.Health
	}
	b.queue.push(event)
}

func (b *Battle) onRefusal(m *wire.Refusal) {
	event := Refused{
		Subject: m.Subject, Agent: m.Agent, At: b.clock.timeOf(m.Tick),
		Reason: m.Reason, Value: m.Value, Limit: m.Limit, Observed: m.Observed,
	}
	switch m.Subject {
	case OfAction:
		event.Variant = uint16(m.Claim)
	case OfObject:
		event.Object = ObjectID(m.Claim)
	case OfDrop:
		event.Tag = m.Claim
		b.settleDrop()
	case OfPickUp:
		event.Drop = DropID(m.Claim)
		delete(b.reaching, event.Drop)
	case OfHit:
		event.Claim = Claim(m.Claim)
		if !m.Observed {
			delete(b.claims, event.Claim)
		}
	case OfMount:
		if !m.Observed {
			b.onMountRefused(m.Agent)
		}
	}
	b.queue.push(event)
}
