package battle

import "github.com/battlesync/battlesync/netcode/motion"

// bucket is an allowance that refills with time. The zero value is full.
type bucket struct {
	spent float64
	at    motion.Tick
}

// take spends from the allowance if that much is left. A time in the past refills nothing.
func (b *bucket) take(amount float64, at motion.Tick, perTick, burst float64) bool {
	if elapsed := at.Since(b.at); elapsed > 0 || b.spent == 0 {
		b.spent, b.at = max(b.spent-perTick*float64(max(elapsed, 0)), 0), at
	}
	if b.spent+amount > burst {
		return false
	}
	b.spent += amount
	return true
}
