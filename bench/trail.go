package bench

import (
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/netcode/motion"
)

// truthFrames is more than the longest display delay.
const truthFrames = 72

// truth is where an agent or an object was on one of its owner's frames.
type truth struct {
	atS float64
	client.ObjectPose
	// deck is the object that the pose is relative to, or 0.
	deck client.ObjectID
}

// trail is the latest truths.
type trail struct {
	frames      int
	rememberedS float64
	past        [truthFrames]truth
}

func (t *trail) latest() *truth { return &t.past[(t.frames+truthFrames-1)%truthFrames] }

func (t *trail) extend(now truth) {
	t.past[t.frames%truthFrames], t.rememberedS = now, now.atS
	t.frames++
}

// truthAt fails for a time before the first frame, after the last, or between two that are on different decks.
func (t *trail) truthAt(atS float64, frameInterval time.Duration) (truth, bool) {
	oldest, newest := max(t.frames-truthFrames, 0), t.frames-1
	if atS > t.rememberedS || oldest >= newest {
		return truth{}, false
	}
	at := func(frame int) *truth { return &t.past[frame%truthFrames] }
	frame := max(newest-int((t.rememberedS-atS)/frameInterval.Seconds()), oldest+1)
	for frame < newest && at(frame).atS < atS {
		frame++
	}
	for frame > oldest+1 && at(frame-1).atS > atS {
		frame--
	}
	before, after := at(frame-1), at(frame)
	if atS < before.atS || after.atS == before.atS || after.deck != before.deck {
		return truth{}, false
	}
	fraction := (atS - before.atS) / (after.atS - before.atS)
	turned := func(from, to float64) float64 { return from + motion.WrapAngle(to-from)*fraction }
	return truth{atS, client.ObjectPose{
		Position: before.Position.Toward(after.Position, fraction),
		Yaw:      turned(before.Yaw, after.Yaw), Pitch: turned(before.Pitch, after.Pitch), Roll: turned(before.Roll, after.Roll),
	}, before.deck}, true
}

func angleBetween(a, b float64) float64 {
	difference := motion.WrapAngle(a - b)
	return max(difference, -difference)
}
