package bench

import (
	"bytes"
	"reflect"
	"slices"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/netcode/motion"
)

func (f *fight) remaining() []*bot {
	return slices.DeleteFunc(slices.Clone(f.bots), func(b *bot) bool { return b.left })
}

// compareRosters holds each client's agents against what the bots did. Where they cannot know, it holds them against each other.
func (f *fight) compareRosters() {
	heardOf := map[*soldier]bool{}
	for _, b := range f.remaining() {
		for _, s := range b.game.Bodies {
			heardOf[s] = true
		}
	}
	living, wrongFate, oneWinnerEach := 0, false, f.judgeClaims()
	f.tally.deaths = f.countFallen()
	for _, s := range f.soldiers {
		wrongFate = wrongFate || s.fell() != s.toldFallen && (heardOf[s] || s.toldFallen)
		switch {
		case s.gone, s.fell():
		case f.options.hasBreaks() && !heardOf[s]: // it may have come and gone while all who remain were away
			f.unwitnessed++
		case s.exists:
			living++
		}
	}
	for _, b := range f.remaining() {
		agents := b.game.Agents()
		differs := slices.ContainsFunc(agents, func(a client.Agent) bool {
			s := b.game.Bodies[a.Index]
			if s == nil || s.gone {
				return true
			}
			if s.healthUnsure {
				s.Health, s.healthUnsure = a.Health, false
				if len(s.Weapons) > shieldSlot && len(a.Weapons) > shieldSlot {
					s.Weapons[shieldSlot] = a.Weapons[shieldSlot]
				}
			}
			return a.Tag != s.Tag || a.Owner != s.owner.client.ID() || a.Side != s.party.side || a.Kind != s.Kind || a.Troop != s.Troop ||
				a.Health != s.Health || !slices.Equal(a.Weapons, s.Weapons) || !bytes.Equal(a.Visuals, s.Visuals) ||
				a.Mounted != (s.mount != nil && !s.mount.gone) || a.Mounted && (s.thrown || b.game.Bodies[a.Mount] != s.mount) ||
				!b.showsTruly(s, a)
		})
		b.outOfStep = b.outOfStep || differs || wrongFate || len(agents) != living || b.game.Ended != nil || !oneWinnerEach || !b.hasPropsRight()
	}
}

func (f *fight) countFallen() (fallen int) {
	for _, s := range f.soldiers {
		if s.fell() {
			fallen++
		}
	}
	return fallen
}

// showsTruly reports whether a bot shows a soldier who has come to rest where he is, and in his stance.
func (b *bot) showsTruly(s *soldier, a client.Agent) bool {
	const toleranceM = 0.02 // a position is rounded to 1/64 m along each axis
	stance := withoutProgress(s.Stance)
	if seen := b.sightingOf(s); withoutProgress(a.Stance) != stance || seen != nil && seen.stance != stance {
		return false
	}
	body := s
	if a.Mounted {
		body = s.mount
	}
	shown, _ := b.game.Sample(a.Index, b.game.ViewTime(b.fight.now))
	if !s.tool && !body.corrected && s.deck != nil && motion.Overhang(s.onDeck.Position, s.deck.RadiusM) <= 0 { // or else he travels in the scene
		deck, _ := b.game.SampleObject(s.deck.ID, b.game.ViewTime(b.fight.now))
		return shown.Deck == s.deck.ID && deck.ToLocal(shown.Position).Distance(s.onDeck.Position) <= toleranceM
	}
	if !s.tool && !body.corrected {
		return shown.Position.Distance(body.Pose.Position) <= toleranceM
	}
	// Its own game may be wrong about it, but the viewers must agree.
	if s.owner != b && s.shownAt == nil {
		s.shownAt = &shown.Position
	}
	return s.owner == b || shown.Position.Distance(*s.shownAt) <= toleranceM
}

// compareResults expects what the defenders' giving up must give, and the casualties that the bots caused.
func (f *fight) compareResults() {
	var first *client.Ended
	for _, b := range f.remaining() {
		if first == nil {
			first = b.game.Ended
		}
		if b.outOfStep || b.game.Ended == nil || !reflect.DeepEqual(b.game.Ended, first) || !f.isRight(&b.game.Ended.Result) {
			f.tally.desyncs++
		} else {
			f.tally.playersAtEnd++
		}
	}
}

func (f *fight) isRight(result *client.Result) bool {
	fallen := 0
	for _, party := range result.Parties {
		for _, troop := range party.Troops {
			fallen += int(troop.Killed + troop.Wounded)
		}
	}
	return result.Winner == client.Attackers && result.Reason == f.script.ending() && slices.Equal(result.Objects, f.objectHealths()) &&
		fallen >= f.tally.deaths && fallen <= f.tally.deaths+f.unwitnessed
}
