package campaign

import (
	"cmp"
	"slices"

	"github.com/battlesync/battlesync/netcode/wire"
)

// profile is what is kept of a player between sessions.
type profile struct {
	profileRecord
	id     wire.PlayerID
	player *player // nil while it has no session
}

func (c *Campaign) openProfile(p *player, id wire.PlayerID) {
	p.profile = cmp.Or(c.profiles[id], &profile{id: id, profileRecord: profileRecord{FirstMs: c.now.UnixMilli()}})
	p.profile.player, c.profiles[id] = p, p.profile
	for _, key := range p.profile.Guilds {
		p.watcher.Attach(&c.guilds[key].board)
	}
	c.keepProfile(p.profile)
}

func (c *Campaign) closeProfile(p *player) {
	for _, key := range p.profile.Guilds {
		p.watcher.Detach(&c.guilds[key].board)
	}
	p.profile.player = nil
	c.keepProfile(p.profile)
}

func (p *player) blocks(other *player) bool {
	return slices.Contains(p.profile.Blocked, other.profile.id)
}

func (c *Campaign) getProfile(p *player, _ *wire.GetProfile) wire.Message {
	return &wire.Profile{Character: p.profile.Character, Blocked: slices.Clone(p.profile.Blocked), Guilds: slices.Clone(p.profile.Guilds)}
}

func (c *Campaign) setCharacter(p *player, m *wire.SetCharacter) wire.Message {
	if refusal := cmp.Or(c.charge(p, &storing), c.checkRoom(len(m.Data)-len(p.profile.Character))); refusal != nil {
		return refusal
	}
	p.profile.Character = m.Data
	c.keepProfile(p.profile)
	return done()
}

// setBlock also ends whatever the blocked player has going with p in the lobby.
func (c *Campaign) setBlock(p *player, m *wire.SetBlock) wire.Message {
	others := slices.DeleteFunc(slices.Clone(p.profile.Blocked), func(id wire.PlayerID) bool { return id == m.Player })
	switch {
	case m.Player == "" || m.Player == p.profile.id:
		return no(wire.ReasonNoSuchPlayer, "name another player's ID")
	case !m.Blocked:
	case len(others) >= wire.MaxBlocked:
		return no(wire.ReasonTooMany, "you have blocked %d players, which is the limit", len(others))
	default:
		if refusal := cmp.Or(c.charge(p, &storing), c.checkRoom(len(m.Player))); refusal != nil {
			return refusal
		}
		others = append(others, m.Player)
	}
	p.profile.Blocked = others
	c.keepProfile(p.profile)
	for _, other := range p.lobby.members {
		if !m.Blocked || other.profile.id != m.Player {
			continue
		}
		if made := c.challenges[other.id]; made != nil && made.opponent == p {
			c.endChallenge(other, no(wire.ReasonBlocked, "that player has blocked you"))
		}
		if e := p.encounter; e != nil && e == other.encounter && (e.trade != nil || e.players[0] == p) {
			c.leaveEncounter(other, wire.ReasonBlocked)
		}
	}
	return done()
}
