package simulation

import (
	"fmt"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/client"
)

// checkOwnership wants the server to take an agent's moves and blows from its owner alone, on
// every tick, and exactly that owner's game to simulate it when all is at rest.
func checkOwnership(h *history, fail failFunc) {
	claims := h.claims()
	for _, c := range h.chronicles {
		for i := 1; i < len(c.ticks); i++ {
			before := &c.ticks[i-1]
			if c.ticks[i].isResumed { // with older positions
				before = &c.ticks[i]
			}
			checkTickOwners(c, before, &c.ticks[i], claims, fail)
		}
	}
	for _, c := range h.checkpoints {
		for _, v := range c.scenes {
			for _, p := range v.puppets {
				owner := v.agents[p.name].Owner
				if p.ours != (owner == v.client) {
					fail("at %v, %v simulates %s: %t; its owner is client %d", c.at, v.diary, p.name, p.ours, owner)
				}
			}
			if v.place {
				continue
			}
			now := h.chronicles[v.scene].at(c.at)
			for i := range now.Agents {
				a, known := v.agents[now.Agents[i].Troop]
				if owner := now.partyOf(&now.Agents[i]).Owner; known && a.Owner != owner {
					fail("at %v, %v has client %d as the owner of %s, and the server %d", c.at, v.diary, a.Owner, a.Troop, owner)
				}
			}
		}
	}
}

func checkTickOwners(c *chronicle, before, now *tick, claims map[blow]claim, fail failFunc) {
	// An agent may change hands within a tick.
	ownedBy := func(id agentmap.ID, player int) bool {
		for _, t := range []*tick{before, now} {
			if a := t.figure(id); a != nil && t.member(t.partyOf(a).Owner).Name == fmt.Sprint("p", player) {
				return true
			}
		}
		return false
	}
	for _, a := range now.Agents {
		was := before.figure(a.ID)
		if flags := a.Sample.Flags; was != nil && !was.Mounted && !a.Mounted && flags != was.Sample.Flags && flags != 0 && !ownedBy(a.ID, signerOf(flags)) {
			fail("at %v, battle %d let p%d move %s, which it does not own", now.at, c.id, signerOf(flags), a.Troop)
		}
	}
	for _, s := range now.strikes {
		// An arrow lands whatever has become of its archer, and the fallen have no owner.
		if by := claims[c.blowOf(s)].by; by != nil && s.Kind != client.Missile && before.figure(s.Attacker) != nil && !ownedBy(s.Attacker, by.player) {
			fail("at %v, battle %d let %v strike with %s, which it does not own", now.at, c.id, by, c.names[s.Attacker])
		}
	}
	for _, p := range now.Parties {
		owner, player := now.member(p.Owner), now.member(p.Player)
		switch {
		case p.Gone || c.result != nil && now.at >= c.endedAt:
		case p.Owner != 0 && (owner.ID == 0 || owner.Presence == client.Away || owner.Spectator || p.Player != 0 && owner.Side != p.Side),
			p.Player != 0 && player.Presence != client.Away && p.Owner != p.Player:
			fail("at %v, battle %d has %+v with the owner %+v", now.at, c.id, p.Party, owner)
		}
	}
}
