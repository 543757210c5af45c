package motion

import (
	"encoding/binary"
	"errors"

	"github.com/battlesync/battlesync/agentmap"
)

// A frame is: format (1), tick (4), number of updates (2), and then bits: the rest of
// the Header, and the updates in ascending order of agent. Each frame decodes alone.
const (
	frameFormat     = 1
	frameFixedBytes = 7
	maxFrameBytes   = 1200
	// maxUpdateBytes is the most that the writer needs for any one update.
	maxUpdateBytes = 160
)

// ErrMalformed means that a frame is cut short, or is of an unknown format.
var ErrMalformed = errors.New("malformed movement frame")

// Header is what a frame says besides its updates.
type Header struct {
	Tick Tick
	// RestingThrough promises that every agent whose newest sample at the receiver is
	// a resting one was still at rest at this tick.
	RestingThrough Tick
	// LagTicks is how old the slowest source's samples are when they reach the sender.
	LagTicks int
}

// update is one agent's part of a frame.
type update struct {
	agent agentmap.Index
	tick  Tick
	// baseAge is how many ticks the baseline is older. With 0, the baseline is the zero State.
	baseAge uint32
	delta   delta
}

// frameModel is what the writer and the reader of a frame have learnt from it so far.
type frameModel struct {
	nextAgent           agentmap.Index
	tick                Tick
	gap, shift, baseAge scale
	relative, absolute  [fieldCount]scale
}

var initialModel = frameModel{
	gap: 16, baseAge: 48,
	relative: [fieldCount]scale{80, 80, 16, 48, 48, 8, 64, 24, 16, 64, 32, 32},
	absolute: [fieldCount]scale{80, 80, 16, 1 << 17, 1 << 17, 1 << 14, 64, 2048, 64, 1024, 64, 64},
}

func (m *frameModel) scales(u *update) *[fieldCount]scale {
	if u.baseAge == 0 {
		return &m.absolute
	}
	return &m.relative
}

type frameWriter struct {
	bits      bitWriter
	model     frameModel
	limitBits int
	count     int
	buffer    [maxFrameBytes + maxUpdateBytes + 8]byte
}

func (w *frameWriter) start(header Header, roomBytes int) {
	w.bits = bitWriter{buffer: w.buffer[:], flushed: frameFixedBytes}
	w.model, w.count, w.limitBits = initialModel, 0, 8*min(roomBytes, maxFrameBytes)
	w.model.tick = header.Tick
	w.buffer[0] = frameFormat
	binary.LittleEndian.PutUint32(w.buffer[1:], uint32(header.Tick))
	w.bits.golomb(uint32(header.Tick-header.RestingThrough), 2)
	w.bits.golomb(uint32(header.LagTicks), 2)
}

// add returns the bits that the update took, or 0 if it does not fit; the frame must then be finished.
func (w *frameWriter) add(u *update) int {
	before, bits, m := w.bits, &w.bits, &w.model
	bits.adaptive(&m.gap, uint32(u.agent-m.nextAgent))
	bits.adaptive(&m.shift, zigzag(int32(u.tick-m.tick)))
	bits.adaptive(&m.baseAge, u.baseAge)
	m.nextAgent, m.tick = u.agent+1, u.tick
	scales := m.scales(u)
	for field := range fieldCount {
		bits.adaptive(&scales[field], zigzag(u.delta.fields[field]))
	}
	if u.delta.marks == 0 {
		bits.write(0, 1)
	} else {
		bits.write(uint64(u.delta.marks)<<1|1, 1+marksBits)
	}
	if bits.bits() > w.limitBits {
		w.bits = before
		return 0
	}
	w.count++
	return bits.bits() - before.bits()
}

func (w *frameWriter) finish() []byte {
	w.bits.write(0, 0) // clears what an update that did not fit left in the last byte
	binary.LittleEndian.PutUint16(w.buffer[5:], uint16(w.count))
	return w.buffer[:w.bits.bytes()]
}

// FrameReader goes through the updates of a frame:
//
//	for reader.Next() {
//		sample, newest := reader.Apply(trackOf(reader.Agent()))
//	}
type FrameReader struct {
	Header
	bits        bitReader
	model       frameModel
	left        int
	update      update
	missingBase bool
}

// Reset starts on a frame, and returns how many updates it declares.
func (r *FrameReader) Reset(frame []byte) (updates int, err error) {
	*r = FrameReader{bits: bitReader{data: frame, position: 8 * frameFixedBytes}, model: initialModel}
	if len(frame) < frameFixedBytes || frame[0] != frameFormat {
		return 0, ErrMalformed
	}
	r.Tick = Tick(binary.LittleEndian.Uint32(frame[1:]))
	r.RestingThrough = r.Tick - Tick(r.bits.golomb(2))
	r.LagTicks = int(min(r.bits.golomb(2), 255))
	r.model.tick, r.left = r.Tick, int(binary.LittleEndian.Uint16(frame[5:]))
	return r.left, r.Err()
}

// Next moves to the next update. It returns false at the end, or at damage.
func (r *FrameReader) Next() bool {
	if r.left == 0 {
		return false
	}
	r.left--
	bits, m, u := &r.bits, &r.model, &r.update
	agent := uint64(m.nextAgent) + uint64(bits.adaptive(&m.gap))
	u.agent = agentmap.Index(agent)
	u.tick = m.tick + Tick(unzigzag(bits.adaptive(&m.shift)))
	u.baseAge = bits.adaptive(&m.baseAge)
	m.nextAgent, m.tick = u.agent+1, u.tick
	scales := m.scales(u)
	for field := range fieldCount {
		u.delta.fields[field] = unzigzag(bits.adaptive(&scales[field]))
	}
	if u.delta.marks = 0; bits.read(1) == 1 {
		u.delta.marks = uint32(bits.read(marksBits))
	}
	bits.overlong = bits.overlong || agent >= agentmap.Limit
	return !bits.broken()
}

// Agent returns whom the present update is about.
func (r *FrameReader) Agent() agentmap.Index { return r.update.agent }

// Apply adds the present update to its agent's track, and reports whether it is now the newest there.
func (r *FrameReader) Apply(track *Track) (sample Sample, newest bool) {
	u, base := &r.update, &State{}
	if u.baseAge != 0 {
		found := track.find(u.tick - Tick(u.baseAge))
		if found == nil {
			r.missingBase = true
			return Sample{}, false
		}
		base = &found.State
	}
	sample = Sample{Tick: u.tick, State: u.delta.apply(base, int32(u.baseAge))}
	return sample, track.add(&sample)
}

// Err returns ErrMalformed if the frame was found damaged.
func (r *FrameReader) Err() error {
	if r.bits.broken() {
		return ErrMalformed
	}
	return nil
}

// Acknowledgeable reports whether the sender may use this frame's samples as baselines.
// The caller may skip only updates for agents that it will never hear of again.
func (r *FrameReader) Acknowledgeable() bool { return !r.missingBase && !r.bits.broken() }
