package client

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

const (
	// putGap is the least time between two messages about one object.
	putGap = 100 * time.Millisecond
	// An object that is put again within steadyGap is moving, and goes by the movement stream. Otherwise it has jumped.
	steadyGap = 250 * time.Millisecond
	// The allowance for those messages is within the server's. It counts bytes of state, and putBytes for each message.
	putBytes, putsPerS, putBurst = 256, 45, 800
)

// puts is what the game has said of objects. Each object's latest word is kept, so the last always arrives.
type puts struct {
	wanted map[ObjectID]*put
	// putQueue has those that wait for a message, the longest-waiting first.
	putQueue     []*put
	putAllowance *rate.Limiter
}

type put struct {
	message       wire.Object
	pose          ObjectPose
	putAt, sentAt time.Time
	// creates is set until the server has announced the object, and posed while the next message must have the pose.
	creates, posed, queued bool
	// streamed means that the last pose was left to the movement stream.
	streamed bool
}

func newPuts() puts {
	return puts{wanted: map[ObjectID]*put{}, putAllowance: rate.NewLimiter(putsPerS*putBytes, putBurst*putBytes)}
}

// PutObject makes an object, or changes the party, pose and state of one that this client owns. The first to put an ID has made it.
// It may be called on every frame, before Flush: poses then travel as agents' do, and of the states the last always arrives.
// ObjectChanged events follow, or a Refused.
func (b *Battle) PutObject(o Object) error {
	if !o.Pose().Valid() {
		return ErrBadPose
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	message := wire.Object{
		ID: o.ID, Party: o.Party, State: o.State, RadiusM: o.RadiusM, Weapon: o.Weapon, Carries: o.Carries,
		MaxHealth: clampInt32(max(o.MaxHealth, 0)), Health: clampInt32(min(o.Health, max(o.MaxHealth, 0))),
	}
	p, known, now := b.wanted[o.ID], b.objects[o.ID], time.Now()
	isNews := p == nil || p.message.Removed || p.message.Party != o.Party || !bytes.Equal(p.message.State, o.State)
	if isNews {
		if err := b.checkPut(&message); err != nil {
			return err
		}
		if p == nil || p.message.Removed {
			p = &put{creates: known == nil || p != nil}
			b.wanted[o.ID] = p
		}
		p.message, p.message.State = message, bytes.Clone(o.State)
	}
	if known != nil && known.isAcquired && known.Carries { // the speed limit would refuse a pose from before the game has heard
		o.SetPose(known.poseAt(b.viewMoment()))
	}
	isOurs, isSteady := known != nil && known.isOurs(), now.Sub(p.putAt) < steadyGap
	streams := isOurs && (isSteady && !b.haltsAt().IsZero() || b.streamedInLastFrame(p))
	p.posed = p.posed || !streams && (!isSteady || p.streamed || p.pose != o.Pose())
	p.pose, p.putAt, p.streamed = o.Pose(), now, streams
	if isOurs {
		known.setOwnPose(p.pose)
		for _, part := range known.parts {
			if !streams {
				part.mover.resampler.Cut()
			}
		}
	}
	if isNews || p.posed {
		b.queuePut(p)
		b.flushPuts(now)
		b.rouseUnlessFlushing()
	}
	return nil
}

// streamedInLastFrame keeps an object in the stream through a hitch, however long.
func (b *Battle) streamedInLastFrame(p *put) bool {
	beforeFrame := b.gameFrames.lastAt.Sub(p.putAt)
	return p.streamed && b.live && !b.stage.Alone && beforeFrame >= 0 && beforeFrame < steadyGap
}

// RemoveObject takes away an object whose party this client owns.
func (b *Battle) RemoveObject(id ObjectID) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	removal := &put{message: wire.Object{ID: id, Removed: true}}
	if err := b.checkPut(&removal.message); err != nil {
		return err
	}
	o := b.objects[id]
	if o == nil && b.wanted[id] == nil {
		return nil
	}
	if o != nil && b.keeps(o) {
		b.stopSimulating(o)
	}
	b.wanted[id] = removal
	b.sendPut(removal, time.Now())
	return nil
}

// keeps reports whether the server will let this client remove an object.
func (b *Battle) keeps(o *object) bool {
	owner := b.parties[o.Party].Owner
	return owner == b.self || owner == 0 && b.stage.Host == b.self
}

func (b *Battle) checkPut(message *wire.Object) error {
	if err := b.checkPlaying(); err != nil {
		return err
	}
	if message.ID == 0 {
		return errors.New("an object's ID cannot be 0")
	}
	if _, err := b.codec.Encode(message); err != nil {
		return &RefusedError{wire.ReasonMalformed, err.Error()}
	}
	return nil
}

func (b *Battle) queuePut(p *put) {
	if !p.queued {
		p.queued, b.putQueue = true, append(b.putQueue, p)
	}
}

// flushPuts returns when it is next needed, or zero.
func (b *Battle) flushPuts(now time.Time) (next time.Time) {
	if len(b.putQueue) == 0 || !b.live {
		return time.Time{}
	}
	spent := false
	b.putQueue = slices.DeleteFunc(b.putQueue, func(p *put) bool {
		if b.wanted[p.message.ID] != p || !p.queued {
			return true
		}
		spent = spent || b.putAllowance.TokensAt(now) < float64(p.costBytes())
		if !spent && now.Sub(p.sentAt) >= putGap {
			b.sendPut(p, now)
		}
		return !p.queued
	})
	if len(b.putQueue) == 0 {
		return time.Time{}
	}
	return now.Add(putGap / 2)
}

func (p *put) costBytes() int { return putBytes + len(p.message.State) }

func (b *Battle) sendPut(p *put, now time.Time) {
	b.putAllowance.ReserveN(now, p.costBytes())
	message, o := p.message, b.objects[p.message.ID]
	message.Streamed = !p.posed && !p.creates && !message.Removed
	if !message.Streamed && !message.Removed {
		message.Tick = max(b.now(), 1) // 0 stands for the time of its arrival
		message.Position, message.Rotation = p.pose.Position.Steps(), p.pose.RotationAfter(Vec3{}).Steps()
		if o != nil && o.isOurs() && !p.creates {
			message.Rotation = o.parts[motion.Rotation].mover.pose.Position.Steps()
		}
	}
	p.queued, p.posed, p.sentAt = false, false, now
	_ = b.tell(&message) // checked when it was put
}

// forgetPut follows the removal of an object, unless the game has made another of its ID since.
func (b *Battle) forgetPut(id ObjectID) {
	if p := b.wanted[id]; p != nil && !p.creates {
		delete(b.wanted, id)
	}
}

// onPutRefused forgets what cannot count. Any other refusal of an object that is this client's is about its speed or its bounds.
func (b *Battle) onPutRefused(id ObjectID, reason Reason) {
	switch o, p := b.objects[id], b.wanted[id]; {
	case p == nil:
	case reason == wire.ReasonTooOften:
		b.queuePut(p)
	case o == nil || !o.isOurs() || p.message.Removed:
		delete(b.wanted, id)
		if o != nil && o.Owner == b.self && !o.isOurs() && reason == wire.ReasonNotOwner { // it came while its removal awaited an answer
			b.settleObjectOwner(o, o.tenure)
			b.queue.push(ObjectChanged{Object: o.Object})
		}
	}
}

// putAgain follows a break, which may have lost any of the messages.
func (b *Battle) putAgain() {
	for _, id := range slices.Sorted(maps.Keys(b.wanted)) {
		switch p, o := b.wanted[id], b.objects[id]; {
		case o == nil && !p.creates:
			delete(b.wanted, id)
		case o == nil || p.message.Removed || !bytes.Equal(o.State, p.message.State) || p.message.Party != 0 && p.message.Party != o.Party:
			b.queuePut(p)
		}
	}
}

// reviseWanted follows the end of a spell of owning an object. What the game said during a
// break still counts if the object is back, and nobody else has changed its state.
func (b *Battle) reviseWanted(o *object, told *wire.Object) {
	if p := b.wanted[o.ID]; p != nil && told.Owner == b.self && bytes.Equal(told.State, o.State) {
		p.posed = false
	} else {
		delete(b.wanted, o.ID)
	}
}
