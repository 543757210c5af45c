package scene

import (
	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/battledata"
)

// answer takes the requests that the scene's rules know nothing of, and fails for other messages.
func (s *Scene) answer(st *seat, message wire.Message) bool {
	var carryOut func() *battledata.Refusal
	switch m := message.(type) {
	case *wire.Subscribe:
		carryOut = func() *battledata.Refusal { return s.subscribe(st, m) }
	case *wire.DataChange:
		carryOut = func() *battledata.Refusal { return s.changeData(st, *m) }
	case *wire.Command:
		carryOut = func() *battledata.Refusal {
			changes, refusal := battledata.Parse(m.Line)
			if refusal != nil {
				return refusal
			}
			return s.changeData(st, changes...)
		}
	default:
		return false
	}
	refusal := &battledata.Refusal{Reason: wire.ReasonTooOften, Detail: "too many requests; wait a second"}
	if st.requests.Allow() {
		refusal = carryOut()
	}
	reply := &wire.Reply{Request: wire.RequestOf(message)}
	if refusal != nil {
		reply.Reason, reply.Detail = refusal.Reason, refusal.Detail
	}
	st.member.Tell(reply)
	return true
}

func (s *Scene) subscribe(st *seat, m *wire.Subscribe) *battledata.Refusal {
	topics := wire.TopicsAt(m.Path)
	if topics == 0 {
		return &battledata.Refusal{Reason: wire.ReasonNoSuchNode, Detail: "a scene has scene/movement, scene/actions, scene/damage and scene/data"}
	}
	if !m.Off && st.member.Viewing() && !st.subscriptions.Allow() {
		return &battledata.Refusal{Reason: wire.ReasonTooOften, Detail: "too many subscriptions; wait a few seconds"}
	}
	hadData := st.member.Follows(wire.TopicData)
	st.member.Subscribe(topics, m.Off)
	if !hadData {
		st.showData(s.data.Snapshot())
	}
	return nil
}

func (s *Scene) changeData(st *seat, changes ...wire.DataChange) *battledata.Refusal {
	if st.ID.Client != s.battle.Host() {
		return &battledata.Refusal{Reason: wire.ReasonNotHost, Detail: "only the host may change the battle data"}
	}
	sizeBytes := 0
	for _, change := range changes {
		for _, pair := range change.Pairs {
			sizeBytes += len(pair.Key) + len(pair.Value)
		}
	}
	if !s.dataWrites.AllowN(s.tickStart(s.ticks), min(sizeBytes, dataBurstBytes)) {
		return &battledata.Refusal{Reason: wire.ReasonTooOften, Detail: "too much battle data; wait a few seconds"}
	}
	applied, refusal := s.data.Apply(changes...)
	s.setTerms()
	if s.keeper != nil {
		s.keeper.data = append(s.keeper.data, applied...)
	}
	for _, viewer := range s.seats {
		viewer.showData(applied)
	}
	return refusal
}

func (s *Scene) setTerms() {
	s.battle.SetTerms(battle.Terms{UnitLimits: s.data.UnitLimits(), StartRects: s.data.StartRects()})
}

func (st *seat) showData(changes []wire.DataChange) {
	if !st.member.Follows(wire.TopicData) {
		return
	}
	for _, change := range changes {
		if !st.olderCommands {
			st.member.Tell(&change)
			continue
		}
		for _, line := range battledata.Older(change) {
			st.member.Tell(&wire.Command{Line: line})
		}
	}
}
