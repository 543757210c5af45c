package node

import (
	"maps"
	"slices"
	"time"

	"github.com/battlesync/battlesync/internal/journal"
	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/campaign"
	"github.com/battlesync/battlesync/server/internal/cluster/bus"
	"github.com/battlesync/battlesync/server/internal/loop"
	"github.com/battlesync/battlesync/server/internal/scene"
)

func (n *Node) outcomeOf(h *hosted) *bus.Outcome {
	return &bus.Outcome{Opening: h.Opening, Owner: h.owner, Node: n.id, Ended: time.Now().UTC(), Epoch: h.epoch}
}

func (n *Node) KeepResult(s *scene.Scene, result *wire.Result, playerIDs map[wire.ClientID]wire.PlayerID) <-chan error {
	n.mu.Lock()
	h := n.hosted[s.Key]
	outcome, confirmed := n.outcomeOf(h), h.confirmed
	h.decided = true
	outcome.Cause = s.Interruption()
	if n.draining && outcome.Cause == store.CauseAdmin { // the end of draining aborts as the admin does
		outcome.Cause = store.CauseShutdown
	}
	n.mu.Unlock()
	kept := make(chan error, 1)
	if !confirmed {
		kept <- nil
		return kept
	}
	outcome.PlayerIDs, outcome.IsRecorded = maps.Clone(playerIDs), s.HasRecordedResult()
	outcome.Result = encodeToFit(*result)
	// The node's own copy outlasts a stream that loses the result. If its disk fails, the log has it.
	copied := n.Runner.Storage.Writer.Save(s.StoredResult(outcome.Ended, result, playerIDs))
	n.workers.Go(func() {
		err := n.outbox.send(outcome)
		<-copied //nolint:errcheck // the stream, or else the outbox, is what counts
		n.link.Announce(outcome)
		kept <- err
	})
	return kept
}

func (n *Node) OpenJournal(plan *scene.Plan) journal.Medium {
	return n.link.Records(plan.Key, n.id, plan.Epoch)
}

func (n *Node) SceneEnded(s *scene.Scene, result *wire.Result) { n.release(s, result != nil, false) }
func (n *Node) SceneSuspended(s *scene.Scene)                  { n.release(s, false, true) }

func (n *Node) release(s *scene.Scene, hasResult, isSuspended bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	h := n.hosted[s.Key]
	delete(n.hosted, s.Key)
	if !hasResult || !h.confirmed {
		outcome := n.outcomeOf(h)
		outcome.IsSuspended = isSuspended
		n.workers.Go(func() { n.link.Announce(outcome) })
	}
	loop.Signal(n.changed)
}

// SeatVacated closes a place that has emptied, since its lobby may be away.
func (n *Node) SeatVacated(s *scene.Scene, _ campaign.SeatID) {
	if taken, _ := s.Seats(); len(taken) == 0 && s.Place != nil {
		s.Stop(scene.Emptied)
	}
	loop.Signal(n.changed)
}

// encodeToFit lists fewer agents if the result would not fit NATS's usual limit on a message, in base64.
func encodeToFit(result wire.Result) []byte {
	const maxBytes = 700 << 10
	for {
		data, _ := wire.Marshal(&result) // the players are told the same
		if len(data) <= maxBytes || len(result.Agents) == 0 {
			return data
		}
		result.Agents = slices.Clone(result.Agents[:len(result.Agents)*3/4])
		for i := range result.Agents {
			if int(result.Agents[i].FelledBy) > len(result.Agents) {
				result.Agents[i].FelledBy = 0
			}
		}
	}
}
