package battle

import (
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
	// menFielded counts all that it has brought, and menUnspawned those withdrawn because an enemy's game could not create them.
	menFielded, menUnspawned int
	sharing                  sharing
	reserves                 *reserves // nil unless the server keeps them

	ready bool
	// deployBy is when its deployment is cut short or, once it is over, when it ended.
	deployBy motion.Tick
	// hasDeployed is false for a party that came straight into the fighting.
	hasDeployed bool
	// wasReady is false if its deployment ended before its owner had said so.
	wasReady bool

	troops     []*wire.TroopCount
	troopsByID map[string]*wire.TroopCount
	unfielded  uint32 // those that its owner did not bring, and its reserves when it left
	kills      uint32
	damage     int64
}

func (b *Battle) newParty(player *Member, name string, side wire.Side) *party {
	p := &party{
		info:   wire.Party{ID: wire.PartyID(len(b.parties) + 1), Side: side, Name: name, Deploying: b.venue == Battlefield && (player != nil || b.stage.Phase < wire.Fighting)},
		player: player, ready: player == nil, deployBy: b.now.Add(b.ticks(b.rules.DeployTime)),
		troopsByID: map[string]*wire.TroopCount{},
	}
	if player != nil {
		p.info.Player = player.info.ID
	}
	b.sides[side].awaitsLords = b.sides[side].awaitsLords && player != nil
	if old := b.reusableParty(); old != nil {
		p.info.ID, p.info.Tenure = old.info.ID, old.info.Tenure
		b.parties[p.info.ID-1] = p
		b.troopRows -= len(old.troops)
	} else {
		b.parties = append(b.parties, p)
	}
	return p
}

// reusableParty lets visitors come and go for ever, since a place keeps no party for a result.
func (b *Battle) reusableParty() *party {
	if i := slices.IndexFunc(b.parties, func(p *party) bool { return p.info.Gone }); i >= 0 && b.venue != Battlefield {
		return b.parties[i]
	}
	return nil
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

// commands reports whether a member may reinforce a party or pull it out. Looking after an ally's is not enough,
// nor is standing in for an enemy whose game has stalled.
func (m *Member) commands(p *party) bool {
	return p.player == m || p.player == nil && p.owner == m && (m.info.Side == p.info.Side || m.battle.senior(p.info.Side) == nil || p.info.Side == wire.NoSide)
}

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
		b.pullOut(p, why)
		if p.player == m {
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
	b.remove(b.agentsOf(p), wire.Withdrawn, why, nil)
	b.keepReserves(p, nil)
	p.unfielded, p.owner = p.unfielded+p.info.Reserves, nil
	p.info.Reserves, p.info.Owner, p.info.Gone = 0, 0, true
	b.announceParty(p)
}
