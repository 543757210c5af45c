package roam

import (
	"fmt"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/netcode/wire"
)

const (
	swingInterval           = 700 * time.Millisecond
	weaponReachM            = 3
	leastDamage, mostDamage = 15, 60
)

// blow is a hit that a bot has claimed.
type blow struct {
	*dispatch
	victim *soldier
	damage int
}

func actionText(man *soldier, variant uint16) string {
	return fmt.Sprintf("swing %d of %s", variant, nameOf(man))
}

func hitText(attacker, victim *soldier, damage int) string {
	return fmt.Sprintf("%s on %s for %d", nameOf(attacker), nameOf(victim), damage)
}

// strike has each ready soldier swing, and hit a foe that is shown within reach. Heroes are spared for the ending.
func (st *seat) strike(now time.Time) {
	viewTime := st.game.ViewTime(now)
	for _, man := range st.soldiers {
		if man.party.owner != st || now.Before(man.readyAt) || !st.seesAlive(man) {
			continue
		}
		man.readyAt = now.Add(st.about(swingInterval))
		st.swing(man)
		for _, i := range st.random.Perm(len(st.soldiers)) {
			foe := st.soldiers[i]
			if foe.party.side == man.party.side || foe.isHero() {
				continue
			}
			if shown, alive := st.game.Sample(st.indices[foe], viewTime); alive && shown.Position.Distance(man.poseAt(now).Position) <= weaponReachM {
				st.hit(man, foe, leastDamage+st.random.IntN(mostDamage-leastDamage+1))
				break
			}
		}
	}
}

func (st *seat) seesAlive(man *soldier) bool {
	_, alive := st.game.Agent(st.indices[man])
	return alive
}

func (st *seat) swing(man *soldier) {
	st.lastVariant++
	swung := st.bot.post(kindAction, actionText(man, st.lastVariant), st.inboxes(st)...)
	_, err := st.game.Act(client.Action{Agent: st.indices[man], Kind: client.Swing, Variant: st.lastVariant})
	st.sent(err)
	// The client ignores the action if the news of a death came just before it.
	st.swings[st.lastVariant], swung.doubtful = swung, !st.seesAlive(man)
}

func (st *seat) hit(man, foe *soldier, damage int) {
	st.outcome.HitsSent++
	claimed := st.bot.post(kindHit, hitText(man, foe, damage), st.inboxes(nil)...)
	claim, err := st.game.Hit(client.Hit{Kind: client.Melee, Attacker: st.indices[man], Victim: st.indices[foe], Damage: damage})
	st.sent(err)
	st.claims[claim] = blow{claimed, foe, damage}
}

func (st *seat) onHurt(e client.Hurt) {
	st.inbox.receive(stream{kindHit, st.ownerOf(e.Attacker)}, hitText(st.game.Bodies[e.Attacker], st.game.Bodies[e.Victim], e.Damage))
	if claimed, mine := st.claims[e.Claim]; mine {
		delete(st.claims, e.Claim)
		if victim := claimed.victim; victim.health > 0 {
			victim.health = max(victim.health-claimed.damage, 0)
			if victim.health == 0 {
				st.outcome.Deaths++
			}
		}
	}
}

func (st *seat) onRefused(e client.Refused) {
	o := &st.outcome
	var refused *dispatch
	falseRejections := &o.Corrections // a move that observe mode let pass
	switch e.Subject {
	case client.OfHit:
		refused, falseRejections = st.claims[e.Claim].dispatch, &o.HitsRefused
		if !e.Observed {
			delete(st.claims, e.Claim)
		}
		if e.Reason == wire.ReasonLate {
			o.LateHits++
		}
	case client.OfAction:
		refused, falseRejections = st.swings[e.Variant], &o.ActionsRefused
	case client.OfPickUp, client.OfDrop:
		o.Refusals[string(e.Reason)]++
		if e.Subject == client.OfPickUp && !e.Observed {
			st.pickUps[e.Drop] = e.Reason
		}
		return
	}
	if refused != nil && e.Reason == wire.ReasonInterrupted {
		refused.doubtful = true
	} else if refused != nil && !e.Observed {
		refused.cancel()
	}
	if !e.Reason.Blameless() {
		*falseRejections++
		st.noteRejection(e)
	}
}

func (st *seat) noteRejection(e client.Refused) {
	if o := &st.outcome; len(o.Rejections) < maxListed {
		o.Rejections = append(o.Rejections, Rejection{e, nameOf(st.game.Bodies[e.Agent]) + " of " + st.bot.name, st.seconds(e.At)})
	}
}
