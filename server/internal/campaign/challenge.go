package campaign

import (
	"maps"
	"slices"
	"time"

	"github.com/battlesync/battlesync/netcode/wire"
)

// challenge asks for a battle that both players want.
type challenge struct {
	request  wire.Request
	opponent *player
	location string
	expires  time.Time
}

func (c *Campaign) challenge(p *player, m *wire.Challenge) wire.Message {
	opponent, refusal := c.checkApproach(p, m.Opponent)
	if refusal != nil {
		return refusal
	}
	c.challenges[p.id] = &challenge{m.Request, opponent, m.Location, c.now.Add(challengeTimeout)}
	c.tell(opponent, &wire.Challenged{By: p.id, Name: p.name, Location: m.Location})
	return nil
}

func (c *Campaign) answerChallenge(p *player, m *wire.Answer) wire.Message {
	made, challenger := c.challenges[m.Challenger], c.players[m.Challenger]
	if made == nil || made.opponent != p {
		return no(wire.ReasonNoChallenge, "that challenge is no longer open")
	}
	delete(c.challenges, m.Challenger)
	if !m.Accept {
		c.answer(challenger, made.request, no(wire.ReasonDeclined, "the challenge was declined"))
		return done()
	}
	if refusal := c.checkCapacity(true); refusal != nil {
		c.answer(challenger, made.request, new(*refusal))
		return refusal
	}
	s := c.openBattle(p.lobby, wire.Meeting{Location: made.location}, nil)
	c.seat(challenger, made.request, s, wire.Attackers)
	c.seat(p, m.Request, s, wire.Defenders)
	return nil
}

// endChallenge refuses the challenge that a player has made.
func (c *Campaign) endChallenge(challenger *player, refusal *wire.Reply) {
	made := c.challenges[challenger.id]
	delete(c.challenges, challenger.id)
	c.answer(challenger, made.request, new(*refusal))
	c.tell(made.opponent, &wire.ChallengeEnded{By: challenger.id})
}

func (c *Campaign) endChallenges(refusal *wire.Reply, which func(wire.ClientID, *challenge) bool) {
	for _, id := range slices.Sorted(maps.Keys(c.challenges)) {
		if which(id, c.challenges[id]) {
			c.endChallenge(c.players[id], refusal)
		}
	}
}

// endChallengesOf refuses every challenge by or to a player.
func (c *Campaign) endChallengesOf(p *player, refusal *wire.Reply) {
	c.endChallenges(refusal, func(by wire.ClientID, made *challenge) bool { return by == p.id || made.opponent == p })
}

func (c *Campaign) expireChallenges() {
	c.endChallenges(no(wire.ReasonUnanswered, "the challenge was not answered"), func(_ wire.ClientID, made *challenge) bool { return !c.now.Before(made.expires) })
}
