package client

import (
	"slices"
	"testing"
	"time"

	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// offlineBattle is client 1's seat, with no goroutine and no socket. The test is its server.
func offlineBattle() battleUser {
	b := battleUser{&Battle{self: 1, queue: eventQueue{condense: condenseBattle}}}
	b.init(wire.MaxSceneMessageBytes, sceneModBurst)
	b.troopOffers = map[TroopOffer]ID{}
	b.mirror = mirror{agents: map[Index]*agent{}, parties: map[PartyID]Party{}, members: map[ID]Member{}}
	b.conn, b.movers, b.waves = netcode.Closed(), map[Index]*mover{}, map[Wave]*pendingWave{}
	b.onAdmitted(&wire.Admitted{TickRateHz: 30})
	return b
}

func (b battleUser) hear(messages ...wire.Message) {
	for _, message := range messages {
		b.onMessage(message)
	}
}

// hearSample is of agent 0.
func (b battleUser) hearSample(sample motion.Sample) {
	var table motion.Table
	server, frame := motion.NewSender(&table, 30, motion.Download), make([]byte, 1000)
	server.Add(table.Add(sample), 0)
	server.Rank(sample.Tick, nil, 0)
	server.Allow(len(frame))
	b.onMovement(frame[:server.Fill(0, frame)], time.Now())
}

func TestWhoLeavesDuringABreakIsGoneForAGameThatIsStillLoading(t *testing.T) {
	b := offlineBattle()
	b.hear(&wire.Member{ID: 1}, &wire.Member{ID: 2}, &wire.Stage{Host: 1})
	b.interrupt()
	b.onAdmitted(&wire.Admitted{TickRateHz: 30})
	b.Poll()
	b.hear(&wire.Member{ID: 1}, &wire.Stage{Host: 1})
	if events := b.Poll(); !slices.Equal(events, []Event{MemberChanged{Member{ID: 2, Presence: Left}}}) || len(b.Members()) != 1 {
		t.Errorf("the events are %+v, and the members %+v", events, b.Members())
	}
}

func TestTheGameHasTheLastWordOnItsOwnStances(t *testing.T) {
	b, drawn := offlineBattle(), Stance{MainHand: 1}
	described := &wire.Spawned{Next: 1, Agents: []wire.Spawn{{Party: 1, Agent: wire.Agent{Health: 1, Weapons: make([]Weapon, 1)}}}}
	b.entered = true
	b.hear(&wire.Party{ID: 1, Owner: 1}, described)
	b.Poll()
	testkit.Must(t, b.SetStance(0, drawn))
	b.hear(described, &wire.CaughtUp{})
	if a, _ := b.Agent(0); a.Stance != drawn {
		t.Errorf("after falling behind, the stance is %+v", a.Stance)
	}
	b.interrupt()
	b.hear(&wire.Resumed{}, &wire.Party{ID: 1, Owner: 1}, described, &wire.CaughtUp{})
	if a, alive := b.Agent(0); !alive || a.Stance != drawn {
		t.Errorf("after a break, the agent is %+v", a)
	}
}

func TestAMountingFromAnEarlierSpellCountsInTheNext(t *testing.T) {
	b := offlineBattle()
	testkit.Must(t, b.Enter(Army{Agents: []Recruit{{Health: 1}, {Health: 1, Kind: Horse}}}))
	b.hear(&wire.Party{ID: 1, Owner: 1}, &wire.Fielded{Party: 1})
	testkit.Must(t, b.Mount(0, 1))
	b.hear(&wire.Party{ID: 1, Owner: 1, Tenure: 2}, &wire.Mount{Horse: 1, On: true, Party: 1})
	b.Poll()
	testkit.Must(t, b.Move(1, Pose{Position: Vec3{X: 1}}))
	if rider, _ := b.Sample(0, time.Now()); rider.Position.X != 1 {
		t.Errorf("the rider is at %v, and not on his horse", rider.Position)
	}
}

func TestMovementThatOvertakesAWavesAnswerIsKept(t *testing.T) {
	b := offlineBattle()
	testkit.Must(t, b.Enter(Army{}))
	b.hear(&wire.Party{ID: 1, Owner: 1}, &wire.Fielded{Party: 1})
	wave, err := b.Reinforce(Army{Agents: []Recruit{{Health: 1}}})
	testkit.Must(t, err)

	b.hearSample(motion.Sample{Tick: motion.Tick(b.now()), State: motion.State{Position: Vec3{X: 1}.Steps()}})
	b.hear(&wire.Fielded{Wave: uint32(wave), Party: 1}, &wire.Party{ID: 1, Owner: 2, Tenure: 1})
	if seen, _ := b.Sample(0, time.Now()); seen.Position.X != 1 {
		t.Errorf("it is shown at %v", seen.Position)
	}
}

func TestAnArrowReleasedInABreakIsInterrupted(t *testing.T) {
	b := offlineBattle()
	b.entered = true
	b.hear(&wire.Party{ID: 1, Owner: 1}, &wire.Spawned{Next: 1, Agents: []wire.Spawn{{Party: 1, Agent: wire.Agent{Health: 1}}}})
	b.interrupt()
	shot, err := b.Act(Action{Kind: Release})
	testkit.Must(t, err)
	b.goLive(0)
	b.Poll()
	_, err = b.Hit(Hit{Kind: Missile, Shot: shot})
	testkit.Must(t, err)
	events := b.Poll()
	if len(events) != 1 || events[0].(Refused).Reason != wire.ReasonInterrupted {
		t.Errorf("the events are %+v", events)
	}
}

func TestCompanyThatCameInABreakIsToldNoOldPositions(t *testing.T) {
	b := offlineBattle()
	b.entered = true
	b.hear(&wire.Stage{Alone: true}, &wire.Party{ID: 1, Owner: 1}, &wire.Spawned{Next: 1, Agents: []wire.Spawn{{Party: 1, Agent: wire.Agent{Health: 1}}}})
	b.Poll()
	b.interrupt()
	b.onAdmitted(&wire.Admitted{TickRateHz: 30, Entered: true})
	b.hear(&wire.Resumed{}, &wire.Stage{})
	if b.movers[0].streaming {
		t.Error("the agent was uploaded before the server had described it")
	}
}

func TestARiderWhoseSamplesOvertakeHisMountingWaitsWhereHeStood(t *testing.T) {
	for _, hasRidden := range []bool{false, true} {
		b := offlineBattle()
		b.entered = true
		now := motion.Tick(b.now())
		b.hear(&wire.Party{ID: 1, Owner: 2}, &wire.Spawned{Next: 2, Agents: []wire.Spawn{
			{Party: 1, Agent: wire.Agent{Health: 1}}, {Index: 1, Party: 1, Agent: wire.Agent{Health: 1, Kind: Horse}},
		}})
		if hasRidden {
			b.hear(&wire.Mount{Horse: 1, On: true, Party: 1, Tick: uint32(now - 40)}, &wire.Mount{Horse: 1, Party: 1, Tick: uint32(now - 30)})
		}
		onFoot, riding := motion.Sample{Tick: now - 20, State: motion.State{Position: Vec3{X: 50}.Steps()}}, motion.Sample{Tick: now - 10}
		riding.Ride(onFoot.Position)
		b.hearSample(onFoot)
		b.hearSample(riding)
		if seen, _ := b.Sample(0, time.Now()); seen.Position.X != 50 {
			t.Errorf("he is shown at %v; he has ridden before: %v", seen.Position, hasRidden)
		}
	}
}

func TestADeckWhoseRemovalAPowerCutUndidIsBack(t *testing.T) {
	b := offlineBattle()
	b.scenery = scenery{objects: map[ObjectID]*object{}, decks: map[motion.ObjectNumber]*object{}, parts: map[Index]*agent{}}
	deck := func(number motion.ObjectNumber, removed bool) *wire.Object {
		return &wire.Object{ID: wire.ObjectID(number), Number: number, Tenure: 1, RadiusM: 9, Carries: true, Removed: removed}
	}
	b.hear(deck(1, false), deck(1, true), deck(1, false))
	for number := range motion.ObjectNumber(keptDecks) {
		b.hear(deck(2+number, false), deck(2+number, true))
	}
	if len(b.Objects()) != 1 || b.decks[1] == nil || b.decks[1].gone {
		t.Errorf("the objects are %+v, and deck 1 is %+v", b.Objects(), b.decks[1])
	}
}
