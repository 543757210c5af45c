// Package post carries mod messages between the players of a lobby or a scene, within their limits.
package post

import (
	"time"

	"golang.org/x/time/rate"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/wire"
)

const (
	// What one player may send. A message counts once more for each receiversPerCharge that it goes to.
	messagesPerS, messageBurst = 200, 400
	bytesPerS, burstBytes      = 32 << 10, 128 << 10
	receiversPerCharge         = 16

	// What may wait for one receiver: from one sender, from all, and of unreliable messages.
	waitingFromOneBytes, waitingBytes = 128 << 10, 512 << 10
	waitingUnreliable                 = 64
	// maxComplaints of one message's receivers are named to its sender.
	maxComplaints = 8
)

// Letter is a message whose agent references are the scene's own.
type Letter struct {
	Message wire.ModMessage
	Agents  []agentmap.ID
}

// Box holds the letters for one player, and that player's allowance to send.
type Box struct {
	owner           wire.ClientID
	wake            func()
	messages, bytes *rate.Limiter

	reliable, unreliable []*Letter
	heldFromBytes        map[wire.ClientID]int
	heldBytes            int
}

// NewBox returns an empty box, which calls wake when it gets a letter.
func NewBox(owner wire.ClientID, wake func()) *Box {
	return &Box{owner: owner, wake: wake, messages: rate.NewLimiter(messagesPerS, messageBurst), bytes: rate.NewLimiter(bytesPerS, burstBytes)}
}

// Addresses reports whether a message is for a player.
func Addresses(message *wire.ModMessage, player, sender, host wire.ClientID) bool {
	switch message.To {
	case wire.ToAll:
		return player != sender
	case wire.ToHost:
		return player == host
	}
	return player == message.Player
}

// Send stamps a letter from the box's owner and puts it into the receivers' boxes. It returns what to tell the sender.
func (b *Box) Send(now time.Time, letter *Letter, receivers []*Box) (complaints []*wire.Undelivered) {
	m := &letter.Message
	if reason := b.check(now, m, len(receivers)); reason != "" {
		return []*wire.Undelivered{{Channel: m.Channel, Player: m.Player, Reason: reason}}
	}
	m.From = b.owner
	for _, receiver := range receivers {
		if !receiver.put(letter) && len(complaints) < maxComplaints {
			complaints = append(complaints, &wire.Undelivered{Channel: m.Channel, Player: receiver.owner, Reason: wire.ReasonReceiverBehind})
		}
	}
	return complaints
}

func (b *Box) check(now time.Time, m *wire.ModMessage, receivers int) wire.Reason {
	charges := 1 + receivers/receiversPerCharge
	switch {
	case m.Channel == "" || m.To > wire.ToPlayer:
		return wire.ReasonMalformed
	case m.Unreliable && m.SizeBytes() > wire.MaxUnreliableBytes:
		return wire.ReasonTooLarge
	case !b.messages.AllowN(now, min(charges, messageBurst)) || !b.bytes.AllowN(now, min(charges*m.SizeBytes(), burstBytes)):
		return wire.ReasonTooOften
	case receivers == 0 && m.To != wire.ToAll:
		return wire.ReasonNoSuchPlayer
	}
	return ""
}

// put fails only for a reliable letter.
func (b *Box) put(letter *Letter) bool {
	switch from, size := letter.Message.From, letter.Message.SizeBytes(); {
	case letter.Message.Unreliable:
		b.unreliable = append(b.unreliable[max(len(b.unreliable)+1-waitingUnreliable, 0):], letter)
	case b.heldFromBytes[from]+size > waitingFromOneBytes || b.heldBytes+size > waitingBytes:
		return false
	default:
		if b.heldFromBytes == nil {
			b.heldFromBytes = map[wire.ClientID]int{}
		}
		b.reliable, b.heldBytes = append(b.reliable, letter), b.heldBytes+size
		b.heldFromBytes[from] += size
	}
	b.wake()
	return true
}

// Peek returns the oldest reliable letter, or nil.
func (b *Box) Peek() *Letter {
	if len(b.reliable) == 0 {
		return nil
	}
	return b.reliable[0]
}

// Pop removes what Peek returned.
func (b *Box) Pop() {
	m := &b.reliable[0].Message
	b.reliable[0], b.reliable, b.heldBytes = nil, b.reliable[1:], b.heldBytes-m.SizeBytes()
	if b.heldFromBytes[m.From] -= m.SizeBytes(); b.heldFromBytes[m.From] == 0 {
		delete(b.heldFromBytes, m.From)
	}
}

// TakeUnreliable removes and returns the unreliable letters.
func (b *Box) TakeUnreliable() []*Letter {
	letters := b.unreliable
	b.unreliable = nil
	return letters
}

// Empty throws all letters away.
func (b *Box) Empty() { b.reliable, b.unreliable, b.heldFromBytes, b.heldBytes = nil, nil, nil, 0 }
