package console

import (
	"math"
	"slices"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/cmd/battlesync/internal/console/record"
	"github.com/battlesync/battlesync/cmd/battlesync/internal/console/troops"
	"github.com/battlesync/battlesync/netcode/wire"
)

func objectCommands() []command {
	return []command{
		{"objects", "Lists the gates, engines, ships and the like, and where you see them.", needsScene(func(_ *call, s *scene) (record.Fields, error) {
			return record.Of("objects", record.Each(s.Objects(), record.Object)), nil
		})},
		{"put-object OBJECT [at=X,Y] [yaw=DEG] [pitch=DEG] [roll=DEG] [state=BYTES] [party=N] [radius=1] [max-health=N] [health=N] [carries=true]" + weaponOptions,
			"Makes an object, under a number that you choose, or changes one of yours. What you leave out stays. The options from radius= on are only for a new object. " +
				"Without max-health= it cannot be hurt. Men can stand on one that carries, and use its weapon with engine=.", needsScene(putObject)},
		{"move-object OBJECT X,Y [speed=4] [yaw=DEG] [turn=10]",
			"Sends one of your objects to a position at a speed in m/s, and turns it to a yaw at so many degrees a second, in the background. It ends in an object_arrived event.",
			needsScene(moveObject)},
		{"remove-object OBJECT", "Takes away an object whose party you own.", needsScene(removeObject)},
		{"work AGENT OBJECT", "Has one of your agents claim an object that it stands by. The first to claim it owns it.", needsScene(work)},
		{"stop-work OBJECT", "Gives an object that you work back to its party's owner.", needsScene(stopWork)},
	}
}

func (c *call) findObject(s *scene, text string) (object client.Object, found bool) {
	id := idOf[client.ObjectID](c, "the object", text, 0)
	if id == 0 {
		c.malformed("objects are numbered from 1")
	}
	s.betweenFrames(func() { object, found = s.troops.Object(id) })
	object.ID = id
	return object, found
}

func (c *call) object(s *scene, text string) client.Object {
	object, found := c.findObject(s, text)
	if !found {
		c.fail(refuse(wire.ReasonNoSuchObject, "there is no object %s; objects lists them", text))
	}
	return object
}

func (c *call) requireOwner(s *scene, object client.Object) {
	if object.Owner != s.self {
		c.fail(refuse(wire.ReasonNotOwner, "object %d is not yours; work claims it", object.ID))
	}
}

// angle reads degrees, and returns radians.
func (c *call) angle(key string, fallbackRad float64) float64 {
	if !c.has(key) {
		return fallbackRad
	}
	return c.number(key+"=", c.pairs[key], -360, 360) * record.RadiansPerDegree
}

// putObject waits for the server only with a new object, since a change may get no answer.
func putObject(c *call, s *scene) (record.Fields, error) {
	object, exists := c.findObject(s, c.argument(0))
	if c.has("at") {
		object.Position = c.position(c.pairs["at"])
	}
	if c.has("state") {
		object.State = c.bytes(c.pairs["state"])
	}
	if c.has("party") {
		object.Party = c.ownParty(s, c.pairs["party"])
	}
	object.Yaw, object.Pitch, object.Roll = c.angle("yaw", object.Yaw), c.angle("pitch", object.Pitch), c.angle("roll", object.Roll)
	if !exists {
		c.readFixedTraits(&object)
		return c.askOfObject(s, object.ID, client.OfObject, func() error { return s.troops.Put(object) }, func(e client.ObjectChanged) bool { return !e.Removed })
	}
	c.requireOwner(s, object)
	if slices.ContainsFunc([]string{"radius", "max-health", "health", "carries", "item", "damage", "ranged", "blast"}, c.has) {
		c.malformed("object %d is there already, so only its pose, state and party can change", object.ID)
	}
	return c.then(func() (err error) {
		s.betweenFrames(func() { err = s.troops.Put(object) })
		return err
	})
}

func (c *call) readFixedTraits(object *client.Object) {
	object.RadiusM, object.Carries, object.Weapon = whole[uint8](c, "radius", 1, math.MaxUint8), c.flag("carries"), c.weapon(client.Weapon{})
	object.MaxHealth = whole(c, "max-health", 0, math.MaxInt32)
	object.Health = whole(c, "health", object.MaxHealth, object.MaxHealth)
	if object.Health == 0 && object.MaxHealth > 0 {
		object.Health = -1 // the client takes 0 for full health
	}
}

// askOfObject makes a request, and waits for its refusal or for the change that grants it.
func (c *call) askOfObject(s *scene, id client.ObjectID, subject client.Subject, request func() error, grants func(client.ObjectChanged) bool) (record.Fields, error) {
	if c.err != nil {
		return nil, c.err
	}
	return s.ask(c.ctx, request, func(event client.Event) *verdict {
		if e, ok := event.(client.ObjectChanged); ok && e.ID == id && !e.Moved && grants(e) {
			return &verdict{}
		}
		if e, ok := event.(client.Refused); ok && e.Subject == subject && e.Object == id {
			return ruling(e)
		}
		return nil
	})
}

func moveObject(c *call, s *scene) (record.Fields, error) {
	object := c.object(s, c.argument(0))
	c.requireOwner(s, object)
	voyage := troops.Voyage{
		To: c.position(c.argument(1)), SpeedMPerS: c.speed(),
		YawRad: c.angle("yaw", object.Yaw), TurnRadPerS: c.number("turn=", c.option("turn", "10"), 0.1, 3600) * record.RadiansPerDegree,
	}
	if c.err == nil {
		s.betweenFrames(func() { s.troops.Send(object.ID, voyage) })
	}
	return nil, c.err
}

// removeObject checks the party itself, since the server does not answer a former owner.
func removeObject(c *call, s *scene) (record.Fields, error) {
	object := c.object(s, c.argument(0))
	for _, party := range s.Parties() {
		if party.ID == object.Party && party.Owner != s.self && (party.Owner != 0 || !s.IsHost()) {
			c.fail(refuse(wire.ReasonNotOwner, "object %d is of party %d, which is not yours", object.ID, party.ID))
		}
	}
	return c.askOfObject(s, object.ID, client.OfObject, func() error { return s.troops.Remove(object.ID) }, func(e client.ObjectChanged) bool { return e.Removed })
}

func work(c *call, s *scene) (record.Fields, error) {
	agent, id := c.ownAgent(s, c.argument(0)), c.object(s, c.argument(1)).ID
	return c.askOfObject(s, id, client.OfWork, func() error { return s.Work(agent.Index, id) }, s.works)
}

func stopWork(c *call, s *scene) (record.Fields, error) {
	object := c.object(s, c.argument(0))
	if !s.works(client.ObjectChanged{Object: object}) {
		c.fail(refuse(wire.ReasonNotOwner, "you do not work object %d", object.ID))
	}
	return c.askOfObject(s, object.ID, client.OfWork, func() error { return s.StopWork(object.ID) }, func(e client.ObjectChanged) bool { return !s.works(e) })
}

func (s *scene) works(e client.ObjectChanged) bool {
	return e.Worked && e.Owner == s.self && !e.Removed
}
