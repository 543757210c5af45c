package transfer

import (
	"maps"
	"slices"

	"github.com/battlesync/battlesync/netcode/wire"
)

// heldBlocks are shared between the transfers: 64 MB. Each has room for at least one for every receiver.
const heldBlocks = maxTransfers * wire.MaxReceivers

func (t *transfer) forgetPulls() {
	maps.DeleteFunc(t.blocks, func(_ uint32, data []byte) bool { return data == nil })
}

// pull asks the sender for what the receivers will need next. Other blocks are kept while there is room, for a receiver who comes later.
func (h *Hub) pull(t *transfer) {
	fetching := slices.DeleteFunc(slices.Clone(t.receivers), func(r *receiver) bool { return !r.isFetching })
	if len(fetching) == 0 {
		return
	}
	room := min(heldBlocks/len(h.transfers), wire.MaxPulledBlocks)
	window := uint32(min(room/len(fetching), wire.TransferWindow))
	var missing []uint32
	needed := map[uint32]bool{}
	for ahead := range window {
		for _, r := range fetching {
			if block := r.next + ahead; block < t.offer.File.Blocks() && !needed[block] {
				needed[block] = true
				if _, isHeld := t.blocks[block]; !isHeld {
					missing = append(missing, block)
				}
			}
		}
	}
	if len(t.blocks)+len(missing) > room {
		t.evict(len(t.blocks)+len(missing)-room, needed, slices.MinFunc(fetching, func(x, y *receiver) int { return int(x.next) - int(y.next) }).next)
	}
	missing = missing[:min(len(missing), max(room-len(t.blocks), 0))]
	for _, block := range missing {
		t.blocks[block] = nil
	}
	if len(missing) > 0 {
		h.Tell(t.offer.From, &wire.Pull{ID: t.offer.File.ID, Blocks: missing})
	}
}

// evict drops blocks that the slowest receiver has had, and then those that it will need last.
func (t *transfer) evict(count int, needed map[uint32]bool, slowestAt uint32) {
	spare := slices.DeleteFunc(slices.Sorted(maps.Keys(t.blocks)), func(block uint32) bool { return needed[block] || t.blocks[block] == nil })
	passed, _ := slices.BinarySearch(spare, slowestAt)
	slices.Reverse(spare[passed:])
	for _, block := range spare[:min(count, len(spare))] {
		delete(t.blocks, block)
	}
}

// TakeBlock ignores one that was not pulled.
func (h *Hub) TakeBlock(from wire.ClientID, block *wire.FileBlock) {
	t := h.find(from, block.ID)
	if t == nil {
		return
	}
	if data, isHeld := t.blocks[block.Number]; !isHeld || data != nil {
		return
	}
	if file := &t.offer.File; int64(len(block.Data)) != file.BytesBefore(block.Number+1)-file.BytesBefore(block.Number) {
		h.end(t, wire.ReasonMalformed)
		return
	}
	t.blocks[block.Number] = block.Data
	for _, r := range t.receivers {
		if r.isFetching && r.next == block.Number {
			h.Wake(r.Player)
		}
	}
	h.pull(t)
}

// NextBlock returns the next one for a player, or nil. Of several files, that which has had the least goes first.
func (h *Hub) NextBlock(player wire.ClientID) *wire.FileBlock {
	var chosen *transfer
	var part *receiver
	for _, t := range h.transfers {
		r := t.partOf(player)
		if r != nil && r.isFetching && r.next < r.Stored+wire.TransferWindow && t.blocks[r.next] != nil && (part == nil || r.sent < part.sent) {
			chosen, part = t, r
		}
	}
	if part == nil {
		return nil
	}
	block := &wire.FileBlock{ID: part.ID, Number: part.next, Data: chosen.blocks[part.next], From: chosen.offer.From}
	part.next, part.sent = part.next+1, part.sent+1
	h.pull(chosen)
	return block
}
