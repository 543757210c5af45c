package campaign

import (
	"time"

	"github.com/battlesync/battlesync/netcode/wire"
)

// Handle applies a connected player's message. It fails for one that is not for the lobby.
func (c *Campaign) Handle(now time.Time, from wire.ClientID, message wire.Message) bool {
	c.now = now
	p := c.players[from]
	var answer wire.Message
	switch m := message.(type) {
	case *wire.ModMessage:
		c.sendModMessage(p, m)
		return true
	case *wire.Seen:
		c.seen(p, m.Serial)
		c.seenResult(p, m.Serial)
		return true
	case *wire.Fetch:
		c.fetch(p, m)
		return true
	case *wire.FileBlock:
		c.files.TakeBlock(from, m)
		return true
	case *wire.EndTransfer:
		c.files.End(from, m)
		return true
	case *wire.Leave: // always granted, or a player could be stuck
		answer = c.leave(p, m)
	case *wire.EndEncounter:
		answer = c.endOwnEncounter(p)
	default:
		handle := c.handlerOf(p, message)
		if handle == nil {
			return false
		}
		answer = no(wire.ReasonTooOften, "too many requests; wait a second")
		if p.spent.take(&anyRequest, now) {
			answer = handle()
		}
	}
	if reply, isReply := answer.(*wire.Reply); isStored(message) && (!isReply || reply.Reason == "") {
		c.answerOnceSaved(p, wire.RequestOf(message), answer)
	} else if answer != nil {
		c.answer(p, wire.RequestOf(message), answer)
	}
	return true
}

func (c *Campaign) answer(p *player, request wire.Request, answer wire.Message) {
	wire.SetRequest(answer, request)
	c.tell(p, answer)
}

// handlerOf returns what carries a request out. That returns its answer, or nil if the answer comes another way.
func (c *Campaign) handlerOf(p *player, message wire.Message) func() wire.Message {
	switch m := message.(type) {
	case *wire.Announce:
		return bind(c.announce, p, m)
	case *wire.Configure:
		return bind(c.configure, p, m)
	case *wire.ReportStatus:
		return bind(c.reportStatus, p, m)
	case *wire.ListReports:
		return bind(c.listReports, p, m)
	case *wire.ListPlayers:
		return bind(c.listPlayers, p, m)
	case *wire.Subscribe:
		return bind(c.subscribe, p, m)
	case *wire.ShowItems:
		return bind(c.showItems, p, m)
	case *wire.JoinGuild:
		return bind(c.joinGuild, p, m)
	case *wire.SetCharacter:
		return bind(c.setCharacter, p, m)
	case *wire.SetBlock:
		return bind(c.setBlock, p, m)
	case *wire.GetProfile:
		return bind(c.getProfile, p, m)

	case *wire.OpenEncounter:
		return bind(c.openEncounter, p, m)
	case *wire.JoinEncounter:
		return bind(c.joinEncounter, p, m)
	case *wire.StartBattle:
		return bind(c.startBattle, p, m)
	case *wire.Approach:
		return bind(c.approach, p, m)
	case *wire.Offer:
		return bind(c.offer, p, m)
	case *wire.AcceptOffer:
		return bind(c.acceptOffer, p, m)
	case *wire.Challenge:
		return bind(c.challenge, p, m)
	case *wire.Answer:
		return bind(c.answerChallenge, p, m)

	case *wire.Join:
		return bind(c.join, p, m)
	case *wire.Spectate:
		return bind(c.spectate, p, m)
	case *wire.Rejoin:
		return bind(c.rejoin, p, m)
	case *wire.Visit:
		return bind(c.visit, p, m)
	case *wire.ListPlaces:
		return bind(c.listPlaces, p, m)
	case *wire.SetWorld:
		return bind(c.setWorld, p, m)

	case *wire.DropLoot:
		return bind(c.dropLoot, p, m)
	case *wire.ClaimLoot:
		return bind(c.claimLoot, p, m)
	case *wire.Award:
		return bind(c.award, p, m)
	case *wire.GetResult:
		return bind(c.getResult, p, m)
	case *wire.Share:
		return bind(c.share, p, m)
	}
	return nil
}

func bind[M wire.Message](handle func(*player, M) wire.Message, p *player, message M) func() wire.Message {
	return func() wire.Message { return handle(p, message) }
}

// charge takes one from a player's allowance, or returns the refusal.
func (c *Campaign) charge(p *player, a *allowance) *wire.Reply {
	if p.spent.take(a, c.now) {
		return nil
	}
	return no(wire.ReasonTooOften, "you have done that too often; wait %v", a.interval)
}
