package campaign

import (
	"cmp"
	"crypto/hmac"
	"slices"

	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/board"
)

// guild is a named group with a key. It lasts while it has members.
type guild struct {
	guildRecord
	members int
	board   board.Board
}

func (c *Campaign) joinGuild(p *player, m *wire.JoinGuild) wire.Message {
	key, refusal := keyOf("a guild's name", m.Name)
	refusal = cmp.Or(refusal, c.charge(p, &guessing))
	if refusal != nil {
		return refusal
	}
	noRoom := c.checkRoom(len(key)) // first, since making room may end a guild
	g, proof, isMember := c.guilds[key], c.sign("guild", key, m.Key), slices.Contains(p.profile.Guilds, key)
	switch {
	case m.Leave && !isMember:
		return no(wire.ReasonNotMember, "you are not a member of the guild %s", m.Name)
	case m.Leave:
		p.watcher.Detach(&g.board)
		p.profile.Guilds = slices.DeleteFunc(p.profile.Guilds, func(other string) bool { return other == key })
		c.keepProfile(p.profile)
		c.loseMember(key)
		return done()
	case key == "" || m.Key == "":
		return no(wire.ReasonMalformed, "a guild needs a name and a key")
	case g != nil && !hmac.Equal(proof, g.Proof):
		return no(wire.ReasonWrongKey, "that is not the key of the guild %s", m.Name)
	case isMember:
		return done()
	case len(p.profile.Guilds) >= wire.MaxGuilds:
		return no(wire.ReasonTooMany, "you are in %d guilds, which is the limit", wire.MaxGuilds)
	}
	if noRoom != nil {
		return noRoom
	}
	if g == nil {
		g = &guild{guildRecord: guildRecord{proof}}
		c.guilds[key] = g
		c.keep(guildKind, key, g.guildRecord)
	}
	g.members++
	p.profile.Guilds = append(p.profile.Guilds, key)
	p.watcher.Attach(&g.board)
	c.keepProfile(p.profile)
	return done()
}

// loseMember disbands a guild that has nobody left, so that whoever takes its name does not inherit its lobbies.
func (c *Campaign) loseMember(key string) {
	c.guilds[key].members--
	if c.guilds[key].members > 0 {
		return
	}
	delete(c.guilds, key)
	c.erase(guildKind, key)
	for _, l := range c.lobbies {
		if l.Guild == key {
			l.Guild = ""
			c.keep(lobbyKind, l.Code, l.lobbyRecord)
			c.pushSettings(l)
		}
	}
}

func guildPath(l *lobby) string { return "guilds/" + l.Guild + "/" + l.Code }

// list shows a lobby to its guild, unless its privacy forbids that.
func (c *Campaign) list(l *lobby) {
	if g := c.guilds[l.Guild]; g != nil && l.Privacy == wire.Public {
		g.board.Put(wire.Entry{Path: guildPath(l), Lobby: &wire.LobbyInfo{Code: l.Code, Guild: l.Guild, Description: l.Description, Players: uint32(len(l.members))}})
	} else {
		c.unlist(l)
	}
}

func (c *Campaign) unlist(l *lobby) {
	if g := c.guilds[l.Guild]; g != nil {
		g.board.Remove(guildPath(l))
	}
}
