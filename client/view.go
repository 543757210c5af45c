package client

import (
	"time"

	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// longestViewDelay is as far as the server rewinds.
const longestViewDelay = time.Second

// Sighting is an agent as it should be shown.
type Sighting struct {
	Pose
	// Heard is when news of its movement last came. An agent at rest makes none.
	Heard time.Time
	// Deck is the object that it stands on, or 0. OnDeck is then its pose relative to that object, as MoveOn takes it.
	Deck   ObjectID
	OnDeck Pose
}

// ViewTime returns the moment at which to show others' agents in a frame that is drawn at now.
// It trails by just enough for their movement to have arrived, and changes pace only gently.
func (b *Battle) ViewTime(now time.Time) time.Time {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.viewTime(now)
}

func (b *Battle) viewTime(now time.Time) time.Time {
	wanted := b.conn.RTT() + b.clock.span(firstDelayTicks)
	if b.delay.frames > 0 {
		wanted = b.clock.span(b.delay.neededTicks)
	}
	return now.Add(-b.delay.approach(min(max(wanted, 0), longestViewDelay), now))
}

// Updates counts the samples of others' agents that have brought news so far.
func (b *Battle) Updates() int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.updates
}

// Sample returns where somebody else's agent was at a moment, which is usually ViewTime.
// It interpolates, and past the newest news predicts for up to a second. For this
// client's own agents it returns their last Move. A rider is where its horse is.
// It fails for an agent that is gone.
func (b *Battle) Sample(agent Index, at time.Time) (Sighting, bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	a := b.agents[agent]
	if a == nil || !a.announced {
		return Sighting{}, false
	}
	heard := a.heardAt
	if a.Mounted && a.horse.heardAt.After(heard) {
		heard = a.horse.heardAt
	}
	moment := b.clock.moment(at)
	pose := a.poseAt(moment)
	a.sampledDeck = b.victimDeck(a, pose)
	seen := Sighting{Pose: b.inScene(a, pose, moment), Heard: heard}
	if deck, local := b.deckOf(pose); deck != nil && !deck.gone {
		seen.Deck, seen.OnDeck = deck.ID, local
	}
	return seen, true
}

// poseAsMount looks at no mount, so that nothing that a server says can make a loop.
// It also serves a horse that is gone, whose rider may still be shown on it.
func (a *agent) poseAsMount(moment motion.Moment) Pose {
	if a.mover != nil {
		return a.mover.pose
	}
	if pose, riding, moved := a.track.At(moment); moved && !riding {
		return pose
	}
	return a.lastPose
}

func (a *agent) poseAt(moment motion.Moment) Pose {
	if m := a.mover; m != nil {
		return m.wholePose(moment)
	}
	pose, riding, moved := a.track.At(moment)
	if !moved {
		pose = a.lastPose
	}
	if riding && a.awaitsMounting(moment.Tick) {
		return a.lastPose
	}
	if !riding && a.Mounted && moment.Since(a.mountedAt) >= 0 {
		pose.Yaw, riding = 0, true // its first sample as a rider is
	}
	if riding {
		return pose.OnMount(a.horse.poseAsMount(moment))
	}
	return pose
}

// awaitsMounting reports whether a rider's samples have overtaken the news of his horse. He then waits where he last stood.
func (a *agent) awaitsMounting(tick motion.Tick) bool {
	if a.Mounted {
		return false
	}
	onFoot := a.track.LastOnFoot(tick)
	if onFoot == nil || a.horse != nil && onFoot.Tick.Since(a.walkedUntil) <= 0 {
		return a.horse == nil
	}
	a.lastPose = onFoot.Pose()
	return true
}

// FocusOn has the agents around one agent shown best. The default is this client's oldest living agent.
func (b *Battle) FocusOn(agent Index) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.entered {
		return errNotEntered
	}
	b.camera = nil
	return b.focusOn(&wire.Focus{OnAgent: true, Agent: agent})
}

// FocusAt has the agents around a camera shown best. It may be called on every frame.
func (b *Battle) FocusAt(camera Vec3) error {
	const worthTellingM = 2
	if !(&Pose{Position: camera}).Valid() {
		return ErrBadPose
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.entered {
		return errNotEntered
	}
	if b.camera != nil && b.camera.Distance(camera) < worthTellingM {
		return nil
	}
	b.camera = &camera
	return b.focusOn(&wire.Focus{Point: camera.Steps()})
}

func (b *Battle) focusOn(focus *wire.Focus) error {
	b.focus = focus
	return b.tell(focus)
}
