// Package modmsg carries mod messages between the players of a lobby or a scene, within their limits.
package modmsg

import (
	"maps"
	"math"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/wire"
)

const (
	// What one player may send. A message counts once more for each receiversPerCharge that it goes to.
	// The libraries keep below the rates, and the bursts hold all that may wait in one of them.
	messagesPerS, messageBurst = 200, 2000
	bytesPerS, burstBytes      = 32 << 10, 704 << 10
	receiversPerCharge         = 16

	// What may wait for one receiver: from one sender, from all, and of unreliable messages.
	waitingFromOneBytes, waitingBytes = burstBytes, 1536 << 10
	waitingUnreliable                 = 64
	// queuedBytes waiting are a queue, and not only the largest mod message and some others.
	queuedBytes = 20 << 10
	// keptSentBytes is what one sender can send until a break is noticed.
	keptSentBytes = 256 << 10
	// maxComplaints of one message's receivers are named to its sender.
	maxComplaints = 8
)

// Routed is a message whose agent references are the scene's own.
type Routed struct {
	Message wire.ModMessage
	Agents  []agentmap.ID
}

// Inbox holds the mod messages for one player, and that player's allowance to send.
type Inbox struct {
	owner           wire.ClientID
	wake            func()
	messages, bytes *rate.Limiter

	reliable, unreliable []*Routed
	heldFromBytes        map[wire.ClientID]int
	heldBytes            int

	// sent are the latest that were popped, in case a break has lost them.
	sent      []*Routed
	sentBytes int
	sentCount int64
}

// NewInbox returns an empty inbox, which calls wake when it gets a mod message.
func NewInbox(owner wire.ClientID, wake func()) *Inbox {
	return &Inbox{owner: owner, wake: wake, messages: rate.NewLimiter(messagesPerS, messageBurst), bytes: rate.NewLimiter(bytesPerS, burstBytes)}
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

// Send stamps a mod message from the inbox's owner and puts it into the receivers' inboxes. It returns what to tell the sender.
func (b *Inbox) Send(now time.Time, routed *Routed, receivers []*Inbox) (complaints []*wire.Undelivered) {
	m := &routed.Message
	if reason := b.check(now, m, len(receivers)); reason != "" {
		return []*wire.Undelivered{m.Undelivered(m.Player, reason)}
	}
	sent := *m
	m.From, m.Tag = b.owner, 0
	for _, receiver := range receivers {
		if !receiver.put(routed) && len(complaints) < maxComplaints {
			complaints = append(complaints, sent.Undelivered(receiver.owner, wire.ReasonReceiverBehind))
		}
	}
	return complaints
}

func (b *Inbox) check(now time.Time, m *wire.ModMessage, receivers int) wire.Reason {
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

// put fails only for a reliable mod message.
func (b *Inbox) put(routed *Routed) bool {
	switch from, size := routed.Message.From, routed.Message.SizeBytes(); {
	case routed.Message.Unreliable:
		b.unreliable = append(b.unreliable[max(len(b.unreliable)+1-waitingUnreliable, 0):], routed)
	case b.heldFromBytes[from]+size > waitingFromOneBytes || b.heldBytes+size > waitingBytes:
		return false
	default:
		b.reliable = append(b.reliable, routed)
		b.account(routed, 1)
	}
	b.wake()
	return true
}

// Peek returns the next reliable mod message, or nil. That is the oldest, until a queue has formed. It is then
// the oldest of the sender with the least waiting, so that one player's flood holds up no other's mod messages.
func (b *Inbox) Peek() *Routed {
	if len(b.reliable) == 0 {
		return nil
	}
	if b.heldBytes > queuedBytes && len(b.heldFromBytes) > 1 {
		least := slices.Min(slices.Collect(maps.Values(b.heldFromBytes)))
		at := slices.IndexFunc(b.reliable, func(l *Routed) bool { return b.heldFromBytes[l.Message.From] == least })
		chosen := b.reliable[at]
		copy(b.reliable[1:], b.reliable[:at])
		b.reliable[0] = chosen
	}
	return b.reliable[0]
}

func (b *Inbox) account(routed *Routed, sign int) {
	if b.heldFromBytes == nil {
		b.heldFromBytes = map[wire.ClientID]int{}
	}
	from, size := routed.Message.From, sign*routed.Message.SizeBytes()
	b.heldBytes += size
	b.heldFromBytes[from] += size
	if b.heldFromBytes[from] == 0 {
		delete(b.heldFromBytes, from)
	}
}

// Pop takes what Peek returned as sent.
func (b *Inbox) Pop() {
	const bookkeepingBytes = 256
	routed := b.reliable[0]
	b.reliable[0], b.reliable = nil, b.reliable[1:]
	b.account(routed, -1)
	b.sent, b.sentBytes, b.sentCount = append(b.sent, routed), b.sentBytes+routed.Message.SizeBytes(), b.sentCount+1
	for b.sentBytes > keptSentBytes || len(b.sent) > keptSentBytes/bookkeepingBytes {
		b.sentBytes -= b.sent[0].Message.SizeBytes()
		b.sent[0], b.sent = nil, b.sent[1:]
	}
}

// Sent counts the mod messages that were popped.
func (b *Inbox) Sent() int64 { return b.sentCount }

// Reconnect puts the mod messages from a hello's NextModMessage on back, as far as they are kept.
func (b *Inbox) Reconnect(nextModMessage int64) {
	b.unreliable = nil
	if nextModMessage > 0 && nextModMessage <= b.sentCount {
		lost := b.sent[max(int64(len(b.sent))-(b.sentCount+1-nextModMessage), 0):]
		for _, routed := range lost {
			b.account(routed, 1)
		}
		b.reliable, b.sentCount = slices.Concat(lost, b.reliable), b.sentCount-int64(len(lost))
	}
	if nextModMessage > b.sentCount && nextModMessage < math.MaxInt64/2 { // it has counted those of a server that has restarted since
		b.sentCount = nextModMessage - 1
	}
	b.sent, b.sentBytes = nil, 0
}

// TakeUnreliable removes and returns the unreliable mod messages.
func (b *Inbox) TakeUnreliable() []*Routed {
	modMessages := b.unreliable
	b.unreliable = nil
	return modMessages
}

// Empty throws all mod messages away.
func (b *Inbox) Empty() {
	b.reliable, b.unreliable, b.heldFromBytes, b.heldBytes, b.sent, b.sentBytes = nil, nil, nil, 0, nil, 0
}
