// Package transfer carries large files from one player to others. The server holds only a few blocks of each:
// it pulls them from the sender as the receivers need them, once for all who are about equally far.
package transfer

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/battlesync/battlesync/netcode/wire"
)

const (
	maxTransfers, maxTransfersOfOne = 64, 4
	// A receiver that stores nothing for so long is given up.
	patience = 5 * time.Minute
	// A sender that is back has repeatWithin to say which transfers it still wants.
	repeatWithin = 10 * time.Second
	// maxBeginnings of one receiver are more than an evening's breaks.
	maxBeginnings = 100
)

// Hub has a server's transfers. It has no clock, and one goroutine uses it.
type Hub struct {
	// Tell sends a message to a player if it is connected. Wake says that NextBlock has one for it.
	Tell func(wire.ClientID, wire.Message)
	Wake func(wire.ClientID)

	transfers []*transfer
}

type transfer struct {
	offer     wire.Shared
	receivers []*receiver
	// blocks has nil for one that has been pulled, and has yet to come.
	blocks  map[uint32][]byte
	expires time.Time
}

type receiver struct {
	wire.Fetched
	// next is the block to send while it is fetching.
	next             uint32
	isFetching       bool
	beginnings, sent int
	movedAt          time.Time
}

func (h *Hub) find(from wire.ClientID, id wire.TransferID) *transfer {
	if i := slices.IndexFunc(h.transfers, func(t *transfer) bool { return t.offer.From == from && t.offer.File.ID == id }); i >= 0 {
		return h.transfers[i]
	}
	return nil
}

// partOf returns nil for a player whose part is over, or who has none.
func (t *transfer) partOf(player wire.ClientID) *receiver {
	if i := slices.IndexFunc(t.receivers, func(r *receiver) bool { return r.Player == player && !r.Over }); i >= 0 {
		return t.receivers[i]
	}
	return nil
}

// Has reports whether a Share would only repeat itself.
func (h *Hub) Has(from wire.ClientID, id wire.TransferID) bool { return h.find(from, id) != nil }

// Share starts a transfer, or goes on with one after its sender's break. WhyNot is empty for a player who may be sent it.
func (h *Hub) Share(now time.Time, offer wire.Shared, to []wire.ClientID, whyNot func(wire.ClientID) wire.Reason) *wire.Reply {
	if t := h.find(offer.From, offer.File.ID); t != nil {
		h.repeat(now, t, &offer.File)
		return &wire.Reply{}
	}
	if refusal := h.check(&offer, to); refusal != nil {
		return refusal
	}
	t := &transfer{offer: offer, blocks: map[uint32][]byte{}, expires: now.Add(2 * patience)}
	h.transfers = append(h.transfers, t)
	for _, player := range slices.Compact(slices.Sorted(slices.Values(to))) {
		r := &receiver{Fetched: wire.Fetched{ID: offer.File.ID, Player: player, Reason: whyNot(player)}, movedAt: now}
		t.receivers, r.Over = append(t.receivers, r), r.Reason != ""
		if r.Over {
			h.Tell(offer.From, new(r.Fetched))
		} else {
			h.Tell(player, &t.offer)
		}
	}
	return &wire.Reply{}
}

func (h *Hub) check(offer *wire.Shared, to []wire.ClientID) *wire.Reply {
	own := 0
	for _, t := range h.transfers {
		if t.offer.From == offer.From {
			own++
		}
	}
	switch {
	case len(offer.File.SHA256) != sha256.Size || len(to) == 0:
		return &wire.Reply{Reason: wire.ReasonMalformed, Detail: "a file needs its checksum, and somebody to go to"}
	case offer.File.SizeBytes > wire.MaxFileBytes:
		return &wire.Reply{Reason: wire.ReasonTooLarge, Detail: fmt.Sprintf("the file has %d bytes, above the limit of %d MB", offer.File.SizeBytes, wire.MaxFileBytes>>20)}
	case own == maxTransfersOfOne:
		return &wire.Reply{Reason: wire.ReasonTooMany, Detail: fmt.Sprintf("you are sending %d files, which is the limit; wait for one to end", own)}
	case len(h.transfers) == maxTransfers:
		return &wire.Reply{Reason: wire.ReasonNoCapacity, Detail: fmt.Sprintf("the server is carrying %d files, which is its limit; try again later", maxTransfers)}
	}
	return nil
}

func (h *Hub) repeat(now time.Time, t *transfer, file *wire.FileInfo) {
	if !bytes.Equal(file.SHA256, t.offer.File.SHA256) {
		h.end(t, wire.ReasonMalformed)
		return
	}
	t.expires = now.Add(2 * patience)
	for _, r := range t.receivers {
		h.Tell(t.offer.From, new(r.Fetched))
	}
	t.forgetPulls()
	h.pull(t)
}

// Fetch takes a receiver's progress. It fails if the player has no part in such a transfer.
func (h *Hub) Fetch(now time.Time, player wire.ClientID, m *wire.Fetch) bool {
	t := h.find(m.From, m.ID)
	if t == nil || t.partOf(player) == nil {
		return false
	}
	r, blocks := t.partOf(player), t.offer.File.Blocks()
	if m.Begins {
		r.next, r.isFetching, r.beginnings = min(m.Stored, blocks), true, r.beginnings+1
	} else if m.Stored <= r.Stored || m.Stored > blocks {
		return true
	}
	if r.beginnings > maxBeginnings || r.sent > 2*int(blocks)+maxBeginnings*wire.TransferWindow { // it would keep the sender uploading for ever
		h.dismiss(t, r, wire.ReasonTooOften)
		return true
	}
	r.Stored, r.movedAt, t.expires = min(m.Stored, blocks), now, now.Add(2*patience)
	r.next = max(r.next, r.Stored)
	h.Tell(t.offer.From, new(r.Fetched))
	h.Wake(player)
	h.pull(t)
	return true
}

// End takes a sender's or a receiver's EndTransfer.
func (h *Hub) End(player wire.ClientID, m *wire.EndTransfer) {
	t := h.find(m.From, m.ID)
	switch {
	case t == nil:
	case player == m.From:
		h.end(t, m.Reason)
	case t.partOf(player) != nil:
		h.finish(t, t.partOf(player), m.Reason)
	}
}

func (h *Hub) finish(t *transfer, r *receiver, why wire.Reason) {
	r.Over, r.Reason, r.isFetching = true, why, false
	h.Tell(t.offer.From, new(r.Fetched))
	h.pull(t)
}

// dismiss is finish for a receiver that does not know yet.
func (h *Hub) dismiss(t *transfer, r *receiver, why wire.Reason) {
	h.Tell(r.Player, &wire.EndTransfer{From: t.offer.From, ID: r.ID, Reason: why})
	h.finish(t, r, why)
}

func (h *Hub) end(t *transfer, why wire.Reason) {
	if why == "" {
		why = wire.ReasonCancelled
	}
	h.transfers = slices.DeleteFunc(h.transfers, func(other *transfer) bool { return other == t })
	for _, r := range t.receivers {
		r.isFetching = false
	}
	for _, r := range t.receivers {
		if !r.Over {
			h.dismiss(t, r, why)
		}
	}
}

// Connect follows a player's welcome.
func (h *Hub) Connect(now time.Time, player wire.ClientID) {
	for _, t := range h.transfers {
		if t.offer.From == player {
			t.expires = now.Add(repeatWithin)
		} else if t.partOf(player) != nil {
			h.Tell(player, &t.offer)
		}
	}
}

// Disconnect stops what goes to a player, until it begins again.
func (h *Hub) Disconnect(player wire.ClientID) {
	for _, t := range h.transfers {
		if r := t.partOf(player); r != nil {
			r.isFetching = false
		}
	}
}

// StopSending ends a player's own transfers.
func (h *Hub) StopSending(player wire.ClientID) {
	for _, t := range slices.Clone(h.transfers) {
		if t.offer.From == player {
			h.end(t, wire.ReasonNoSuchPlayer)
		}
	}
}

// Leave ends all that a player sends or receives.
func (h *Hub) Leave(player wire.ClientID) {
	h.StopSending(player)
	for _, t := range h.transfers {
		if r := t.partOf(player); r != nil {
			h.dismiss(t, r, wire.ReasonNoSuchPlayer)
		}
	}
}

// Expire gives up on whatever has stood still. Call it about once a second.
func (h *Hub) Expire(now time.Time) {
	for _, t := range slices.Clone(h.transfers) {
		for _, r := range t.receivers {
			if isStuck := !r.Over && now.Sub(r.movedAt) >= patience; isStuck && r.beginnings == 0 {
				h.dismiss(t, r, wire.ReasonUnanswered)
			} else if isStuck {
				h.dismiss(t, r, wire.ReasonTimedOut)
			}
		}
		if !now.Before(t.expires) {
			h.end(t, wire.ReasonCancelled)
		}
	}
}

// Concerns reports whether blocks may come from a player, or go to it.
func (h *Hub) Concerns(player wire.ClientID) bool {
	return slices.ContainsFunc(h.transfers, func(t *transfer) bool { return t.offer.From == player || t.partOf(player) != nil })
}
