package battle

import (
	"strings"

	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// startRectSlackM lets an agent stand on the line.
const startRectSlackM = 1

// Terms are the host's limits on one battle. They apply from when they are set.
type Terms struct {
	// UnitLimits has, by troop ID in lower case, how many may live at once on each side.
	UnitLimits map[string]int
	// StartRects has the least x and y and the greatest at which a team may deploy. The attackers are team 0, and the defenders 1.
	StartRects map[int][4]float64
}

// SetTerms replaces the terms.
func (b *Battle) SetTerms(terms Terms) { b.terms = terms }

// census counts a side's living agents of each limited troop.
func (b *Battle) census(side wire.Side) map[string]int {
	if len(b.terms.UnitLimits) == 0 {
		return nil
	}
	living := map[string]int{}
	for _, a := range b.living {
		if a.party.info.Side == side {
			living[strings.ToLower(a.declared.Troop)]++
		}
	}
	return living
}

// checkTerms counts the agent into the census, unless it is to be refused.
func (b *Battle) checkTerms(p *party, a *wire.Agent, census map[string]int) (f fault) {
	if p.info.Deploying {
		f = b.checkStartRect(p, a.At.Position)
	}
	troop := strings.ToLower(a.Troop)
	if limit, limited := b.terms.UnitLimits[troop]; limited && f.reason == "" {
		f = exceeds(wire.ReasonUnitLimit, float64(census[troop]+1), float64(limit))
		if f.reason == "" || b.rules.Mode == Observe {
			census[troop]++
		}
	}
	return f
}

// checkStartRect measures how far outside its side's rectangle a position is.
func (b *Battle) checkStartRect(p *party, position motion.Point) fault {
	rect, set := b.terms.StartRects[int(p.info.Side)-int(wire.Attackers)]
	if !set {
		return fault{}
	}
	at := b.scenePoint(position).Metres()
	return exceeds(wire.ReasonOutsideStart, max(rect[0]-at.X, rect[1]-at.Y, at.X-rect[2], at.Y-rect[3]), startRectSlackM)
}

// judgePlacement takes the verdict on a move. It lets a deployment's jumps pass, but not out of the start
// rectangle. An agent that a new rectangle has left outside may still walk.
func (b *Battle) judgePlacement(a *agent, to motion.Point, began motion.Tick, f fault) (verdict fault, jumps bool) {
	switch {
	case f.reason == wire.ReasonOutOfBounds || f.reason == wire.ReasonOffDeck:
		return f, false
	case f.reason == "":
		// A game that has stood still has had the time to walk any distance, but viewers must not show it walked at once.
		jumps = to.Metres().Distance(a.accepted.Position.Metres()) > b.rules.ShiftM+b.speedPerTick(a)*motion.HorizonTicks
		if a.party.info.Deploying && b.checkStartRect(a.party, a.accepted.Position).reason == "" {
			return b.checkStartRect(a.party, to), jumps
		}
		return f, jumps
	case !a.party.info.Deploying && (b.isTrusted(a.restored, a.owner) || b.mayReappear(a) || b.mayRetrace(a, to)):
		return fault{}, true
	case b.mayPlace(a.party, began):
		return b.checkStartRect(a.party, to), true
	}
	return f, false
}
