package troops

import (
	"errors"
	"math"
	"time"

	"github.com/battlesync/battlesync/client"
)

// fighter is a man who can hurt and be hurt, where this player sees him.
type fighter struct {
	client.Agent
	seen client.Sighting
}

// wayTo follows a foe onto his deck.
func wayTo(foe *fighter) Way {
	if foe.seen.Deck != 0 {
		return Way{foe.seen.OnDeck.Position, foe.seen.Deck, PaceMPerS}
	}
	return Way{foe.seen.Position, 0, PaceMPerS}
}

func (t *Troops) fight(viewTime time.Time, elapsedS float64) (err error) {
	fighters := t.fighters(viewTime)
	for _, man := range fighters {
		if _, walking := t.walks[man.Index]; walking || man.Owner != t.self || damage(man.Agent) == 0 {
			continue
		}
		var failure error
		switch foe, distanceM := nearestFoe(man, fighters); {
		case foe == nil:
		case distanceM > reachM:
			_, failure = t.advance(carrier(man.Agent), wayTo(foe), elapsedS, viewTime)
		case t.battleTimeS >= t.nextSwingS[man.Index]:
			t.nextSwingS[man.Index] = t.battleTimeS + swingEveryS
			_, failure = t.battle.Strike(client.Hit{Attacker: man.Index, Victim: foe.Index, Damage: damage(man.Agent)})
		}
		err = errors.Join(err, failure)
	}
	return err
}

func (t *Troops) fighters(viewTime time.Time) (fighters []*fighter) {
	if t.battle.Place() == "" && t.battle.Stage().Phase != client.Fighting {
		return nil
	}
	deployed := map[client.PartyID]bool{}
	for _, party := range t.battle.Parties() {
		deployed[party.ID] = !party.Deploying
	}
	for _, agent := range t.battle.Agents() {
		if seen, alive := t.battle.Sample(agent.Index, viewTime); alive && agent.Kind == client.Foot && deployed[agent.Party] {
			fighters = append(fighters, &fighter{agent, seen})
		}
	}
	return fighters
}

// nearestFoe takes every other party for a foe in a place, which has no sides.
func nearestFoe(man *fighter, fighters []*fighter) (foe *fighter, distanceM float64) {
	distanceM = math.Inf(1)
	for _, other := range fighters {
		if other.Side == man.Side && (man.Side != client.NoSide || other.Party == man.Party) {
			continue
		}
		if d := man.seen.Position.Distance(other.seen.Position); d < distanceM {
			foe, distanceM = other, d
		}
	}
	return foe, distanceM
}
