package dashboard

import (
	"maps"
	"math"
	"slices"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/netcode/wire"
)

// frameObject is all that a frame says of an object, but for its pose.
type frameObject struct {
	ID        wire.ObjectID `json:"id"`
	Party     wire.PartyID  `json:"party"`
	Owner     wire.ClientID `json:"owner"`
	Worked    bool          `json:"worked,omitempty"`
	Carries   bool          `json:"carries,omitempty"`
	RadiusM   uint8         `json:"radius_m"`
	Health    int32         `json:"health"`
	MaxHealth int32         `json:"max_health"`
}

// shownObject is what a stream's reader has of an object.
type shownObject struct {
	frameObject
	// at has its yaw in tenths of a degree, since a whole one moves a ship's bow by half a metre.
	at position
}

func showObject(o *battle.ObjectPicture) shownObject {
	at := o.Pose.Position
	return shownObject{
		frameObject{o.ID, o.Party, o.Owner, o.Worked, o.Carries, o.RadiusM, o.Health, o.MaxHealth},
		position{centimetres(at.X), centimetres(at.Y), centimetres(at.Z), int32(math.Round(o.Pose.Yaw * 1800 / math.Pi))},
	}
}

func (r *framer) addObjects(f *frame, objects []battle.ObjectPicture) {
	before, lastMoved := r.objects, wire.ObjectID(0)
	r.objects = make(map[wire.ObjectID]shownObject, len(objects))
	for i := range objects {
		now := showObject(&objects[i])
		was, known := before[now.ID]
		if now.frameObject != was.frameObject {
			f.Objects = append(f.Objects, now.frameObject)
		}
		if !known || now.at != was.at {
			f.ObjectMoves, lastMoved = append(f.ObjectMoves, int64(now.ID-lastMoved)), now.ID
			for axis := range now.at {
				f.ObjectMoves = append(f.ObjectMoves, int64(now.at[axis]-was.at[axis]))
			}
		}
		r.objects[now.ID] = now
		delete(before, now.ID)
	}
	f.RemovedObjects = slices.Sorted(maps.Keys(before))
}
