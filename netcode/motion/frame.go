package motion

import (
	"errors"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/internal/bitio"
)

// A frame decodes alone. It is: format (1), tick (4), number of updates (2), and then bits:
// the rest of the Header, the usual age of a baseline, whether deltas are steered, the orders of a lead's
// three codes, and the updates in ascending order of agent. An update is:
//
//	its shape (2) or, if it is unusual, 3, and then: the precision from here on (2), whether it has no baseline, whether it has marks, its shape (2)
//	its lead: the agents skipped, its tick less that of the update before, and with a baseline, that one's age less the usual
//	with a baseline, if it is the first of its shape and precision: the order of each of its codes (3)
//	any marks (24), a lively one's onset (2), and its codes
const (
	frameFormat     = 1
	frameFixedBytes = 7
	orderBits       = 3
	shapeBits       = 2
	unusual         = 3
	// frameHeaderBytes is about what a frame takes besides its updates.
	frameHeaderBytes = frameFixedBytes + 20
	maxFrameBytes    = 1200
	// frameBufferBytes has room for one update past the end.
	frameBufferBytes = maxFrameBytes + 1 + leadCount*bitio.MaxCodeBytes + codeCount + maxBodyBytes + bitio.SpareBytes
)

// The codes of a lead. The last two are zigzagged.
const leadGap, leadShift, leadAge, leadCount = 0, 1, 2, 3

// ErrMalformed means that a frame is cut short, or is of an unknown format.
var ErrMalformed = errors.New("malformed movement frame")

// Header is what a frame says besides its updates.
type Header struct {
	Tick Tick
	// RestingThrough is an upload's promise that every agent whose newest sample at the
	// receiver is a resting one was still at rest at this tick.
	RestingThrough Tick
	// LagTicks is how far a view must trail for the samples' way to the sender.
	LagTicks int
}

// frameContext is what a frame's writer and its reader keep alike.
type frameContext struct {
	nextAgent  agentmap.Index
	lastTick   Tick
	usualAge   uint32
	precision  precision
	leadOrders [leadCount]uint8
	ordered    [precisionCount][shapeCount]bool
}

var headerOrders = [...]uint8{1, 1, 2}
