package client

import (
	"slices"

	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

func (b *Battle) onAction(m *wire.Action) {
	pose, a, at := poseOf(m.At), b.agents[m.Agent], motion.Moment{Tick: motion.Tick(m.Tick)}
	if m.Unplaced && a != nil {
		pose = a.poseAt(at)
	}
	pose = b.inScene(a, pose, at)
	event := Acted{
		Action{Agent: m.Agent, Kind: m.Kind, Weapon: m.Weapon, Variant: m.Variant, Object: m.Object},
		b.clock.timeOf(m.Tick), Pose{Position: pose.Position, Yaw: pose.Yaw, Pitch: pose.Pitch},
	}
	if m.Kind == Release {
		event.Origin, event.Velocity = flightOf(&m.Launch, pose.Position)
		b.spendAmmo(a, m.Weapon, m.Object)
	}
	b.queue.push(event)
}

func (b *Battle) onRemoved(m *wire.Removed) {
	event := Removed{Fate: m.Fate}
	if blow := m.Blow; blow != nil {
		event.Felled, event.Killer, event.Blow = true, blow.Killer, Blow{blow.Kind, int(blow.Damage), b.clock.timeOf(blow.Tick), effectOf(blow.Effect)}
		event.By = b.creditOf(blow.Killer)
	}
	for _, event.Agent = range m.Agents {
		b.remove(event)
	}
}

func (b *Battle) onDamage(m *wire.Damage) {
	delete(b.claims, Claim(m.Claim))
	event := Hurt{
		Kind: m.Kind, Attacker: m.Attacker, Victim: m.Victim, Object: m.Object, Damage: int(m.Damage), Health: int(m.Health), Claim: Claim(m.Claim),
		At: b.clock.timeOf(m.Tick), Effect: effectOf(m.Effect), By: b.creditOf(m.Attacker),
	}
	if m.Shield != 0 {
		event.Blocked, event.Shield = true, m.Shield-1
	}
	switch a := b.agents[m.Victim]; {
	case m.Object != 0:
		if o := b.objects[m.Object]; o != nil {
			o.Health = event.Health
		}
	case a == nil:
	case !event.Blocked:
		a.Health = event.Health
	case int(event.Shield) < len(a.Weapons):
		a.Weapons = slices.Clone(a.Weapons) // the game may hold the old ones
		a.Weapons[event.Shield].ShieldHealth = m.Health
	}
	b.queue.push(event)
}

func (b *Battle) onRefusal(m *wire.Refusal) {
	event := Refused{
		Subject: m.Subject, Agent: m.Agent, At: b.clock.timeOf(m.Tick),
		Reason: m.Reason, Value: m.Value, Limit: m.Limit, Observed: m.Observed,
	}
	switch m.Subject {
	case OfAction:
		event.Variant = uint16(m.Claim)
	case OfObject:
		event.Object = ObjectID(m.Claim)
		b.onPutRefused(event.Object, m.Reason)
	case OfWork:
		event.Object = ObjectID(m.Claim)
		if !m.Observed {
			delete(b.working, event.Object)
		}
	case OfEquip:
		event.Slot = uint8(m.Claim)
		b.onEquipRefused(m.Agent, event.Slot)
	case OfDrop:
		event.Tag = m.Claim
		b.settleDrop()
	case OfPickUp:
		event.Drop = DropID(m.Claim)
		delete(b.reaching, event.Drop)
	case OfHit:
		event.Claim = Claim(m.Claim)
		if !m.Observed {
			delete(b.claims, event.Claim)
		}
	case OfMount:
		if !m.Observed {
			b.onMountRefused(m.Agent)
		}
	}
	b.queue.push(event)
}
