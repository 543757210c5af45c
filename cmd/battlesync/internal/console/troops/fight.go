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
	at client.Vec3
}

func (t *Troops) fight(now, viewTime time.Time, stepM float64) (err error) {
	fighters := t.fighters(viewTime)
	for _, man := range fighters {
		if _, walking := t.walks[man.Index]; walking || man.Owner != t.self || Damage(man.Agent) == 0 {
			continue
		}
		var failure error
		switch foe, distanceM := nearestFoe(man, fighters); {
		case foe == nil:
		case distanceM > reachM:
			_, failure = t.advance(carrier(man.Agent), foe.at, stepM, viewTime)
		case now.Sub(t.swungAt[man.Index]) >= swingEvery:
			t.swungAt[man.Index] = now
			_, failure = t.battle.Strike(client.Hit{Attacker: man.Index, Victim: foe.Index, Damage: Damage(man.Agent)})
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
			fighters = append(fighters, &fighter{agent, seen.Position})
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
		if d := man.at.Distance(other.at); d < distanceM {
			foe, distanceM = other, d
		}
	}
	return foe, distanceM
}
