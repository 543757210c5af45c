package battledata

import (
	"strconv"
	"strings"

	"github.com/battlesync/battlesync/netcode/wire"
)

// This file is the whole translator for the seven older commands, those of the Spring lobby protocol.

const (
	enginePrefix    = "game/"
	tagPrefixesText = "game/modoptions/, game/mapoptions/ or game/"
)

// tagPrefixes has the shortest last, since it begins the others.
var tagPrefixes = []struct{ category, prefix string }{
	{modOptions, "game/modoptions/"}, {mapOptions, "game/mapoptions/"}, {engineOptions, enginePrefix},
}

// Older returns the older lines for one change from Apply or Snapshot, each within wire.MaxCommandBytes.
// They cannot tell of Host or unknown categories, and show a unit limit above 0 only as enabled.
func Older(change wire.DataChange) []string {
	switch change.Category {
	case unitLimits:
		return unitLines(change)
	case startRects:
		return rectLines(change)
	}
	for _, tags := range tagPrefixes {
		if tags.category == change.Category {
			return tagLines(tags.prefix, change)
		}
	}
	return nil
}

func tagLines(prefix string, change wire.DataChange) []string {
	var removed, pairs []string
	for _, key := range change.Keys {
		removed = append(removed, prefix+key)
	}
	for _, pair := range change.Pairs {
		pairs = append(pairs, prefix+pair.Key+"="+pair.Value)
	}
	return append(pack("REMOVESCRIPTTAGS", " ", removed), pack("SETSCRIPTTAGS", "\t", pairs)...)
}

func unitLines(change wire.DataChange) []string {
	var enabled, disabled []string
	enabled = append(enabled, change.Keys...)
	for _, pair := range change.Pairs {
		if pair.Value == "0" {
			disabled = append(disabled, pair.Key)
		} else {
			enabled = append(enabled, pair.Key) // Its limit may have been 0.
		}
	}
	return append(pack("ENABLEUNITS", " ", enabled), pack("DISABLEUNITS", " ", disabled)...)
}

func rectLines(change wire.DataChange) (lines []string) {
	for _, key := range change.Keys {
		lines = append(lines, "REMOVESTARTRECT "+strings.TrimPrefix(key, teamPrefix))
	}
	for _, pair := range change.Pairs {
		lines = append(lines, "ADDSTARTRECT "+strings.TrimPrefix(pair.Key, teamPrefix)+" "+pair.Value)
	}
	return lines
}

// pack spreads the items over as few lines as hold them.
func pack(command, separator string, items []string) (lines []string) {
	for len(items) > 0 {
		count, lineBytes := 1, len(command)+1+len(items[0])
		for ; count < len(items); count++ {
			lineBytes += len(separator) + len(items[count])
			if lineBytes > wire.MaxCommandBytes {
				break
			}
		}
		lines = append(lines, command+" "+strings.Join(items[:count], separator))
		items = items[count:]
	}
	return lines
}

func splitTag(tag string) (category, key string, ok bool) {
	for _, tags := range tagPrefixes {
		if n := len(tags.prefix); len(tag) >= n && strings.EqualFold(tag[:n], tags.prefix) {
			return tags.category, tag[n:], true
		}
	}
	return "", "", false
}

func parseSetTags(arguments string) (changes []wire.DataChange) {
	for _, pair := range parsePairs(arguments) {
		category, key, ok := splitTag(pair.Key)
		if !ok {
			return nil
		}
		changes = append(changes, set(category, []wire.Pair{{Key: key, Value: pair.Value}})...)
	}
	return changes
}

func parseRemoveTags(arguments string) (changes []wire.DataChange) {
	for tag := range strings.FieldsSeq(arguments) {
		category, key, ok := splitTag(tag)
		if !ok {
			return nil
		}
		changes = append(changes, remove(category, key)...)
	}
	return changes
}

func parseDisable(arguments string) []wire.DataChange {
	var pairs []wire.Pair
	for troop := range strings.FieldsSeq(arguments) {
		pairs = append(pairs, wire.Pair{Key: troop, Value: "0"})
	}
	return set(unitLimits, pairs)
}

func parseEnable(arguments string) []wire.DataChange {
	return remove(unitLimits, strings.Fields(arguments)...)
}

func parseEnableAll(arguments string) []wire.DataChange {
	if arguments != "" {
		return nil
	}
	return []wire.DataChange{{Category: unitLimits, Remove: true}}
}

func parseAddRect(arguments string) []wire.DataChange {
	number, corners := cutWord(arguments)
	team, ok := parseWhole(number)
	if !ok {
		return nil
	}
	return set(startRects, []wire.Pair{{Key: teamPrefix + strconv.Itoa(team), Value: strings.Join(strings.Fields(corners), " ")}})
}

func parseRemoveRect(arguments string) []wire.DataChange {
	team, ok := parseWhole(arguments)
	if !ok {
		return nil
	}
	return remove(startRects, teamPrefix+strconv.Itoa(team))
}
