package bench

import (
	"time"

	"github.com/battlesync/battlesync/netcode/netsim"
)

// timeline has, for each second of the fighting, the traffic of whichever client was busiest in it.
type timeline []busiestSecond

type busiestSecond struct{ up, down busiest }

func (t *timeline) merge(other timeline) {
	for i, second := range other {
		if i == len(*t) {
			*t = append(*t, second)
		}
		(*t)[i].up.consider(second.up)
		(*t)[i].down.consider(second.down)
	}
}

// rateSampler extends a fight's timeline with each sample after the first.
type rateSampler struct {
	up, down []netsim.Traffic // by seat
	at       time.Duration
}

func (s *rateSampler) sample(f *fight, elapsed time.Duration) {
	next := rateSampler{at: elapsed}
	var second busiestSecond
	for seat, b := range f.bots {
		up, down := b.socket.Traffic()
		next.up, next.down = append(next.up, up), append(next.down, down)
		if s.up != nil {
			second.up.note(up, s.up[seat], elapsed-s.at)
			second.down.note(down, s.down[seat], elapsed-s.at)
		}
	}
	if s.up != nil {
		f.tally.rates = append(f.tally.rates, second)
	}
	*s = next
}
