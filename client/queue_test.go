package client

import (
	"fmt"
	"testing"
)

func TestAFrozenGameIsLeftTheLobbysPresentState(t *testing.T) {
	q := eventQueue{condense: condenseLobby}
	q.push(Traded{Serial: 1})
	q.push(EntryChanged{Entry: Entry{Path: "known", Gone: true}})
	for i := range 100_000 {
		path := fmt.Sprint("passer-by ", i)
		q.push(EntryChanged{Entry{Path: path}, true})
		q.push(EntryChanged{Entry{Path: path, Gone: true}, false})
		q.push(EntryChanged{Entry{Path: "stays", Player: &Player{ID: ID(i)}}, i == 0})
		q.push(LootDropped{Loot{ID: DropID(i)}})
		q.push(LootTaken{ID: DropID(i)})
	}
	if len(q.events) > condenseAt+10 {
		t.Errorf("%d events wait", len(q.events))
	}
	left := condenseLobby(q.take())
	if stays, _ := left[len(left)-1].(EntryChanged); len(left) != 3 || !stays.New || stays.Player.ID != 99_999 {
		t.Errorf("left are %+v", left)
	}
}

func TestMessagesForAFrozenGameAreBoundedAndCounted(t *testing.T) {
	const sent = 10_000
	q, payload := eventQueue{condense: condenseBattle}, make([]byte, 16<<10)
	for i := range sent {
		q.push(Received{Message{Payload: payload, From: ID(i)}})
	}
	kept, next := 0, ID(0)
	for _, event := range q.take() {
		switch e := event.(type) {
		case Missed:
			next += ID(e.Count)
		case Received:
			if e.From != next {
				t.Fatalf("message %d comes where %d should", e.From, next)
			}
			kept, next = kept+1, next+1
		}
	}
	if next != sent || kept*len(payload) > 2*maxWaitingBytes {
		t.Errorf("%d kept, %d accounted for", kept, next)
	}
}

func TestCondensedDataAndDropsAddUp(t *testing.T) {
	got := fmt.Sprint(condenseBattle([]Event{
		DataChanged{Category: "c", Set: map[string]string{"a": "1", "b": "1"}, Removed: []string{"old"}},
		ItemDropped{Drop: Drop{ID: 1}, FromAgent: true, Agent: 4},
		PickedUp{Drop: Drop{ID: 1}, Winner: 2, Agent: 7},
		DataChanged{Category: "c", Set: map[string]string{"old": "2"}, Removed: []string{"b"}},
	}))
	if want := "[{c map[a:1 old:2] [b]} {[4 7] 0 0}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
