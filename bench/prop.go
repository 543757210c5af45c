package bench

import (
	"bytes"
	"slices"
	"time"

	"github.com/battlesync/battlesync/client"
)

// The bytes of a prop's state. A prop is open when men may use it: a raised ladder, a tower at the wall, a grappled ship.
const openByte, shotsByte, stateBytes = 0, 1, 2

// prop is the truth about one object. Its ID is one more than its position in the fight's list.
type prop struct {
	client.Object // with its present pose, state and health
	trail
	keeper *bot
	// holders have heard that it is theirs, and not yet that it is another's. The last to hear simulates it.
	holders []*bot
	claims  []*claim
	// drive moves it on for one frame of its owner's. It may be nil.
	drive func(owner *bot, stepS float64)
	// steadyAtS, lastStruckS, healthUnsure, tool and suspicion are as for a soldier.
	steadyAtS, lastStruckS float64
	healthUnsure, tool     bool
	suspicion              *suspicion
}

// propView is a prop as one bot's game has it.
type propView struct {
	client.Object // with the pose that this frame shows
	announced     bool
	// claim is the bot's own, while it stands. It makes none before nextShift.
	claim     *claim
	nextShift int
}

func (f *fight) newProp(keeper *bot, object client.Object) *prop {
	object.ID, object.State = client.ObjectID(len(f.props)+1), make([]byte, stateBytes)
	p := &prop{Object: object, keeper: keeper, holders: []*bot{keeper}}
	f.props = append(f.props, p)
	for _, b := range f.bots {
		b.views = append(b.views, &propView{Object: object})
	}
	return p
}

// propWith returns nil for an ID that is no prop's.
func (f *fight) propWith(id client.ObjectID) *prop {
	if id == 0 || int(id) > len(f.props) {
		return nil
	}
	return f.props[id-1]
}

// owner is nil while it changes hands.
func (p *prop) owner() *bot {
	if len(p.holders) == 0 {
		return nil
	}
	return p.holders[len(p.holders)-1]
}

func (p *prop) letGo(b *bot) {
	p.holders = slices.DeleteFunc(p.holders, func(holder *bot) bool { return holder == b })
}

func (p *prop) setState(position int, value byte) {
	if p.State[position] != value {
		p.State = slices.Clone(p.State) // views may hold the old one
		p.State[position] = value
	}
}

func (b *bot) viewOf(p *prop) *propView { return b.views[p.ID-1] }

func (b *bot) showsOpen(p *prop) bool { return b.viewOf(p).State[openByte] != 0 }

// frameOf returns what positions by a prop are relative to in the bot's game. Only one that carries men turns them with it.
func (b *bot) frameOf(p *prop) client.ObjectPose {
	if p == nil {
		return client.ObjectPose{}
	}
	pose := b.viewOf(p).Pose()
	if p.owner() == b {
		pose = p.Pose()
	}
	if !p.Carries {
		return client.ObjectPose{Position: pose.Position}
	}
	return pose
}

func (b *bot) driveProps(stepS float64) {
	for _, p := range b.fight.props {
		if p.drive != nil && p.owner() == b {
			p.drive(b, stepS)
		}
	}
}

// putProps puts each of the bot's props on every frame, changed or not.
func (b *bot) putProps() {
	f := b.fight
	for _, p := range f.props {
		if p.owner() == b {
			p.extend(truth{atS: f.nowS, ObjectPose: p.Pose()})
			f.fail(b.game.PutObject(p.Object))
		}
	}
}

func (b *bot) onObject(e client.ObjectChanged) {
	f, p := b.fight, b.fight.propWith(e.ID)
	if p == nil || e.Removed || len(e.State) != stateBytes {
		b.outOfStep = true
		return
	}
	view := b.viewOf(p)
	view.Object, view.announced = e.Object, true
	switch {
	case e.Owner != b.client.ID():
		p.letGo(b)
	case e.Acquired: // it carries on from what it has been told
		p.letGo(b)
		p.holders, p.State, p.steadyAtS = append(p.holders, b), e.State, f.nowS+settleS
		p.SetPose(e.Pose())
		f.tally.deeds[objectHandover]++
	}
	b.followClaim(view)
	if p.suspicion != nil && e.Worked {
		f.convict(p.suspicion.attempt)
	}
}

// watchProps samples every prop on every frame, and measures those of others against the truth.
func (b *bot) watchProps(viewTime time.Time, viewS float64) {
	f := b.fight
	for _, p := range f.props {
		shown, exists := b.game.SampleObject(p.ID, viewTime)
		if !exists {
			continue
		}
		b.viewOf(p).SetPose(shown)
		if slices.Contains(p.holders, b) || b.disturbed() {
			continue
		}
		if p.suspicion != nil && p.suspicion.isExceeded(shown.Position, viewS) {
			f.convict(p.suspicion.attempt)
		}
		if actual, known := p.truthAt(viewS, f.options.frameInterval()); known && f.measuring && !p.tool && !f.isUnsettled(p) {
			f.tally.objectErrorM.add(p.errorM(shown, actual.ObjectPose))
		}
	}
}

// isUnsettled reports whether churn keeps a prop out of the figures just now.
func (f *fight) isUnsettled(p *prop) bool {
	return f.options.hasBreaks() && (p.owner() == nil || p.owner().disturbed() || f.nowS < p.steadyAtS)
}

// errorM is the most that two poses differ by at the prop's radius: in front, behind, at either side or on top.
func (p *prop) errorM(shown, actual client.ObjectPose) (errorM float64) {
	r := float64(p.RadiusM)
	for _, point := range [...]client.Vec3{{X: r}, {X: -r}, {Y: r}, {Y: -r}, {Z: r}} {
		errorM = max(errorM, shown.ToWorld(point).Distance(actual.ToWorld(point)))
	}
	return errorM
}

// hasPropsRight holds a bot's objects against what the bots did, once all have come to rest.
func (b *bot) hasPropsRight() bool {
	const toleranceM = 0.04 // a position and each angle's arc are rounded to 1/64 m
	objects := b.game.Objects()
	return len(objects) == len(b.fight.props) && !slices.ContainsFunc(objects, func(o client.Object) bool {
		p := b.fight.propWith(o.ID)
		if p == nil {
			return true
		}
		if p.healthUnsure {
			p.Health, p.healthUnsure = o.Health, false
		}
		return len(p.holders) != 1 || o.Owner != p.owner().client.ID() || !p.isRightlyHeld(o.Worked) ||
			o.Health != p.Health || !bytes.Equal(o.State, p.State) || p.errorM(o.Pose(), p.Pose()) > toleranceM
	})
}

// objectHealths returns what the result must say of the props.
func (f *fight) objectHealths() (healths []client.ObjectHealth) {
	for _, p := range f.props {
		if p.MaxHealth > 0 {
			healths = append(healths, client.ObjectHealth{ID: p.ID, Health: int32(p.Health), MaxHealth: int32(p.MaxHealth)})
		}
	}
	return healths
}
