package battle

import (
	"cmp"
	"slices"

	"github.com/battlesync/battlesync/netcode/wire"
)

type side struct {
	// lastLoss is how the side last lost strength, and so why it is beaten if it is.
	lastLoss    wire.Reason
	awaitsLords bool
}

// Result returns the outcome, or nil while the battle goes on. It never changes. Telling
// the members is left to the driver, which must store it first.
func (b *Battle) Result() *wire.Result { return b.result }

// standing counts men only: loose horses hold no field.
func (p *party) standing() bool { return p.men > 0 || p.info.Reserves > 0 }

// decide runs once a tick, so the order of that tick's messages does not pick the winner.
func (b *Battle) decide() {
	if b.result != nil || b.venue != Battlefield {
		return
	}
	var standing [len(b.sides)]bool
	for side := range standing {
		standing[side] = b.sides[side].awaitsLords && b.stage.Phase < wire.Fighting
	}
	players := 0
	for _, m := range b.members {
		if m.info.Spectator {
			continue
		}
		players++
		// Before the fighting, a member with nobody yet may still field a wave or an NPC party.
		toCome := !m.entered || !m.party.info.Gone && b.stage.Phase < wire.Fighting
		standing[m.info.Side] = standing[m.info.Side] || toCome
	}
	for _, p := range b.parties {
		standing[p.info.Side] = standing[p.info.Side] || p.standing()
	}
	attackersLoss, defendersLoss := b.sides[wire.Attackers].lastLoss, b.sides[wire.Defenders].lastLoss
	switch {
	case players == 0 && standing[wire.Attackers] == standing[wire.Defenders]:
		b.result = &wire.Result{Reason: wire.ReasonAbandoned}
	case standing[wire.Attackers] && standing[wire.Defenders]:
		return
	case standing[wire.Attackers]:
		b.result = &wire.Result{Winner: wire.Attackers, Reason: defendersLoss}
	case standing[wire.Defenders]:
		b.result = &wire.Result{Winner: wire.Defenders, Reason: attackersLoss}
	default:
		b.result = &wire.Result{Reason: cmp.Or(attackersLoss, defendersLoss)}
	}
	b.result.Reason = cmp.Or(b.result.Reason, wire.ReasonDefeat)
	b.conclude()
}

// Abort ends a battle where it stands, unless it is over. The winner may be wire.NoSide.
func (b *Battle) Abort(winner wire.Side) {
	if b.result == nil {
		b.result = &wire.Result{Winner: winner, Reason: wire.ReasonAborted}
		b.conclude()
	}
}

func (b *Battle) conclude() {
	for _, p := range b.parties {
		p.reckon(b.result)
	}
	b.result.Objects, b.result.Agents = b.reckonObjects(), b.reckonAgents()
	for _, m := range b.members {
		m.SetBehind(false)
	}
}

func (p *party) reckon(result *wire.Result) {
	casualties := wire.Casualties{Party: p.info.ID, Side: p.info.Side, Player: p.info.Player, Name: p.info.Name, Reserves: max(p.info.Reserves+p.unfielded, p.info.Reserves)}
	for _, troop := range p.troops {
		casualties.Troops = append(casualties.Troops, *troop)
	}
	result.Parties = append(result.Parties, casualties)
	if p.player == nil {
		return
	}
	// A player who left and joined again has two parties.
	i := slices.IndexFunc(result.Players, func(s wire.Score) bool { return s.ID == p.info.Player })
	if i < 0 {
		i, result.Players = len(result.Players), append(result.Players, wire.Score{})
	}
	score := &result.Players[i]
	score.Member, score.Kills, score.Damage = *p.player.card(), score.Kills+p.kills, score.Damage+p.damage
	score.Stalled = false
}

func countCasualty(troop *wire.TroopCount, fate wire.Fate) {
	switch fate {
	case wire.Killed:
		troop.Killed++
	case wire.Wounded:
		troop.Wounded++
	case wire.Routed:
		troop.Routed++
	default:
		return
	}
	troop.Survivors--
}
