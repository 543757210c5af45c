package client

import (
	"slices"
	"time"

	"github.com/battlesync/battlesync/netcode/wire"
)

// lobbyUser keeps the link's callbacks out of the Client's API.
type lobbyUser struct{ *Client }

func (c lobbyUser) onFrame(frame []byte, _ time.Time) bool { return c.campaignMap.receive(frame) }

func (c lobbyUser) onEnd(err error) {
	c.loseEncounter()
	c.push(Disconnected{err})
}

func (c lobbyUser) flush(now time.Time) (next time.Time) {
	mapDue := c.campaignMap.sample(now)
	c.feedTransfers()
	c.conn.Flush(now)
	if next = c.conn.NextFlush(now); !mapDue.IsZero() && mapDue.Before(next) {
		return mapDue
	}
	return next
}

func (c lobbyUser) onMessage(message wire.Message) {
	switch m := message.(type) {
	case *wire.Lobby:
		c.onLobby(*m)
	case *wire.Entry:
		c.onEntry(*m)
	case *wire.Encounter:
		c.encounter, c.isDialog = m.Info.ID, false
		c.push(EncounterChanged{m.Info})
	case *wire.EncounterEnded:
		c.encounter = 0
		c.push(EncounterEnded(*m))
	case *wire.Dialog:
		c.encounter, c.isDialog = m.ID, true
		c.push(Approached{dialogOf(m)})
	case *wire.Terms:
		c.push(TermsChanged{Terms{m.Offer, m.By, m.Give, m.Get, m.YouAccepted, m.TheyAccepted}})
	case *wire.Receipt:
		c.onReceipt(m)
	case *wire.Shared:
		c.onShared(m)
	case *wire.FileBlock:
		c.onFileBlock(m)
	case *wire.EndTransfer:
		c.onEndTransfer(m)
	case *wire.Pull:
		c.onPull(m)
	case *wire.Fetched:
		c.onFetched(m)
	case *wire.MapFull:
		c.push(MapFull{})
	case *wire.Loot:
		c.onLoot(*m)
	case *wire.LootTaken:
		c.onLootTaken(m.ID, m.By)
	case *wire.Award:
		c.push(Awarded{m.From, m.To, m.Name, m.Note})
	case *wire.ModMessage:
		c.count(m)
		if m.Unreliable || c.modMessages > c.staleModMessages {
			c.push(Received{*m})
		}
	case *wire.Undelivered:
		c.push(Undelivered(*m))
	case *wire.Summoned:
		// A player has one seat, so an earlier summons is void.
		c.queue.events = slices.DeleteFunc(c.queue.events, func(e Event) bool { _, earlier := e.(Summoned); return earlier })
		c.push(Summoned(*m))
	case *wire.Moved:
		for _, b := range c.battles {
			go b.onMoved(*m) // a battle's mutex comes before the client's
		}
	case *wire.Challenged:
		c.push(Challenged(*m))
	case *wire.ChallengeEnded:
		// One that the game has not seen yet just vanishes, which bounds them by the players.
		if !c.queue.retract(func(e Event) bool { challenge, ok := e.(Challenged); return ok && challenge.By == m.By }) {
			c.push(ChallengeEnded(*m))
		}
	}
}
