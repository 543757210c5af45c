package simulation

import (
	"slices"
	"time"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/netcode/wire"
)

// oldestClaim is how long a claim may be on its way, by docs/rules.md.
const oldestClaim = 10 * time.Second

// checkFairness wants nothing that an honest game does to be corrected or refused, unless what the games
// themselves did and heard gives the reason. It takes nothing from the server's records.
func checkFairness(h *history, fail failFunc) {
	records := h.sceneRecords()
	for _, d := range h.diaries {
		a := account{
			diary: d, record: records[d.scene], rules: h.script.config.Rules, broken: d.resumed,
			deeds: map[deed]tried{}, liberties: map[any]bool{}, handedAt: map[string]time.Duration{}, sentAt: map[client.Wave]time.Duration{},
			teleportedAt: map[string]time.Duration{},
		}
		for i, e := range d.entries {
			a.now, a.ahead = e.at, d.entries[i+1:]
			a.remember(e.what)
			a.judge(e.what, fail)
		}
	}
}

// account is a diary, read up to some entry.
type account struct {
	*diary
	record *record
	rules  *battle.Rules
	now    time.Duration
	ahead  []entry

	deeds  map[deed]tried
	sentAt map[client.Wave]time.Duration
	// liberties holds the teleported, forged, forgedTo and touched entries.
	liberties map[any]bool
	// handedAt is when the game last heard that it had gained or lost an agent.
	handedAt     map[string]time.Duration
	teleportedAt map[string]time.Duration
	// broken is set from an Interrupted, or a restart of the game, until a CaughtUp.
	broken   bool
	mendedAt time.Duration
	// deposedAt is when the game last heard that it no longer leads a side.
	deposedAt time.Duration
	// stalledAt is when it last heard that it counts as stalled.
	stalledAt time.Duration
	stage     client.Stage
}

func (a *account) remember(what any) {
	switch e := what.(type) {
	case tried:
		a.deeds[e.deed] = e
	case sentWave:
		a.sentAt[e.wave] = a.now
	case teleported:
		a.liberties[e], a.teleportedAt[e.name] = true, a.now
	case forged, forgedTo, touched:
		a.liberties[e] = true
	case client.ObjectChanged: // it may have been made anew since the game took it for its own
		if e.Owner != a.client {
			a.liberties[touched{e.ID}] = true
		}
	case client.Acquired:
		a.handedAt[a.names[e.Agent]] = a.now
	case client.Relinquished:
		a.handedAt[a.names[e.Agent]] = a.now
	case client.StageChanged:
		if a.stage.AttackersLeader == a.client && e.AttackersLeader != a.client || a.stage.DefendersLeader == a.client && e.DefendersLeader != a.client {
			a.deposedAt = a.now
		}
		a.stage = e.Stage
	case client.MemberChanged:
		if e.ID == a.client && e.Stalled {
			a.stalledAt = a.now
		}
	case client.Interrupted:
		a.broken = true
	case client.CaughtUp:
		if a.broken {
			a.broken, a.mendedAt = false, a.now
		}
	}
}

func (a *account) judge(what any, fail failFunc) {
	switch e := what.(type) {
	case client.Corrected:
		// A forged move counts if the agent has become the forger's on the way. Its game then jumps from there.
		jump, forgery := teleported{a.names[e.Agent]}, forgedTo{a.names[e.Agent], e.To.Position}
		switch {
		case a.liberties[jump]:
			delete(a.liberties, jump)
		case e.Value > teleportM/2 && a.teleportedAt[jump.name] > 0: // a handover can have one teleport corrected twice
		case a.liberties[forgery]:
			delete(a.liberties, forgery)
		default:
			fail("at %v, %v had an honest move of %s corrected as %s: %.2f, limit %.2f", a.now, a.diary, a.names[e.Agent], e.Reason, e.Value, e.Limit)
		}
	case client.Refused:
		t := a.deeds[deedOf(e)]
		if !a.deserves(e, t) {
			fail("at %v, %v had an honest %v of %s refused as %s: %.2f, limit %.2f; it began at %v, and was aimed at %q",
				a.now, a.diary, e.Subject, a.names[e.Agent], e.Reason, e.Value, e.Limit, t.beganAt, t.other.name)
		}
	case client.Fielded:
		if !a.deservesWave(e) {
			fail("at %v, %v had an honest wave refused: %+v", a.now, a.diary, e)
		}
	}
}

func deedOf(e client.Refused) deed {
	// At most one of these is set.
	return deed{e.Subject, e.Agent, uint32(e.Claim) + uint32(e.Variant) + e.Tag + uint32(e.Drop)}
}

func (a *account) deserves(e client.Refused, t tried) bool {
	if t.cheats {
		return true
	}
	switch r := a.record; e.Reason {
	case wire.ReasonInterrupted:
		return a.inBreak() || t.subject == client.OfHit && a.mendedAt > t.beganAt
	case wire.ReasonLate:
		return a.handedAt[t.agent.name] > t.beganAt || r.mayBeGone(t.agent, t.beganAt, a.now) || r.mayBeGone(t.other, t.beganAt, a.now) ||
			t.blocked && r.mayLackShield(t.other.name, a.now) || e.Subject == client.OfWork && r.raftSinkings.othersBy(0, a.now) > 0
	case wire.ReasonOutOfReach, wire.ReasonBadFlight: // the game's own teleport of one of the two overtook the claim
		return max(a.teleportedAt[t.agent.name], a.teleportedAt[t.other.name]) > t.beganAt
	case wire.ReasonPaused: // a pause does not wait for a game that has stalled
		return a.stalledAt > t.beganAt
	case wire.ReasonTooOld:
		return a.now-t.beganAt > oldestClaim
	case wire.ReasonDeploying:
		return t.agent.party.Deploying || t.other.party.Deploying
	case wire.ReasonFriendlyFire:
		return !a.rules.FriendlyFire && (t.agent.party.Side == t.other.party.Side || r.mayBeRidden(t.other.name, "", a.now))
	case wire.ReasonHorseTaken:
		return r.mayBeRidden(t.other.name, t.agent.name, a.now)
	case wire.ReasonTaken:
		if e.Subject == client.OfWork {
			return r.raftClaims.othersBy(a.client, a.now) > 0
		}
		return r.claimsTo(e.Drop, a.now) > 1
	case wire.ReasonNotOwner:
		if e.Subject == client.OfObject {
			return a.liberties[touched{e.Object}]
		}
		return e.Subject == client.OfMove && a.liberties[forged{a.names[e.Agent]}]
	}
	return false
}

// inBreak counts the refusals that come just ahead of an Interrupted.
func (a *account) inBreak() bool {
	for _, e := range a.ahead {
		switch e.what.(type) {
		case client.Refused:
		case client.Interrupted:
			return true
		default:
			return a.broken
		}
	}
	return a.broken
}

func (a *account) deservesWave(e client.Fielded) bool {
	switch e.Reason {
	case "":
		full := a.record.recruitsBy(a.now) > a.rules.MaxAgents
		return !slices.ContainsFunc(e.Holes, func(h client.Hole) bool { return h.Reason != wire.ReasonTooManyAgents || !full })
	case wire.ReasonRetreated:
		return a.record.retreats.by(a.client, a.now)
	case wire.ReasonLate: // a lord, from one who has lost the lead
		return a.broken || max(a.mendedAt, a.deposedAt) > a.sentAt[e.Wave]
	}
	return false
}
