package replay

import "github.com/battlesync/battlesync/battle"

// digest sums up what a battle has decided. It takes no measured value, whose last bits may differ between processors.
type digest struct {
	sum     uint64
	picture battle.Picture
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
