package console

import (
	"bytes"
	"maps"
	"slices"
	"time"

	"github.com/battlesync/battlesync/client"
)

const (
	// An object has come to rest when its pose has not changed for restAfter.
	restAfter        = 500 * time.Millisecond
	movingPrintEvery = 5 * time.Second
)

// objectNews thins the events of moving objects. Each is printed as it sets off, every few seconds on its way, and once it is at rest.
type objectNews map[client.ObjectID]*objectStory

type objectStory struct {
	latest             client.ObjectChanged
	heardAt, printedAt time.Time
	held               bool
}

// hear reports whether the event is to be printed now. If not, due returns it, or a later one.
func (n objectNews) hear(e client.ObjectChanged, now time.Time) (_ client.ObjectChanged, prints bool) {
	if e.Removed {
		delete(n, e.ID)
		return e, true
	}
	story := n[e.ID]
	if story != nil && differOnlyInPose(&story.latest.Object, &e.Object) { // as when its owner's poses come as messages
		e.Moved = true
	}
	if story == nil || !e.Moved || now.Sub(story.heardAt) >= restAfter {
		n[e.ID] = &objectStory{latest: e, heardAt: now, printedAt: now}
		return e, true
	}
	story.latest, story.heardAt, story.held = e, now, true
	return e, false
}

func differOnlyInPose(a, b *client.Object) bool {
	return a.Party == b.Party && a.Owner == b.Owner && a.Worked == b.Worked && a.Health == b.Health && bytes.Equal(a.State, b.State)
}

// hurt keeps a held event from telling of a health that is past.
func (n objectNews) hurt(e client.Hurt) {
	if story := n[e.Object]; story != nil {
		story.latest.Health = e.Health
	}
}

func (n objectNews) due(now time.Time) (events []client.ObjectChanged) {
	for _, id := range slices.Sorted(maps.Keys(n)) {
		if story := n[id]; story.held && (now.Sub(story.heardAt) >= restAfter || now.Sub(story.printedAt) >= movingPrintEvery) {
			story.held, story.printedAt = false, now
			events = append(events, story.latest)
		}
	}
	return events
}
