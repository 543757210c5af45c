package simulation

import (
	"slices"
	"time"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// checkCheats wants no cheater's hit to be shown to anybody, and no teleport to be accepted where docs/rules.md forbids it.
// Forged moves are the ownership checker's.
func checkCheats(h *history, fail failFunc) {
	counted := map[blow]bool{}
	for _, c := range h.chronicles {
		for b := range c.verdicts() {
			counted[b] = true
		}
		checkTeleports(c, fail)
	}
	for _, d := range h.diaries {
		for _, hurt := range all[client.Hurt](d.entries) {
			counted[d.blowOf(hurt)] = true
		}
	}
	for b, c := range h.claims() {
		// Of two hits, the second is honest if the first was refused.
		if c.cheat != "" && counted[b] && (c.cheat != secondHit || counted[blow{b.attacker, b.damage - 1}] && !mayBeTwoBlows(h, c)) {
			fail("at %v, %v got away with %+v: %s", c.at, c.by, b, c.cheat)
		}
	}
}

// mayBeTwoBlows reports whether the server cannot have told two hits of one frame from two blows:
// a tick of hurried time is long enough for both, and a player who is alone sends no swings.
func mayBeTwoBlows(h *history, c claim) bool {
	const newsLasts = 11 * time.Second
	if scene := h.chronicles[c.by.scene]; scene != nil {
		return slices.ContainsFunc(scene.ticks, func(t tick) bool {
			return (t.at-c.at).Abs() < newsLasts && (t.TimePercent > wire.NormalPercent || len(t.Members) < 2)
		})
	}
	alone, hurried := false, false // a place has no record but the game's
	for _, e := range c.by.entries {
		if (e.at-c.at).Abs() < newsLasts && (alone || hurried) {
			return true
		}
		switch news := e.what.(type) {
		case client.StageChanged:
			alone = news.Alone
		case client.TimeScaleChanged:
			hurried = news.Scale > 1
		}
	}
	return false
}

// checkTeleports spares an agent that has been in a scene with one member, or whose deployment may not be over for its owner.
// After a restart, each agent's first move is trusted.
func checkTeleports(c *chronicle, fail failFunc) {
	const placementLasts = 11 * time.Second
	var aloneAt time.Duration
	deployingAt, spared := map[client.PartyID]time.Duration{}, map[string]bool{}
	restoredAt := map[agentmap.ID]motion.Point{}
	for i := 1; i < len(c.ticks); i++ {
		before, now := &c.ticks[i-1], &c.ticks[i]
		if len(before.Members) < 2 || len(now.Members) < 2 {
			aloneAt = now.at
		}
		for _, a := range now.Agents {
			if now.partyOf(&a).Deploying || deployingAt[a.Party] == 0 { // a deployment may take less than a tick
				deployingAt[a.Party] = now.at
			}
			spared[a.Troop] = spared[a.Troop] || aloneAt != 0 && now.at-aloneAt < 2*time.Second
			was := before.figure(a.ID)
			if now.isResumed {
				restoredAt[a.ID] = a.Accepted
			}
			if at, isRestored := restoredAt[a.ID]; now.isResumed || isRestored && was != nil && was.Accepted == at {
				continue
			}
			if was == nil || spared[a.Troop] || was.Mounted || a.Mounted || now.at-deployingAt[a.Party] < placementLasts {
				continue
			}
			if was.Sample.Position.Metres().Distance(a.Sample.Position.Metres()) > teleportM/2 {
				fail("at %v, battle %d let %s teleport", now.at, c.id, a.Troop)
			}
		}
	}
}
