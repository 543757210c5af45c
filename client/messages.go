package client

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
)

const (
	// Reliable mod messages leave at rates a little below the server's limits, and so many may wait for that.
	modBytesPerS, modMessagesPerS             = 30 << 10, 180
	maxWaitingModBytes, maxWaitingModMessages = 512 << 10, 1024
	// So much unused time may be made up for at once. In a scene it is short, since hits travel behind the messages.
	lobbyModBurst, sceneModBurst = 4 * time.Second, time.Second / 2
)

// modOutbox paces a link's reliable mod messages.
type modOutbox struct {
	waiting      []waitingMessage
	waitingBytes int
	bytesPerS    int
	burst        time.Duration
	paidAt       time.Time
	count        uint32
}

type waitingMessage struct {
	encoded   []byte
	sizeBytes int
	failure   Undelivered
}

// Send sends a mod message to others in the lobby, and does not wait. Reliable ones leave at 30 KB a second, and it fails as too_often while 512 KB wait for that.
// If somebody will not get a reliable message, an Undelivered event bears its Tag, which by default counts them from 1.
// Those sent in the seconds before this client's own link breaks may be lost.
func (c *Client) Send(message Message) error { return c.sendMessage(&message) }

// Send sends a mod message to others in the scene, like Client.Send. Its Agents reach each receiver as that one's indices.
func (b *Battle) Send(message Message) error { return b.sendMessage(&message) }

func (l *link) sendMessage(message *Message) error {
	size := message.SizeBytes()
	switch {
	case message.Channel == "":
		return &RefusedError{wire.ReasonMalformed, "a message needs a channel, such as your mod's name"}
	case message.Player != 0 && message.To != ToPlayer:
		return &RefusedError{wire.ReasonMalformed, "a message with a Player must be addressed ToPlayer"}
	case message.Unreliable && size > wire.MaxUnreliableBytes:
		return &RefusedError{wire.ReasonTooLarge, fmt.Sprintf("the message takes %d bytes; an unreliable one may take %d", size, wire.MaxUnreliableBytes)}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	box := &l.modOutbox
	switch {
	case l.err != nil:
		return l.err
	case message.Unreliable:
		return l.send(netcode.Unreliable, message)
	case box.waitingBytes+size > maxWaitingModBytes || len(box.waiting) == maxWaitingModMessages:
		return &RefusedError{wire.ReasonTooOften, fmt.Sprintf("%d messages of %d bytes in all are waiting to be sent; try again in a moment", len(box.waiting), box.waitingBytes)}
	}
	message.Tag = cmp.Or(message.Tag, box.count+1)
	data, err := l.encode(message)
	if err != nil {
		return err
	}
	failure := Undelivered(*message.Undelivered(message.Player, wire.ReasonInterrupted))
	box.waiting, box.waitingBytes, box.count = append(box.waiting, waitingMessage{bytes.Clone(data), size, failure}), box.waitingBytes+size, box.count+1
	l.releaseModMessages(time.Now(), false)
	l.rouseUnlessFlushing()
	return nil
}

// releaseModMessages sends those that are due, or all.
func (l *link) releaseModMessages(now time.Time, all bool) {
	box := &l.modOutbox
	for len(box.waiting) > 0 && (all || !box.paidAt.After(now)) {
		next := box.waiting[0]
		box.waiting[0], box.waiting, box.waitingBytes = waitingMessage{}, box.waiting[1:], box.waitingBytes-next.sizeBytes
		if earliest := now.Add(-box.burst); box.paidAt.Before(earliest) {
			box.paidAt = earliest
		}
		box.paidAt = box.paidAt.Add(max(time.Duration(next.sizeBytes)*time.Second/time.Duration(box.bytesPerS), time.Second/modMessagesPerS))
		l.conn.Send(netcode.Events, next.encoded)
	}
}

// failModMessages tells of those that a break has left waiting.
func (l *link) failModMessages(push func(Event)) {
	for _, unsent := range l.modOutbox.waiting {
		push(unsent.failure)
	}
	l.modOutbox.waiting, l.modOutbox.waitingBytes = nil, 0
}

func (l *link) count(m *Message) {
	if !m.Unreliable {
		l.modMessages++
	}
}

// onModMessage drops an unreliable message that has overtaken the announcement of its agents.
func (b *Battle) onModMessage(m *Message) {
	unannounced := func(index Index) bool { return index >= b.nextIndex && b.announcedAgent(index) == nil }
	b.count(m)
	if !m.Unreliable || !slices.ContainsFunc(m.Agents, unannounced) {
		b.queue.push(Received{*m})
	}
}
