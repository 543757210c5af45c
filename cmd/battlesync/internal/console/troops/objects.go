package troops

import (
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/netcode/motion"
)

// Voyage is where an object is to go, and which way it is to face.
type Voyage struct {
	To                              client.Vec3
	SpeedMPerS, YawRad, TurnRadPerS float64
}

// Object returns an object as it is shown. One of this player's has the state and the party of its last Put, which the server may not have yet.
func (t *Troops) Object(id client.ObjectID) (_ client.Object, found bool) {
	objects := t.battle.Objects()
	i := slices.IndexFunc(objects, func(o client.Object) bool { return o.ID == id })
	if i < 0 {
		return client.Object{}, false
	}
	object := objects[i]
	object.Party = t.partyOf(object)
	if put, known := t.puts[id]; known && object.Owner == t.self {
		object.State = put.State
	}
	return object, true
}

func (t *Troops) partyOf(object client.Object) client.PartyID {
	if put := t.puts[object.ID]; put.Party != 0 && object.Owner == t.self {
		return put.Party
	}
	return object.Party
}

// Put makes or changes an object. A voyage goes on from the new pose.
func (t *Troops) Put(object client.Object) error {
	err := t.battle.PutObject(object)
	if err == nil {
		t.puts[object.ID] = object
	}
	return err
}

// Remove takes an object away.
func (t *Troops) Remove(id client.ObjectID) error {
	t.forget(id)
	return t.battle.RemoveObject(id)
}

// Send starts an object's voyage. It ends early if the object changes hands.
func (t *Troops) Send(id client.ObjectID, voyage Voyage) { t.voyages[id] = voyage }

func (t *Troops) forget(id client.ObjectID) {
	delete(t.puts, id)
	delete(t.voyages, id)
}

func (t *Troops) stepVoyages(elapsedS float64) (arrivals []Arrival, err error) {
	for _, id := range slices.Sorted(maps.Keys(t.voyages)) {
		v := t.voyages[id]
		object, found := t.Object(id)
		if !found || object.Owner != t.self {
			t.forget(id)
			continue
		}
		stepM, turnRad := v.SpeedMPerS*elapsedS, v.TurnRadPerS*elapsedS
		leftM, leftRad := object.Position.Distance(v.To), motion.WrapAngle(v.YawRad-object.Yaw)
		object.Position = object.Position.Toward(v.To, stepM/max(leftM, stepM))
		object.Yaw += min(max(leftRad, -turnRad), turnRad)
		err = errors.Join(err, t.Put(object))
		if leftM <= stepM && math.Abs(leftRad) <= turnRad {
			delete(t.voyages, id)
			arrivals = append(arrivals, Arrival{Object: id, At: v.To})
		}
	}
	return arrivals, err
}
