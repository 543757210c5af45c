package campaign

import "github.com/battlesync/battlesync/netcode/wire"

// NextBlock returns the next block of a file for a player, or nil. Take them as its link allows.
func (c *Campaign) NextBlock(id wire.ClientID) *wire.FileBlock { return c.files.NextBlock(id) }

// IsTransferring reports whether blocks may come from a player, or go to it.
func (c *Campaign) IsTransferring(id wire.ClientID) bool { return c.files.Concerns(id) }

func (c *Campaign) share(p *player, m *wire.Share) wire.Message {
	if !c.files.Has(p.id, m.File.ID) {
		if refusal := c.charge(p, &sharing); refusal != nil {
			return refusal
		}
	}
	return c.files.Share(c.now, wire.Shared{From: p.id, Name: p.name, File: m.File}, m.To, func(id wire.ClientID) wire.Reason {
		switch other := c.players[id]; {
		case other == nil || other == p || other.lobby != p.lobby:
			return wire.ReasonNoSuchPlayer
		case other.blocks(p):
			return wire.ReasonBlocked
		}
		return ""
	})
}

// fetch is silent while the sender is away, since after a restart of the server that one has yet to share the file again.
func (c *Campaign) fetch(p *player, m *wire.Fetch) {
	known, sender := c.files.Fetch(c.now, p.id, m), c.players[m.From]
	if !known && m.Begins && (sender == nil || sender.connected) {
		c.tell(p, &wire.EndTransfer{From: m.From, ID: m.ID, Reason: wire.ReasonNoSuchTransfer})
	}
}
