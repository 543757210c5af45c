package lobby

import (
	"cmp"
	"fmt"
	"time"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/admission"
)

// What the server's admin can do. Each of these needs the lobby's goroutine.

const maxBans = 10_000

// Refusal is why the lobby does not do what the admin asks.
type Refusal struct {
	Reason wire.Reason
	Detail string
}

func (r *Refusal) Error() string { return r.Detail }

// ClientOf fails for a player who is not here.
func (l *Lobby) ClientOf(player wire.PlayerID) (wire.ClientID, error) {
	if p := l.byPlayerID[player]; p != nil {
		return p.id, nil
	}
	return 0, &Refusal{wire.ReasonNoSuchPlayer, fmt.Sprintf("player %.64q is not connected", player)}
}

// CreateBattle summons players into one.
func (l *Lobby) CreateBattle(at wire.Meeting, attackers, defenders []wire.ClientID) (*Listing, error) {
	id, refusal := l.Campaign.Summon(time.Now(), at, attackers, defenders)
	l.carryOut()
	switch {
	case refusal == nil && l.listings[id] != nil:
		return l.listings[id], nil
	case refusal == nil || refusal.Reason == wire.ReasonNoCapacity:
		return nil, &Refusal{wire.ReasonNoCapacity, l.WhyFull(true)}
	}
	return nil, &Refusal{refusal.Reason, refusal.Detail}
}

func (l *Lobby) AbortBattle(listed *Listing, winner wire.Side) {
	listed.abort = &winner
	l.replan(listed.ID)
}

func (l *Lobby) SetMode(mode battle.Mode) {
	l.mode = mode
	for id := range l.listings {
		l.replan(id)
	}
	l.Stats.Log.Info().Str("mode", string(mode)).Msg("mode set")
}

// Kick reports whether the player was here.
func (l *Lobby) Kick(id wire.ClientID, message string) bool {
	p := l.sessions[id]
	if p != nil {
		l.expel(p, admission.GoodbyeWith(wire.ReasonKicked, "the admin has removed you from the server", message))
	}
	return p != nil
}

// Bans are newest first.
func (l *Lobby) Bans() []*admission.Ban { return l.bans.All() }

// BanOf returns nil for a player who is not banned.
func (l *Lobby) BanOf(player wire.PlayerID) *admission.Ban { return l.bans.Of(player) }

// BannableAddress returns what a ban by address would bar: where the player is, or was last.
func (l *Lobby) BannableAddress(player wire.PlayerID) (string, error) {
	last, _ := l.Stats.Players.Find(player)
	address := last.Address
	if p := l.byPlayerID[player]; p != nil && p.peer().Address().IsValid() {
		address = p.peer().Address().Addr()
	}
	switch {
	case !address.IsValid():
		return "", &Refusal{wire.ReasonNoSuchPlayer, "that player has not been here lately, so its address is not known"}
	case address.IsLoopback():
		return "", &Refusal{"own_address", "that player's address is this machine's own; ban the player alone"}
	}
	return admission.Household(address), nil
}

// Ban fills in the player's name and address, and starts storing the ban. The player stays until EnforceBan.
func (l *Lobby) Ban(b *admission.Ban, byAddress bool) (err error) {
	if old := l.bans.Of(b.Player); old != nil {
		b.Name, b.Address = old.Name, old.Address
	} else if l.bans.Len() >= maxBans {
		return &Refusal{wire.ReasonTooMany, fmt.Sprintf("there are %d bans, which is the limit; lift some", maxBans)}
	}
	if byAddress && b.Address == "" {
		b.Address, err = l.BannableAddress(b.Player)
		if err != nil {
			return err
		}
	}
	last, _ := l.Stats.Players.Find(b.Player)
	b.Name = cmp.Or(last.Name, b.Name)
	if p := l.byPlayerID[b.Player]; p != nil {
		b.Name = l.Campaign.Name(p.id)
	}
	l.Runner.Storage.Writer.Keep(l.bans.Add(b))
	return nil
}

// EnforceBan removes a player, if it is here and still banned.
func (l *Lobby) EnforceBan(player wire.PlayerID) {
	if p, ban := l.byPlayerID[player], l.bans.Of(player); p != nil && ban != nil {
		l.expel(p, ban.Goodbye())
	}
}

// Unban reports whether the player was banned.
func (l *Lobby) Unban(player wire.PlayerID) bool {
	if l.bans.Of(player) == nil {
		return false
	}
	l.Runner.Storage.Writer.Keep(l.bans.Remove(player))
	l.Stats.Log.Info().Str("player", string(player)).Msg("ban lifted")
	return true
}

// ShedNewest removes the newest players, to free memory.
func (l *Lobby) ShedNewest() {
	for _, p := range admission.Newest(l.sessions, func(a, b *session) int { return cmp.Compare(a.id, b.id) }) {
		l.expel(p, admission.ShortOfMemory)
	}
}
