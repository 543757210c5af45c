package replay

import (
	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/netcode/wire"
)

// digest sums up what a battle has decided. It takes no measured value, whose last bits may differ between processors.
type digest struct {
	sum     uint64
	picture battle.Picture
	// ofVersion1 leaves out the objects and the time scale, as that version did.
	ofVersion1 bool
}

func (d *digest) add(values ...int64) {
	for _, value := range values {
		d.sum = (d.sum ^ uint64(value)) * 0x9e3779b97f4a7c15
		d.sum ^= d.sum >> 32
	}
}

func (d *digest) addText(text string) {
	for i := range len(text) {
		d.add(int64(text[i]))
	}
}

// addVerdicts follows each End.
func (d *digest) addVerdicts(b *battle.Battle) {
	for _, v := range b.Violations() {
		d.add(int64(v.Client), int64(v.Subject), int64(v.Agent), int64(v.Tick))
		d.addText(string(v.Reason))
	}
	for _, s := range b.Strikes() {
		if !s.Harmless {
			d.add(int64(s.Attacker), int64(s.Victim), int64(s.Damage))
		}
	}
}

// addState returns the sum so far.
func (d *digest) addState(b *battle.Battle) uint64 {
	b.Depict(&d.picture)
	for i := range d.picture.Agents {
		a := &d.picture.Agents[i]
		at := a.Accepted
		d.add(int64(a.ID)<<32|int64(a.Health), int64(at[0]), int64(at[1]), int64(at[2]))
	}
	if !d.ofVersion1 {
		d.addScenery(b.Result())
	}
	if result := b.Result(); result != nil {
		d.add(int64(result.Winner))
		d.addText(string(result.Reason))
		for _, p := range result.Players {
			d.add(int64(p.ID), int64(p.Kills), p.Damage)
		}
		for _, p := range result.Parties {
			for _, t := range p.Troops {
				d.add(int64(t.Survivors), int64(t.Killed), int64(t.Wounded), int64(t.Routed))
			}
		}
	}
	return d.sum
}

// addScenery takes no poses, which are interpolated. The result may be nil.
func (d *digest) addScenery(result *wire.Result) {
	d.add(int64(d.picture.TimePercent))
	for _, o := range d.picture.Objects {
		d.add(int64(o.ID), int64(o.Owner), int64(o.Health))
	}
	if result != nil {
		for _, o := range result.Objects {
			d.add(int64(o.ID), int64(o.Health))
		}
	}
}
