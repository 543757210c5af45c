package client

import (
	"context"
	"time"

	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// Subscribe asks again for scene/movement (with visuals), scene/actions (with stances), scene/damage
// or scene/data, or with "scene" for all. The present state comes first. A member starts with all four.
func (b *Battle) Subscribe(ctx context.Context, node string) error {
	_, err := askThen(ctx, &b.link, &wire.Subscribe{Path: node}, func(*wire.Reply) { b.ignored &^= wire.TopicsAt(node) })
	return err
}

// Unsubscribe stops them. Members, parties, agents that come and go, mounts, weapons, objects (whose poses come once a second), drops,
// messages, the result and damage to or by this client's agents come all the same.
func (b *Battle) Unsubscribe(ctx context.Context, node string) error {
	_, err := askThen(ctx, &b.link, &wire.Subscribe{Path: node, Off: true}, func(*wire.Reply) { b.ignore(wire.TopicsAt(node)) })
	return err
}

// ignore forgets what would go out of date.
func (b *Battle) ignore(topics wire.Topics) {
	b.ignored |= topics
	if topics&wire.TopicData != 0 {
		clear(b.data)
	}
	if topics&wire.TopicMovement != 0 {
		b.forgetMovement()
	}
}

// forgetMovement leaves each agent where it is shown.
func (b *Battle) forgetMovement() {
	seenAt := b.clock.moment(time.Now())
	for _, a := range b.agents {
		a.lastPose = a.poseAt(seenAt)
	}
	for _, a := range b.agents {
		a.track = motion.Track{}
	}
	for _, part := range b.parts {
		part.lastPose, part.track = part.poseAsMount(seenAt), motion.Track{}
	}
}

// resubscribe tells a connection, which starts with all topics, of those that are ignored, and forgets what
// comes of them meanwhile. If the link is broken, the next is told.
func (b *Battle) resubscribe() {
	for _, node := range wire.SceneNodes {
		if b.ignored&wire.TopicsAt(node) != 0 {
			_ = b.request(&wire.Subscribe{Path: node, Off: true}, func(wire.Message) { b.ignore(wire.TopicsAt(node)) })
		}
	}
}
