package envelope

const replayWindowPackets = 1024

// ReplayWindow remembers which of the latest packet numbers were seen.
type ReplayWindow struct {
	Next uint64 // one past the highest number seen
	bits [replayWindowPackets / 64]uint64
}

// Fresh reports whether a number is neither seen nor too old to tell.
func (w *ReplayWindow) Fresh(number uint64) bool {
	return number >= w.Next || w.Next-number <= replayWindowPackets && !w.Has(number)
}

// Has reports whether a number is known to have been seen.
func (w *ReplayWindow) Has(number uint64) bool {
	if number >= w.Next || w.Next-number > replayWindowPackets {
		return false
	}
	return *w.word(number)>>(number%64)&1 != 0
}

// Add records a number. Only authenticated packets may move the window.
func (w *ReplayWindow) Add(number uint64) {
	if number >= w.Next+replayWindowPackets {
		*w = ReplayWindow{Next: number}
	}
	for ; w.Next <= number; w.Next++ {
		*w.word(w.Next) &^= 1 << (w.Next % 64)
	}
	if w.Next-number <= replayWindowPackets {
		*w.word(number) |= 1 << (number % 64)
	}
}

func (w *ReplayWindow) word(number uint64) *uint64 {
	return &w.bits[number%replayWindowPackets/64]
}

// Expand returns the 64-bit counter nearest to expected that ends in the given 32 bits.
func Expand(low uint32, expected uint64) uint64 {
	nearest := int64(expected) + int64(int32(low-uint32(expected)))
	if nearest < 0 {
		return uint64(low)
	}
	return uint64(nearest)
}
