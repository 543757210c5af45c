package server

import (
	"maps"
	"time"

	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/cluster"
)

func (n *node) outcomeOf(h *hosted) *cluster.Outcome {
	return &cluster.Outcome{Opening: h.Opening, Owner: h.owner, Node: n.id, Ended: time.Now().UTC()}
}

func (n *node) keep(s *scene, result *wire.Result) <-chan error {
	n.mu.Lock()
	h := n.hosted[s.Key]
	outcome, confirmed := n.outcomeOf(h), h.confirmed
	n.mu.Unlock()
	kept := make(chan error, 1)
	if !confirmed {
		kept <- nil
		return kept
	}
	outcome.PlayerIDs = maps.Clone(s.playerIDs)
	outcome.Result, _ = wire.Marshal(result) // the players are told the same
	// The node's own copy outlasts a stream that loses the result. If its disk fails, the log has it.
	copied := n.server.storage.writer.Save(storedForm(s.Opening, outcome.Ended, result, s.playerIDs))
	n.workers.Go(func() {
		err := n.outbox.send(outcome)
		<-copied //nolint:errcheck // the stream, or else the outbox, is what counts
		n.server.link.Announce(outcome)
		kept <- err
	})
	return kept
}

func (n *node) notify(s *scene, news notice) {
	n.mu.Lock()
	defer n.mu.Unlock()
	defer signal(n.changed)
	h := n.hosted[s.Key]
	if news.seat.Client == 0 {
		if delete(n.hosted, s.Key); news.result == nil || !h.confirmed {
			outcome := n.outcomeOf(h)
			n.workers.Go(func() { n.server.link.Announce(outcome) })
		}
		return
	}
	if seat := h.seats[news.seat]; seat != nil {
		seat.vacated = true
	}
	for _, seat := range h.seats {
		if !seat.vacated {
			return
		}
	}
	if h.Place != nil { // its lobby may be away
		h.orders.post(stopOrder{emptiedGoodbye})
	}
}
