package roam

import (
	"slices"
	"time"

	"github.com/battlesync/battlesync/client"
)

// kind is a sort of event.
type kind string

const (
	kindMessage  kind = "message"
	kindAward    kind = "award"
	kindLoot     kind = "loot"
	kindLootWon  kind = "loot won"
	kindApproach kind = "approach"
	kindOffer    kind = "offer"
	kindTrade    kind = "trade"
	kindParting  kind = "end of encounter"
	kindDrop     kind = "drop"
	kindAction   kind = "action"
	kindHit      kind = "hit"
)

// stream is events that must keep their order. Those that name no sender are from 0.
type stream struct {
	kind kind
	from client.ID
}

// dispatch is an event that a bot has caused. Its text is all that a receiver can tell of it.
type dispatch struct {
	text string
	// sentAt is zero if the way from there is not just the network's.
	sentAt time.Time
	// A void one was refused, and must reach nobody. A doubtful one may not have been sent.
	void, doubtful bool
	receivers      int
	reached        []*bot
}

func (d *dispatch) arrived() bool { return len(d.reached) == d.receivers }

func (d *dispatch) cancel() {
	d.void = true
	for _, b := range d.reached {
		b.lose("got %q, which was refused", d.text)
	}
}

// inbox holds what one bot should get over one connection against what it does get.
type inbox struct {
	owner *bot
	// due are in order. Those that a later one has overtaken move to passed.
	due, passed map[stream][]*dispatch
	// excused counts the events that the server has said it withheld.
	excused map[kind]int
}

func newInbox(owner *bot) *inbox {
	return &inbox{owner, map[stream][]*dispatch{}, map[stream][]*dispatch{}, map[kind]int{}}
}

// expect must come before the request that causes the event.
func expect(s stream, text string, receivers ...*inbox) *dispatch {
	d := &dispatch{text: text, receivers: len(receivers)}
	for _, in := range receivers {
		in.due[s] = append(in.due[s], d)
	}
	return d
}

// post is expect for an event that is sent now, which is counted and timed.
func (b *bot) post(k kind, text string, receivers ...*inbox) *dispatch {
	b.outcome.EventsSent++
	d := expect(stream{k, b.id}, text, receivers...)
	if b.measuring {
		d.sentAt = time.Now()
	}
	return d
}

func (in *inbox) receive(s stream, text string) {
	b := in.owner
	matches := func(d *dispatch) bool { return d.text == text && !d.void }
	var d *dispatch
	if i := slices.IndexFunc(in.due[s], matches); i >= 0 {
		d, in.passed[s], in.due[s] = in.due[s][i], append(in.passed[s], in.due[s][:i]...), in.due[s][i+1:]
	} else if i := slices.IndexFunc(in.passed[s], matches); i >= 0 {
		d = in.passed[s][i]
		in.passed[s] = slices.Delete(in.passed[s], i, i+1)
		b.lose("got the %s %q out of order", s.kind, text)
	} else {
		b.lose("got the %s %q twice, or was not meant to", s.kind, text)
		return
	}
	d.reached = append(d.reached, b)
	if !d.sentAt.IsZero() && s.from != b.id {
		b.config.Observe(EventLatencyMs, time.Since(d.sentAt).Seconds()*1000)
	}
}

// missing returns the texts of the events that have not come, by kind, less as many as are excused.
func (in *inbox) missing() map[kind][]string {
	texts := map[kind][]string{}
	for _, streams := range []map[stream][]*dispatch{in.passed, in.due} {
		for s, dispatches := range streams {
			for _, d := range dispatches {
				if !d.void && !d.doubtful {
					texts[s.kind] = append(texts[s.kind], d.text)
				}
			}
		}
	}
	for k, excused := range in.excused {
		if excused >= len(texts[k]) {
			delete(texts, k)
		} else {
			texts[k] = texts[k][excused:]
		}
	}
	return texts
}

func (in *inbox) drained() bool { return len(in.missing()) == 0 }

// close counts what has not come as lost.
func (in *inbox) close() {
	for k, texts := range in.missing() {
		for _, text := range texts {
			in.owner.lose("never got the %s %q", k, text)
		}
	}
}

func inboxesOf(bots []*bot) (inboxes []*inbox) {
	for _, b := range bots {
		inboxes = append(inboxes, b.inbox)
	}
	return inboxes
}
