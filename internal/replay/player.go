package replay

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/netcode/wire"
)

var errNonsense = errors.New("a step makes no sense")

// discardEverySteps keeps what members are told from piling up in a tick that never ends.
const discardEverySteps = 256

// Player fights a recorded battle again. It keeps no file open, and follows one that is still growing.
type Player struct {
	Summary
	// Checks counts the points at which all verdicts so far, and the state, were as recorded.
	Checks int
	// DiffersAtS is the time of the first point at which they were not, or 0.
	DiffersAtS float64
	// ResumedAtS has the times so far at which a restarted server took the battle up. The Battle is another after each.
	ResumedAtS []float64

	fields   []*field      // the battle, and perhaps its shadow
	limits   *battle.Rules // the shadow's
	ticks    int
	followed int // steps
	// staleness is that of the next message.
	staleness battle.Staleness
	digest    digest
	codec     wire.Codec
	names     map[wire.ClientID]string

	next          int64
	steps, frames []byte
	inflater      io.ReadCloser
	inflated      bytes.Buffer
}

// field is a battle, and its members by their numbers in the file.
type field struct {
	*battle.Battle
	members map[uint64]*battle.Member
}

// Play returns a player that stands before the first tick.
func Play(s Summary) *Player {
	fought := battle.New(s.opening.Setup, s.opening.FirstTick)
	return &Player{
		Summary: s, next: s.firstBlock, names: map[wire.ClientID]string{}, staleness: fought.UsualStaleness(),
		digest: digest{ofVersion1: s.version == 1}, fields: []*field{{fought, map[uint64]*battle.Member{}}},
	}
}

// Battle is for looking at.
func (p *Player) Battle() *battle.Battle { return p.fields[0].Battle }

// TimeS is that of the last tick played.
func (p *Player) TimeS() float64 { return p.seconds(p.ticks) }

// Step plays a tick. It returns false when the file has no more.
func (p *Player) Step() (played bool, err error) {
	defer func() {
		if cause := recover(); cause != nil { // as it may have when it was recorded
			err = fmt.Errorf("the battle fails: %v", cause)
		}
		if err != nil {
			played, err = false, fmt.Errorf("cannot play %s past %.1f s: %w", p.Path, p.TimeS(), err)
		}
	}()
	for ended := false; !ended || len(p.steps) > 0 && p.steps[0] == stepCheck; {
		for len(p.steps) == 0 {
			if err := p.readChunk(); errors.Is(err, errCut) {
				return false, nil
			} else if err != nil {
				return false, err
			}
		}
		step, number, data, err := p.cutStep()
		if err == nil {
			err = p.follow(step, number, data)
		}
		if err != nil {
			return false, err
		}
		ended = ended || step == stepEnd
	}
	return true, nil
}

func (p *Player) readChunk() error {
	return withFile(p.Path, func(file *os.File) error {
		kind, body, next, err := readBlock(file, p.next)
		p.next = next
		if err != nil || kind != blockChunk {
			return err
		}
		if len(body) < 8 || uint64(le.Uint32(body[4:])) > uint64(len(body)-8) {
			return errNonsense
		}
		framesEnd := 8 + int(le.Uint32(body[4:]))
		if source := bytes.NewReader(body[framesEnd:]); p.inflater == nil {
			p.inflater = flate.NewReader(source)
		} else if err := p.inflater.(flate.Resetter).Reset(source, nil); err != nil {
			return err
		}
		p.inflated.Reset()
		if _, err := p.inflated.ReadFrom(io.LimitReader(p.inflater, maxChunkBytes)); err != nil {
			return err
		}
		p.steps, p.frames = p.inflated.Bytes(), body[8:framesEnd]
		return nil
	})
}

func (p *Player) cutStep() (step byte, number uint64, data []byte, err error) {
	step, p.steps = p.steps[0], p.steps[1:]
	var values [2]uint64
	for i := range values {
		value, size := binary.Uvarint(p.steps)
		if size <= 0 {
			return 0, 0, nil, errNonsense
		}
		values[i], p.steps = value, p.steps[size:]
	}
	source := &p.steps
	if step == stepFrame {
		source = &p.frames
	}
	if values[1] > uint64(len(*source)) {
		return 0, 0, nil, errNonsense
	}
	data, *source = (*source)[:values[1]], (*source)[values[1]:]
	return step, values[0], data, nil
}

func (p *Player) follow(step byte, number uint64, data []byte) error {
	switch step {
	case stepCheck:
		if same := p.digest.addState(p.Battle()) == number; same {
			p.Checks++
		} else if p.DiffersAtS == 0 {
			p.DiffersAtS = max(p.TimeS(), p.seconds(1))
		}
		return nil
	case stepStaleness:
		if number > math.MaxUint32 {
			return errNonsense
		}
		p.staleness = battle.Staleness{Agent: int(uint16(number)), Objects: int(number >> 16)}
		return nil
	case stepMessage:
		if isVersion1Stance(data) {
			return nil
		}
	case stepResume:
		return p.resume(number, data)
	case stepBegin:
		if longest := uint64(maxSpan.Seconds()) * uint64(p.TickRateHz()); number > longest-uint64(p.ticks) {
			return errNonsense
		}
		p.ticks += int(number)
	}
	p.followed++
	for _, f := range p.fields {
		if err := p.apply(f, step, number, data); err != nil {
			return err
		}
		if step == stepEnd || p.followed%discardEverySteps == 0 {
			for _, m := range f.members {
				m.TakeMessages()
			}
		}
	}
	p.staleness = p.Battle().UsualStaleness()
	if step == stepEnd {
		p.digest.addVerdicts(p.Battle())
	}
	return nil
}

// resume goes on from the state that a restarted server had.
func (p *Player) resume(ticks uint64, data []byte) error {
	var r resumption
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&r); err != nil || r.Saved == nil {
		return errNonsense
	}
	if o := (opening{Setup: r.Setup}); !o.possible() || r.Setup.TickRateHz != p.TickRateHz() || ticks > uint64(maxSpan.Seconds())*uint64(p.TickRateHz()) {
		return errNonsense
	}
	p.ticks, p.digest = int(ticks), digest{}
	p.ResumedAtS = append(p.ResumedAtS, p.TimeS())
	restored, err := battle.Restore(r.Setup, r.Saved, p.opening.FirstTick.Add(p.ticks))
	if err != nil {
		return errNonsense
	}
	p.fields = []*field{p.fieldOf(restored)}
	if p.limits != nil {
		shadow, _ := restored.RestoredShadow(withLimits(r.Setup.Rules, p.limits), r.Saved) // it has just been found coherent
		p.fields = append(p.fields, p.fieldOf(shadow))
	}
	return nil
}

func (p *Player) fieldOf(b *battle.Battle) *field {
	f := &field{b, map[uint64]*battle.Member{}}
	for i, m := range b.Members() {
		f.members[uint64(i+1)], p.names[m.Info().ID] = m, m.Info().Name
	}
	return f
}

// apply ignores the errors that the server only counted.
func (p *Player) apply(f *field, step byte, number uint64, data []byte) error {
	switch m := f.members[number]; {
	case step == stepBegin:
		f.Begin(p.opening.FirstTick.Add(p.ticks))
	case step == stepEnd:
		f.End()
	case step == stepTerms:
		var terms battle.Terms
		if err := json.Unmarshal(data, &terms); err != nil {
			return errNonsense
		}
		f.SetTerms(terms)
	case step == stepMode:
		f.SetMode(battle.Mode(data))
	case step == stepAbort && number <= uint64(wire.Defenders):
		f.Abort(wire.Side(number))
	case step == stepPause && number <= math.MaxInt32:
		f.AllowForPause(int(number))
	case step == stepSeat:
		message, _ := p.codec.Decode(data)
		info, ok := message.(*wire.Member)
		// One who leaves and joins again has two seats for a moment.
		if !ok || m != nil || info.Side > wire.Defenders || len(f.members) > 2*(wire.MaxFoci+wire.MaxSpectators) {
			return errNonsense
		}
		f.members[number], p.names[info.ID] = f.Seat(*info), info.Name
	case m == nil:
		return errNonsense
	case step == stepLink:
		f.Link(m)
	case step == stepUnlink:
		f.Unlink(m)
	case step == stepSendAway:
		f.SendAway(m)
	case step == stepUnseat && len(data) == 1:
		f.Unseat(m, wire.Presence(data[0]))
		delete(f.members, number)
	case step == stepFrame:
		_, _ = f.HandleFrame(m, data)
	case step == stepMessage:
		message, err := p.codec.Decode(data)
		if err != nil {
			return errNonsense
		}
		_ = f.HandleWith(m, message, p.staleness)
	default:
		return errNonsense
	}
	return nil
}
