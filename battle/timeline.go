package battle

import "github.com/battlesync/battlesync/netcode/motion"

// keptPaces bounds a timeline. Older ones are merged, which only widens what they allow.
const keptPaces = 256

// pace is how fast the games may have run from a tick on. Its bounds differ until each game has heard of a change.
type pace struct {
	from             motion.Tick
	slowest, fastest float64
}

// timeline turns the scene's ticks, which keep to the wall clock, into battle time. Before its first pace, the two are the same.
type timeline []pace

func (t timeline) latest() pace {
	if len(t) == 0 {
		return pace{slowest: 1, fastest: 1}
	}
	return t[len(t)-1]
}

func (t *timeline) set(next pace) {
	if last := t.latest(); last.slowest == next.slowest && last.fastest == next.fastest {
		return
	}
	if paces := *t; len(paces) == keptPaces {
		paces[1] = pace{paces[0].from, min(paces[0].slowest, paces[1].slowest), max(paces[0].fastest, paces[1].fastest)}
		*t = paces[1:]
	}
	*t = append(*t, next)
}

// between returns the least and the most battle time, in ticks, that has passed from one tick to a later one.
func (t timeline) between(from, to motion.Tick) (least, most float64) {
	for i := len(t) - 1; i >= 0 && to.Since(from) > 0; i-- {
		start := motion.Later(from, t[i].from)
		if ticks := float64(to.Since(start)); ticks > 0 {
			least, most, to = least+ticks*t[i].slowest, most+ticks*t[i].fastest, start
		}
	}
	normal := float64(max(to.Since(from), 0))
	return least + normal, most + normal
}

func (t timeline) least(from, to motion.Tick) float64 {
	least, _ := t.between(from, to)
	return least
}

func (t timeline) most(from, to motion.Tick) float64 {
	_, most := t.between(from, to)
	return most
}

// extremesSince returns the bounds of all paces since a tick, and of the normal one.
func (t timeline) extremesSince(tick motion.Tick) (slowest, fastest float64) {
	slowest, fastest = 1, 1
	for i := len(t) - 1; i >= 0; i-- {
		slowest, fastest = min(slowest, t[i].slowest), max(fastest, t[i].fastest)
		if tick.Since(t[i].from) >= 0 {
			break
		}
	}
	return slowest, fastest
}
