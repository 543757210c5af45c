package client

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"

	"github.com/battlesync/battlesync/netcode/wire"
)

// tree is the part of the server's tree that the player subscribes to.
type tree struct {
	subscriptions wire.Subscriptions
	entries       map[string]Entry
	// stale entries are from before a break. Those that the present state does not mention are gone.
	stale map[string]Entry
	// repeating counts the subscriptions that have been made again after a break, and await their answers.
	repeating int
	items     []wire.Pair
}

// Subscribe asks for a node of the tree and all below it: lobby/players, lobby/encounters, lobby/battles,
// lobby/places, lobby/items and guilds/NAME, or a node above or below those. On return the present state
// is in Entries, and has come as EntryChanged events. Subscriptions outlast breaks and changes of lobby.
func (c *Client) Subscribe(ctx context.Context, node string) error {
	return c.subscribe(ctx, node, false)
}

// Unsubscribe stops the news of a node and all below it, whichever subscription brought it.
func (c *Client) Unsubscribe(ctx context.Context, node string) error {
	return c.subscribe(ctx, node, true)
}

func (c *Client) subscribe(ctx context.Context, node string, off bool) error {
	_, err := askThen(ctx, &c.link, &wire.Subscribe{Path: node, Off: off}, func(*wire.Reply) {
		c.subscriptions = c.subscriptions.With(wire.CleanPath(node), off)
		if off {
			maps.DeleteFunc(c.entries, func(path string, _ Entry) bool { return wire.Within(path, wire.CleanPath(node)) })
		}
	})
	return err
}

// Entries lists the leaves at or below a node that the player subscribes to, by path.
func (c *Client) Entries(node string) []Entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(sortedValues(c.entries), func(e Entry) bool { return !wire.Within(e.Path, wire.CleanPath(node)) })
}

// ShowItems replaces what the player shows while it is online, such as "banner" and "title": 16 items and 2 KB at most.
func (c *Client) ShowItems(ctx context.Context, items map[string]string) error {
	request := &wire.ShowItems{Shown: pairsOf(items)}
	_, err := askThen(ctx, &c.link, request, func(*wire.Reply) { c.items = request.Shown })
	return err
}

func (c *Client) onEntry(entry Entry) {
	if c.repeating > 0 && !c.subscriptions.Cover(entry.Path) { // a later one of them stops its news
		return
	}
	old, known := c.entries[entry.Path]
	delete(c.stale, entry.Path)
	c.entries[entry.Path] = entry
	if entry.Gone {
		delete(c.entries, entry.Path)
	}
	if (known || !entry.Gone) && !reflect.DeepEqual(old, entry) {
		c.push(EntryChanged{entry, !known})
	}
}

// resubscribe follows a new connection.
func (c *Client) resubscribe() {
	c.stale = maps.Clone(c.entries)
	c.repeating = len(c.subscriptions)
	settle := func() {
		for _, path := range slices.Sorted(maps.Keys(c.stale)) {
			c.onEntry(Entry{Path: path, Gone: true})
		}
	}
	if c.repeating == 0 {
		settle()
	}
	// Each of these was well-formed before.
	for _, request := range c.subscriptions {
		_ = c.request(&request, func(reply wire.Message) {
			c.repeating--
			if c.repeating == 0 && reply != nil {
				settle()
			}
		})
	}
	if len(c.items) > 0 {
		_ = c.request(&wire.ShowItems{Shown: c.items}, func(wire.Message) {})
	}
}

func pairsOf(values map[string]string) (pairs []wire.Pair) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		pairs = append(pairs, wire.Pair{Key: key, Value: values[key]})
	}
	return pairs
}

func sortedValues[K cmp.Ordered, V any](byKey map[K]V) (values []V) {
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		values = append(values, byKey[key])
	}
	return values
}
