package client

import (
	"slices"
	"time"

	"github.com/battlesync/battlesync/netcode"
)

// longestFarewell bounds how long a goodbye waits for visuals.
const longestFarewell = 30 * time.Second

// farewell holds a goodbye back while NPC parties lack visuals that only this client has.
type farewell struct {
	// leaveBy is zero until the game leaves.
	leaveBy time.Time
	// npcVisualsInFlight is set from the sending of some until the server has all of the bulk stream.
	npcVisualsInFlight bool
}

func (b *Battle) startLeaving() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.endLife()
	b.releaseModMessages(time.Now(), true)
	b.leaveBy, b.quietUntil = time.Now().Add(longestFarewell), time.Time{}
	b.visualsDue = slices.DeleteFunc(b.visualsDue, func(index Index) bool { return !b.isNPC(b.agents[index]) })
	b.closeIfDue(time.Now())
	b.rouse()
}

func (b *Battle) isNPC(a *agent) bool { return a != nil && b.parties[a.Party].Player == 0 }

func (b *Battle) closeIfDue(now time.Time) {
	b.npcVisualsInFlight = b.npcVisualsInFlight && !b.conn.Delivered(netcode.Bulk)
	if b.leaveBy.IsZero() {
		return
	}
	if b.owesNPCVisuals() && now.Before(b.leaveBy) {
		b.conn.SetBurst(true)
	} else {
		b.conn.Close(nil)
	}
}

func (b *Battle) owesNPCVisuals() bool {
	if !b.live || b.ended || b.stage.Alone {
		return false
	}
	for _, wave := range b.waves {
		if !wave.answered && (wave.message.Lord != "" || wave.message.Party != 0) {
			return true
		}
	}
	return b.npcVisualsInFlight || slices.ContainsFunc(b.visualsDue, func(index Index) bool { return b.isNPC(b.agents[index]) })
}
