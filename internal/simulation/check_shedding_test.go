package simulation

import (
	"time"

	"github.com/battlesync/battlesync/client"
)

// span is a stretch of a diary on one link, at whose end nothing is on its way.
type span struct {
	*diary
	// All that was made between from and to is due in it. What was made since earliest may be.
	earliest, from, to time.Duration
	entries            []entry
	shed, merged       int
}

func unbrokenSpans(h *history, d *diary) (spans []span) {
	var open *span
	start := 0
	for i, e := range d.entries {
		finish := func() {
			if open != nil {
				open.to, open.entries = e.at, d.entries[start:i]
				spans = append(spans, *open)
			}
		}
		switch what := e.what.(type) {
		case client.Interrupted:
			open, start = nil, i
		case client.CaughtUp:
			if open == nil {
				open = &span{diary: d, from: e.at, earliest: h.lastCheckpointBefore(e.at)}
			}
			open.shed, open.merged = open.shed+what.ActionsShed, open.merged+what.HitsMerged
		case client.Ended:
			if what.Err == nil {
				finish()
			}
		case *checkpoint:
			finish()
			if open != nil {
				open, start = &span{diary: d, from: e.at, earliest: e.at}, i
			}
		}
	}
	return spans
}

func (h *history) lastCheckpointBefore(at time.Duration) (last time.Duration) {
	for _, c := range h.checkpoints {
		if c.at < at {
			last = c.at
		}
	}
	return last
}

// missing bounds what a span has left out. The bounds differ by what was made before it began, or may never have reached the server.
type missing struct{ least, most int }

func (m *missing) add(s span, madeAt time.Duration, sure bool) {
	if madeAt >= s.earliest && madeAt <= s.to {
		m.most++
		if sure && madeAt > s.from {
			m.least++
		}
	}
}

func checkActionsCounted(s span, actions map[uint16]*sending, fail failFunc) {
	got := map[uint16]bool{}
	for _, a := range all[client.Acted](s.entries) {
		got[a.Variant] = true
	}
	var m missing
	for variant, a := range actions {
		if a.by != s.diary && a.by.scene == s.scene && !got[variant] {
			m.add(s, a.at, a.sure)
		}
	}
	if s.shed < m.least || s.shed > m.most {
		fail("from %v to %v, %v missed %d to %d actions, and %d were counted as shed", s.from, s.to, s.diary, m.least, m.most, s.shed)
	}
}

func checkHitsCounted(s span, verdicts map[blow]int, claims map[blow]claim, fail failFunc) {
	got, byStrangers := map[blow]bool{}, 0
	for _, hurt := range all[client.Hurt](s.entries) {
		got[s.blowOf(hurt)] = true
		if s.names[hurt.Attacker] == "" {
			byStrangers++ // it came, but cannot be matched
		}
	}
	var m missing
	for b := range verdicts {
		if !got[b] {
			m.add(s, claims[b].at, true)
		}
	}
	if counted := s.merged + byStrangers; counted < m.least || counted > m.most {
		fail("from %v to %v, %v missed %d to %d hits, and %d were counted as merged", s.from, s.to, s.diary, m.least, m.most, counted)
	}
}
