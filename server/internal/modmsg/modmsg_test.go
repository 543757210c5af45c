package modmsg

import (
	"fmt"
	"testing"
	"time"

	"github.com/battlesync/battlesync/netcode/wire"
)

func send(from *Inbox, atS int, payloadBytes int, to ...*Inbox) wire.Reason {
	routed := &Routed{Message: wire.ModMessage{Channel: "mod", Payload: make([]byte, payloadBytes), From: 99}}
	if complaints := from.Send(time.Unix(int64(atS), 0), routed, to); len(complaints) > 0 {
		return complaints[0].Reason
	}
	return ""
}

func inbox(owner wire.ClientID) *Inbox { return NewInbox(owner, func() {}) }

func TestOneSenderCannotFillAnothersBox(t *testing.T) {
	flooder, friend, receiver := inbox(1), inbox(2), inbox(3)
	accepted := 0
	for second := range 100 {
		if reason := send(flooder, second, 16_000, receiver); reason == "" {
			accepted++
		} else if reason != wire.ReasonReceiverBehind {
			t.Fatal(reason)
		}
	}
	if reason := send(friend, 100, 16_000, receiver); accepted != waitingFromOneBytes/16_100 || reason != "" || receiver.Peek().Message.From != 2 {
		t.Errorf("%d of the flood were kept, the first from %d, and the friend was told %q", accepted, receiver.Peek().Message.From, reason)
	}
	receiver.Pop()
	receiver.Pop()
	if reason := send(flooder, 101, 16_000, receiver); reason != "" {
		t.Errorf("once there is room: %s", reason)
	}
}

func TestALargeAudienceCostsMore(t *testing.T) {
	for receivers, want := range map[int]int{7: 2000, 1000: 31} {
		audience := make([]*Inbox, receivers)
		for i := range audience {
			audience[i] = inbox(wire.ClientID(i + 2))
		}
		sender, sent := inbox(1), 0
		for send(sender, 0, 1, audience...) == "" {
			sent++
		}
		if sent != want {
			t.Errorf("%d messages at once to %d receivers, want %d", sent, receivers, want)
		}
	}
}

func TestModMessagesKeepTheirOrderUnlessOneSenderHasMadeAQueue(t *testing.T) {
	for floodBytes, want := range map[int]string{100: "1.0 1.1 2.0 1.2 2.1 ", 16_000: "2.0 2.1 1.0 1.1 1.2 "} {
		senders, receiver := []*Inbox{nil, inbox(1), inbox(2)}, inbox(3)
		for _, sent := range [][2]int{{1, 0}, {1, 1}, {2, 0}, {1, 2}, {2, 1}} {
			payload := make([]byte, []int{1: floodBytes, 2: 100}[sent[0]])
			payload[0] = byte(sent[1])
			senders[sent[0]].Send(time.Unix(0, 0), &Routed{Message: wire.ModMessage{Channel: "mod", Payload: payload}}, []*Inbox{receiver})
		}
		got := ""
		for ; receiver.Peek() != nil; receiver.Pop() {
			got += fmt.Sprint(receiver.Peek().Message.From, ".", receiver.Peek().Message.Payload[0], " ")
		}
		if got != want {
			t.Errorf("beside letters of %d bytes: %s", floodBytes, got)
		}
	}
}
