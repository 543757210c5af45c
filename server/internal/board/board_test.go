package board

import (
	"maps"
	"testing"

	"pgregory.net/rapid"

	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/wire"
)

func TestAWatcherThatReadsAtAnyPaceEndsWithWhatItSubscribesTo(t *testing.T) {
	leaves := []string{"a/x/1", "a/x/2", "a/xy/1", "a/y/1", "b/1"}
	nodes := append([]string{"", "a", "a/x", "a/y", "b"}, leaves...)
	testkit.Property(t, func(t *rapid.T) {
		var boards [2]Board
		truth := [2]map[string]wire.ClientID{{}, {}}
		w, on := &Watcher{Wake: func() {}}, 0
		w.Attach(&boards[on])
		seen, wanted := map[string]wire.ClientID{}, map[string]bool{}
		read := func() bool {
			message := w.Next()
			if entry, ok := message.(*wire.Entry); ok && entry.Gone {
				delete(seen, entry.Path)
			} else if ok {
				seen[entry.Path] = entry.Player.ID
			}
			return message != nil
		}
		for step := range wire.ClientID(rapid.IntRange(1, 60).Draw(t, "steps")) {
			which, leaf := rapid.IntRange(0, 1).Draw(t, "board"), rapid.SampledFrom(leaves).Draw(t, "leaf")
			switch rapid.IntRange(0, 4).Draw(t, "step") {
			case 0:
				boards[which].Put(wire.Entry{Path: leaf, Player: &wire.Player{ID: step}})
				truth[which][leaf] = step
			case 1:
				boards[which].Remove(leaf)
				delete(truth[which], leaf)
			case 2:
				w.Detach(&boards[on])
				on = which
				w.Attach(&boards[on])
			case 3:
				node, off := rapid.SampledFrom(nodes).Draw(t, "node"), rapid.Bool().Draw(t, "off")
				w.Subscribe(node, off, &wire.Reply{})
				for _, leaf := range leaves {
					if wire.Within(leaf, node) {
						wanted[leaf] = !off
					}
				}
				maps.DeleteFunc(seen, func(leaf string, _ wire.ClientID) bool { return !wanted[leaf] })
			default:
				read()
			}
		}
		for more := true; more; {
			more = read()
		}
		maps.DeleteFunc(truth[on], func(leaf string, _ wire.ClientID) bool { return !wanted[leaf] })
		if !maps.Equal(seen, truth[on]) {
			t.Fatalf("it has %v, and should have %v", seen, truth[on])
		}
	})
}

func TestWhatComesAndGoesUnreadIsNotKept(t *testing.T) {
	var b Board
	w := &Watcher{Wake: func() {}}
	w.Attach(&b)
	w.Subscribe("", false, &wire.Reply{})
	for i := range rune(1000) {
		b.Put(wire.Entry{Path: string(i)})
		b.Remove(string(i))
	}
	if w.queue.Len() != 1 {
		t.Errorf("%d items wait; only the reply should", w.queue.Len())
	}
}
