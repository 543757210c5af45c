package roam

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/battlesync/battlesync/client"
)

const positionChannel, modMessageChannel = "bench.position", "bench.modMessage"

// chatter sends the bot's mod messages to its lobby, as they fall due.
func (b *bot) chatter(now time.Time) {
	if b.seat == nil && now.After(b.positionDue) {
		b.positionDue = now.Add(b.about(max(leastPositionInterval, positionIntervalPerMember*time.Duration(len(b.members)))))
		b.outcome.MapPositionsSent++
		b.sent(b.client.Send(client.Message{Channel: positionChannel, Payload: b.positionAt(b.seconds(now)), Unreliable: true}))
	}
	if now.After(b.modMessageDue) {
		b.modMessageDue = now.Add(b.about(modMessageInterval))
		switch other := b.anyOther(); b.random.IntN(4) {
		case 0:
			b.write(client.Message{To: client.ToPlayer, Player: other.id}, other)
		case 1:
			b.write(client.Message{To: client.ToHost}, b.owner())
		default:
			b.write(client.Message{To: client.ToAll}, without(b.members, b)...)
		}
	}
}

func (b *bot) anyOther() *bot { return without(b.members, b)[b.random.IntN(len(b.members)-1)] }

// sent passes over a broken link, where the ledger counts what is lost.
func (b *bot) sent(err error) {
	if !errors.Is(err, client.ErrInterrupted) {
		b.fail(err)
	}
}

// write sends a numbered, reliable message to those that it is addressed to.
func (b *bot) write(message client.Message, receivers ...*bot) {
	b.modMessagesSent++
	b.outcome.ModMessages++
	message.Channel, message.Payload = modMessageChannel, fmt.Appendf(nil, "modMessage %d of %s", b.modMessagesSent, b.name)
	b.post(kindMessage, string(message.Payload), inboxesOf(receivers)...)
	b.sent(b.client.Send(message))
}

// positionAt returns a time, and where on the map the bot is then.
func (b *bot) positionAt(atS float64) (payload []byte) {
	x, y := b.route.at(atS)
	for _, value := range []float64{atS, x, y} {
		payload = binary.LittleEndian.AppendUint64(payload, math.Float64bits(value))
	}
	return payload
}

func (b *bot) onReceived(m client.Message) {
	if m.Channel != positionChannel {
		b.inbox.receive(stream{kindMessage, m.From}, string(m.Payload))
		return
	}
	b.outcome.MapPositionsHeard++
	var atS float64
	_, err := binary.Decode(m.Payload, binary.LittleEndian, &atS)
	if sender := b.byID[m.From]; err != nil || sender == nil || !bytes.Equal(m.Payload, sender.positionAt(atS)) {
		b.lose("got a map position that player %d never sent to this lobby", m.From)
	}
}

func awardText(to client.ID, name, note string) string {
	return fmt.Sprintf("%s to player %d: %s", name, to, note)
}

func (l *lobby) giveAwards() error {
	for number := 1; l.pause(l.about(awardInterval)) && l.playing; number++ {
		giver := l.members[l.random.IntN(len(l.members))]
		if !giver.awards.Allow() {
			continue
		}
		to, name, note := giver.anyOther().id, fmt.Sprint("medal ", number), "for valour"
		giver.post(kindAward, awardText(to, name, note), inboxesOf(l.members)...)
		if err := l.ask(func(ctx context.Context) error { return giver.client.GiveAward(ctx, to, name, note) }); err != nil {
			return blame([]*bot{giver}, err)
		}
		l.outcome.Awards++
	}
	return nil
}
