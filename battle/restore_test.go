package battle

import (
	"reflect"
	"slices"
	"testing"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

func (b *brawl) save() {
	if b.saved == nil {
		b.saved = b.Save()
	} else if changes, _ := b.TakeChanges(); changes != nil {
		b.saved.Add(changes)
	}
}

func (b *brawl) hasMovedWithinASweep(o *object) bool {
	return b.now.Since(motion.Later(o.parts[motion.Translation].accepted.Tick, o.parts[motion.Rotation].accepted.Tick)) <= b.ticks(poseSweep)+1
}

// checkSaved wants the changes to restore the battle that made them, once all has been at rest for a sweep.
func (b *brawl) checkSaved() {
	restored, err := Restore(b.setup, b.saved, b.saved.Tick)
	testkit.Must(b.T, err)
	got, want := reflect.ValueOf(*b.lastingStateOf(restored)), reflect.ValueOf(*b.lastingStateOf(b.Battle))
	for i := range got.NumField() {
		if g, w := got.Field(i), want.Field(i); !reflect.DeepEqual(g.Interface(), w.Interface()) && (g.Kind() != reflect.Slice || g.Len()+w.Len() > 0) {
			b.Errorf("the %s are restored as\n%+v, and were\n%+v", got.Type().Field(i).Name, g, w)
		}
	}
}

// lastingStateOf is a battle's state, without what a restart is meant to change. The witness never rests.
func (b *brawl) lastingStateOf(fought *Battle) *Saved {
	s := fought.Save().Compacted()
	s.Poses = slices.DeleteFunc(s.Poses, func(p savedPose) bool { return p.ID == b.witness.view.ID(0) })
	s.Tick, s.Course.Issued, s.Course.LastObject, s.Course.LastDrop, s.Course.SpentSerial = 0, 0, 0, 0, 0
	s.Time.Serial, s.Time.Until, s.Course.LastLoan, s.Course.LastMuster = 0, 0, 0, 0
	if b.venue != Battlefield {
		s.Troops = nil
	}
	for i := range s.Agents {
		s.Agents[i].Declared.Stance = wire.Stance{}
	}
	s.Fates = ofLiving(s.Fates, nil, func(f *savedFate) agentmap.ID { return f.ID })
	return s
}

// restart replaces the battle by one that is restored so many ticks later, and has both players come back.
func (a *arena) restart(saved *Saved, gapTicks int) {
	restored, err := Restore(a.setup, saved, saved.Tick.Add(gapTicks))
	testkit.Must(a.T, err)
	a.Battle = restored
	a.Begin(a.now)
	for i, p := range []*player{a.red, a.blue} {
		p.Member = restored.members[i]
		p.table, p.slots = motion.Table{}, map[agentmap.Index]motion.Slot{}
		p.sender = motion.NewSender(&p.table, rate, motion.FullRate)
		p.resume()
	}
	a.wait(1)
}

func TestWhatCannotBeTakenBackMustBeWrittenFirst(t *testing.T) {
	a := newArena(t)
	a.Save()
	needs := func() Durability {
		_, needs := a.TakeChanges()
		return needs
	}
	a.red.hit(sword, foe, 10)
	expect(a, "a wound", needs(), Eventual)
	a.red.kill(sword, foe)
	expect(a, "a death", needs(), Written)
	a.red.field(man(5, 5))
	expect(a, "a wave", needs(), Written)
	a.seat(3, wire.Attackers).field(man(9, 9))
	expect(a, "a roster", needs(), Synced)
	a.ids.Wave(idLease)
	expect(a, "a new lease", needs(), Synced)
}

func TestNoIndexIsGivenTwiceThoughItsWaveIsLost(t *testing.T) {
	a := newArena(t)
	saved := a.Save()
	a.red.field(man(5, 5))
	lost := take[*wire.Fielded](a.red)[0].First
	a.restart(saved, rate)
	a.blue.TakeMessages()
	a.blue.field(man(6, 6))
	if next := take[*wire.Fielded](a.blue)[0].First; next <= lost {
		t.Errorf("index %d was told before the power cut, and %d is given after it", lost, next)
	}
}

func TestAnOwnerIsTrustedOnceAfterARestart(t *testing.T) {
	a := newArena(t)
	a.restart(a.Save(), rate)
	a.red.moveTo(sword, 500, 0)
	expect(a, "corrections of the first move", len(take[*wire.Correction](a.red)), 0)
	a.wait(1)
	a.red.moveTo(sword, 0, 0)
	expect(a, "corrections of the second", len(take[*wire.Correction](a.red)), 1)

	a.wait(a.ticks(stalestPicture))
	a.red.moveTo(horse, 9000, 0)
	expect(a, "corrections of a first move that was saved up", len(take[*wire.Correction](a.red)), 1)
}

func TestTheGapDoesNotShortenLoading(t *testing.T) {
	a := loading(t)
	a.red.field(man(0, 0))
	a.wait(1)
	saved := a.Save()
	restored, err := Restore(a.setup, saved, saved.Tick.Add(a.ticks(2*a.rules.LoadWait)))
	testkit.Must(t, err)
	restored.End()
	expect(a, "the phase", restored.stage.Phase, wire.Loading)
}

func TestALeadThatAPowerCutLostMakesAWaveLateAndNotACheat(t *testing.T) {
	a := newArena(t)
	a.restart(a.Save(), rate)
	a.red.TakeMessages()
	a.red.bring(wire.Field{Tick: uint32(a.now), Lord: "Derthert", Side: a.blue.info.Side, Agents: []wire.Agent{man(5, 5)}})
	expect(a, "the refusal", take[*wire.Fielded](a.red)[0].Reason, wire.ReasonLate)
}
