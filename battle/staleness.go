package battle

import (
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// A claim is judged against the picture that its sender had been sent. That is the one input
// of a verdict which comes from the transport, so a recording keeps it beside the claim.

// Staleness is how many ticks before the moment that it showed a member was last sure to have been sent something.
type Staleness struct {
	// Agent is that of the agent which a claim reaches for.
	Agent int
	// Objects is the greatest of the objects that the claim reaches for, or that carry either end.
	Objects int
}

// askSender stands for a Staleness that is looked up if it is needed.
var askSender = Staleness{Agent: -1}

// drawnTicks is how long a game may take from drawing a picture to claiming a blow in it.
const drawnTicks = 3

// UsualStaleness is taken where nothing is known of what was sent.
func (b *Battle) UsualStaleness() Staleness { return Staleness{Agent: b.ticks(maxRewind)} }

// claimed is what a message says that its sender saw.
type claimed struct {
	sight
	actor   *agent
	reached *agent
	objects [2]wire.ObjectID
}

// claimIn fails for a message that rests on no picture. Any of the agents and objects may be missing.
func (b *Battle) claimIn(m *Member, message wire.Message) (claimed, bool) {
	seen := func(at motion.Tick, lagTicks uint8) sight { return sight{member: m, at: at, lagTicks: int(lagTicks)} }
	switch claim := message.(type) {
	case *wire.Hit:
		s := seen(b.bounded(motion.Tick(claim.Tick)), claim.ViewLagTicks)
		s.victimDeck = shownDeck(claim.VictimDeck)
		return claimed{s, m.agentAt(claim.Attacker), m.agentAt(claim.Victim), [2]wire.ObjectID{claim.Object, claim.Engine}}, true
	case *wire.Mount:
		return claimed{sight: seen(b.recent(claim.Tick), claim.ViewLagTicks), actor: m.agentAt(claim.Rider), reached: m.agentAt(claim.Horse)}, true
	case *wire.Work:
		return claimed{sight: seen(b.recent(claim.Tick), claim.ViewLagTicks), actor: m.agentAt(claim.Agent), objects: [2]wire.ObjectID{claim.Object}}, true
	case *wire.Action:
		return claimed{sight: seen(b.recent(claim.Tick), claim.ViewLagTicks), actor: m.agentAt(claim.Agent), objects: [2]wire.ObjectID{claim.Object}}, true
	}
	return claimed{}, false
}

// StalenessFor returns that of a message. It fails for one that needs none.
func (b *Battle) StalenessFor(m *Member, message wire.Message) (Staleness, bool) {
	c, claims := b.claimIn(m, message)
	if !claims || !m.Viewing() {
		return Staleness{}, false
	}
	staleness := Staleness{b.UsualStaleness().Agent, b.lookUpObjectStaleness(&c)}
	if c.reached != nil {
		staleness.Agent = b.lookUpStaleness(c.reached, c.sight)
	}
	return staleness, staleness != b.UsualStaleness()
}

// sightOf is for a message that claimIn knows.
func (b *Battle) sightOf(m *Member, message wire.Message) sight {
	c, _ := b.claimIn(m, message)
	c.objectStaleness = b.staleness.Objects
	if b.staleness == askSender {
		c.objectStaleness = b.lookUpObjectStaleness(&c)
	}
	return c.sight
}

func (b *Battle) lookUpObjectStaleness(c *claimed) (greatest int) {
	if len(b.objects) == 0 || !c.member.Follows(wire.TopicMovement) {
		return 0
	}
	involved := [6]*object{b.objects[c.objects[0]], b.objects[c.objects[1]]}
	for i, a := range [...]*agent{c.actor, c.reached} {
		if a != nil { // he may have left his deck since the claim was made
			involved[2+2*i], involved[3+2*i] = b.numbered[a.position().Deck()], b.lastDeckOf(a)
		}
	}
	for _, o := range involved {
		if o != nil && b.mayNotHaveHeardOfRegaining(o, c.sight) {
			return b.ticks(stalestPicture)
		}
		if o != nil && !o.Removed && o.isStreamedTo(c.member) {
			greatest = max(greatest, b.heldFor(o.parts[motion.Translation].slot, c.sight))
			if turning := &o.parts[motion.Rotation]; !turning.accepted.Resting() {
				greatest = max(greatest, b.heldFor(turning.slot, c.sight))
			}
		}
	}
	return greatest
}

// mayNotHaveHeardOfRegaining is for a member who lost an object and got it back while its link was behind.
// Its game hears of each handover in turn, and puts the object where each says.
func (b *Battle) mayNotHaveHeardOfRegaining(o *object, s sight) bool {
	m := s.member
	regained := o.owner == m && o.spellOf(m) != nil && b.hasLatelyChangedHands(o)
	return regained && m.wasBehind && m.behindAt.Since(motion.Later(o.handedOverAt, s.at.Add(-b.ticks(maxRewind)))) >= 0
}

// heldFor returns the staleness of one slot of the movement stream.
func (b *Battle) heldFor(slot motion.Slot, s sight) int {
	seenAt, longest := b.seenAt(s), b.ticks(stalestPicture)
	sentAt, known := s.member.streams.Movement.HeldSince(slot, seenAt.Add(-drawnTicks), s.at.Add(-drawnTicks))
	if !known {
		return longest
	}
	return min(seenAt.Since(sentAt), longest)
}

func (b *Battle) stalenessOf(a *agent, s sight) int {
	if b.staleness != askSender {
		return b.staleness.Agent
	}
	return b.lookUpStaleness(a, s)
}

func (b *Battle) lookUpStaleness(a *agent, s sight) int {
	usual := b.UsualStaleness().Agent
	if !s.member.Follows(wire.TopicMovement) || !a.alive {
		return usual
	}
	body := a.bodyAt(b.seenAt(s))
	if !body.alive {
		return max(b.heldFor(a.slot, s), usual)
	}
	staleness := b.heldFor(body.slot, s)
	if body == a && a.horse != nil && a.hasChangedRideSince(s.at.Add(-b.ticks(stalestPicture))) { // he may still have been shown on his horse
		return max(staleness, usual)
	}
	return staleness
}
