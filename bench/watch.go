package bench

import (
	"math"
	"slices"
	"time"

	"github.com/battlesync/battlesync/client"
)

const (
	nearM = 30
	// watchEvery leaves the bots few enough cycles that they do not slow the server that they measure.
	watchEvery = time.Second / 15
	// An agent that is not measured is looked at only to find foes.
	glanceEvery = 30 * watchEvery
	maxThinning = 16
)

// sighting is where a bot shows somebody else's agent.
type sighting struct {
	soldier *soldier
	index   client.Index
	pose    client.Pose
	stance  client.Stance // without its progress
	heardS  float64
	// struckS is when the bot last claimed a hit on it.
	struckS float64
	gone    bool
	// countedNews is the latest news of it that a meter has counted.
	countedNews time.Time
}

// watch samples the agents in turn, and measures the picture against the truth.
func (b *bot) watch() {
	f, t := b.fight, b.fight.tally
	viewTime := b.game.ViewTime(f.now)
	viewS := f.seconds(viewTime)
	if f.measuring && !b.disturbed() {
		t.displayDelayMs.add((f.nowS - viewS) * 1000)
	}
	b.shownThrough = viewTime
	b.watchProps(viewTime, viewS)
	stale, interval := b.pictureStale, f.options.frameInterval()
	watchEveryFrames, glanceEveryFrames := int(watchEvery/interval), int(glanceEvery/interval)
	b.frames, b.pictureStale = b.frames+1, false
	disturbed, hero := b.disturbed(), b.hero()
	thinning, anyGone := f.options.thinning(), false
	for _, seen := range b.watched {
		turn, measured := b.frames+int(seen.index)/thinning, int(seen.index)%thinning == 0
		if (turn%watchEveryFrames != 0 || !measured && turn%glanceEveryFrames != 0) && !stale {
			continue
		}
		shown, alive := b.game.Sample(seen.index, viewTime)
		seen.gone = !alive
		if seen.gone {
			anyGone = true
			continue
		}
		s, lastHeardS := seen.soldier, seen.heardS
		seen.pose, seen.heardS = shown.Pose, max(f.seconds(shown.Heard), lastHeardS)
		if !disturbed {
			f.judgeSighting(b, seen, viewS)
		}
		if !f.measuring || !measured || disturbed || s.tool || s.gone {
			continue
		}
		if f.options.hasBreaks() && (s.owner.disturbed() || f.nowS < s.steadyAtS) {
			seen.heardS = f.nowS
			continue
		}
		silentUntilS := f.nowS
		if seen.heardS > lastHeardS {
			silentUntilS = seen.heardS
		}
		t.updateGapS = max(t.updateGapS, silentUntilS-max(lastHeardS, s.movingSinceS))

		if actual, known := s.truthAt(viewS, interval); known {
			b.measure(seen, actual, hero)
		}
	}
	if anyGone {
		b.watched = slices.DeleteFunc(b.watched, func(seen *sighting) bool { return seen.gone })
	}
}

// measure holds a sighting against the truth at the moment shown. The hero may be nil.
func (b *bot) measure(seen *sighting, actual truth, hero *soldier) {
	f, t := b.fight, b.fight.tally
	if deck := f.propWith(actual.deck); deck != nil {
		shownDeck := b.viewOf(deck).Pose()
		trueDeck, known := deck.truthAt(actual.atS, f.options.frameInterval())
		if f.isUnsettled(deck) {
			return
		}
		t.deckErrorM.add(shownDeck.ToLocal(seen.pose.Position).Distance(actual.Position))
		if slices.Contains(deck.holders, b) { // a game shows its own objects as they are
			trueDeck.ObjectPose = shownDeck
		} else if !known {
			return
		}
		actual.Position, actual.Yaw = trueDeck.ToWorld(actual.Position), actual.Yaw+trueDeck.Yaw
	}
	errorM := seen.pose.Position.Distance(actual.Position)
	if hero != nil && hero.Pose.Position.Distance(actual.Position) <= nearM {
		t.nearErrorM.add(errorM)
		t.nearYawErrorDeg.add(angleBetween(seen.pose.Yaw, actual.Yaw) * 180 / math.Pi)
		t.noteStance(seen.soldier, seen.stance, actual.atS)
	} else {
		t.farErrorM.add(errorM)
	}
}

// thinning has several large battles measure only one agent in so many, about as many in all as one battle does.
// Looking is most of the bots' work, and the server's is the same either way. The referee must see everybody.
func (o *Options) thinning() int {
	if o.Cheaters > 0 || o.hasBreaks() {
		return 1
	}
	const referenceLooks = 8 * referenceAgents
	return min(max(o.Battles*o.Players*o.Agents/referenceLooks, 1), maxThinning)
}

// lookAgain brings a sighting up to date if it is only glanced at, and returns how far it is from a soldier.
func (b *bot) lookAgain(seen *sighting, from *soldier) (distanceM float64) {
	if int(seen.index)%b.fight.options.thinning() != 0 {
		return b.lookAt(seen, from)
	}
	return seen.pose.Position.Distance(from.Pose.Position)
}

// lookAt brings a sighting up to date, and returns how far it is from a soldier.
func (b *bot) lookAt(seen *sighting, from *soldier) (distanceM float64) {
	shown, alive := b.game.Sample(seen.index, b.game.ViewTime(b.fight.now))
	if !alive {
		return math.Inf(1)
	}
	seen.pose = shown.Pose
	return seen.pose.Position.Distance(from.Pose.Position)
}

// startWatching follows an agent that is somebody else's from now on.
func (b *bot) startWatching(s *soldier, agent client.Agent, pose client.Pose) {
	seen := &sighting{soldier: s, index: agent.Index, pose: pose, stance: withoutProgress(agent.Stance), heardS: b.fight.nowS}
	b.watched, b.sightings[s] = append(b.watched, seen), seen
}

// sightingOf returns nil for a soldier whom the bot does not watch.
func (b *bot) sightingOf(s *soldier) *sighting {
	if s == nil || s.owner == b {
		return nil
	}
	return b.sightings[s]
}

func (t *tally) noteStance(s *soldier, shown client.Stance, viewS float64) {
	if s.animator.changes == 0 {
		return
	}
	t.stancesSeen++
	if !s.animator.hadStance(shown, viewS) {
		t.stancesStale++
	}
}

// hero returns the bot's focus: its oldest living agent.
func (b *bot) hero() *soldier {
	if i := slices.IndexFunc(b.soldiers, func(s *soldier) bool { return s.party == b.party }); i >= 0 {
		return b.soldiers[i]
	}
	return nil
}

// nearestFoe returns the enemy man who is shown nearest to a soldier, and how far.
func (b *bot) nearestFoe(s *soldier, ridersToo bool) (nearest *sighting, distanceM float64) {
	distanceM = math.Inf(1)
	for _, seen := range b.watched {
		if math.Abs(seen.pose.Position.X-s.Pose.Position.X) >= distanceM {
			continue
		}
		if foe := seen.soldier; foe.party.side != s.party.side && !foe.spared && (ridersToo || foe.mount == nil) {
			if d := seen.pose.Position.Distance(s.Pose.Position); d < distanceM {
				nearest, distanceM = seen, d
			}
		}
	}
	if nearest != nil {
		distanceM = b.lookAgain(nearest, s)
	}
	return nearest, distanceM
}
