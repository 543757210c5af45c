package battle

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/wire"
)

func TestRefusedEntriesLeaveHoles(t *testing.T) {
	a := newArena(t, func(r *Rules) { r.MaxAgents = 7 })
	green := a.seat(3, wire.Attackers)
	green.field(wire.Agent{}, man(0, 0), man(0, 99_999), man(0, 0), man(0, 0))
	var holes []wire.Reason
	for _, hole := range take[*wire.Fielded](green)[0].Holes {
		holes = append(holes, hole.Reason)
	}
	if want := []wire.Reason{wire.ReasonBadAgent, wire.ReasonOutOfBounds, wire.ReasonTooManyAgents}; !slices.Equal(holes, want) {
		t.Errorf("holes: %v", holes)
	}
	spawned := take[*wire.Spawned](a.red)[0].Agents
	expect(a, "red's indices for the rest", [2]agentmap.Index{spawned[0].Index, spawned[1].Index}, [2]agentmap.Index{6, 8})
}

func TestOnlyTheOwnerWithdrawsOrDresses(t *testing.T) {
	a := newArena(t)
	dressed := man(0, 0)
	dressed.VisualsBytes = 2
	a.red.field(dressed)
	a.blue.say(&wire.Withdraw{Agents: []agentmap.Index{5}})
	expect(a, "the refusal", take[*wire.Refusal](a.blue)[0].Reason, wire.ReasonNotOwner)
	expect(a, "another's visuals", a.Handle(a.blue.Member, &wire.Visuals{Agent: 5, Data: []byte("no")}), errUnexpected)
	expect(a, "visuals of another size", a.Handle(a.red.Member, &wire.Visuals{Agent: 5, Data: []byte("long")}), errUnexpected)
	a.red.say(&wire.Visuals{Agent: 5, Data: []byte("ok")})
	visuals, burst := a.blue.TakeVisuals()
	expect(a, "what blue gets", string(visuals.Data), "ok")
	expect(a, "a wave may burst", burst, false)
}

func TestResults(t *testing.T) {
	wipeOutBlue := func(a *arena) {
		a.blue.say(&wire.Withdraw{Agents: []agentmap.Index{2}})
		a.red.kill(sword, foe)
		a.red.kill(sword, foe+1)
	}
	for name, c := range map[string]struct {
		play func(a *arena)
		want *wire.Result
	}{
		"defeat":  {wipeOutBlue, &wire.Result{Winner: wire.Attackers, Reason: wire.ReasonDefeat}},
		"retreat": {func(a *arena) { a.red.say(&wire.Retreat{}) }, &wire.Result{Winner: wire.Defenders, Reason: wire.ReasonRetreat}},
		"a drop":  {func(a *arena) { a.Unseat(a.red.Member, wire.Dropped) }, &wire.Result{Winner: wire.Defenders, Reason: wire.ReasonAbandoned}},
		"both at once": {func(a *arena) {
			a.red.say(&wire.Withdraw{Agents: []agentmap.Index{horse}})
			a.blue.say(&wire.Withdraw{Agents: []agentmap.Index{1, 2}})
			a.red.kill(sword, foe)
			a.blue.kill(0, swordToBlue)
		}, &wire.Result{Reason: wire.ReasonDefeat}},
		"a rout": {func(a *arena) { a.red.say(&wire.Withdraw{Agents: []agentmap.Index{sword}, Routed: true}) }, &wire.Result{Winner: wire.Defenders, Reason: wire.ReasonDefeat}},
		"a lord who stays": {func(a *arena) {
			a.blue.bring(wire.Field{Lord: "lord", Side: wire.Defenders, Reserves: 1})
			wipeOutBlue(a)
		}, nil},
		"its only player away": {func(a *arena) { a.drop(a.blue) }, nil},
		"reserves to come":     {func(a *arena) { a.blue.bring(wire.Field{Reserves: 1}); wipeOutBlue(a) }, nil},
		"an ally to come":      {func(a *arena) { a.seat(3, wire.Defenders); wipeOutBlue(a) }, nil},
		"an ally who stays":    {func(a *arena) { a.seat(3, wire.Attackers).field(man(0, 0)); a.red.say(&wire.Retreat{}) }, nil},
	} {
		a := newArena(t)
		c.play(a)
		a.wait(3)
		if got := a.Result(); (got == nil) != (c.want == nil) || got != nil && (got.Winner != c.want.Winner || got.Reason != c.want.Reason) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestResultCountsEveryEnd(t *testing.T) {
	a := newArena(t)
	troop := func(id string, hero bool) wire.Agent {
		recruit := man(1, 0)
		recruit.Troop, recruit.Hero = id, hero
		return recruit
	}
	a.blue.bring(wire.Field{Tick: uint32(a.now), Reserves: 7, Agents: []wire.Agent{troop("lord", true), troop("levy", false), troop("levy", false), troop("levy", false), troop("levy", false)}})
	a.red.kill(sword, 5)
	a.red.kill(sword, 6)
	a.red.swing(sword)
	a.red.hit(sword, 7, 60)
	a.red.hit(sword, horse, 60)
	a.red.swing(sword)
	a.red.claim(wire.Hit{Victim: 7, Damage: 60, Wounds: true}, 0)
	a.blue.say(&wire.Withdraw{Agents: []agentmap.Index{8}, Routed: true})
	var fates []wire.Fate
	for _, removed := range take[*wire.Removed](a.blue) {
		fates = append(fates, removed.Fate)
	}
	a.blue.say(&wire.Retreat{Surrender: true})
	a.wait(1)
	want := &wire.Result{
		Winner: wire.Attackers, Reason: wire.ReasonSurrender,
		Players: []wire.Score{
			{Member: wire.Member{ID: 1, Name: "player", Side: wire.Attackers}, Kills: 3, Damage: 300},
			{Member: wire.Member{ID: 2, Name: "player", Side: wire.Defenders, Presence: wire.Surrendered}},
		},
		Parties: []wire.Casualties{
			{Party: 1, Side: wire.Attackers, Player: 1, Name: "player", Troops: []wire.TroopCount{{Survivors: 2}}},
			{Party: 2, Side: wire.Defenders, Player: 2, Name: "player", Reserves: 7, Troops: []wire.TroopCount{
				{Survivors: 3}, {Troop: "lord", Wounded: 1}, {Troop: "levy", Survivors: 1, Killed: 1, Wounded: 1, Routed: 1},
			}},
		},
	}
	want.Agents = a.Result().Agents
	lines := want.Agents[len(want.Agents)-5:]
	for i, line := range []struct {
		fate     wire.Fate
		health   int32
		felledBy uint32
	}{{wire.Wounded, 0, 1}, {wire.Killed, 0, 1}, {wire.Wounded, 0, 1}, {wire.Routed, 100, 0}, {wire.Withdrawn, 100, 0}} {
		if got := lines[i]; got.Party != 2 || got.Fate != line.fate || got.Health != line.health || got.FelledBy != line.felledBy || got.Hero != (i == 0) {
			t.Errorf("agent %d of the wave ends as %+v", i, got)
		}
	}
	if kills, damage := want.Agents[0].Score(); len(want.Agents) != 10 || kills != 3 || damage != 300 {
		t.Errorf("the swordsman felled %d and did %d damage, among %d agents", kills, damage, len(want.Agents))
	}
	if !reflect.DeepEqual(a.Result(), want) || !slices.Equal(fates, []wire.Fate{wire.Wounded, wire.Killed, wire.Wounded, wire.Routed}) {
		t.Errorf("got %+v after %v", a.Result(), fates)
	}
}

// picture is what a game would keep from its messages: each index's tag and health.
type picture struct {
	*player
	agents  map[agentmap.Index]wire.Agent
	pending []wire.Agent
	used    map[agentmap.Index]bool
}

func (p *picture) follow(t *rapid.T) {
	add := func(index agentmap.Index, a wire.Agent) {
		if p.used[index] {
			t.Fatalf("index %d is used again", index)
		}
		p.agents[index], p.used[index] = a, true
	}
	setHealth := func(index agentmap.Index, health int32) {
		if a, known := p.agents[index]; known {
			a.Health = health
			p.agents[index] = a
		}
	}
	for _, message := range p.TakeMessages() {
		switch m := message.(type) {
		case *wire.Fielded:
			for position, a := range p.pending {
				add(m.First+agentmap.Index(position), a)
			}
		case *wire.Spawned:
			for _, s := range m.Agents {
				if _, known := p.agents[s.Index]; !known {
					add(s.Index, s.Agent)
				}
				setHealth(s.Index, s.Health)
			}
		case *wire.Damage:
			setHealth(m.Victim, m.Health)
		case *wire.Removed:
			for _, index := range m.Agents {
				if _, known := p.agents[index]; !known {
					t.Fatalf("index %d is removed, but is not there", index)
				}
				delete(p.agents, index)
			}
		}
	}
}

// Members come, go, fight and fall behind. Each must end up with the same agents as a plain list.
func TestEveryViewerConverges(outer *testing.T) {
	testkit.Property(outer, func(t *rapid.T) {
		a := &arena{T: outer, Battle: New(setup(DefaultRules()), 0)}
		a.stage.Phase = wire.Fighting
		a.Seat(wire.Member{ID: 1, Name: "still loading", Side: wire.Attackers})
		a.Seat(wire.Member{ID: 2, Name: "still loading", Side: wire.Defenders})
		var players []*picture
		healths, owners := map[uint32]int32{}, map[uint32]*picture{}
		pick := func(t *rapid.T) *picture {
			if len(players) == 0 {
				t.Skip()
			}
			return rapid.SampledFrom(players).Draw(t, "player")
		}
		pickAgent := func(t *rapid.T, p *picture, own bool) (agentmap.Index, uint32) {
			indices := slices.DeleteFunc(slices.Sorted(maps.Keys(p.agents)), func(i agentmap.Index) bool { return own && owners[p.agents[i].Tag] != p })
			if len(indices) == 0 {
				t.Skip()
			}
			index := rapid.SampledFrom(indices).Draw(t, "agent")
			return index, p.agents[index].Tag
		}
		field := func(t *rapid.T, p *picture) {
			p.pending = nil
			for range rapid.IntRange(0, 4).Draw(t, "agents") {
				recruit := man(0, 0)
				recruit.Tag = uint32(len(owners))
				healths[recruit.Tag], owners[recruit.Tag], p.pending = recruit.Health, p, append(p.pending, recruit)
			}
			p.field(p.pending...)
		}
		t.Repeat(map[string]func(*rapid.T){
			"enter": func(t *rapid.T) {
				p := &picture{player: a.seat(3, wire.Attackers), agents: map[agentmap.Index]wire.Agent{}, used: map[agentmap.Index]bool{}}
				players = append(players, p)
				field(t, p)
			},
			"wave": func(t *rapid.T) { field(t, pick(t)) },
			"withdraw": func(t *rapid.T) {
				p := pick(t)
				index, tag := pickAgent(t, p, true)
				p.say(&wire.Withdraw{Agents: []agentmap.Index{index, index}})
				delete(healths, tag)
			},
			"hit": func(t *rapid.T) {
				p := pick(t)
				attacker, _ := pickAgent(t, p, true)
				victim, tag := pickAgent(t, p, false)
				p.swing(attacker)
				p.say(&wire.Hit{Claim: 1, Attacker: attacker, Victim: victim, Damage: 40, Tick: uint32(a.now)})
				healths[tag] -= 40
				if healths[tag] <= 0 {
					delete(healths, tag)
				}
			},
			"leave": func(t *rapid.T) {
				p := pick(t)
				a.Unseat(p.Member, wire.Left)
				players = slices.DeleteFunc(players, func(other *picture) bool { return other == p })
				maps.DeleteFunc(healths, func(tag uint32, _ int32) bool { return owners[tag] == p })
			},
			"drop and resume": func(t *rapid.T) {
				p := pick(t)
				a.drop(p.player)
				a.wait(rapid.IntRange(0, 12).Draw(t, "seconds") * rate)
				p.resume(slices.Collect(maps.Keys(p.agents))...)
			},
			"fall behind or catch up": func(t *rapid.T) { p := pick(t); p.SetBehind(!p.behind) },
			"": func(t *rapid.T) {
				a.wait(rate)
				for _, p := range players {
					p.follow(t)
					seen := map[uint32]int32{}
					for _, agent := range p.agents {
						seen[agent.Tag] = agent.Health
					}
					if !p.behind && !maps.Equal(seen, healths) {
						t.Fatalf("a viewer has %v, not %v", seen, healths)
					}
				}
			},
		})
		a.wait(11 * rate)
		if len(a.agents) != len(healths) {
			t.Fatalf("%d agents are remembered, and %d alive", len(a.agents), len(healths))
		}
	})
}

func TestViewerThatStaysBehindCostsNoMoreAndMore(t *testing.T) {
	a := newArena(t)
	a.blue.SetBehind(true)
	for next := agentmap.Index(5); next < 2005; next++ {
		a.red.field(man(0, 0))
		a.red.kill(sword, next)
		a.wait(rate / 3)
	}
	expect(a, "messages while behind", len(a.blue.TakeMessages()), 0)
	a.blue.SetBehind(false)
	if messages := a.blue.TakeMessages(); len(messages) != 1 || !reflect.DeepEqual(messages[0], &wire.CaughtUp{ActionsShed: 2000, HitsMerged: 2000}) {
		t.Errorf("it catches up with %+v", messages)
	}
}

func TestVisualsThatAgentsShareAreSentOnce(t *testing.T) {
	a := newArena(t)
	dressed := man(0, 0)
	dressed.VisualsBytes = 1
	a.red.bring(wire.Field{Agents: []wire.Agent{dressed, dressed, dressed, dressed}})
	for i, data := range []byte("aaba") {
		a.red.say(&wire.Visuals{Agent: agentmap.Index(5 + i), Data: []byte{data}})
	}
	var got []string
	for visuals, _ := a.blue.TakeVisuals(); visuals != nil; visuals, _ = a.blue.TakeVisuals() {
		got = append(got, fmt.Sprintf("%s#%d", visuals.Data, visuals.Look))
	}
	expect(a, "data and numbers", fmt.Sprint(got), "[a#1 #1 b#0 #1]")
	a.red.say(&wire.Retreat{})
	expect(a, "looks kept afterwards", len(a.looks), 0)
}
