// Package board is the tree that players subscribe to: the present state at once, and then changes only.
//
// A watcher's news waits until it is taken, and newer news of a leaf replaces older. What is
// kept for a watcher is thus bounded by the leaves that it knows and those that there are.
package board

import (
	"container/list"
	"maps"
	"reflect"
	"slices"

	"github.com/battlesync/battlesync/netcode/wire"
)

// Board is the part of the tree that one group may see. The zero value is empty.
type Board struct {
	entries  map[string]*wire.Entry
	watchers map[*Watcher]bool
}

// Put sets a leaf. The caller may not change the entry afterwards.
func (b *Board) Put(entry wire.Entry) {
	old := b.entries[entry.Path]
	if old != nil && reflect.DeepEqual(*old, entry) {
		return
	}
	if b.entries == nil {
		b.entries = map[string]*wire.Entry{}
	}
	b.entries[entry.Path] = &entry
	for w := range b.watchers {
		w.note(&entry, old == nil)
	}
}

// Remove takes a leaf away, if it is there.
func (b *Board) Remove(path string) {
	if b.entries[path] == nil {
		return
	}
	delete(b.entries, path)
	gone := &wire.Entry{Path: path, Gone: true}
	for w := range b.watchers {
		w.note(gone, false)
	}
}

func (b *Board) pathsFor(w *Watcher) []string {
	if len(w.subscriptions) == 0 {
		return nil
	}
	return slices.Sorted(maps.Keys(b.entries))
}

// Watcher is one player's subscriptions, and the news that it is owed.
type Watcher struct {
	// Wake is called when there is news.
	Wake func()

	boards        []*Board
	subscriptions wire.Subscriptions
	queue         list.List // of news
	queued        map[string]*list.Element
	replies       int
}

type news struct {
	message wire.Message
	// unheardOf means that the watcher does not know the leaf yet, so need not hear that it has gone.
	unheardOf bool
}

// Attach lets the watcher see a board.
func (w *Watcher) Attach(b *Board) {
	if b.watchers == nil {
		b.watchers = map[*Watcher]bool{}
	}
	b.watchers[w], w.boards = true, append(w.boards, b)
	for _, path := range b.pathsFor(w) {
		w.note(b.entries[path], true)
	}
}

// Detach undoes Attach. To the watcher, the board's leaves are gone.
func (w *Watcher) Detach(b *Board) {
	delete(b.watchers, w)
	w.boards = slices.DeleteFunc(w.boards, func(other *Board) bool { return other == b })
	for _, path := range b.pathsFor(w) {
		w.note(&wire.Entry{Path: path, Gone: true}, false)
	}
}

// Reset forgets the subscriptions and the news.
func (w *Watcher) Reset() { *w = Watcher{Wake: w.Wake, boards: w.boards} }

// Subscribe queues the present state at a clean path, and then the reply. It fails if the watcher has too many.
func (w *Watcher) Subscribe(path string, off bool, reply *wire.Reply) bool {
	before, after := w.subscriptions, w.subscriptions.With(path, off)
	if len(after) > wire.MaxSubscriptions || w.replies >= 2*wire.MaxSubscriptions {
		return false
	}
	w.subscriptions = after
	for queuedPath, element := range w.queued {
		if !after.Cover(queuedPath) {
			w.queue.Remove(element)
			delete(w.queued, queuedPath)
		}
	}
	for _, b := range w.boards {
		for _, leaf := range b.pathsFor(w) {
			if !before.Cover(leaf) {
				// The client may still have the leaf from before, so it must hear if it goes.
				w.note(b.entries[leaf], false)
			}
		}
	}
	w.replies++
	w.queue.PushBack(news{message: reply})
	w.Wake()
	return true
}

func (w *Watcher) note(entry *wire.Entry, isNew bool) {
	if !w.subscriptions.Cover(entry.Path) {
		return
	}
	switch element := w.queued[entry.Path]; {
	case element == nil:
		if w.queued == nil {
			w.queued = map[string]*list.Element{}
		}
		w.queued[entry.Path] = w.queue.PushBack(news{entry, isNew})
		w.Wake()
	case entry.Gone && element.Value.(news).unheardOf:
		w.queue.Remove(element)
		delete(w.queued, entry.Path)
	default:
		element.Value = news{entry, element.Value.(news).unheardOf}
	}
}

// Next takes the oldest news, or returns nil.
func (w *Watcher) Next() wire.Message {
	if w.queue.Len() == 0 {
		w.queued = nil
		return nil
	}
	message := w.queue.Remove(w.queue.Front()).(news).message
	if entry, ok := message.(*wire.Entry); ok {
		delete(w.queued, entry.Path)
	} else {
		w.replies--
	}
	return message
}
