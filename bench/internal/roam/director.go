package roam

import (
	"fmt"
	"slices"
	"time"
)

// story is something that a few bots do together. They agree on it out of band, as friends do.
type story struct {
	name string
	// It is cast with as many as are free, between these.
	fewest, most int
	// visit stories use up their cast's visits; dialog ones, the approaches between its first two.
	visit, dialog bool
	tell          func(l *lobby, cast []*bot) error
}

// stories are dealt like a pack of cards, so that each comes up before any does again.
var stories = []story{
	{name: "a battle with a lord", fewest: 2, most: 4, tell: (*lobby).fightLord},
	{name: "a watched battle with a lord", fewest: 3, most: 4, tell: (*lobby).fightLordWatched},
	{name: "a cancelled encounter", fewest: 2, most: 3, tell: (*lobby).avoidLord},
	{name: "haggling", fewest: 2, most: 2, dialog: true, tell: (*lobby).haggle},
	{name: "crossing offers", fewest: 2, most: 2, dialog: true, tell: (*lobby).crossOffers},
	{name: "an attack", fewest: 2, most: 2, dialog: true, tell: (*lobby).attack},
	{name: "a lone visit", fewest: 1, most: 1, visit: true, tell: (*lobby).visit},
	{name: "a visit", fewest: 2, most: 4, visit: true, tell: (*lobby).visit},
}

// direct casts free bots in stories for as long as the world plays.
func (l *lobby) direct() error {
	// A story waits this long for its cast, and others wait behind it, so that large ones get their turn.
	const castingPatience = 6 * time.Second
	for {
		for _, i := range l.random.Perm(len(stories)) {
			s := stories[i]
			for deadline := time.Now().Add(castingPatience); s.fewest <= len(l.members) && time.Now().Before(deadline); {
				if !l.pause(frameInterval) || !l.playing {
					return nil
				}
				if cast := l.cast(s); cast != nil {
					l.begin(func() error { return l.perform(s, cast) })
					break
				}
			}
		}
	}
}

// cast returns nil if too few are free and within their allowances.
func (l *lobby) cast(s story) []*bot {
	free := slices.DeleteFunc(l.shuffled(l.members), func(b *bot) bool {
		return b.busy || b.stories.Tokens() < 1 || s.visit && b.visits.Tokens() < 1
	})
	if len(free) < s.fewest || s.dialog && !l.mayApproach(free[0], free[1]) {
		return nil
	}
	cast := free[:min(len(free), s.fewest+l.random.IntN(s.most-s.fewest+1))]
	for _, b := range cast {
		b.busy = true
		b.stories.Allow()
		if s.visit {
			b.visits.Allow()
		}
	}
	return cast
}

func (l *lobby) mayApproach(a, b *bot) bool {
	pair := [2]int{min(a.number, b.number), max(a.number, b.number)}
	if l.approaches[pair] == nil {
		l.approaches[pair] = approachAllowance.limiter()
	}
	return l.approaches[pair].Allow()
}

func (l *lobby) perform(s story, cast []*bot) error {
	if err := s.tell(l, cast); err != nil {
		if err = blame(cast, fmt.Errorf("in %s: %w", s.name, err)); err != nil {
			return err
		}
		return together(l.World, cast, (*bot).retire)
	}
	for _, b := range cast {
		b.busy = false
	}
	return nil
}

// retire takes a bot out of a story that has stalled, so that the rest of the lobby can still be judged. It stays busy.
func (b *bot) retire() error {
	if st := b.seat; st != nil {
		st.vacate()
		_ = b.ask(st.game.Leave) // it is out of step already
	} else {
		_ = b.ask(b.client.EndEncounter) // likewise
	}
	return nil
}
