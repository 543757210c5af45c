package netcode

const replayWindowPackets = 1024

// replayWindow remembers which of the latest packet numbers were seen.
type replayWindow struct {
	next uint64 // one past the highest number seen
	bits [replayWindowPackets / 64]uint64
}

// fresh reports whether a number is neither seen nor too old to tell.
func (w *replayWindow) fresh(number uint64) bool {
	return number >= w.next || w.next-number <= replayWindowPackets && !w.has(number)
}

// has reports whether a number is known to have been seen.
func (w *replayWindow) has(number uint64) bool {
	if number >= w.next || w.next-number > replayWindowPackets {
		return false
	}
	return *w.word(number)>>(number%64)&1 != 0
}

// add records a number. Only authenticated packets may move the window.
func (w *replayWindow) add(number uint64) {
	if number >= w.next+replayWindowPackets {
		*w = replayWindow{next: number}
	}
	for ; w.next <= number; w.next++ {
		*w.word(w.next) &^= 1 << (w.next % 64)
	}
	if w.next-number <= replayWindowPackets {
		*w.word(number) |= 1 << (number % 64)
	}
}

func (w *replayWindow) word(number uint64) *uint64 {
	return &w.bits[number%replayWindowPackets/64]
}

// expand returns the 64-bit counter nearest to expected that ends in the given 32 bits.
func expand(low uint32, expected uint64) uint64 {
	nearest := int64(expected) + int64(int32(low-uint32(expected)))
	if nearest < 0 {
		return uint64(low)
	}
	return uint64(nearest)
}
