package client

import (
	"fmt"
	"slices"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
)

// Send sends a mod message to others in the lobby, and does not wait. If one of them will not get a
// reliable message, an Undelivered event says so. Those sent in the seconds before this client's own link breaks may be lost.
func (c *Client) Send(message Message) error { return c.sendMessage(&message) }

// Send sends a mod message to others in the scene, like Client.Send. Its Agents reach each receiver as that one's indices.
func (b *Battle) Send(message Message) error { return b.sendMessage(&message) }

func (l *link) sendMessage(message *Message) error {
	stream := netcode.Events
	if message.Unreliable {
		stream = netcode.Unreliable
	}
	switch size := message.SizeBytes(); {
	case message.Channel == "":
		return &RefusedError{wire.ReasonMalformed, "a message needs a channel, such as your mod's name"}
	case message.Player != 0 && message.To != ToPlayer:
		return &RefusedError{wire.ReasonMalformed, "a message with a Player must be addressed ToPlayer"}
	case message.Unreliable && size > wire.MaxUnreliableBytes:
		return &RefusedError{wire.ReasonTooLarge, fmt.Sprintf("the message takes %d bytes; an unreliable one may take %d", size, wire.MaxUnreliableBytes)}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.err != nil {
		return l.err
	}
	return l.send(stream, message)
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
