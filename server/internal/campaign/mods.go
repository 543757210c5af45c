package campaign

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/battlesync/battlesync/netcode/wire"
)

func isDeclared(mods *wire.Mods) bool { return !mods.Any && (mods.Game != "" || len(mods.Modules) > 0) }

// checkMods compares a game with the lobby's, which is that of the member with the oldest claim who has declared any.
// A claimMs of 0 is a newcomer's. The player is nil for one who is not here yet.
func (l *lobby) checkMods(p *player, mods *wire.Mods, claimMs int64) *wire.Reply {
	var model *player
	for _, member := range l.members {
		if member != p && isDeclared(&member.mods) && (model == nil || member.claimMs < model.claimMs) {
			model = member
		}
	}
	if model == nil || mods.Any || claimMs != 0 && claimMs < model.claimMs {
		return nil
	}
	if !isDeclared(mods) {
		return no(wire.ReasonModsDiffer, "your game does not say which modules it has, and that of %s does; update the mod", model.name)
	}
	if differences := compareMods(&model.mods, mods); len(differences) > 0 {
		return no(wire.ReasonModsDiffer, "%s", listWithin(fmt.Sprintf("your game differs from that of %s: ", model.name), differences))
	}
	return nil
}

// checkFit refuses a player who cannot meet others, since the lobby's owner has come back with other modules.
func (c *Campaign) checkFit(p *player) *wire.Reply {
	return cmp.Or(c.checkFree(p), p.lobby.checkMods(p, &p.mods, p.claimMs))
}

// compareMods says what a player must change. A module does not matter if the lobby marks it so, or lacks it and the player marks it so.
func compareMods(lobby, own *wire.Mods) (differences []string) {
	if own.Game != lobby.Game {
		differences = append(differences, fmt.Sprintf("you have game version %s and need %s", orUnknown(own.Game), orUnknown(lobby.Game)))
	}
	find := func(mods *wire.Mods, id string) int {
		return slices.IndexFunc(mods.Modules, func(m wire.Module) bool { return strings.EqualFold(m.ID, id) })
	}
	var misplaced []string
	previous, previousID := -1, ""
	for i, wanted := range lobby.Modules {
		at := find(own, wanted.ID)
		switch {
		case wanted.Optional || find(lobby, wanted.ID) != i:
			continue
		case at < 0:
			differences = append(differences, strings.TrimSpace("you lack "+wanted.ID+" "+wanted.Version))
			continue
		case own.Modules[at].Version != wanted.Version:
			differences = append(differences, fmt.Sprintf("you have %s %s and need %s", wanted.ID, orUnknown(own.Modules[at].Version), orUnknown(wanted.Version)))
		}
		if at < previous {
			misplaced = append(misplaced, fmt.Sprintf("load %s after %s", wanted.ID, previousID))
		}
		previous, previousID = at, wanted.ID
	}
	for _, extra := range own.Modules {
		if !extra.Optional && find(lobby, extra.ID) < 0 {
			differences = append(differences, "turn off "+extra.ID)
		}
	}
	return append(differences, misplaced...)
}

func orUnknown(version string) string { return cmp.Or(version, "(none)") }

// listWithin counts the items that a refusal has no room for.
func listWithin(opening string, items []string) string {
	for shown := len(items); ; shown-- {
		text := opening + strings.Join(items[:shown], "; ")
		if shown < len(items) {
			text += fmt.Sprintf("; and %d more", len(items)-shown)
		}
		if len(text) <= wire.MaxTextBytes || shown == 1 {
			return text
		}
	}
}
