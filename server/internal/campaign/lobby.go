package campaign

import (
	"cmp"
	"slices"

	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/board"
	"github.com/battlesync/battlesync/server/internal/world"
)

// lobby is one co-op campaign. The default one has the empty code.
type lobby struct {
	lobbyRecord
	world *world.World

	members   []*player // in order of arrival
	owner     *player   // nil while nobody is connected
	ownerMs   int64
	ownerLeft wire.ClientID
	board     board.Board
	spent     allowances

	places map[string]*scene     // those with visitors, by path
	lords  map[string]*encounter // those that are engaged, in lower case
	loot   []*loot               // oldest first
}

func (c *Campaign) newLobby(record lobbyRecord) *lobby {
	l := &lobby{lobbyRecord: record, world: c.World, spent: allowances{}, places: map[string]*scene{}, lords: map[string]*encounter{}}
	c.lobbies[l.Code] = l
	return l
}

func (l *lobby) settings() wire.Lobby {
	settings := wire.Lobby{Code: l.Code, LobbySettings: wire.LobbySettings{Description: l.Description, Privacy: l.Privacy, Guild: l.Guild}}
	if l.owner != nil {
		settings.Owner, settings.OwnerSinceMs, settings.OwnerLeft = l.owner.id, l.ownerMs, l.ownerLeft
	}
	return settings
}

func (c *Campaign) lapsed(l *lobby) bool {
	return len(l.members) == 0 && c.now.UnixMilli()-l.UsedMs >= lobbyLifetime.Milliseconds()
}

// admission finds or creates the lobby of a code, and returns the time of a claim that is good there, or 0.
func (c *Campaign) admission(id wire.PlayerID, code string, claim []byte) (l *lobby, claimMs int64, refusal *wire.Reply) {
	code, refusal = keyOf("an invite code", code)
	if refusal != nil {
		return nil, 0, refusal
	}
	if len(claim) > 0 {
		var genuine bool
		claimMs, genuine = c.readClaim(claim, code, id)
		if !genuine {
			return nil, 0, no(wire.ReasonBadClaim, "this server did not give that claim to you for that lobby; announce without it")
		}
	}
	l = c.lobbies[code]
	if l != nil && c.lapsed(l) {
		c.eraseLobby(l)
		l = nil
	}
	if l == nil {
		if code != "" && len(c.lobbies) >= maxLobbies && !c.eraseBlankLobby() {
			return nil, 0, no(wire.ReasonStorageFull, "the server holds %d lobbies, and has no room for another", len(c.lobbies))
		}
		return c.newLobby(lobbyRecord{Code: code, CreatedMs: c.now.UnixMilli()}), 0, nil
	}
	if claimMs < l.CreatedMs { // to an earlier lobby of that code
		claimMs = 0
	}
	if l.Privacy == wire.Closed && claimMs == 0 && !slices.ContainsFunc(l.members, func(p *player) bool { return p.profile.id == id }) {
		return nil, 0, no(wire.ReasonLobbyClosed, "that lobby is closed to newcomers; ask its owner to open it")
	}
	return l, claimMs, nil
}

func (c *Campaign) announce(p *player, m *wire.Announce) wire.Message {
	if refusal := cmp.Or(c.checkFree(p), c.charge(p, &announcing)); refusal != nil {
		return refusal
	}
	l, claimMs, refusal := c.admission(p.profile.id, m.Code, m.Claim)
	if refusal == nil && l != p.lobby {
		refusal = l.checkMods(p, &p.mods, claimMs)
	}
	if refusal != nil {
		return refusal
	}
	if l != p.lobby {
		c.moveOut(p)
		c.moveTo(p, l, claimMs)
	} else if claimMs != 0 {
		p.claimMs = min(p.claimMs, claimMs)
		c.touch(p)
	}
	c.elect(l, nil)
	return c.arrival(p)
}

func (c *Campaign) moveTo(p *player, l *lobby, claimMs int64) {
	if claimMs == 0 { // later than every other, also if the clock has been set back
		l.LastClaimMs = max(l.LastClaimMs+1, c.now.UnixMilli(), l.CreatedMs)
		claimMs = l.LastClaimMs
	}
	p.lobby, p.claimMs, l.members = l, claimMs, append(l.members, p)
	p.watcher.Attach(&l.board)
	if p.connected {
		c.publishPlayer(p)
	}
	c.keepLobby(l)
}

func (c *Campaign) moveOut(p *player) {
	l := p.lobby
	c.endChallengesOf(p, no(wire.ReasonNoSuchPlayer, "the player has left"))
	l.members = slices.DeleteFunc(l.members, func(member *player) bool { return member == p })
	p.watcher.Detach(&l.board)
	p.inbox.Empty()
	c.files.Leave(p.id)
	c.retractPlayer(p)
	c.elect(l, p)
	c.keepLobby(l)
}

func (c *Campaign) arrival(p *player) *wire.Arrived {
	p.lobbyNews = false
	arrived := &wire.Arrived{Lobby: p.lobby.settings(), ModMessages: p.inbox.Sent(), Claim: c.signClaim(p.claimMs, p.lobby.Code, p.profile.id)}
	for _, lying := range p.lobby.loot {
		if lying.announced {
			arrived.Loot = append(arrived.Loot, lying.Loot)
		}
	}
	return arrived
}

// elect makes the connected member with the oldest claim the owner. It follows any change, such as somebody's leaving.
func (c *Campaign) elect(l *lobby, leaver *player) {
	var oldest *player
	for _, p := range l.members {
		if p.connected && (oldest == nil || p.claimMs < oldest.claimMs) {
			oldest = p
		}
	}
	if oldest == l.owner && (oldest == nil || oldest.claimMs == l.ownerMs) {
		return
	}
	l.ownerLeft = 0
	if leaver != nil {
		l.ownerLeft = leaver.id
	}
	l.owner = oldest
	if oldest != nil {
		l.ownerMs = oldest.claimMs
	}
	c.pushSettings(l)
}

func (c *Campaign) pushSettings(l *lobby) {
	for _, p := range l.members {
		if p.connected && !p.lobbyNews {
			p.lobbyNews = true
			c.do(Wake{p.id})
		}
	}
}

func checkOwner(p *player) *wire.Reply {
	if p.lobby.owner != p {
		return no(wire.ReasonNotOwner, "only the lobby's owner may do that")
	}
	return nil
}

func (c *Campaign) configure(p *player, m *wire.Configure) wire.Message {
	l := p.lobby
	guildKey, refusal := keyOf("a guild's name", m.Guild)
	refusal = cmp.Or(checkOwner(p), refusal, c.charge(p, &storing), c.checkRoom(len(m.Description)-len(l.Description)))
	switch {
	case refusal != nil:
		return refusal
	case m.Privacy > wire.Closed:
		return no(wire.ReasonMalformed, "the privacy must be public, private or closed")
	case m.Privacy == wire.Closed && l.Code == "":
		return no(wire.ReasonMalformed, "the default lobby cannot be closed; announce an invite code first")
	case guildKey != "" && guildKey != l.Guild && !slices.Contains(p.profile.Guilds, guildKey):
		return no(wire.ReasonNotMember, "you are not a member of the guild %s", m.Guild)
	}
	if guildKey != l.Guild {
		c.unlist(l)
	}
	l.Description, l.Privacy, l.Guild = m.Description, m.Privacy, guildKey
	c.keepLobby(l)
	c.pushSettings(l)
	c.tell(p, c.NextNews(p.id)) // ahead of the answer
	return done()
}

func (c *Campaign) reportStatus(p *player, m *wire.ReportStatus) wire.Message {
	if refusal := cmp.Or(c.charge(p, &storing), c.checkRoom(len(m.Text))); refusal != nil {
		return refusal
	}
	l := p.lobby
	l.Reports = append(l.Reports[max(len(l.Reports)+1-wire.MaxReports, 0):], reportRecord{c.now.UnixMilli(), p.profile.id, p.name, m.Text})
	c.keepLobby(l)
	return done()
}

func (c *Campaign) listReports(p *player, _ *wire.ListReports) wire.Message {
	list := &wire.Reports{}
	for _, report := range p.lobby.Reports {
		list.Reports = append(list.Reports, wire.Report(report))
	}
	return list
}

func (c *Campaign) broadcast(l *lobby, message wire.Message, except *player) {
	for _, p := range l.members {
		if p != except {
			c.tell(p, message)
		}
	}
}
