package bench

import (
	"bytes"
	"math"
	"slices"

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
}

// watch samples the agents in turn, and measures the picture against the truth.
func (b *bot) watch() {
	f, t := b.fight, b.fight.tally
	viewTime := b.battle.ViewTime(f.now)
	viewS := f.seconds(viewTime)
	if f.measuring {
		t.displayDelayMs.add((f.nowS - viewS) * 1000)
	}
	b.frames++
	for _, seen := range b.watched {
		if (b.frames+int(seen.index))%watchEveryFrames != 0 {
			continue
		}
		shown, alive := b.battle.Sample(seen.index, viewTime)
		if seen.gone = !alive; seen.gone {
			continue
		}
		s, lastHeardS := seen.soldier, seen.heardS
		seen.pose, seen.heardS = shown.Pose, max(f.seconds(shown.Heard), lastHeardS)
		f.judgeSighting(seen, viewS)
		if !f.measuring || s.tool || s.gone {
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
		if len(b.soldiers) > 0 && b.soldiers[0].Pose.Position.Distance(actual.position) <= nearM {
			t.nearErrorM.add(errorM)
			t.nearYawErrorDeg.add(angleBetween(shown.Yaw, actual.yaw) * 180 / math.Pi)
		} else {
			t.farErrorM.add(errorM)
		}
	}
	b.watched = slices.DeleteFunc(b.watched, func(seen *sighting) bool { return seen.gone })
}

// nearestFoe returns the enemy man who is shown nearest to a soldier, and how far.
func (b *bot) nearestFoe(s *soldier) (nearest *sighting, distanceM float64) {
	distanceM = math.Inf(1)
	for _, seen := range b.watched {
		if math.Abs(seen.pose.Position.X-s.Pose.Position.X) >= distanceM {
			continue
		}
		if foe := seen.soldier; foe.owner.side != b.side && !foe.spared {
			if d := seen.pose.Position.Distance(s.Pose.Position); d < distanceM {
				nearest, distanceM = seen, d
			}
		}
	}
	return nearest, distanceM
}

// compareRosters holds each client's agents against what the bots did.
func (f *fight) compareRosters() {
	living := 0
	for _, s := range f.soldiers {
		if s.fielded && !s.gone {
			living++
		}
	}
	for _, b := range f.bots {
		agents := b.battle.Agents()
		differs := slices.ContainsFunc(agents, func(a client.Agent) bool {
			s := b.known[a.Index]
			return s == nil || s.gone || a.Tag != s.Tag || a.Owner != s.owner.client.ID() || a.Side != s.owner.side ||
				a.Kind != s.Kind || a.Health != s.Health || !slices.Equal(a.Weapons, s.Weapons) || !bytes.Equal(a.Visuals, s.Visuals)
		})
		b.outOfStep = b.outOfStep || differs || len(agents) != living || b.ended != nil
	}
}

// compareResults expects what the defenders' retreat must give.
func (f *fight) compareResults() {
	want := client.Ended{Result: client.Result{Winner: client.Attackers, Reason: "retreat"}}
	for _, b := range f.bots {
		if b.outOfStep || b.ended == nil || *b.ended != want {
			f.tally.desyncs++
		} else {
			f.tally.playersAtEnd++
		}
	}
}
