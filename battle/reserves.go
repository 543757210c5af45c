package battle

import (
	"cmp"
	"slices"
	"time"

	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

const (
	// largestBattle is the men of the game's largest battle size.
	largestBattle = 1000
	// A side is reinforced once it has room for one in wavesPerShare of its share.
	wavesPerShare = 10
	// musterPause is between an answer and the party's next call.
	musterPause = 2 * time.Second
	// maxReserveEntries are for all of a battle's parties together.
	maxReserveEntries = 4 * wire.MaxReserves
)

// reserves are the men that a party has still to bring, in the order of their coming.
type reserves struct {
	troops []wire.Reserve
	// The first so many have been called, of that owner, under a serial. It was told on the link toldIn.
	called     int
	calledOf   wire.ClientID
	serial     uint32
	toldIn     int
	nextCallAt motion.Tick
	isUnsaved  bool
}

type mustering struct {
	lastMuster     uint32
	reserveEntries int
}

// splitReserves returns the first men, and the rest.
func splitReserves(troops []wire.Reserve, men int) (first, rest []wire.Reserve) {
	for i, entry := range troops {
		if men < int(entry.Count) {
			first, rest = slices.Clone(troops[:i]), slices.Clone(troops[i:])
			if men > 0 {
				first = append(first, wire.Reserve{Troop: entry.Troop, Count: uint16(men), FirstTag: entry.FirstTag})
				rest[0].Count, rest[0].FirstTag = entry.Count-uint16(men), entry.FirstTag+uint32(men)
			}
			return first, rest
		}
		men -= int(entry.Count)
	}
	return slices.Clone(troops), nil
}

// hasRoomFor is false in a place, which keeps no reserves.
func (b *Battle) hasRoomFor(troops []wire.Reserve) bool {
	return len(troops) == 0 || b.venue == Battlefield && b.reserveEntries+len(troops) <= maxReserveEntries
}

// declareReserves is for a party that has yet to be announced.
func (b *Battle) declareReserves(p *party, count uint32, troops []wire.Reserve) {
	p.info.Reserves = count
	if len(troops) > 0 {
		p.reserves, p.info.Reserves = &reserves{nextCallAt: b.now}, uint32(wire.CountMen(troops))
		b.keepReserves(p, slices.DeleteFunc(slices.Clone(troops), func(entry wire.Reserve) bool { return entry.Count == 0 }))
	}
}

func (b *Battle) keepReserves(p *party, troops []wire.Reserve) {
	if r := p.reserves; r != nil {
		b.reserveEntries += len(troops) - len(r.troops)
		r.troops, r.called, r.isUnsaved = troops, min(r.called, wire.CountMen(troops)), true
	}
}

// fieldArmies makes the parties that the encounter has declared. Their men come by muster.
func (b *Battle) fieldArmies() {
	for _, army := range b.setup.Armies {
		if side := cmp.Or(army.Side, b.setup.LordsOn); side <= wire.Defenders && len(b.parties) < wire.MaxParties {
			b.declareReserves(b.newParty(nil, army.Lord, side), 0, army.Troops)
		}
	}
	if len(b.setup.Armies) > 0 {
		b.reassign()
	}
}

func (p *party) isMustering(m *Member, serial uint32) bool {
	r := p.reserves
	return r != nil && r.called > 0 && r.serial == serial && p.owner == m && r.calledOf == m.info.ID
}

func (p *party) checkMuster(m *Member, wave *wire.Field) wire.Reason {
	men := 0
	for i := range wave.Agents {
		if wave.Agents[i].Kind == wire.Foot {
			men++
		}
	}
	switch {
	case !p.isMustering(m, wave.Muster):
		return wire.ReasonLate
	case men > p.reserves.called:
		return wire.ReasonTooManyAgents
	}
	return ""
}

func (b *Battle) putMusterOff(p *party) {
	r := p.reserves
	r.called, r.nextCallAt, r.isUnsaved = 0, b.now.Add(b.ticks(musterPause)), true
}

// drawOnReserves follows a wave. Men who were crowded out are still to come. Others who were called and did not come, never will.
func (b *Battle) drawOnReserves(p *party, wave *wire.Field, fielded []*agent, crowdedOut []wire.Reserve) {
	r := p.reserves
	if r == nil {
		b.setReserves(p, max(wave.Reserves+uint32(len(crowdedOut)), wave.Reserves))
		return
	}
	if !p.isMustering(p.owner, wave.Muster) {
		return
	}
	absent := r.called - len(crowdedOut)
	for _, a := range fielded {
		if a.kind == wire.Foot {
			absent--
		}
	}
	p.unfielded += uint32(absent)
	called, rest := splitReserves(r.troops, r.called)
	b.tellOfUnmustered(p.owner, called, wave)
	b.putMusterOff(p)
	b.keepReserves(p, append(crowdedOut, rest...))
	b.setReserves(p, uint32(wire.CountMen(r.troops)))
}

// awaitsMuster reports whether men have been called who have yet to come, or would be if their owner were not behind.
func (b *Battle) awaitsMuster() bool {
	return slices.ContainsFunc(b.parties, func(p *party) bool {
		r := p.reserves
		return r != nil && (r.called > 0 || len(r.troops) > 0 && p.owner != nil && !p.owner.current())
	})
}

// sideStrength is in men.
type sideStrength struct {
	// total is all that the side has had or will have, and present those who are on the field or have been called.
	total, present int
	// waiting are those that can be called now.
	waiting int
}

func (b *Battle) canCall(p *party) bool {
	r := p.reserves
	return r != nil && len(r.troops) > 0 && r.called == 0 && p.owner != nil && p.owner.current() && b.now.Since(r.nextCallAt) >= 0
}

// callReserves divides the battle's size between the sides in proportion to their strength, and calls men up to each side's share.
func (b *Battle) callReserves() {
	if b.reserveEntries == 0 || b.stage.Phase == wire.Loading {
		return
	}
	var sides [len(b.sides)]sideStrength
	total, called := 0, 0
	for _, p := range b.parties {
		if p.info.Gone {
			continue
		}
		side := &sides[p.info.Side]
		b.repeatMuster(p)
		strength := p.menFielded + int(p.info.Reserves)
		if p.reserves == nil { // nobody vouches for such a number, and it must not squeeze the other side out
			strength = p.menFielded + min(int(p.info.Reserves), wire.MaxAgents)
		} else {
			side.present, called = side.present+p.reserves.called, called+p.reserves.called
		}
		side.total, side.present, total = side.total+strength, side.present+p.men, total+strength
		if b.canCall(p) {
			side.waiting += int(p.info.Reserves)
		}
	}
	size := min(cmp.Or(b.setup.BattleSize, largestBattle), b.rules.MaxAgents)
	for side, strength := range sides {
		if strength.waiting == 0 {
			continue
		}
		share := max(int(int64(size)*int64(strength.total)/int64(total)), 1)
		room := min(share-strength.present, strength.waiting)
		if room >= min(max(share/wavesPerShare, 1), strength.waiting) {
			called += b.callOn(wire.Side(side), min(room, b.rules.MaxAgents-len(b.living)-called), strength.waiting)
		}
	}
}

// callOn divides a side's room between its parties in proportion to their reserves, and returns how many it has called.
func (b *Battle) callOn(side wire.Side, room, waiting int) (called int) {
	for _, p := range b.parties {
		if p.info.Side != side || !b.canCall(p) || called >= room {
			continue
		}
		reserves := int(p.info.Reserves)
		men := min(max(int(int64(room-called)*int64(reserves)/int64(waiting)), 1), reserves)
		p.reserves.called, p.reserves.calledOf = men, 0
		called, waiting = called+men, waiting-reserves
		b.repeatMuster(p)
	}
	return called
}

// repeatMuster tells the owner of a call that it has not had on its present link. Another owner gets another serial, so that only one wave comes.
func (b *Battle) repeatMuster(p *party) {
	r, owner := p.reserves, p.owner
	if r == nil || r.called == 0 || owner == nil || !owner.current() || r.calledOf == owner.info.ID && r.toldIn == owner.stay {
		return
	}
	if r.calledOf != owner.info.ID {
		b.lastMuster++
		r.calledOf, r.serial, r.isUnsaved = owner.info.ID, b.lastMuster, true
	}
	r.toldIn = owner.stay
	troops, _ := splitReserves(r.troops, r.called)
	owner.send(&wire.Muster{Party: p.info.ID, Serial: r.serial, Troops: troops})
}
