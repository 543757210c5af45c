package campaign

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/battlesync/battlesync/netcode/wire"
)

// archive accounts for what is stored.
type archive struct {
	sizes             map[recordKey]int
	storedBytes       int
	receiptBytes      int
	sweptAt, weededAt time.Time
}

type recordKey struct{ kind, key string }

func (a *archive) account(key recordKey, sizeBytes int) {
	a.storedBytes += sizeBytes - a.sizes[key]
	a.sizes[key] = sizeBytes
	if sizeBytes == 0 {
		delete(a.sizes, key)
	}
}

func (c *Campaign) checkRoom(moreBytes int) *wire.Reply {
	full := func() bool { return moreBytes > 0 && c.storedBytes+moreBytes > maxStoredBytes }
	if full() && c.now.Sub(c.weededAt) >= time.Second {
		c.weededAt = c.now
		c.forgetProfiles(func(p *profile) bool { return p.UsedMs-p.FirstMs < passingVisit.Milliseconds() })
	}
	if full() {
		return no(wire.ReasonStorageFull, "the server keeps %d MB of campaign data, and has no room for more", maxStoredBytes>>20)
	}
	return nil
}

func (c *Campaign) keep(kind, key string, record any) {
	data, _ := json.Marshal(record) // plain fields cannot fail
	c.account(recordKey{kind, key}, len(data))
	c.do(Record{kind, key, data})
}

func (c *Campaign) erase(kind, key string) {
	if c.sizes[recordKey{kind, key}] > 0 {
		c.account(recordKey{kind, key}, 0)
		c.do(Record{Kind: kind, Key: key})
	}
}

// keepLobby follows any use of a lobby.
func (c *Campaign) keepLobby(l *lobby) {
	l.UsedMs = c.now.UnixMilli()
	c.keep(lobbyKind, l.Code, l.lobbyRecord)
	c.list(l)
}

func (c *Campaign) eraseLobby(l *lobby) {
	c.unlist(l)
	delete(c.lobbies, l.Code)
	delete(c.looted, l.Code)
	for _, lying := range l.loot {
		c.erase(lootKind, lying.key())
	}
	c.erase(lobbyKind, l.Code)
	c.erase(worldKind, l.Code)
}

// eraseBlankLobby makes room by forgetting the longest-unused lobby in which nobody has stored anything.
func (c *Campaign) eraseBlankLobby() bool {
	var oldest *lobby
	for _, l := range c.lobbies {
		blank := len(l.members) == 0 && l.Description+l.Guild == "" && l.Privacy == wire.Public && len(l.Reports)+len(l.loot) == 0 && l.world == c.World
		if blank && (oldest == nil || l.UsedMs < oldest.UsedMs) {
			oldest = l
		}
	}
	if oldest != nil {
		c.eraseLobby(oldest)
	}
	return oldest != nil
}

func (c *Campaign) keepProfile(p *profile) {
	p.UsedMs = c.now.UnixMilli()
	if len(p.Character)+len(p.Blocked)+len(p.Guilds) > 0 {
		c.keep(profileKind, string(p.id), p.profileRecord)
		return
	}
	c.erase(profileKind, string(p.id))
	if p.player == nil {
		delete(c.profiles, p.id)
	}
}

// expireRecords also notes that lobbies with members are in use, in case the server is killed.
func (c *Campaign) expireRecords() {
	if c.now.Sub(c.sweptAt) < time.Hour {
		return
	}
	c.sweptAt = c.now
	for _, l := range c.lobbies {
		if len(l.members) > 0 {
			c.keepLobby(l)
		} else if c.lapsed(l) {
			c.eraseLobby(l)
		}
	}
	c.expireReceipts()
	c.expireMissedResults()
	c.forgetProfiles(func(p *profile) bool { return c.now.UnixMilli()-p.UsedMs >= profileLifetime.Milliseconds() })
}

// forgetProfiles spares those of present players.
func (c *Campaign) forgetProfiles(which func(*profile) bool) {
	for _, p := range c.profiles {
		if p.player == nil && which(p) {
			for _, key := range p.Guilds {
				c.loseMember(key)
			}
			p.profileRecord = profileRecord{}
			c.keepProfile(p)
		}
	}
}

// restore leaves records of kinds that it does not know alone.
func (c *Campaign) restore(records []Record) error {
	c.sizes = map[recordKey]int{}
	for _, kind := range []string{guildKind, profileKind, lobbyKind, worldKind, lootKind, receiptKind, missedKind} {
		for _, r := range records {
			if r.Kind != kind {
				continue
			}
			if err := c.restoreOne(r); err != nil {
				return fmt.Errorf("the stored %s %q is damaged; bring a backup back with `battlesync restore`: %w", r.Kind, r.Key, err)
			}
			if kind != receiptKind && kind != missedKind { // which have limits of their own
				c.account(recordKey{r.Kind, r.Key}, len(r.Data))
			}
		}
	}
	return nil
}

func (c *Campaign) restoreOne(r Record) (err error) {
	switch r.Kind {
	case guildKind:
		c.guilds[r.Key] = &guild{}
		return json.Unmarshal(r.Data, &c.guilds[r.Key].guildRecord)
	case profileKind:
		p := &profile{id: wire.PlayerID(r.Key)}
		c.profiles[p.id], err = p, json.Unmarshal(r.Data, &p.profileRecord)
		p.Guilds = slices.DeleteFunc(p.Guilds, func(key string) bool { return c.guilds[key] == nil })
		for _, key := range p.Guilds {
			c.guilds[key].members++
		}
	case lobbyKind:
		l := c.newLobby(lobbyRecord{Code: r.Key})
		err = json.Unmarshal(r.Data, &l.lobbyRecord)
		c.list(l)
	case worldKind:
		var record worldRecord
		err = json.Unmarshal(r.Data, &record)
		if err == nil && c.lobbies[r.Key] != nil {
			c.lobbies[r.Key].world, err = c.World.With(record.upload())
		}
	case lootKind:
		return c.restoreLoot(r)
	case receiptKind:
		return c.restoreReceipt(r)
	case missedKind:
		return c.restoreMissed(r)
	}
	return err
}
