package wire

import (
	"slices"
	"strings"
)

// Subscribe starts or, with Off, stops the news of a node of the tree and of all below it.
// The Reply follows the present state.
type Subscribe struct {
	Request Request
	Path    string
	Off     bool
}

func (m *Subscribe) fields(c *Codec) {
	integer(c, &m.Request)
	text(c, &m.Path, MaxPathBytes)
	c.boolean(&m.Off)
}

// CleanPath returns a path as entries have it: in lower case, with no slash at either end.
func CleanPath(path string) string { return strings.ToLower(strings.Trim(path, "/ ")) }

// Within reports whether a path is a node or below it. The root is "".
func Within(path, node string) bool {
	rest, below := strings.CutPrefix(path, node)
	return below && (node == "" || rest == "" || rest[0] == '/')
}

// Subscriptions are the requests that still have an effect, oldest first.
type Subscriptions []Subscribe

// With returns them after one more request, which overrides all at and below its node.
func (s Subscriptions) With(path string, off bool) Subscriptions {
	kept := slices.DeleteFunc(slices.Clone(s), func(old Subscribe) bool { return Within(old.Path, path) })
	if kept.Cover(path) == off {
		kept = append(kept, Subscribe{Path: path, Off: off})
	}
	return kept
}

// Cover reports whether a path is subscribed to.
func (s Subscriptions) Cover(path string) bool {
	for _, request := range slices.Backward(s) {
		if Within(path, request.Path) {
			return !request.Off
		}
	}
	return false
}

// Entry is a leaf of the tree as it is now. Unless it is Gone, one of the other fields is set.
type Entry struct {
	Path      string
	Gone      bool
	Player    *Player
	Encounter *EncounterInfo
	Battle    *BattleInfo
	Place     *PlaceInfo
	Items     *Items
	Lobby     *LobbyInfo
}

func (m *Entry) fields(c *Codec) {
	text(c, &m.Path, MaxPathBytes)
	c.boolean(&m.Gone)
	optional(c, &m.Player, (*Player).fields)
	optional(c, &m.Encounter, (*EncounterInfo).fields)
	optional(c, &m.Battle, (*BattleInfo).fields)
	optional(c, &m.Place, (*PlaceInfo).fields)
	optional(c, &m.Items, (*Items).fields)
	optional(c, &m.Lobby, (*LobbyInfo).fields)
}

// BattleInfo is a battle as its lobby sees it. Spectators have no side.
type BattleInfo struct {
	ID              BattleID
	Location, Scene string
	Players         []Participant
}

func (b *BattleInfo) fields(c *Codec) {
	integer(c, &b.ID)
	text(c, &b.Location, MaxNameBytes)
	text(c, &b.Scene, MaxNameBytes)
	records(c, &b.Players, MaxFoci+MaxSpectators, (*Participant).fields)
}

// LobbyInfo is a lobby as its guild sees it.
type LobbyInfo struct {
	Code, Guild, Description string
	Players                  uint32
}

func (l *LobbyInfo) fields(c *Codec) {
	text(c, &l.Code, MaxNameBytes)
	text(c, &l.Guild, MaxNameBytes)
	text(c, &l.Description, MaxTextBytes)
	integer(c, &l.Players)
}

// Items are what a player shows, such as banner=… and title=….
type Items struct {
	Player ClientID
	Shown  []Pair
}

func (i *Items) fields(c *Codec) {
	integer(c, &i.Player)
	records(c, &i.Shown, MaxItems, (*Pair).fields)
}

// ShowItems replaces the sender's Items.
type ShowItems struct {
	Request Request
	Shown   []Pair
}

func (m *ShowItems) fields(c *Codec) {
	integer(c, &m.Request)
	records(c, &m.Shown, MaxItems, (*Pair).fields)
}

// Topics is a set of the leaves of a scene's part of the tree.
type Topics uint8

// The topics.
const (
	TopicMovement Topics = 1 << iota
	TopicActions
	TopicDamage
	TopicData

	AllTopics = TopicMovement | TopicActions | TopicDamage | TopicData
)

// SceneNodes are the topics' paths, in the order of their bits.
var SceneNodes = [...]string{"scene/movement", "scene/actions", "scene/damage", "scene/data"}

// TopicsAt returns the topics at or below a path, or 0 if it is no node of a scene.
func TopicsAt(path string) (topics Topics) {
	for bit, leaf := range SceneNodes {
		if Within(leaf, CleanPath(path)) {
			topics |= 1 << bit
		}
	}
	return topics
}
