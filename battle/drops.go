package battle

import (
	"cmp"
	"slices"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

const (
	// pickUpReachM is enough from the saddle. A weapon may fall dropReachM from the agent that had it.
	pickUpReachM, dropReachM = 4, 10
	dropsPerS, dropBurst     = 30, 512
	// keptPickUps are told again after a break, so that the winner of one still hears of it.
	keptPickUps = 256
)

// ground is what lies about in a scene.
type ground struct {
	lying    []wire.Drop // by ID
	lastDrop wire.DropID
	pickUps  []pickUp // the latest
	// onDecks has where on its deck each drop lies that fell on one.
	onDecks map[wire.DropID]standpoint
}

// pickUp is by nobody if the drop has only made room for another.
type pickUp struct {
	wire.PickUp
	TakerID agentmap.ID
}

// drop's rules hold in both modes. Without Equipping, only the host may make a weapon out of nothing.
func (b *Battle) drop(m *Member, request *wire.Drop) {
	var from *agent
	f := b.checkBounds(request.Position)
	switch {
	case request.Slot > 0:
		var owned fault
		from, owned = m.ownedAgent(request.Agent)
		f = cmp.Or(f, owned)
		if from != nil && (int(request.Slot) > len(from.declared.Weapons) || from.declared.Weapons[request.Slot-1] == wire.Weapon{}) {
			f.reason = wire.ReasonNoWeapon
		}
	case request.Weapon != wire.Weapon{} && m != b.host() && !b.rules.Equipping:
		f.reason = wire.ReasonNotHost
	default:
		f = cmp.Or(f, exceeds(wire.ReasonMalformed, float64(request.Weapon.ShieldHealth), float64(b.rules.MaxHealth)))
	}
	if f.reason == "" && !m.drops.take(1+float64(len(request.Data))/128, b.now, b.perTick(dropsPerS), dropBurst) {
		f = fault{reason: wire.ReasonTooOften, limit: dropsPerS}
	}
	if f.reason != "" {
		refusal := f.of(wire.OfDrop, request.Agent, b.now)
		refusal.Claim = request.Tag
		b.refuse(m, refusal)
		return
	}
	if len(b.lying) == wire.MaxDrops {
		b.takeDrop(0, pickUp{PickUp: wire.PickUp{ID: b.lying[0].ID}})
	}
	b.lastDrop++
	dropped := *request
	dropped.ID, dropped.By, dropped.Slot, dropped.Agent = b.lastDrop, m.info.ID, 0, 0
	if from != nil {
		dropped.Weapon = b.rearm(from, request.Slot-1, wire.Weapon{})
		if at := b.standpointOf(from, b.now); !b.unwatched(m) && b.sceneAt(at.position, b.now).Distance(motion.Point(dropped.Position).Metres()) > dropReachM+at.slackM {
			dropped.Position = b.scenePoint(from.position())
		}
	}
	b.noteDeck(&dropped, from)
	b.lying = append(b.lying, dropped)
	b.noteDrop(dropped.ID)
	for _, viewer := range b.members {
		if shown := dropped; viewer.Viewing() {
			if from != nil {
				shown.Slot, shown.Agent = request.Slot, viewer.indexOf(from)
			}
			viewer.catchUpOnDeck(dropped.Position)
			viewer.send(&shown)
		}
	}
}

// noteDeck has a drop travel with the deck of the agent who dropped it, or else with any that is under it.
func (b *Battle) noteDeck(dropped *wire.Drop, from *agent) {
	position := motion.Point(dropped.Position).Metres()
	var deck *object
	if from != nil {
		deck = b.numbered[from.position().Deck()]
	} else {
		deck = b.deckUnder(position)
	}
	if deck != nil {
		onDeck := motion.OnDeck(deck.Number, deck.poseAt(b.now).ToLocal(position))
		b.onDecks[dropped.ID] = standpoint{onDeck, b.carriedM(onDeck, b.now.Add(-b.ticks(maxRewind)), b.now)}
		if from != nil && onDeck.Steps().Deck() == deck.Number { // only then is it sure to lie there
			dropped.Position = onDeck.Steps()
		}
	}
}

// showLying tells viewers where a drop is now.
func (b *Battle) showLying(dropped wire.Drop) {
	for _, viewer := range b.members {
		if viewer.Viewing() {
			viewer.send(&dropped)
		}
	}
}

func (b *Battle) findDrop(id wire.DropID) (i int, lying bool) {
	return slices.BinarySearchFunc(b.lying, id, func(d wire.Drop, id wire.DropID) int { return cmp.Compare(d.ID, id) })
}

// pickUp gives a drop to the first claim that is in order.
func (b *Battle) pickUp(m *Member, claim *wire.PickUp) {
	at := b.recent(claim.Tick)
	refusal := func(f fault) wire.Refusal {
		r := f.of(wire.OfPickUp, claim.Agent, at)
		r.Claim = uint32(claim.ID)
		return r
	}
	i, lying := b.findDrop(claim.ID)
	a, f := m.ownedAgent(claim.Agent)
	switch {
	case a == nil:
	case !a.alive:
		f.reason = wire.ReasonLate
	case !lying:
		f.reason = wire.ReasonTaken
	default:
		f = exceeds(wire.ReasonMalformed, float64(claim.Slot), wire.MaxWeapons-1)
	}
	if f.reason != "" {
		b.refuse(m, refusal(f))
		return
	}
	dropped := b.lying[i]
	if !b.unwatched(m) && !b.hasYetToReappear(a.bodyAt(at)) && (!m.wasAlone || at.Since(m.aloneUntil) > 0) {
		f = b.checkPickUpReach(a, &dropped, at)
	}
	if !b.passes(m, refusal(f)) {
		return
	}
	if dropped.Weapon != (wire.Weapon{}) {
		b.rearm(a, claim.Slot, dropped.Weapon)
	}
	b.takeDrop(i, pickUp{wire.PickUp{ID: claim.ID, By: m.info.ID, Slot: claim.Slot}, a.id})
}

// checkPickUpReach gives leeway between a deck and anywhere else, since the claim does not say where its sender showed the deck.
func (b *Battle) checkPickUpReach(a *agent, dropped *wire.Drop, at motion.Tick) fault {
	from := b.standpointOf(a, at)
	from.slackM += b.heldUpSlackM(from.position, at)
	check := func(to standpoint) fault {
		if from.position.Steps().Deck() != to.position.Steps().Deck() {
			to.slackM += leewayM
		}
		return exceeds(wire.ReasonOutOfReach, b.sceneAt(from.position, at).Distance(b.sceneAt(to.position, at)), pickUpReachM+from.slackM+to.slackM)
	}
	f := check(standpoint{position: motion.Point(dropped.Position).Metres()})
	if on, carried := b.onDecks[dropped.ID]; carried && f.reason != "" {
		return check(on)
	}
	return f
}

func (b *Battle) takeDrop(i int, taken pickUp) {
	delete(b.onDecks, b.lying[i].ID)
	b.noteDrop(b.lying[i].ID)
	b.lying = slices.Delete(b.lying, i, i+1)
	if taken.By != 0 {
		b.pickUps = append(b.pickUps[max(len(b.pickUps)+1-keptPickUps, 0):], taken)
		if u := b.unsaved; u != nil {
			u.pending.PickUps = append(u.pending.PickUps, taken)
		}
	}
	for _, viewer := range b.members {
		if viewer.Viewing() {
			viewer.showPickUp(taken)
		}
	}
}

func (m *Member) showPickUp(taken pickUp) {
	if taken.By != 0 {
		taken.Agent = m.view.Index(taken.TakerID)
	}
	m.send(&taken.PickUp)
}
