package simulation

import (
	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/client"
)

// healthLedger is a battle's health, worked out afresh from the declared armies and the verdicts.
type healthLedger struct {
	after map[blow]int
	// held has each health that each agent has had.
	held map[string]map[int]bool
}

// checkHealth wants each change on the server to come from a verdict, each verdict from one
// claim, and each health that a viewer hears of from the server.
func checkHealth(h *history, fail failFunc) {
	claims, ledgers := h.claims(), map[client.BattleID]healthLedger{}
	for id, c := range h.chronicles {
		ledgers[id] = auditHealth(h, c, claims, fail)
	}
	for _, d := range h.diaries {
		ledger, recorded := ledgers[d.scene]
		if !recorded {
			continue
		}
		own := map[client.Claim]blow{}
		for _, e := range d.entries {
			described := func(a client.Agent) {
				if !ledger.held[a.Troop][a.Health] {
					fail("at %v, %v has %s with %d health, which it never had", e.at, d, a.Troop, a.Health)
				}
			}
			switch what := e.what.(type) {
			case claimed:
				own[what.claim] = what.blow
			case client.Spawned:
				described(what.Agent)
			case reread:
				described(what.Agent)
			case client.Hurt:
				if health, given := ledger.after[d.blowOf(what)]; d.names[what.Attacker] != "" && (!given || !what.Blocked && health != what.Health) {
					fail("at %v, %v got %+v; the server gave that verdict: %t, leaving %d", e.at, d, what, given, health)
				}
			case client.Refused:
				if _, given := ledger.after[own[what.Claim]]; given && what.Subject == client.OfHit && what.Reason != "interrupted" {
					fail("at %v, %v had %+v refused as %s, and it counted", e.at, d, own[what.Claim], what.Reason)
				}
			}
		}
	}
}

func auditHealth(h *history, c *chronicle, claims map[blow]claim, fail failFunc) healthLedger {
	ledger, health := healthLedger{map[blow]int{}, map[string]map[int]bool{}}, map[string]int{}
	for name, s := range h.soldiers {
		health[name], ledger.held[name] = s.recruit.Health, map[int]bool{s.recruit.Health: true}
	}
	ids := map[string]agentmap.ID{}
	for i := range c.ticks {
		now := &c.ticks[i]
		if now.isResumed { // checkRestarts says how far it may be set back
			for id, name := range c.names {
				if a := now.figure(id); a != nil && ledger.held[name][int(a.Health)] {
					health[name] = int(a.Health)
				} else if _, isJustRemoved := now.Fates[id]; isJustRemoved {
					health[name] = max(health[name], 1)
				}
			}
		}
		for _, a := range now.Agents {
			if known, isKnown := ids[a.Troop]; isKnown && known != a.ID { // its wave was lost, and has been sent again
				health[a.Troop] = h.soldiers[a.Troop].recruit.Health
			}
			ids[a.Troop] = a.ID
		}
		for _, s := range now.strikes {
			b, victim := c.blowOf(s), c.names[s.Victim]
			if _, again := ledger.after[b]; again || claims[b].victim != victim {
				fail("at %v, battle %d let %+v hit %s; it was claimed for %q, and had counted before: %t", now.at, c.id, b, victim, claims[b].victim, again)
				continue
			}
			if s.Kind == client.Heal {
				health[victim] = min(health[victim]+b.damage, h.soldiers[victim].recruit.Health)
			} else if !s.OnShield {
				health[victim] = max(health[victim]-b.damage, 0)
			}
			ledger.after[b], ledger.held[victim][health[victim]] = health[victim], true
		}
		for _, a := range now.Agents {
			if int(a.Health) != health[a.Troop] || a.Health == 0 {
				fail("at %v, battle %d has %s alive with %d health; its verdicts leave %d", now.at, c.id, a.Troop, a.Health, health[a.Troop])
			}
		}
	}
	for name, fate := range c.fates {
		if felled := fate == client.Killed || fate == client.Wounded; felled != (health[name] == 0) {
			fail("battle %d removed %s as %v; its verdicts leave %d health", c.id, name, fate, health[name])
		}
	}
	return ledger
}
