package roam

import (
	"fmt"
	"time"

	"golang.org/x/time/rate"

	"github.com/battlesync/battlesync/client"
)

// bot is one player: a real client, and the game around it.
type bot struct {
	*lobby
	number int
	name   string
	client *client.Client
	id     client.ID
	inbox  *inbox
	seat   *seat // nil on the map

	// These are what its events have told it.
	tree      tree
	loot      map[client.DropID]client.Loot
	toldLobby client.Lobby
	encounter client.Encounter
	parting   client.EncounterEnded
	purse     goods

	// truePurse follows from what it agreed to and won.
	truePurse goods
	route     wander
	// The allowances keep it within the server's.
	stories, visits, awards    *rate.Limiter
	positionDue, modMessageDue time.Time
	modMessagesSent            int
	busy, outOfStep            bool
}

func newBot(l *lobby, number int) *bot {
	const mapRadiusM, mapMPerS = 500, 20
	b := &bot{
		lobby: l, number: number, name: fmt.Sprint("bot ", number+1), purse: startingPurse, truePurse: startingPurse,
		tree: tree{}, loot: map[client.DropID]client.Loot{}, route: newWander(l.random, mapRadiusM, mapMPerS),
		stories: storyAllowance.limiter(), visits: visitAllowance.limiter(), awards: awardAllowance.limiter(),
	}
	b.inbox, l.members = newInbox(b), append(l.members, b)
	return b
}

func (b *bot) character() []byte { return []byte("the hero of " + b.name) }

func (b *bot) town() client.Place {
	return client.Place{Location: fmt.Sprint("town", b.number+1), Name: placeName, Scene: placeScene}
}

func (b *bot) frame(now time.Time) {
	for _, event := range b.tampered(b.client.Poll()) {
		b.handle(event)
	}
	if b.playing {
		b.chatter(now)
	}
	if b.seat != nil {
		b.seat.frame(now)
	}
}

func (b *bot) tampered(events []client.Event) (changed []client.Event) {
	if b.config.tamper == nil {
		return events
	}
	for _, event := range events {
		changed = append(changed, b.config.tamper(b, event)...)
	}
	return changed
}

func (b *bot) handle(event client.Event) {
	switch e := event.(type) {
	case client.Received:
		b.onReceived(e.Message)
	case client.Undelivered:
		b.outcome.Refusals[string(e.Reason)]++
	case client.Awarded:
		b.inbox.receive(stream{kindAward, e.From}, awardText(e.To, e.Name, e.Note))
	case client.EntryChanged:
		b.tree[e.Path] = e.Entry
		if e.Gone {
			delete(b.tree, e.Path)
		}
	case client.LobbyChanged:
		b.toldLobby = e.Lobby
	case client.LootDropped, client.LootTaken, client.LootWon:
		b.onLoot(event)
	case client.EncounterChanged:
		b.encounter = e.Encounter
	case client.EncounterEnded:
		b.parting = e
		b.inbox.receive(stream{kind: kindParting}, string(e.Reason))
	case client.Approached:
		b.inbox.receive(stream{kindApproach, e.With}, string(e.Character))
	case client.TermsChanged:
		if !e.TheyAccepted {
			b.inbox.receive(stream{kindOffer, e.By}, termsText(e.Give, e.Get))
		}
	case client.Traded:
		b.onTraded(e)
	case client.Interrupted:
		b.outcome.LinkBreaks++
	case client.Disconnected:
		b.desync("disconnected: %v", e.Err)
	}
}
