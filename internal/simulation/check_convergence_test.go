package simulation

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"

	"github.com/battlesync/battlesync/client"
)

// restingErrorM allows for the grid of 1/64 m on each axis. An agent at rest is sent exactly.
const restingErrorM = 0.03

// facts are one side of a comparison, by subject. Each is a position or a text.
type facts map[string]any

func (f facts) put(subject any, aspect string, value any) {
	if _, isPosition := value.(client.Vec3); !isPosition {
		value = fmt.Sprintf("%+v", value)
	}
	f[fmt.Sprint(subject, "'s ", aspect)] = value
}

func (f facts) compare(who any, other facts, whoElse any, fail failFunc) {
	subjects := slices.Concat(slices.Collect(maps.Keys(f)), slices.Collect(maps.Keys(other)))
	slices.Sort(subjects)
	for _, subject := range slices.Compact(subjects) {
		here, isPosition := f[subject].(client.Vec3)
		if there, both := other[subject].(client.Vec3); f[subject] != other[subject] && (!isPosition || !both || here.Distance(there) > restingErrorM) {
			fail("%s is %v for %v, and %v for %v", subject, f[subject], who, other[subject], whoElse)
		}
	}
}

// checkConvergence wants every calm to end, and every viewer then to have the server's state.
func checkConvergence(h *history, fail failFunc) {
	if len(h.stuck) > 0 {
		fail("not at rest: %v", h.stuck)
	}
	for _, c := range h.checkpoints {
		fail := func(format string, args ...any) { fail("at %v, %s", c.at, fmt.Sprintf(format, args...)) }
		first := map[client.BattleID]sceneView{}
		for _, v := range c.scenes {
			compareWithEvents(v, fail)
			if !v.place {
				compareWithServer(v, h.chronicles[v.scene], h.chronicles[v.scene].at(c.at), fail)
			}
			if other, seen := first[v.scene]; seen {
				v.facts().compare(v.diary, other.facts(), other.diary, fail)
				compareVisuals(h, c, v, other, fail)
				compareVisuals(h, c, other, v, fail)
			} else {
				first[v.scene] = v
			}
		}
		for _, v := range c.lobbies {
			compareLobby(v, c, fail)
		}
	}
}

func compareWithEvents(v sceneView, fail failFunc) {
	told, held := facts{}, facts{}
	add := func(f facts, name string, index client.Index, l looks) {
		f.put(name, "index, health and mount", []any{index, l.health, l.mounted, l.mount})
		f.put(name, "stance", l.stance)
		f.put(name, "checksum of visuals", crc32.ChecksumIEEE([]byte(l.visuals)))
	}
	for _, p := range v.puppets {
		add(told, p.name, p.index, p.looks)
	}
	for name, a := range v.agents {
		add(held, name, a.Index, looksOf(a.Agent))
	}
	told.compare(v.diary, held, "its client", fail)
}

func compareWithServer(v sceneView, c *chronicle, now *tick, fail failFunc) {
	held := v.roll(v.Stage.Phase, v.Members, v.Parties)
	for name, a := range v.agents {
		v.addAgent(held, name, a.Health, a.Party, a.Mounted, v.names[a.Mount], a.pose.Position)
	}
	var parties []client.Party
	for _, p := range now.Parties {
		if !p.Gone {
			parties = append(parties, p.Party)
		}
	}
	truth := v.roll(now.Phase, now.Members, parties)
	for _, a := range now.Agents {
		v.addAgent(truth, a.Troop, int(a.Health), a.Party, a.Mounted, c.names[a.Mount], a.Sample.Position.Metres())
	}
	held.compare(v.diary, truth, "the server", fail)
}

func (v sceneView) roll(phase client.Phase, members []client.Member, parties []client.Party) facts {
	f := facts{}
	f.put(fmt.Sprint("scene ", v.scene), "phase", phase)
	for _, m := range members {
		f.put(fmt.Sprint("member ", m.ID), "state", m)
	}
	for _, p := range parties {
		f.put(fmt.Sprint("party ", p.ID), "state", p)
	}
	return f
}

func (v sceneView) addAgent(f facts, name string, health int, party client.PartyID, mounted bool, mount string, at client.Vec3) {
	f.put(name, "health", health)
	f.put(name, "party", party)
	if mounted {
		f.put(name, "horse", mount)
	}
	if !v.Stage.Alone { // who is alone sends no movement
		f.put(name, "position", at)
	}
}

// facts are for comparing viewers, which covers places, and what the server's picture leaves out.
func (v sceneView) facts() facts {
	f := v.roll(v.Stage.Phase, v.Members, v.Parties)
	for aspect, value := range map[string]any{"stage": v.Stage, "data": v.Data} {
		f.put(fmt.Sprint("scene ", v.scene), aspect, value)
	}
	for _, drop := range v.Drops {
		name := fmt.Sprint("drop ", drop.ID)
		f.put(name, "position", drop.Position)
		drop.Position = client.Vec3{}
		f.put(name, "state", drop)
	}
	for _, o := range v.Objects {
		name := fmt.Sprint("object ", o.ID)
		f.put(name, "position", o.Position)
		f.put(name, "front", o.Pose().ToWorld(client.Vec3{X: raftRadiusM}))
		o.SetPose(client.ObjectPose{})
		f.put(name, "state", o)
	}
	for name, a := range v.agents {
		v.addAgent(f, name, a.Health, a.Party, a.Mounted, v.names[a.Mount], a.pose.Position)
		f.put(name, "stance", a.Stance)
		f.put(name, "weapons", a.Weapons)
	}
	return f
}

// compareVisuals lets an agent go without only if the game that fielded it is no longer there to send them. A viewer may then have had them before a power cut.
func compareVisuals(h *history, c *checkpoint, v, other sceneView, fail failFunc) {
	mayBeLost := map[string]bool{}
	for at, arrived := range all[client.VisualsArrived](other.entries) {
		mayBeLost[other.names[arrived.Agent]] = h.mayHaveUndone(at, c.at)
	}
	for _, p := range v.puppets {
		if p.visuals != "" && p.visuals != string(p.recruit.Visuals) {
			fail("%v has wrong visuals for %s", v.diary, p.name)
		} else if p.visuals == "" && len(other.agents[p.name].Visuals) > 0 && !mayBeLost[p.name] {
			fail("%v lacks the visuals of %s, which %v has", v.diary, p.name, other.diary)
		}
	}
}

func compareLobby(v lobbyView, c *checkpoint, fail failFunc) {
	v.factsOf(v.told).compare(v.diary, v.factsOf(v.entries), "its client", fail)
	first := c.lobbies[0]
	v.factsOf(v.entries).compare(v.diary, first.factsOf(first.entries), first.diary, fail)

	const whereabouts = "absence, scene and encounter"
	held, truth := facts{}, facts{}
	for _, e := range v.entries {
		switch p := e.Player; {
		case p != nil:
			held.put(fmt.Sprint("client ", p.ID), whereabouts, []any{p.Away, p.Battle, p.Encounter})
		case e.Battle != nil:
			held.put(fmt.Sprint("scene ", e.Battle.ID), "place", "")
		case e.Place != nil:
			held.put(fmt.Sprint("scene ", e.Place.Battle), "place", e.Place.Name)
		}
	}
	held.put("the player", "seat", v.seat)
	for _, p := range c.status.Players {
		truth.put(fmt.Sprint("client ", p.Client), whereabouts, []any{!p.Connected, p.Battle, p.Encounter})
		if p.Client == v.client {
			truth.put("the player", "seat", p.Battle)
		}
	}
	for _, s := range c.status.Scenes {
		truth.put(fmt.Sprint("scene ", s.ID), "place", s.Place)
	}
	held.compare(v.diary, truth, "the server", fail)
}

func (v lobbyView) factsOf(entries map[string]client.Entry) facts {
	f := facts{}
	for path, e := range entries {
		f.put(path, "entry", string(asJSON(e)))
	}
	for _, loot := range v.loot {
		f.put(fmt.Sprint("loot ", loot.ID), "item", loot.Item)
	}
	return f
}

func asJSON(value any) []byte {
	text, _ := json.Marshal(value) // plain fields cannot fail
	return text
}
