package replay

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"encoding/json"
	"math"
	"slices"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// Recorded is a battle that notes each input that can bear on a verdict, before it acts on it.
// It never waits for the disk, and fights on if the recording stops.
type Recorded struct {
	*battle.Battle
	tape       *tape // nil while nothing is recorded
	chunk      *chunk
	tickRateHz int

	first, now, cutAt motion.Tick
	members           map[*battle.Member]uint64
	seated            uint64
	players           []string
	digest            digest
}

// Record starts a battle, and puts it on the shelf unless that is nil.
func Record(shelf *Shelf, header Header, setup battle.Setup, now motion.Tick) *Recorded {
	r := &Recorded{Battle: battle.New(setup, now), tickRateHz: setup.TickRateHz, first: now, now: now, cutAt: now}
	if shelf != nil {
		r.tape, r.chunk, r.members = shelf.start(opening{header, now, setup}), newChunk(), map[*battle.Member]uint64{}
	}
	return r
}

// Resume restores a battle that began at the tick first. Its recording goes on in the file that it had, if that is on the shelf.
func Resume(shelf *Shelf, header Header, setup battle.Setup, saved *battle.Saved, first, now motion.Tick) (*Recorded, error) {
	restored, err := battle.Restore(setup, saved, now)
	if err != nil {
		return nil, err
	}
	r := &Recorded{Battle: restored, tickRateHz: setup.TickRateHz, first: first, now: now, cutAt: now}
	if shelf == nil {
		return r, nil
	}
	r.tape, r.chunk, r.members = shelf.start(opening{header, first, setup}), newChunk(), map[*battle.Member]uint64{}
	r.tape.resumes = true
	for _, m := range restored.Members() {
		r.number(m)
	}
	undressed := saved.Compacted()
	undressed.Looks = nil
	var data bytes.Buffer
	_ = gob.NewEncoder(&data).Encode(resumption{setup, undressed}) // plain fields, into memory
	r.note(stepResume, uint64(now-first), data.Bytes())
	return r, nil
}

// number gives a member its number in the file.
func (r *Recorded) number(m *battle.Member) {
	r.seated++
	r.members[m] = r.seated
	if info := m.Info(); !info.Spectator && !slices.Contains(r.players, info.Name) && len(r.players) < wire.MaxParties {
		r.players = append(r.players, info.Name)
	}
}

func (r *Recorded) note(step byte, number uint64, data []byte) {
	if r.tape == nil {
		return
	}
	c := r.chunk
	if len(c.steps)+len(c.frames)+len(data) > maxChunkBytes-2*binary.MaxVarintLen64 {
		r.tape.abandon("the battle has more input than a replay holds")
		r.tape = nil
		return
	}
	c.steps = binary.AppendUvarint(binary.AppendUvarint(append(c.steps, step), number), uint64(len(data)))
	if step == stepFrame { // which no compressor can shorten
		c.frames = append(c.frames, data...)
	} else {
		c.steps = append(c.steps, data...)
	}
}

func (r *Recorded) noteJSON(step byte, value any) {
	if r.tape != nil {
		data, _ := json.Marshal(value) // plain, finite fields
		r.note(step, 0, data)
	}
}

// Begin is Battle's.
func (r *Recorded) Begin(now motion.Tick) {
	r.note(stepBegin, uint64(now.Since(r.now)), nil)
	r.now = now
	r.Battle.Begin(now)
}

// End is Battle's. About once a second, it passes what it has noted to the shelf.
func (r *Recorded) End() {
	r.note(stepEnd, 0, nil)
	r.Battle.End()
	if r.tape == nil {
		return
	}
	r.digest.addVerdicts(r.Battle)
	if r.now.Since(r.cutAt) >= r.tickRateHz || r.Result() != nil {
		r.note(stepCheck, r.digest.addState(r.Battle), nil)
		r.cut(r.Result() != nil)
	}
}

// Close ends the recording, if the result has not.
func (r *Recorded) Close() { r.cut(true) }

func (r *Recorded) cut(last bool) {
	if r.tape == nil {
		return
	}
	c := r.chunk
	c.ticks, c.players, c.last, c.result = r.now.Since(r.first), r.players, last, r.Result()
	r.cutAt, r.chunk = r.now, newChunk()
	if !r.tape.append(c) || last {
		r.tape, r.chunk = nil, nil
	}
}

// Seat is Battle's.
func (r *Recorded) Seat(info wire.Member) *battle.Member {
	if r.tape == nil {
		return r.Battle.Seat(info)
	}
	data, _ := wire.Marshal(&info) // every member is told the same
	r.note(stepSeat, r.seated+1, data)
	m := r.Battle.Seat(info)
	r.number(m)
	return m
}

// Link is Battle's.
func (r *Recorded) Link(m *battle.Member) {
	r.note(stepLink, r.members[m], nil)
	r.Battle.Link(m)
}

// Unlink is Battle's.
func (r *Recorded) Unlink(m *battle.Member) {
	r.note(stepUnlink, r.members[m], nil)
	r.Battle.Unlink(m)
}

// SendAway is Battle's.
func (r *Recorded) SendAway(m *battle.Member) {
	r.note(stepSendAway, r.members[m], nil)
	r.Battle.SendAway(m)
}

// Unseat is Battle's.
func (r *Recorded) Unseat(m *battle.Member, how wire.Presence) {
	r.note(stepUnseat, r.members[m], []byte{byte(how)})
	delete(r.members, m)
	r.Battle.Unseat(m, how)
}

// HandleFrame is Battle's.
func (r *Recorded) HandleFrame(m *battle.Member, frame []byte) (acknowledge bool, err error) {
	r.note(stepFrame, r.members[m], frame)
	return r.Battle.HandleFrame(m, frame)
}

// Handle is Battle's, and also takes the message as it came.
func (r *Recorded) Handle(m *battle.Member, message wire.Message, encoded []byte) error {
	if _, onlyShown := message.(*wire.Visuals); onlyShown || r.tape == nil {
		return r.Battle.Handle(m, message)
	}
	staleness, claims := r.StalenessFor(m, message)
	if claims {
		r.note(stepStaleness, uint64(staleness.Objects)<<16|uint64(staleness.Agent), nil)
	} else {
		staleness = r.UsualStaleness()
	}
	r.note(stepMessage, r.members[m], encoded)
	return r.HandleWith(m, message, staleness)
}

// SetTerms is Battle's.
func (r *Recorded) SetTerms(terms battle.Terms) {
	r.noteJSON(stepTerms, terms)
	r.Battle.SetTerms(terms)
}

// SetMode is Battle's.
func (r *Recorded) SetMode(mode battle.Mode) {
	r.note(stepMode, 0, []byte(mode))
	r.Battle.SetMode(mode)
}

// AllowForPause is Battle's.
func (r *Recorded) AllowForPause(ticks int) {
	ticks = min(ticks, math.MaxInt32)
	r.note(stepPause, uint64(ticks), nil)
	r.Battle.AllowForPause(ticks)
}

// Abort is Battle's.
func (r *Recorded) Abort(winner wire.Side) {
	r.note(stepAbort, uint64(winner), nil)
	r.Battle.Abort(winner)
}
