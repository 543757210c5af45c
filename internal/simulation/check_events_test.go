package simulation

import (
	"time"

	"github.com/battlesync/battlesync/client"
)

// checkEvents wants each event once and in order. Only actions and others' hits may be left out, and then they are counted.
func checkEvents(h *history, fail failFunc) {
	actions, modMessages, claims := h.sentActions(), h.sentModMessages(), h.claims()
	for _, d := range h.diaries {
		checkLifeCycles(h, d, fail)
		checkAnswers(d, fail)
		checkOrder(d, actions, func(e client.Acted) uint16 { return e.Variant }, fail)
		checkOrder(d, modMessages, func(e client.Received) string { return e.Channel }, fail)
		checkModMessagesCame(d, modMessages, fail)
		var verdicts map[blow]int
		if c := h.chronicles[d.scene]; c != nil {
			verdicts = c.verdicts()
			checkHitOrder(d, verdicts, fail)
		}
		for _, s := range unbrokenSpans(h, d) {
			checkActionsCounted(s, actions, fail)
			if verdicts != nil {
				checkHitsCounted(s, verdicts, claims, fail)
			}
		}
	}
}

// sending is an action or a mod message as its sender made it.
type sending struct {
	by    *diary
	at    time.Duration
	place int // in the diary
	// sure means that the server is known to have accepted it.
	sure bool
}

// sendings takes for sure what a checkpoint follows with no break in between.
func sendings[T any, Key comparable](h *history, describe func(T) (key Key, sent bool)) map[Key]*sending {
	found := map[Key]*sending{}
	for _, d := range h.diaries {
		var underway []*sending
		for place, e := range d.entries {
			switch what := e.what.(type) {
			case client.Interrupted:
				underway = nil
			case *checkpoint:
				for _, s := range underway {
					s.sure = true
				}
			case T:
				key, sent := describe(what)
				found[key] = (&sending{by: d, at: e.at, place: place})
				if sent {
					underway = append(underway, found[key])
				}
			}
		}
	}
	return found
}

func (h *history) sentActions() map[uint16]*sending {
	actions := sendings(h, func(a acted) (uint16, bool) { return a.variant, a.sent })
	for _, d := range h.diaries {
		for _, r := range all[client.Refused](d.entries) {
			if r.Subject == client.OfAction {
				actions[r.Variant].sure = false
			}
		}
	}
	for _, d := range h.diaries {
		for _, a := range all[client.Acted](d.entries) {
			if s := actions[a.Variant]; s != nil {
				s.sure = true
			}
		}
	}
	return actions
}

func (h *history) sentModMessages() map[string]*sending {
	modMessages := sendings(h, func(l modMessage) (string, bool) { return l.text, true })
	for _, d := range h.diaries {
		for _, u := range all[client.Undelivered](d.entries) {
			modMessages[u.Channel].sure = false
		}
	}
	return modMessages
}

// checkLifeCycles wants an agent to come once and go once, and nothing to befall it outside that time. Only a power cut brings it back.
func checkLifeCycles(h *history, d *diary, fail failFunc) {
	alive, removedAt, ended := map[client.Index]bool{}, map[client.Index]time.Duration{}, false
	for _, e := range d.entries {
		about := func(index client.Index) {
			if !alive[index] {
				fail("at %v, %v got %T%+[3]v about an agent that it does not have", e.at, d, e.what)
			}
		}
		if _, isEvent := e.what.(client.Event); isEvent && ended {
			fail("at %v, %v got %T after Ended", e.at, d, e.what)
		}
		switch what := e.what.(type) {
		case created:
			if isAlive, before := alive[what.index]; isAlive || before && !h.mayHaveUndone(removedAt[what.index], e.at) {
				fail("at %v, %v got %s a second time", e.at, d, what.name)
			}
			alive[what.index] = true
		case client.Removed:
			about(what.Agent)
			alive[what.Agent], removedAt[what.Agent] = false, e.at
		case client.Acted:
			about(what.Agent)
		case client.Hurt:
			about(what.Victim)
		case client.VisualsArrived:
			about(what.Agent)
		case client.Acquired:
			about(what.Agent)
		case client.Relinquished:
			about(what.Agent)
		case client.Ended:
			ended = true
		case surprise:
			fail("at %v, %v did as its events told it, and got the error: %v", e.at, d, what.err)
		}
	}
}

// checkAnswers wants one answer to each hit and each wave, by the next checkpoint.
func checkAnswers(d *diary, fail failFunc) {
	open := map[any]bool{}
	for _, e := range d.entries {
		answers := func(request any) {
			if !open[request] {
				fail("at %v, %v got %T%+[3]v, which answers nothing that is open", e.at, d, e.what)
			}
			delete(open, request)
		}
		switch what := e.what.(type) {
		case claimed:
			open[what.claim] = true
		case sentWave:
			open[what.wave] = true
		case client.Fielded:
			if !d.watching {
				answers(what.Wave)
			}
		case client.Hurt:
			if what.Claim != 0 {
				answers(what.Claim)
			}
		case client.Refused:
			if what.Subject == client.OfHit {
				answers(what.Claim)
			}
		case *checkpoint:
			for request := range open {
				fail("at %v, %v has no answer to %T %[3]v", e.at, d, request)
			}
		}
	}
}

// checkOrder wants what each sender sent to come in its order, and so at most once.
func checkOrder[Event any, Key comparable](d *diary, sent map[Key]*sending, keyOf func(Event) Key, fail failFunc) {
	next := map[*diary]int{}
	for at, event := range all[Event](d.entries) {
		switch s := sent[keyOf(event)]; {
		case s == nil || s.by == d || s.by.scene != d.scene:
			fail("at %v, %v got %T %v, which nobody sent it", at, d, event, keyOf(event))
		case s.place < next[s.by]:
			fail("at %v, %v got %T %v of %v twice or out of order", at, d, event, keyOf(event), s.by)
		default:
			next[s.by] = s.place + 1
		}
	}
}

func checkHitOrder(d *diary, verdicts map[blow]int, fail failFunc) {
	last := 0
	for at, hurt := range all[client.Hurt](d.entries) {
		if number := verdicts[d.blowOf(hurt)]; number > last {
			last = number
		} else if number != 0 {
			fail("at %v, %v got verdict %d after %d", at, d, number, last)
		}
	}
}

// checkModMessagesCame makes no allowance for the receiver's breaks.
func checkModMessagesCame(d *diary, modMessages map[string]*sending, fail failFunc) {
	got := map[string]bool{}
	for _, e := range d.entries {
		switch what := e.what.(type) {
		case client.Received:
			got[what.Channel] = true
		case *checkpoint:
			for text, s := range modMessages {
				if s.sure && s.by != d && s.by.scene == d.scene && s.at > d.opened && s.at < e.at && !got[text] {
					fail("at %v, %v lacks mod message %s, which %v sent at %v", e.at, d, text, s.by, s.at)
				}
			}
		}
	}
}
