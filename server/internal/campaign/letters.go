package campaign

import (
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/post"
)

// Box returns where a player's mod messages wait. Take them as its link allows.
func (c *Campaign) Box(id wire.ClientID) *post.Box { return c.players[id].box }

// sendLetter lets a message to all or to the host through a block, since mods keep in step by those.
func (c *Campaign) sendLetter(p *player, m *wire.ModMessage) {
	var refusal wire.Reason
	if len(m.Agents) > 0 {
		refusal = wire.ReasonNoSuchAgent // there are none outside a scene
	}
	var receivers []*post.Box
	for _, member := range p.lobby.members {
		if post.Addresses(m, member.id, p.id, p.lobby.owner.id) {
			if receivers = append(receivers, member.box); m.To == wire.ToPlayer && member.blocks(p) {
				refusal = wire.ReasonBlocked
			}
		}
	}
	if refusal != "" {
		c.tell(p, &wire.Undelivered{Channel: m.Channel, Player: m.Player, Reason: refusal})
		return
	}
	for _, complaint := range p.box.Send(c.now, &post.Letter{Message: *m}, receivers) {
		c.tell(p, complaint)
	}
}
