package client

import (
	"slices"
	"testing"

	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
)

// offlineBattle is client 1's seat, with no goroutine and no socket. The test is its server.
func offlineBattle() battleUser {
	b := battleUser{&Battle{self: 1, queue: eventQueue{condense: condenseBattle}}}
	b.init(wire.MaxSceneMessageBytes)
	b.mirror = mirror{agents: map[Index]*agent{}, parties: map[PartyID]Party{}, members: map[ID]Member{}}
	b.conn, b.movers = netcode.Closed(), map[Index]*mover{}
	b.onAdmitted(&wire.Admitted{TickRateHz: 30})
	return b
}

func (b battleUser) hear(messages ...wire.Message) {
	for _, message := range messages {
		b.onMessage(message)
	}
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

func TestOnlyABreakUndoesAStanceThatTheServerHasNotHad(t *testing.T) {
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
	if a, alive := b.Agent(0); !alive || a.Stance == drawn {
		t.Errorf("after a break, the agent is %+v", a)
	}
}
