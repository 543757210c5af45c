package bench

import (
	"math"
	"slices"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/standin"
)

// The field battle has the reference battle's armies, and fights as the game does.
const (
	startApartM = 60
	// The beaten side runs for the last routS of the battle, or for its last tenth if that is less.
	routS = 5
)

// field is the script of the field battle: two armies charge, fight in a press and dwindle, until the defenders rout.
type field struct{ warfare }

func newField(f *fight) *field {
	return &field{warfare{melee: newMelee(f), floorM: standin.GroundHeightM}}
}

func (d *field) muster(b *bot) (roster []*soldier, reserves int) {
	roster, _ = d.melee.muster(b)
	if first := slices.IndexFunc(roster, func(s *soldier) bool { return s.mount != nil }); first >= 0 {
		roster = promoteRider(roster, first)
	}
	roster[0].Health, roster[0].spared = heroHealth, false
	for _, s := range roster {
		at := &s.Pose.Position
		if s.mount != nil {
			at = new(s.mount.Pose.Position)
		}
		if !s.tool && s.mount == nil {
			at.Y += b.rearward() * startApartM / 2
			at.Z, s.Pose.Yaw = standin.GroundHeightM(at.X, at.Y), -b.rearward()*math.Pi/2
		}
		s.Pose.Position, s.body.Drive = *at, standin.Drive{}
		s.press.runMPerS = standin.Between(d.fight.random, slowestRunMPerS, fastestRunMPerS)
		if s.Kind == client.Foot {
			d.arm(s)
		}
		s.animate(d.fight, 0)
	}
	if hero := roster[0]; hero.mount != nil {
		hero.Pose.Position, hero.mount.press.carriesHero = hero.mount.Pose.Position, true
	}
	return roster, 0
}

// promoteRider makes a rider the hero in place of the first footman. The hero comes first, as his player's focus.
func promoteRider(roster []*soldier, rider int) []*soldier {
	footman, hero := roster[0], roster[rider]
	footman.Hero, footman.spared, hero.Hero = false, false, true
	hero.mount.Pose.Position = footman.Pose.Position
	return slices.Insert(slices.Delete(roster, rider, rider+1), 0, hero)
}

func (d *field) move(b *bot, elapsedS float64) {
	f := d.fight
	if !f.fighting {
		return
	}
	stepS := d.beginFrame(b, elapsedS)
	for _, s := range b.soldiers {
		if s.Kind == client.Horse {
			d.gallop(s, stepS)
		}
	}
	for _, s := range b.soldiers {
		switch {
		case s.tool:
			continue
		case s.mount != nil:
			d.ride(s, stepS)
		case s.Kind == client.Foot:
			d.walk(s, stepS)
		}
		s.animate(f, stepS)
	}
}

// routing reports whether a side has turned to run.
func (d *field) routing(side client.Side) bool {
	durationS := d.fight.options.Duration.Seconds()
	return side == client.Defenders && d.timeS > durationS-min(routS, durationS/10)
}
