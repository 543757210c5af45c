package campaign

import (
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/modmsg"
)

// Inbox returns where a player's mod messages wait. Take them as its link allows.
func (c *Campaign) Inbox(id wire.ClientID) *modmsg.Inbox { return c.players[id].inbox }

// sendModMessage lets a message to all or to the host through a block, since mods keep in step by those.
func (c *Campaign) sendModMessage(p *player, m *wire.ModMessage) {
	var refusal wire.Reason
	if len(m.Agents) > 0 {
		refusal = wire.ReasonNoSuchAgent // there are none outside a scene
	}
	var receivers []*modmsg.Inbox
	for _, member := range p.lobby.members {
		if modmsg.Addresses(m, member.id, p.id, p.lobby.owner.id) {
			receivers = append(receivers, member.inbox)
			if m.To == wire.ToPlayer && member.blocks(p) {
				refusal = wire.ReasonBlocked
			}
		}
	}
	if refusal != "" {
		c.tell(p, m.Undelivered(m.Player, refusal))
		return
	}
	for _, complaint := range p.inbox.Send(c.now, &modmsg.Routed{Message: *m}, receivers) {
		c.tell(p, complaint)
	}
}
