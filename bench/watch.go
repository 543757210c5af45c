package bench

import (
	"math"
	"slices"
	"time"

	"github.com/battlesync/battlesync/client"
)

const (
	nearM = 30
	// watchEveryFrames leaves the bots few enough cycles that they do not slow the server that they measure.
	watchEveryFrames = 2
)

// sighting is where a bot shows somebody else's agent.
type sighting struct {
	soldier *soldier
	index   client.Index
	pose    client.Pose
	heardS  float64
	gone    bool
	// countedNews is the latest news of it that a meter has counted.
	countedNews time.Time
}

// watch samples the agents in turn, and measures the picture against the truth.
func (b *bot) watch() {
	f, t := b.fight, b.fight.tally
	viewTime := b.battle.ViewTime(f.now)
	viewS := f.seconds(viewTime)
	if f.measuring && !b.disturbed() {
		t.displayDelayMs.add((f.nowS - viewS) * 1000)
	}
	stale := b.pictureStale
	b.frames, b.pictureStale = b.frames+1, false
	disturbed, hero := b.disturbed(), b.hero()
	for _, seen := range b.watched {
		if (b.frames+int(seen.index))%watchEveryFrames != 0 && !stale {
			continue
		}
		shown, alive := b.battle.Sample(seen.index, viewTime)
		if seen.gone = !alive; seen.gone {
			continue
		}
		s, lastHeardS := seen.soldier, seen.heardS
		seen.pose, seen.heardS = shown.Pose, max(f.seconds(shown.Heard), lastHeardS)
		if !disturbed {
			f.judgeSighting(seen, viewS)
		}
		if !f.measuring || disturbed || s.tool || s.gone {
			continue
		}
		if f.options.Churn && (s.owner.disturbed() || f.nowS < s.steadyAtS) {
			seen.heardS = f.nowS
			continue
		}
		silentUntilS := f.nowS
		if seen.heardS > lastHeardS {
			silentUntilS = seen.heardS
		}
		t.updateGapS = max(t.updateGapS, silentUntilS-max(lastHeardS, s.movingSinceS))

		actual, known := s.truthAt(viewS)
		if !known {
			continue
		}
		errorM := shown.Position.Distance(actual.position)
		if hero != nil && hero.Pose.Position.Distance(actual.position) <= nearM {
			t.nearErrorM.add(errorM)
			t.nearYawErrorDeg.add(angleBetween(shown.Yaw, actual.yaw) * 180 / math.Pi)
		} else {
			t.farErrorM.add(errorM)
		}
	}
	b.watched = slices.DeleteFunc(b.watched, func(seen *sighting) bool { return seen.gone })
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
	return nearest, distanceM
}
