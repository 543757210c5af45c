package console

import (
	"context"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/cmd/battlesync/internal/console/record"
	"github.com/battlesync/battlesync/netcode/wire"
)

// consentTimeout outlasts the time that the server gives an ally to answer.
const consentTimeout = 2 * answerTimeout

func lendingCommands() []command {
	const consent = " For your own men, it waits up to 30 s for the ally to accept-troops or decline-troops."
	return []command{
		{"lend PLAYER AGENT...", "Has an ally simulate some of your agents. They keep their indices and their party." + consent, needsScene(func(c *call, s *scene) (record.Fields, error) {
			to, agents := c.playerNamed(c.argument(0)), c.agents(s, c.arguments[1:])
			return c.awaitConsent(func(ctx context.Context) error { return s.Lend(ctx, to, agents...) })
		})},
		{"lend-party PLAYER [PARTY]", "Lends all of a lord's party and its later waves or, by default, all of your own but its first man." + consent, needsScene(func(c *call, s *scene) (record.Fields, error) {
			to, party := c.playerNamed(c.argument(0)), c.party(c.argument(1))
			return c.awaitConsent(func(ctx context.Context) error { return s.LendParty(ctx, to, party) })
		})},
		{"spread PARTY", "Has a lord's party that you own simulated evenly by the players of its side or, if it has none, by all.", needsScene(func(c *call, s *scene) (record.Fields, error) {
			party := c.party(c.argument(0))
			return c.then(func() error { return s.Spread(c.ctx, party) })
		})},
		{"take-back AGENT...", "Ends the loan of agents that you have lent or borrowed.", needsScene(func(c *call, s *scene) (record.Fields, error) {
			agents := c.agents(s, c.arguments)
			return c.then(func() error { return s.TakeBack(c.ctx, agents...) })
		})},
		{"take-back-party [PARTY]", "Ends the loan of a whole party, by default your own.", needsScene(func(c *call, s *scene) (record.Fields, error) {
			party := c.party(c.argument(0))
			return c.then(func() error { return s.TakeBackParty(c.ctx, party) })
		})},
		{"accept-troops [OFFER]", "Takes the agents that an ally offers, by default in the latest offer. An acquired event follows for each.", answerOffer((*client.Battle).AcceptTroops)},
		{"decline-troops [OFFER]", "Turns down an ally's offer of agents, by default the latest.", answerOffer((*client.Battle).DeclineTroops)},
		{"cannot-spawn AGENT...", "Says that your game cannot create these agents. Enemies are withdrawn, within limits, and lent agents go back. An unspawned event follows.",
			needsScene(func(c *call, s *scene) (record.Fields, error) {
				agents := c.agents(s, c.arguments)
				return c.then(func() error { return s.CannotSpawn(agents...) })
			})},
	}
}

func (c *call) agents(s *scene, texts []string) (indices []client.Index) {
	for _, text := range texts {
		indices = append(indices, c.agent(s, text).Index)
	}
	return indices
}

func (c *call) party(text string) client.PartyID {
	return idOf[client.PartyID](c, "the party", text, 0)
}

func (c *call) awaitConsent(ask func(context.Context) error) (record.Fields, error) {
	ctx, cancel := context.WithTimeout(c.life, consentTimeout)
	defer cancel()
	return c.then(func() error { return ask(ctx) })
}

func answerOffer(answer func(*client.Battle, client.TroopOffer) error) handler {
	return needsScene(func(c *call, s *scene) (_ record.Fields, err error) {
		asked := idOf[client.TroopOffer](c, "the offer", c.argument(0), 0)
		if c.err != nil {
			return nil, c.err
		}
		err = refuse(wire.ReasonLate, "no such offer of troops is open; troops_offered tells of one")
		s.betweenFrames(func() {
			for _, offer := range s.troopOffers {
				if offer == asked || asked == 0 && offer == s.troopOffers[len(s.troopOffers)-1] {
					asked, err = offer, answer(s.Battle, offer)
				}
			}
		})
		return record.Of("offer", asked), err
	})
}
