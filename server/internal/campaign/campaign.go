// Package campaign holds the rules of all that happens outside scenes: lobbies, encounters,
// trades, places, loot, guilds, and who has a seat in which scene.
//
// It has no socket, goroutine or clock. The driver passes in the time and what players
// send, and after each call carries out the Effects.
package campaign

import (
	"fmt"
	"strings"
	"time"

	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/transfer"
	"github.com/battlesync/battlesync/server/internal/world"
)

// Setup is what the campaign needs to know of its server.
type Setup struct {
	// Secret signs claims and guards guilds' keys. It must outlast a restart.
	Secret []byte
	World  *world.World
	// ScenePlayers and Spectators bound one scene's.
	ScenePlayers, Spectators int
	// LateJoin lets players join a battle that is under way.
	LateJoin bool
	// DialogTimeout ends a dialog in which nothing happens; EncounterTimeout, an encounter that is not started.
	DialogTimeout, EncounterTimeout time.Duration
	// WhyFull, if set, tells players why no scene can be opened just now, or is empty.
	WhyFull func(forBattle bool) string
}

// Campaign is every lobby of one server.
type Campaign struct {
	Setup
	now     time.Time
	effects []Effect

	players    map[wire.ClientID]*player
	lobbies    map[string]*lobby
	guilds     map[string]*guild
	profiles   map[wire.PlayerID]*profile
	scenes     map[wire.BattleID]*scene
	encounters map[wire.EncounterID]*encounter
	challenges map[wire.ClientID]*challenge     // by who made it
	looted     map[string]*lobby                // those with loot lying about
	receipts   map[wire.PlayerID][]*receipt     // oldest first
	missed     map[wire.PlayerID][]missedResult // oldest first
	files      transfer.Hub
	commits    map[CommitID]func(*Failure) // those that are not settled
	touched    map[wire.ClientID]bool
	archive

	lastClient    wire.ClientID
	lastBattle    wire.BattleID
	lastEncounter wire.EncounterID
	lastOffer     wire.OfferID
	lastLoot      wire.DropID
	lastSeat      uint32
	lastReceipt   int64
	lastCommit    CommitID
}

// New returns a campaign with no players, and what its Records kept.
func New(setup Setup, records []Record, now time.Time) (*Campaign, error) {
	c := &Campaign{
		Setup: setup, now: now,
		players: map[wire.ClientID]*player{}, lobbies: map[string]*lobby{}, guilds: map[string]*guild{},
		profiles: map[wire.PlayerID]*profile{}, scenes: map[wire.BattleID]*scene{}, encounters: map[wire.EncounterID]*encounter{},
		challenges: map[wire.ClientID]*challenge{}, looted: map[string]*lobby{},
		receipts: map[wire.PlayerID][]*receipt{}, commits: map[CommitID]func(*Failure){}, touched: map[wire.ClientID]bool{},
		missed: map[wire.PlayerID][]missedResult{},
	}
	c.files.Wake = func(id wire.ClientID) { c.do(Wake{id}) }
	c.files.Tell = func(id wire.ClientID, message wire.Message) { c.tell(c.players[id], message) }
	return c, c.restore(records)
}

// Effect is a Tell, Invite, Wake, OpenScene, SeatsChanged, CloseScene, Record, Commit or Recall.
type Effect any

// Tell sends a message to a connected player.
type Tell struct {
	To      wire.ClientID
	Message wire.Message
}

// Wake says that a player has news for NextNews, mod messages in its Inbox, or a NextBlock.
type Wake struct{ Player wire.ClientID }

// TakeEffects returns what the driver must do, in order.
func (c *Campaign) TakeEffects() []Effect {
	effects := c.effects
	c.effects = nil
	return effects
}

func (c *Campaign) do(effect Effect) { c.effects = append(c.effects, effect) }

func (c *Campaign) tell(p *player, message wire.Message) {
	if p != nil && p.connected {
		c.do(Tell{p.id, message})
	}
}

// Advance ends whatever has run out of time. Call it about once a second.
func (c *Campaign) Advance(now time.Time) {
	c.now = now
	c.expireChallenges()
	c.expireEncounters()
	c.expireLoot()
	c.expireRecords()
	c.files.Expire(now)
}

// AllowForPause puts off every deadline by a time in which the server itself stood still.
func (c *Campaign) AllowForPause(pause time.Duration) {
	for _, made := range c.challenges {
		made.expires = made.expires.Add(pause)
	}
	for _, e := range c.encounters {
		e.expires = e.expires.Add(pause)
	}
	for _, l := range c.looted {
		for _, lying := range l.loot {
			lying.expires = lying.expires.Add(pause)
		}
	}
}

func done() *wire.Reply { return &wire.Reply{} }

// no makes a refusal. Its detail is for the player.
func no(reason wire.Reason, format string, args ...any) *wire.Reply {
	detail := fmt.Sprintf(format, args...)
	return &wire.Reply{Reason: reason, Detail: strings.ToValidUTF8(detail[:min(len(detail), wire.MaxTextBytes)], "")}
}

// keyOf returns how a name that is typed in any letter case is filed, or a refusal.
func keyOf(what, name string) (string, *wire.Reply) {
	key := strings.ToLower(strings.TrimSpace(name))
	if strings.Contains(key, "/") || len(key) > wire.MaxNameBytes {
		return "", no(wire.ReasonMalformed, "%s may have %d bytes, and no /", what, wire.MaxNameBytes)
	}
	return key, nil
}
