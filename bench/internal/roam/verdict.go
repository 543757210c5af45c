package roam

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/netcode/wire"
)

func leaf[ID ~uint32](branch string, id ID) string { return fmt.Sprint("lobby/", branch, "/", id) }

// tree is a lobby's leaves by path.
type tree map[string]client.Entry

func (t tree) put(entry client.Entry) { t[entry.Path] = entry }

func (t tree) playerOf(b *bot) *client.Player { return t[leaf("players", b.id)].Player }

// conclude has each bot prove that it is still heard, and judges it once all has arrived.
func (l *lobby) conclude(played bool) error {
	if l.ctx.Err() != nil {
		return nil // Finish reports the cause
	}
	truth := tree{}
	for i, b := range l.members {
		truth.put(client.Entry{Path: leaf("players", b.id), Player: &client.Player{ID: b.id, Name: b.name, PlayerID: b.client.PlayerID()}})
		truth.put(client.Entry{Path: leaf("items", b.id), Items: &client.Items{Player: b.id, Shown: []client.Pair{{Key: "banner", Value: b.name}}}})
		if next := l.members[(i+1)%len(l.members)]; b.client.Err() == nil {
			b.write(client.Message{To: client.ToPlayer, Player: next.id}, next)
		}
	}
	if played {
		if err := blame(l.members, l.strikeTableau(truth)); err != nil {
			return err
		}
	}
	l.within(func() bool {
		return every(l.members, func(b *bot) bool { return b.inbox.drained() && b.differenceFrom(truth) == "" })
	})
	l.pause(l.config.Patience / 50) // for anything that comes twice
	for _, b := range l.members {
		b.inbox.close()
		if difference := b.differenceFrom(truth); difference != "" {
			b.desync("%s", difference)
		}
	}
	for _, p := range l.prizes {
		if p.winner != nil {
			p.judge(l.members)
		}
	}
	return nil
}

// strikeTableau leaves loot lying and bots in a place, an encounter and a battle, so that no branch of the tree is empty when it is judged.
func (l *lobby) strikeTableau(truth tree) error {
	loot, _, err := l.owner().dropLoot("unclaimed chest")
	if err != nil {
		return err
	}
	l.lootLying = append(l.lootLying, loot)
	poses := []func(*bot, tree) error{(*bot).stayInPlace, (*bot).stayInBattle, (*bot).stayInEncounter}
	free := slices.DeleteFunc(slices.Clone(l.members), func(b *bot) bool { return b.busy })
	free = free[:min(len(free), len(poses))]
	return together(l.World, free, func(b *bot) error { return poses[slices.Index(free, b)](b, truth) })
}

func (b *bot) stayInPlace(truth tree) error {
	place := b.town()
	stay, err := fetch(b.World, b.goTo(place))
	if err != nil {
		return err
	}
	truth.playerOf(b).Battle = stay.ID()
	truth.put(client.Entry{
		Path:  "lobby/places/" + place.Location + "/" + place.Name,
		Place: &client.PlaceInfo{Place: place, Battle: stay.ID(), Visitors: []client.ID{b.id}},
	})
	return nil
}

func (b *bot) stayInEncounter(truth tree) error {
	meeting := b.newMeeting()
	id, err := b.open(meeting)
	if err != nil {
		return err
	}
	truth.playerOf(b).Encounter, truth.playerOf(b).Side = id, meeting.Side
	truth.put(client.Entry{
		Path:      leaf("encounters", id),
		Encounter: &client.Encounter{ID: id, Meeting: meeting, Players: []client.Participant{{ID: b.id, Side: meeting.Side}}},
	})
	return nil
}

func (b *bot) stayInBattle(truth tree) error {
	if err := b.stayInEncounter(truth); err != nil {
		return err
	}
	expectParting(wire.ReasonStarted, b)
	battle, err := fetch(b.World, b.client.StartBattle)
	if err != nil {
		return err
	}
	player := truth.playerOf(b)
	encounter := truth[leaf("encounters", player.Encounter)].Encounter
	player.Encounter, player.Battle, encounter.Battle = 0, battle.ID(), battle.ID()
	truth.put(client.Entry{
		Path:   leaf("battles", battle.ID()),
		Battle: &client.BattleInfo{ID: battle.ID(), Location: fieldName, Scene: fieldScene, Players: encounter.Players},
	})
	return nil
}

// differenceFrom names the first thing that the bot has wrong, by its events or by its client's own mirror, or returns "".
func (b *bot) differenceFrom(truth tree) string {
	mirrored := tree{}
	for _, entry := range b.client.Entries("lobby") {
		mirrored.put(entry)
	}
	for _, t := range []tree{b.tree, mirrored} {
		for _, path := range slices.Concat(slices.Collect(maps.Keys(truth)), slices.Collect(maps.Keys(t))) {
			if !reflect.DeepEqual(t[path], truth[path]) {
				return fmt.Sprintf("has %s as %s, and not %s", path, describe(t[path]), describe(truth[path]))
			}
		}
	}
	for _, loot := range [][]client.Loot{slices.Collect(maps.Values(b.loot)), b.client.Loot()} {
		if !reflect.DeepEqual(loot, b.lootLying) {
			return fmt.Sprintf("has the loot %s, and not %s", describe(loot), describe(b.lootLying))
		}
	}
	for _, lobby := range []client.Lobby{b.toldLobby, b.client.Lobby()} {
		if lobby.Code != b.code || lobby.Owner != b.owner().id {
			return fmt.Sprintf("is in lobby %q of player %d, and not %q of player %d", lobby.Code, lobby.Owner, b.code, b.owner().id)
		}
	}
	if b.purse != b.truePurse {
		return fmt.Sprintf("has the goods %v, and not %v", b.purse, b.truePurse)
	}
	if i := slices.IndexFunc(b.prizes, func(p *prize) bool { return p.winner != nil && !p.knownTo(b) }); i >= 0 {
		return "was not told who won " + b.prizes[i].item
	}
	if err := b.client.Err(); err != nil {
		return "is not connected: " + err.Error()
	}
	return ""
}

func describe(value any) []byte {
	text, _ := json.Marshal(value) // plain fields cannot fail
	return text
}
