package campaign

import (
	"fmt"
	"slices"
	"strings"

	"github.com/battlesync/battlesync/netcode/wire"
)

var lobbyBranches = []string{"players", "encounters", "battles", "places", "items"}

func leaf[ID ~uint32](branch string, id ID) string { return fmt.Sprint("lobby/", branch, "/", id) }

func (c *Campaign) subscribe(p *player, m *wire.Subscribe) wire.Message {
	path := wire.CleanPath(m.Path)
	root, rest, _ := strings.Cut(path, "/")
	branch, _, _ := strings.Cut(rest, "/")
	switch {
	case path == "" || root == "lobby" && (branch == "" || slices.Contains(lobbyBranches, branch)):
	case root != "guilds":
		return no(wire.ReasonNoSuchNode, "there is no node %s; there are guilds/NAME, and under lobby/ %s", path, strings.Join(lobbyBranches, ", "))
	case branch != "" && !m.Off && !slices.Contains(p.profile.Guilds, branch):
		return no(wire.ReasonNotMember, "you are not a member of the guild %s", branch)
	}
	if refusal := c.charge(p, &listing); refusal != nil {
		return refusal
	}
	if !p.watcher.Subscribe(path, m.Off, &wire.Reply{Request: m.Request}) {
		return no(wire.ReasonTooMany, "you have %d subscriptions, which is the limit; take a node higher up", wire.MaxSubscriptions)
	}
	return nil
}

// NextNews takes a player's next message of state, or returns nil. These merge while they wait, so take them as its link allows.
func (c *Campaign) NextNews(id wire.ClientID) wire.Message {
	p := c.players[id]
	if p.lobbyNews {
		p.lobbyNews = false
		return new(p.lobby.settings())
	}
	return p.watcher.Next()
}

func (c *Campaign) showItems(p *player, m *wire.ShowItems) wire.Message {
	size := 0
	for _, item := range m.Shown {
		size += len(item.Key) + len(item.Value)
	}
	if size > maxItemBytes {
		return no(wire.ReasonTooLarge, "the items take %d bytes; the limit is %d", size, maxItemBytes)
	}
	if refusal := c.charge(p, &storing); refusal != nil {
		return refusal
	}
	p.items = m.Shown
	c.publishPlayer(p)
	return done()
}

func (c *Campaign) publishPlayer(p *player) {
	c.touch(p)
	b := &p.lobby.board
	b.Put(wire.Entry{Path: leaf("players", p.id), Player: new(p.card())})
	if p.connected && len(p.items) > 0 {
		b.Put(wire.Entry{Path: leaf("items", p.id), Items: &wire.Items{Player: p.id, Shown: p.items}})
	} else {
		b.Remove(leaf("items", p.id))
	}
}

func (c *Campaign) retractPlayer(p *player) {
	c.touch(p)
	p.lobby.board.Remove(leaf("players", p.id))
	p.lobby.board.Remove(leaf("items", p.id))
}

func participants(players []*player) (list []wire.Participant) {
	for _, p := range players {
		list = append(list, wire.Participant{ID: p.id, Side: p.side})
	}
	return list
}

func (c *Campaign) publishEncounter(e *encounter) {
	e.lobby.board.Put(wire.Entry{Path: leaf("encounters", e.id), Encounter: new(e.info())})
}

func (s *scene) path() string {
	if s.place != nil {
		return placePath(*s.place)
	}
	return leaf("battles", s.id)
}

func (c *Campaign) publishScene(s *scene) {
	entry := wire.Entry{Path: s.path()}
	if s.place != nil {
		entry.Place = new(s.placeInfo())
	} else {
		entry.Battle = &wire.BattleInfo{ID: s.id, Location: s.location, Scene: s.sceneID, Players: participants(slices.Concat(s.players, s.spectators))}
	}
	s.lobby.board.Put(entry)
	if s.encounter != nil {
		c.publishEncounter(s.encounter)
	}
}
