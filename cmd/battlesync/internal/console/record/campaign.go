package record

import (
	"encoding/hex"
	"math"
	"time"

	"github.com/battlesync/battlesync/client"
)

// Player describes somebody in the lobby.
func Player(p client.Player) Fields {
	return Of("id", p.ID, "name", p.Name, "player_id", p.PlayerID, "encounter", Optional(p.Encounter),
		"battle", Optional(p.Battle), "side", p.Side, "away", p.Away)
}

// Lobby describes a lobby's settings and owner.
func Lobby(l client.Lobby) Fields {
	return Of("code", l.Code, "description", l.Description, "privacy", l.Privacy, "guild", l.Guild,
		"owner", Optional(l.Owner), "owner_since", timestamp(l.OwnerSinceMs), "owner_left", Optional(l.OwnerLeft))
}

// Report describes a status report.
func Report(r client.Report) Fields {
	return Of("at", timestamp(r.AtMs), "player_id", r.By, "name", r.Name, "text", r.Text)
}

func timestamp(unixMs int64) any {
	return When(unixMs != 0, time.UnixMilli(unixMs).UTC().Format("2006-01-02T15:04:05.000Z"))
}

// Profile describes what the server keeps of a player.
func Profile(p client.Profile) Fields {
	return Of("character", p.Character, "blocked", p.Blocked, "guilds", p.Guilds)
}

// Place describes a place and its visitors.
func Place(p client.PlaceInfo) Fields {
	return Of("location", p.Location, "place", p.Name, "scene", p.Scene, "combat", p.Combat, "battle", Optional(p.Battle), "visitors", p.Visitors)
}

// Encounter describes a meeting with lords, or a dialog as the lobby sees it.
func Encounter(e client.Encounter) Fields {
	return Of("encounter", e.ID, "location", e.Location, "terrain", e.Terrain, "side", e.Side, "lords", e.Lords,
		"battle", Optional(e.Battle), "players", Each(e.Players, participant))
}

func participant(p client.Participant) Fields { return Of("id", p.ID, "side", p.Side) }

// Dialog describes the player who has been met.
func Dialog(d client.Dialog) Fields {
	return Of("encounter", d.ID, "with", d.With, "name", d.Name, "character", d.Character, "location", d.Location, "options", d.Options)
}

// Loot describes a piece of loot in the lobby.
func Loot(l client.Loot) Fields {
	return Of("loot", l.ID, "by", Optional(l.By), "item", l.Item, "data", l.Data)
}

func fileOffer(o client.FileOffer) Fields {
	return Of("from", o.From, "sender", o.Sender, "name", o.Name, "size_bytes", o.SizeBytes, "sha256", hex.EncodeToString(o.SHA256[:]))
}

// MapParty describes a party on the campaign map.
func MapParty(p client.MapParty) Fields {
	return Of("number", p.Number, "at", Position(p.Position), "yaw_deg", math.Round(p.Yaw/RadiansPerDegree), "flags", p.Flags)
}

// Entry describes a leaf of the tree. Unless it is gone, it has one more key, for its kind.
func Entry(e client.Entry) Fields {
	fields := Of("path", e.Path, "gone", e.Gone)
	switch {
	case e.Player != nil:
		return fields.With("player", Player(*e.Player))
	case e.Encounter != nil:
		return fields.With("encounter", Encounter(*e.Encounter))
	case e.Place != nil:
		return fields.With("place", Place(*e.Place))
	case e.Battle != nil:
		b := e.Battle
		return fields.With("battle", Of("battle", b.ID, "location", b.Location, "scene", b.Scene, "players", Each(b.Players, participant)))
	case e.Lobby != nil:
		l := e.Lobby
		return fields.With("lobby", Of("code", l.Code, "guild", l.Guild, "description", l.Description, "player_count", l.Players))
	case e.Items != nil:
		shown := map[string]string{}
		for _, item := range e.Items.Shown {
			shown[item.Key] = item.Value
		}
		return fields.With("items", Of("player", e.Items.Player, "shown", Pairs(shown)))
	}
	return fields
}
