package battle

import (
	"cmp"
	"slices"

	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// party is one roster of agents on one side. All of it has the same owner.
type party struct {
	info   wire.Party
	player *Member // nil for an NPC lord's
	owner  *Member // nil while it stands still
	men    int     // living

	ready bool
	// deployBy is when its deployment is cut short or, once it is over, when it ended.
	deployBy motion.Tick
	// hasDeployed is false for a party that came straight into the fighting.
	hasDeployed bool
	// wasReady is false if its deployment ended before its owner had said so.
	wasReady bool

	troops     []*wire.TroopCount
	troopsByID map[string]*wire.TroopCount
	unfielded  uint32 // its reserves when it left
	kills      uint32
	damage     int64
}

func (b *Battle) newParty(player *Member, name string, side wire.Side) *party {
	p := &party{
		info:   wire.Party{ID: wire.PartyID(len(b.parties) + 1), Side: side, Name: name, Deploying: player != nil || b.stage.Phase < wire.Fighting},
		player: player, ready: player == nil, deployBy: b.now.Add(b.ticks(b.rules.DeployTime)),
		troopsByID: map[string]*wire.TroopCount{},
	}
	if player != nil {
		p.info.Player = player.info.ID
	}
	b.parties = append(b.parties, p)
	return p
}

// partyFor returns the party that a member's request names, or nil.
func (m *Member) partyFor(id wire.PartyID) *party {
	if id == 0 {
		return m.party
	}
	if parties := m.battle.parties; int(id) <= len(parties) {
		return parties[id-1]
	}
	return nil
}

// commands reports whether a member may reinforce a party or pull it out. Looking after an ally's is not enough.
func (m *Member) commands(p *party) bool { return p.player == m || p.player == nil && p.owner == m }

func (b *Battle) announceParty(p *party) {
	for _, viewer := range b.members {
		if viewer.entered {
			viewer.send(new(p.info))
		}
	}
}

func (b *Battle) setReserves(p *party, reserves uint32) {
	if reserves == p.info.Reserves {
		return
	}
	p.info.Reserves = reserves
	for _, viewer := range b.members {
		if viewer.current() {
			viewer.send(new(p.info))
		} else {
			viewer.missedReserves = true
		}
	}
}

// senior returns the longest-standing member who can simulate, on a side or, with NoSide, on either.
func (b *Battle) senior(side wire.Side) *Member {
	for _, m := range b.members {
		if m.entered && !m.away && (side == wire.NoSide || m.info.Side == side) {
			return m
		}
	}
	return nil
}

// leader returns who owns a side's NPC parties.
func (b *Battle) leader(side wire.Side) *Member { return cmp.Or(b.senior(side), b.senior(wire.NoSide)) }

func (b *Battle) rightfulOwner(p *party) *Member {
	switch {
	case p.player == nil:
		return b.leader(p.info.Side)
	case !p.player.away:
		return p.player
	}
	return b.senior(p.info.Side) // never an enemy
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
	for _, p := range b.parties {
		if owner := b.rightfulOwner(p); !p.info.Gone && owner != p.owner {
			if owner != nil {
				owner.catchUpNow() // it must not take over from an old picture
			}
			p.owner, p.info.Owner = owner, idOf(owner)
			p.info.Tenure++
			b.announceParty(p)
		}
	}
	for _, a := range slices.Backward(b.living) {
		b.handOver(a)
	}
	for _, o := range b.objects {
		b.noteOwner(o)
	}
	for _, side := range [...]wire.Side{wire.Attackers, wire.Defenders} {
		if leader := b.leader(side); leader != nil {
			leader.hasLed[side] = true
		}
	}
	b.setStage(b.stage.Phase)
}

// handOver gives an agent to its party's owner. Its index stays as it is for everybody.
func (b *Battle) handOver(a *agent) {
	from, to := a.owner, a.party.owner
	if from == to {
		return
	}
	if from != nil {
		from.lose(a)
		if from.Viewing() && from.knows(a) {
			from.movement.Add(a.slot, from.indexOf(a))
		}
		if !a.wasOwnedBy(from) {
			a.formerOwners = append(a.formerOwners, from.info.ID)
		}
	}
	a.owner = to
	a.restartStream()
	if to == nil {
		b.freeze(a)
		return
	}
	to.gain(a)
	to.movement.Drop(to.indexOf(a))
	// The new owner carries on from where it showed the agent, which may be a prediction.
	a.spareRunM = b.rules.ShiftM + b.speedPerTick(a)*motion.HorizonTicks
	a.spareClimbM = a.spareRunM
}

func (a *agent) wasOwnedBy(m *Member) bool { return slices.Contains(a.formerOwners, m.info.ID) }

func (b *Battle) retreat(m *Member, request *wire.Retreat) {
	switch p := m.partyFor(request.Party); {
	case p == nil:
		b.refuse(m, fault{reason: wire.ReasonNoSuchParty}.of(wire.OfRoster, 0, b.now))
	case p.info.Gone:
	case !m.commands(p):
		b.refuse(m, fault{reason: p.refusalToCommand()}.of(wire.OfRoster, 0, b.now))
	default:
		why, presence := wire.ReasonRetreat, wire.Retreated
		if request.Surrender {
			why, presence = wire.ReasonSurrender, wire.Surrendered
		}
		if b.pullOut(p, why); p.player == m {
			m.info.Presence = presence
			b.broadcast(m.card())
		}
	}
}

// refusalToCommand is blameless for an NPC party that has changed hands, since the sender may not know yet.
func (p *party) refusalToCommand() wire.Reason {
	if p.player == nil && p.info.Tenure > 1 {
		return wire.ReasonLate
	}
	return wire.ReasonNotOwner
}

func (b *Battle) pullOut(p *party, why wire.Reason) {
	if p.info.Gone {
		return
	}
	if p.standing() {
		b.sides[p.info.Side].lastLoss = why
	}
	b.remove(slices.DeleteFunc(slices.Clone(b.living), func(a *agent) bool { return a.party != p }), wire.Withdrawn, why)
	p.unfielded, p.owner = p.info.Reserves, nil
	p.info.Reserves, p.info.Owner, p.info.Gone = 0, 0, true
	b.announceParty(p)
}
