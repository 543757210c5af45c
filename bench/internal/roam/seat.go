package roam

import (
	"bytes"
	"fmt"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/standin"
)

// seat is one bot's stay in a scene.
type seat struct {
	*scene
	bot   *bot
	side  client.Side
	game  *standin.Game[*soldier]
	inbox *inbox
	party *party // nil for a spectator

	// indices are this client's own numbering of the soldiers.
	indices map[*soldier]client.Index
	heardAt map[*soldier]time.Time
	// claims are the hits that await a verdict; swings, all actions by variant.
	claims map[client.Claim]blow
	swings map[uint16]*dispatch
	// pickUps has the verdict on each claim to a drop: no reason if it won.
	pickUps map[client.DropID]client.Reason

	enteredAt, modMessageDue time.Time
}

func newSeat(s *scene, b *bot, side client.Side, battle *client.Battle) *seat {
	st := &seat{
		scene: s, bot: b, side: side, inbox: newInbox(b),
		indices: map[*soldier]client.Index{}, heardAt: map[*soldier]time.Time{},
		claims: map[client.Claim]blow{}, swings: map[uint16]*dispatch{}, pickUps: map[client.DropID]client.Reason{},
	}
	st.game = standin.New[*soldier](battle, st)
	return st
}

func (st *seat) enter(gates, posts []client.Vec3) error {
	p, army := st.muster(st, st.side, gates, posts)
	st.party, st.enteredAt = p, time.Now()
	for position, man := range p.soldiers {
		st.learn(client.Index(position), man)
	}
	return st.game.Enter(army, p.soldiers)
}

// vacate ends the stay for the bot, and closes its books.
func (st *seat) vacate() {
	st.bot.seat = nil
	st.inbox.close()
}

func (st *seat) learn(index client.Index, man *soldier) {
	st.game.Bodies[index], st.indices[man] = man, index
}

func (st *seat) hero() *soldier { return st.party.soldiers[0] }

func (st *seat) frame(now time.Time) {
	for _, event := range st.bot.tampered(st.game.Poll()) {
		st.game.Hear(event)
	}
	if !st.enteredAt.IsZero() {
		st.game.Play(now)
	}
}

func (st *seat) Play(now time.Time) {
	for _, man := range st.soldiers {
		if index, known := st.indices[man]; known && man.party.owner == st && man.stands() {
			st.sent(st.game.Move(index, man.poseAt(now)))
		}
	}
	if st.talking {
		st.watch(now)
		st.talk(now)
	}
	if st.striking {
		st.strike(now)
	}
}

// sent passes over a scene that has just ended, which its Ended event settles.
func (st *seat) sent(err error) {
	if err != nil && !st.ending {
		st.bot.sent(err)
	}
}

func (st *seat) Hear(event client.Event) {
	switch e := event.(type) {
	case client.Fielded:
		st.onFielded(e)
	case client.Spawned:
		if int(e.Tag) >= len(st.soldiers) || st.game.Bodies[e.Index] != nil {
			st.bot.desync("got soldier %d twice, or from another scene", e.Tag)
			return
		}
		st.learn(e.Index, st.soldiers[e.Tag])
	case client.Received:
		st.onReceived(e.Message)
	case client.Undelivered:
		st.outcome.Refusals[string(e.Reason)]++
	case client.Acted:
		st.inbox.receive(stream{kindAction, st.ownerOf(e.Agent)}, actionText(st.game.Bodies[e.Agent], e.Variant))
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
	}
}

func (st *seat) onFielded(e client.Fielded) {
	switch {
	case e.Reason != "":
		st.fail(fmt.Errorf("the server refused an army: %s", e.Reason))
	case len(e.Holes) > 0:
		st.fail(fmt.Errorf("the server refused %d agents: %s", len(e.Holes), e.Holes[0].Reason))
	case e.Wave != 0:
		for index, man := range st.game.Fielded(e) {
			man.party.id, st.indices[man] = e.Party, index
		}
	}
}

// ownerOf returns 0 for an agent that the bot has not heard of.
func (st *seat) ownerOf(agent client.Index) client.ID {
	if man := st.game.Bodies[agent]; man != nil {
		return man.party.owner.bot.id
	}
	return 0
}

// talk sends a numbered message that names two soldiers: by index, and in its text by tag.
func (st *seat) talk(now time.Time) {
	if st.party == nil || now.Before(st.modMessageDue) {
		return
	}
	st.modMessageDue = now.Add(st.about(sceneModMessageInterval))
	agents := st.game.Agents()
	named := []client.Index{st.indices[st.hero()]}
	if len(agents) > 0 {
		if index := agents[st.random.IntN(len(agents))].Index; st.game.Bodies[index] != nil {
			named = append(named, index)
		}
	}
	st.bot.modMessagesSent++
	st.outcome.SceneMessages++
	text := fmt.Sprintf("order %d about %s", st.bot.modMessagesSent, st.namesOf(named))
	st.bot.post(kindMessage, text, st.inboxes(st)...)
	st.sent(st.game.Send(client.Message{Channel: modMessageChannel, Payload: []byte(text), Agents: named}))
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
		names = append(names, nameOf(st.game.Bodies[index]))
	}
	return fmt.Sprint(names)
}

func nameOf(man *soldier) string {
	if man == nil {
		return "a stranger"
	}
	return fmt.Sprint("soldier ", man.tag)
}
