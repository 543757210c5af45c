package battle

import (
	"cmp"
	"slices"

	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// senior returns the longest-standing member who can simulate, on a side or, with NoSide, on either.
func (b *Battle) senior(side wire.Side) *Member {
	for _, m := range b.members {
		if m.plays() && !m.away && (side == wire.NoSide || m.info.Side == side) {
			return m
		}
	}
	return nil
}

// Host returns who may write the battle data, or 0.
func (b *Battle) Host() wire.ClientID { return b.stage.Host }

// host is the longest-standing player. Once loading is over, one who can simulate goes first.
func (b *Battle) host() *Member {
	if senior := b.senior(wire.NoSide); senior != nil && b.stage.Phase != wire.Loading {
		return senior
	}
	return b.firstSeated(wire.NoSide)
}

// firstSeated is senior among players who may still be loading.
func (b *Battle) firstSeated(side wire.Side) *Member {
	for _, m := range b.members {
		if !m.away && !m.info.Spectator && (side == wire.NoSide || m.info.Side == side) {
			return m
		}
	}
	return nil
}

// seniorTicking is senior among those whose game has not stalled.
func (b *Battle) seniorTicking(side wire.Side) *Member {
	for _, m := range b.members {
		if m.plays() && !m.away && !m.info.Stalled && (side == wire.NoSide || m.info.Side == side) {
			return m
		}
	}
	return nil
}

// leader returns who owns a side's NPC parties.
func (b *Battle) leader(side wire.Side) *Member {
	if b.stage.Phase == wire.Loading && b.sides[side].awaitsLords { // whoever loads first must not field the lords that another has met
		if first := cmp.Or(b.firstSeated(side), b.firstSeated(wire.NoSide)); first != nil && !first.plays() {
			return nil
		}
	}
	return cmp.Or(b.seniorTicking(side), b.seniorTicking(wire.NoSide), b.senior(side), b.senior(wire.NoSide))
}

func (b *Battle) rightfulOwner(p *party) *Member {
	switch {
	case p.player == nil && p.owner != nil && p.owner.catchingUpAlone && p.owner.Viewing():
		return p.owner
	case p.player == nil:
		return b.leader(p.info.Side)
	case !p.player.away:
		return p.player
	case b.venue != Battlefield:
		return nil
	}
	return cmp.Or(b.seniorTicking(p.info.Side), b.senior(p.info.Side)) // never an enemy
}

func idOf(m *Member) wire.ClientID {
	if m == nil {
		return 0
	}
	return m.info.ID
}

// reassign follows any change in who is there.
func (b *Battle) reassign() {
	if b.result != nil {
		return
	}
	// In this order, no game takes an agent over on its way between a keeper and its party's new owner.
	b.settleLoans(true)
	for _, p := range b.parties {
		if owner := b.rightfulOwner(p); !p.info.Gone && owner != p.owner {
			if owner != nil {
				owner.refreshPicture(p)
			}
			p.owner, p.info.Owner = owner, idOf(owner)
			p.info.Tenure++
			b.announceParty(p)
		}
	}
	b.settleLoans(false)
	for _, a := range slices.Backward(b.living) {
		b.handOver(a)
	}
	for _, o := range b.inOrderOfAge {
		b.handObjectOver(o)
	}
	b.setStage(b.stage.Phase)
}

// refreshPicture keeps a member from taking a party over from an old picture.
func (m *Member) refreshPicture(p *party) {
	if m.ignored != 0 {
		for _, a := range m.battle.living {
			if a.party == p {
				m.miss(a)
			}
		}
	}
	m.catchUpNow()
}

// handOver gives an agent to its keeper, or else its party's owner. Its index stays as it is for everybody.
func (b *Battle) handOver(a *agent) {
	from, to := a.owner, cmp.Or(a.loan.keeper, a.party.owner)
	if from == to {
		return
	}
	if from != nil {
		from.lose(a)
		if from.Viewing() && from.knows(a) {
			from.startStreaming(a)
		}
		a.formerOwners = b.withFormerOwner(a.formerOwners, from)
	}
	a.owner = to
	a.handedOverAt = b.now
	a.restartStream()
	if to == nil {
		b.freeze(a)
		return
	}
	to.gain(a)
	to.stopStreaming(a)
	// The new owner carries on from where it showed the agent, which may be a prediction.
	a.spareRunM = b.rules.ShiftM + b.speedPerTick(a)*motion.HorizonTicks
	a.spareClimbM = a.spareRunM
}

type formerOwner struct {
	client wire.ClientID
	stay   int
	until  motion.Tick
	// steeredAt is when its last movement for an object came, or until.
	steeredAt motion.Tick
	// tookUp means that its game had begun to steer the object.
	tookUp bool
	// unheard means that none of the object's movement had come since the member got it, or came back.
	unheard bool
}

func (b *Battle) withFormerOwner(formers []formerOwner, m *Member) []formerOwner {
	formers = slices.DeleteFunc(formers, func(o formerOwner) bool { return o.client == m.info.ID })
	return append(formers, formerOwner{client: m.info.ID, stay: m.stay, until: b.now, steeredAt: b.now})
}

// mayRetrace reports whether an owner may put an agent back where it has lately been. One that is new to it begins from its own picture, which may be old.
// One that has had the agent before, on the same link, may still be hearing of each handover in turn, and begins each where it is told.
func (b *Battle) mayRetrace(a *agent, to motion.Point) bool {
	hadIt := func(former formerOwner) bool {
		return former.stay == a.owner.stay && b.now.Since(former.until) <= b.ticks(stalestPicture)
	}
	isFirstMove := !a.streamed && !a.wasOwnedBy(a.owner) && a.hasChangedHandsSince(motion.Later(a.accepted.Tick.Add(-clockLeadTicks), b.now.Add(-b.ticks(stalestPicture))))
	if !isFirstMove && !slices.ContainsFunc(a.formerOwners, hadIt) {
		return false
	}
	for past := range a.history.backward() {
		if b.mayBeShownAt(past.position, to) {
			return true
		}
	}
	return false
}

// mayBeShownAt reports whether a game that was sent one position may have taken it for another. It places a deck by its own picture.
func (b *Battle) mayBeShownAt(sent, shown motion.Point) bool {
	if deck := b.numbered[sent.Deck()]; deck != nil && shown.Deck() != sent.Deck() {
		return b.scenePoint(shown).Metres().Distance(deck.poseAt(b.now).Position) <= float64(deck.RadiusM)+b.rules.ShiftM
	}
	return sent.Metres().Distance(shown.Metres()) <= b.rules.ShiftM
}

func (a *agent) wasOwnedBy(m *Member) bool {
	_, lost := a.lostBy(m)
	return lost
}

func (a *agent) hasChangedHandsSince(tick motion.Tick) bool {
	return len(a.formerOwners) > 0 && a.handedOverAt.Since(tick) > 0
}

// lostBy returns when a member last lost the agent.
func (a *agent) lostBy(m *Member) (at motion.Tick, lost bool) {
	for _, former := range a.formerOwners {
		if former.client == m.info.ID {
			return former.until, true
		}
	}
	return 0, false
}
