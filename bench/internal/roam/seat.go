package roam

import (
	"bytes"
	"fmt"
	"time"

	"github.com/battlesync/battlesync/client"
)

// seat is one bot's stay in a scene.
type seat struct {
	*scene
	bot    *bot
	side   client.Side
	battle *client.Battle
	inbox  *inbox
	party  *party // nil for a spectator

	// known and indices are this client's own numbering of the soldiers.
	known   map[client.Index]*soldier
	indices map[*soldier]client.Index
	waves   map[client.Wave]*party
	heardAt map[*soldier]time.Time
	// claims are the hits that await a verdict; swings, all actions by variant.
	claims map[client.Claim]blow
	swings map[uint16]*dispatch
	// pickUps has the verdict on each claim to a drop: no reason if it won.
	pickUps map[client.DropID]client.Reason

	enteredAt, letterDue time.Time
	ended                *client.Ended
}

func newSeat(s *scene, b *bot, side client.Side, battle *client.Battle) *seat {
	return &seat{
		scene: s, bot: b, side: side, battle: battle, inbox: newInbox(b),
		known: map[client.Index]*soldier{}, indices: map[*soldier]client.Index{}, waves: map[client.Wave]*party{}, heardAt: map[*soldier]time.Time{},
		claims: map[client.Claim]blow{}, swings: map[uint16]*dispatch{}, pickUps: map[client.DropID]client.Reason{},
	}
}

func (st *seat) enter(gates, posts []client.Vec3) error {
	p, army := st.muster(st, st.side, gates, posts)
	st.party, st.waves[0], st.enteredAt = p, p, time.Now()
	for position, man := range p.soldiers {
		st.learn(client.Index(position), man)
	}
	return st.battle.Enter(army)
}

// vacate ends the stay for the bot, and closes its books.
func (st *seat) vacate() {
	st.bot.seat = nil
	st.inbox.close()
}

func (st *seat) learn(index client.Index, man *soldier) {
	st.known[index], st.indices[man] = man, index
}

func (st *seat) hero() *soldier { return st.party.soldiers[0] }

func (st *seat) frame(now time.Time) {
	for _, event := range st.bot.tampered(st.battle.Poll()) {
		st.handle(event)
	}
	if st.ended != nil || st.enteredAt.IsZero() {
		return
	}
	for _, man := range st.soldiers {
		if index, known := st.indices[man]; known && man.party.owner == st && man.stands() {
			st.sent(st.battle.Move(index, man.poseAt(now)))
		}
	}
	if st.talking {
		st.watch(now)
		st.talk(now)
	}
	if st.striking {
		st.strike(now)
	}
	st.battle.Flush(now)
}

// sent passes over a scene that has just ended, which its Ended event settles.
func (st *seat) sent(err error) {
	if err != nil && !st.ending {
		st.bot.sent(err)
	}
}

func (st *seat) handle(event client.Event) {
	switch e := event.(type) {
	case client.Fielded:
		st.onFielded(e)
	case client.Spawned:
		if int(e.Tag) >= len(st.soldiers) || st.known[e.Index] != nil {
			st.bot.desync("got soldier %d twice, or from another scene", e.Tag)
			return
		}
		st.learn(e.Index, st.soldiers[e.Tag])
	case client.Received:
		st.onReceived(e.Message)
	case client.Undelivered:
		st.outcome.Refusals[string(e.Reason)]++
	case client.Acted:
		st.inbox.receive(stream{kindAction, st.ownerOf(e.Agent)}, actionText(st.known[e.Agent], e.Variant))
	case client.Hurt:
		st.onHurt(e)
	case client.ItemDropped:
		st.onDropped(e)
	case client.PickedUp:
		st.onPickedUp(e)
	case client.Refused:
		st.onRefused(e)
	case client.Corrected:
		st.outcome.Corrections++
		st.noteRejection(client.Refused{Subject: client.OfMove, Agent: e.Agent, At: e.At, Reason: e.Reason, Value: e.Value, Limit: e.Limit})
	case client.CaughtUp:
		st.outcome.ActionsShed += e.ActionsShed
		st.inbox.excused[kindAction] += e.ActionsShed
		st.inbox.excused[kindHit] += e.HitsMerged
	case client.Interrupted:
		st.outcome.LinkBreaks++
	case client.Ended:
		st.ended = &e
	}
}

func (st *seat) onFielded(e client.Fielded) {
	p := st.waves[e.Wave]
	switch {
	case e.Reason != "":
		st.fail(fmt.Errorf("the server refused an army: %s", e.Reason))
	case len(e.Holes) > 0:
		st.fail(fmt.Errorf("the server refused %d agents: %s", len(e.Holes), e.Holes[0].Reason))
	case p != nil && p != st.party:
		p.id = e.Party
		for position, man := range p.soldiers {
			st.learn(e.First+client.Index(position), man)
		}
	}
}

// ownerOf returns 0 for an agent that the bot has not heard of.
func (st *seat) ownerOf(agent client.Index) client.ID {
	if man := st.known[agent]; man != nil {
		return man.party.owner.bot.id
	}
	return 0
}

// talk sends a numbered message that names two soldiers: by index, and in its text by tag.
func (st *seat) talk(now time.Time) {
	if st.party == nil || now.Before(st.letterDue) {
		return
	}
	st.letterDue = now.Add(st.about(sceneLetterInterval))
	agents := st.battle.Agents()
	named := []client.Index{st.indices[st.hero()]}
	if len(agents) > 0 {
		if index := agents[st.random.IntN(len(agents))].Index; st.known[index] != nil {
			named = append(named, index)
		}
	}
	st.bot.lettersSent++
	st.outcome.SceneMessages++
	text := fmt.Sprintf("order %d about %s", st.bot.lettersSent, st.namesOf(named))
	st.bot.post(kindMessage, text, st.inboxes(st)...)
	st.sent(st.battle.Send(client.Message{Channel: letterChannel, Payload: []byte(text), Agents: named}))
}

func (st *seat) onReceived(m client.Message) {
	st.inbox.receive(stream{kindMessage, m.From}, string(m.Payload))
	if names := st.namesOf(m.Agents); !bytes.HasSuffix(m.Payload, []byte(names)) {
		st.bot.desync("took %q to be about %s", m.Payload, names)
	}
}

func (st *seat) namesOf(agents []client.Index) string {
	var names []string
	for _, index := range agents {
		names = append(names, nameOf(st.known[index]))
	}
	return fmt.Sprint(names)
}

func nameOf(man *soldier) string {
	if man == nil {
		return "a stranger"
	}
	return fmt.Sprint("soldier ", man.tag)
}
