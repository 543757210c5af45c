package client

import (
	"errors"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/battlesync/battlesync/netcode/wire"
)

// Action is something that an agent does with a weapon.
type Action struct {
	Agent Index
	Kind  ActionKind
	// Weapon is the slot. A Swing with one that the agent does not have, such as NoWeapon, is a punch or a kick.
	Weapon uint8
	// Variant is the game's own: which way the swing goes, or its animation.
	Variant uint16
	// Object is a siege engine that the agent works in place of a Weapon, or 0.
	Object ObjectID
	// Origin and Velocity, in m/s, are how a Release's missile sets off. Without a Velocity, viewers have only the agent's look to go by.
	Origin, Velocity Vec3
}

// NoWeapon is the slot of a fist or a foot.
const NoWeapon = math.MaxUint8

// Shot numbers a missile.
type Shot uint32

// Claim numbers a hit. Its verdict, a Hurt or a Refused event, bears the same.
type Claim uint32

// Hit is a claim that health should change.
type Hit struct {
	Kind HitKind
	// Attacker is this client's agent: the horse in a Charge, the victim itself in a Fall.
	// A Missile or an Area hit needs its Shot instead, and harm from the Surroundings only its Victim.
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
	// WithWeapon means that a Melee or a Passive hit was made with the slot Weapon, and an Engine that it was made with that
	// object. With neither, it was made as the attacker's Swing of the last 3 s was or, failing that, with its strongest weapon.
	WithWeapon bool
	Weapon     uint8
	Engine     ObjectID
	Effect     Effect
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
// Move. A Release spends one of the agent's Ammo, and returns the Shot that its hits must name.
// An agent that has just died or changed hands is ignored.
func (b *Battle) Act(action Action) (Shot, error) {
	if !(&Pose{Position: action.Origin}).Valid() || !(&Pose{Position: action.Velocity}).Valid() {
		return 0, ErrBadPose
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	m, err := b.moverOf(action.Agent)
	if m == nil || b.stage.Alone && action.Kind != Release && action.Object == 0 { // nobody would see it, and no claim rests on it
		return 0, err
	}
	var shot Shot
	if action.Kind == Release {
		b.lastShot++
		shot = b.lastShot
		b.spendAmmo(m.agent, action.Weapon, action.Object)
	}
	if !b.live {
		b.voidShots = b.lastShot
		return shot, nil
	}
	b.sendRelocations()
	now := b.clock.moment(time.Now())
	pose := m.wholePose(now)
	message := &wire.Action{
		Agent: action.Agent, Kind: action.Kind, Weapon: action.Weapon, Variant: action.Variant, Object: action.Object,
		Tick: uint32(now.Tick), At: placementOf(&pose), Shot: uint32(shot),
	}
	if len(b.objects) > 0 { // the server needs it only for those
		message.ViewLagTicks = b.viewLagTicks()
	}
	if action.Kind == Release {
		message.Launch = launchOf(&action, b.shown(m.agent, pose).Position)
	}
	return shot, b.tell(message)
}

// Hit claims that a victim was struck where it is shown at ViewTime. A melee hit needs no Swing before it.
// Change no health until the Hurt event comes, not even between this client's own agents.
func (b *Battle) Hit(hit Hit) (Claim, error) {
	if hit.Damage < 0 || hit.Kind > Surroundings || hit.Shield >= wire.MaxWeapons || !(&Pose{Position: hit.Impact}).Valid() || !(&Pose{Position: hit.Effect.Direction}).Valid() {
		return 0, errors.New("the hit has a negative damage, or no such kind, slot, impact or direction")
	}
	if hit.Kind == Surroundings {
		hit.Attacker = hit.Victim
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	flies := hit.Kind.Flies()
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
		b.sendRelocations()
		b.noteStruck(&hit)
		b.claims[b.lastClaim] = hit.Attacker
		b.sender.SendHeader() // tells the server that an attacker at rest still is
		return b.lastClaim, b.tell(b.claimOf(&hit))
	}
	return b.lastClaim, nil
}

func (b *Battle) claimOf(hit *Hit) *wire.Hit {
	now := time.Now()
	claim := &wire.Hit{
		Claim: uint32(b.lastClaim), Kind: hit.Kind, Attacker: hit.Attacker, Shot: uint32(hit.Shot), Victim: hit.Victim, Object: hit.Object,
		Damage: clampInt32(hit.Damage), Wounds: hit.Wounds, Tick: b.now(), ViewLagTicks: b.viewLagTicks(), Engine: hit.Engine, Effect: hit.Effect.onWire(),
	}
	if hit.Blocked {
		claim.Shield = hit.Shield + 1
	}
	if hit.WithWeapon {
		claim.Weapon = min(hit.Weapon, wire.MaxWeapons) + 1
	}
	victim := b.announcedAgent(hit.Victim)
	// The game may go by its last Sample or by ViewTime, so the two must agree.
	if hit.Object == 0 && victim != nil && victim.sampledDeck != 0 && victim.sampledDeck == b.victimDeck(victim, victim.poseAt(b.clock.moment(b.viewTime(now)))) {
		claim.VictimDeck = victim.sampledDeck
	}
	switch m := b.movers[hit.Attacker]; {
	case hit.Kind == Area:
		claim.Impact = hit.Impact.Steps()
	case hit.Kind == Missile && hit.Object == 0 && victim != nil:
		claim.Impact = b.shown(victim, victim.poseAt(b.clock.moment(b.viewTime(now)))).Position.Steps()
	case m != nil && (hit.Kind.IsMelee() || hit.Kind == Charge) && b.posesAreFresh():
		claim.Impact = m.wholePose(b.clock.moment(now)).Position.Steps()
	}
	return claim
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
