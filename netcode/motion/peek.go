package motion

import "encoding/binary"

// Peek returns a frame's tick and its number of updates, without decoding or checking the rest.
func Peek(frame []byte) (tick Tick, updates int, isMovement bool) {
	if len(frame) < frameFixedBytes || frame[0] != frameFormat {
		return 0, 0, false
	}
	return Tick(binary.LittleEndian.Uint32(frame[1:])), int(binary.LittleEndian.Uint16(frame[5:])), true
}
