package battledata

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/battlesync/battlesync/internal/plaintext"
	"github.com/battlesync/battlesync/netcode/wire"
)

const (
	modOptions    = "ModOptions"
	mapOptions    = "MapOptions"
	engineOptions = "EngineOptions"
	unitLimits    = "UnitLimits"
	startRects    = "StartRects"
	host          = "Host"

	teamPrefix = "allyTeam"
)

var (
	lowerCaseCategories = []string{modOptions, mapOptions, engineOptions, unitLimits}
	knownCategories     = append([]string{startRects, host}, lowerCaseCategories...)
)

// normalise returns a copy of a change as it is stored. What passes survives both text forms.
func normalise(change wire.DataChange, hostKeys []string) (wire.DataChange, *Refusal) {
	category, refusal := normaliseCategory(change.Category)
	if refusal != nil {
		return change, refusal
	}
	if change.Remove && len(change.Pairs) > 0 || !change.Remove && len(change.Keys) > 0 {
		return change, malformed("a change either sets pairs, or has Remove and the keys to remove")
	}
	normal := wire.DataChange{Category: category, Remove: change.Remove}
	for _, key := range change.Keys {
		key, refusal = normaliseKey(category, key, hostKeys)
		if refusal != nil {
			return change, refusal
		}
		normal.Keys = append(normal.Keys, key)
	}
	for _, pair := range change.Pairs {
		pair.Key, refusal = normaliseKey(category, pair.Key, hostKeys)
		if refusal != nil {
			return change, refusal
		}
		pair.Value, refusal = normaliseValue(category, pair)
		if refusal != nil {
			return change, refusal
		}
		normal.Pairs = append(normal.Pairs, pair)
	}
	return normal, nil
}

func normaliseCategory(category string) (string, *Refusal) {
	if category == "" || strings.ContainsFunc(category, unicode.IsSpace) {
		return "", malformed("the category %s must be one word, such as %s", quote(category), modOptions)
	}
	for _, known := range knownCategories {
		if strings.EqualFold(category, known) {
			return known, nil
		}
	}
	return normaliseText("category", category, false, wire.MaxNameBytes)
}

func normaliseKey(category, key string, hostKeys []string) (string, *Refusal) {
	if key == "" || strings.Contains(key, "=") || strings.ContainsFunc(key, unicode.IsSpace) {
		return "", malformed(`the key %s must be one word, without "="`, quote(key))
	}
	key, refusal := normaliseText("key", key, slices.Contains(lowerCaseCategories, category), wire.MaxKeyBytes)
	if refusal != nil {
		return "", refusal
	}
	switch category {
	case engineOptions:
		if owner, rest, _ := splitTag(enginePrefix + key); owner != engineOptions {
			return "", malformed("%s cannot be a key of %s; use %s in %s", quote(key), engineOptions, quote(rest), owner)
		}
	case startRects:
		if _, ok := parseTeam(key); !ok {
			return "", malformed("%s names no team; write allyTeam0, allyTeam1 and so on, in that letter case", quote(key))
		}
	case host:
		if len(hostKeys) > 0 && !slices.Contains(hostKeys, key) {
			return "", refuse(wire.ReasonRestrictedKey,
				"this server does not allow %s in Host; it allows %s", quote(key), strings.Join(hostKeys, ", "))
		}
	}
	return key, nil
}

func normaliseValue(category string, pair wire.Pair) (string, *Refusal) {
	value, refusal := normaliseText("value", pair.Value, slices.Contains(lowerCaseCategories, category), wire.MaxValueBytes)
	if refusal != nil {
		return "", refusal
	}
	switch category {
	case unitLimits:
		limit, ok := parseWhole(strings.TrimSpace(value))
		if !ok {
			return "", malformed("the limit for %s must be a whole number from 0 to 2147483647, not %s", quote(pair.Key), quote(value))
		}
		return strconv.Itoa(limit), nil
	case startRects:
		if _, ok := parseRect(value); !ok {
			return "", malformed("%s must be four numbers, left top right bottom, such as -50 0 50 20.5, not %s", pair.Key, quote(value))
		}
		return strings.Join(strings.Fields(value), " "), nil
	}
	if strings.TrimRightFunc(value, unicode.IsSpace) != value {
		return "", malformed("the value of %s ends in white space, which a line of text would lose; remove it", quote(pair.Key))
	}
	return value, nil
}

// normaliseText measures text after lowering it, which can lengthen UTF-8.
func normaliseText(what, text string, lower bool, limitBytes int) (string, *Refusal) {
	if !utf8.ValidString(text) || strings.ContainsFunc(text, plaintext.SteersDisplay) {
		return "", malformed("the %s %s must be UTF-8 without tabs or other control characters", what, quote(text))
	}
	if lower {
		text = strings.ToLower(text)
	}
	if len(text) > limitBytes {
		return "", refuse(wire.ReasonTooLarge, "the %s %s takes %d bytes; the limit is %d", what, quote(text), len(text), limitBytes)
	}
	return strings.Clone(text), nil // Or one short key could keep a whole line in memory.
}

func parseWhole(text string) (int, bool) {
	number, err := strconv.ParseUint(text, 10, 31)
	return int(number), err == nil
}

// parseTeam takes one spelling for each team, so that no two keys are for the same one.
func parseTeam(key string) (int, bool) {
	team, ok := parseWhole(strings.TrimPrefix(key, teamPrefix))
	return team, ok && key == teamPrefix+strconv.Itoa(team)
}

// parseRect returns minX, minY, maxX and maxY.
func parseRect(value string) ([4]float64, bool) {
	var corners [4]float64
	fields := strings.Fields(value)
	if len(fields) != len(corners) {
		return corners, false
	}
	for i, field := range fields {
		var err error
		// Go alone would also take NaN, Inf and hexadecimal.
		corners[i], err = strconv.ParseFloat(field, 64)
		if err != nil || strings.Trim(field, "0123456789+-.eE") != "" {
			return corners, false
		}
	}
	left, top, right, bottom := corners[0], corners[1], corners[2], corners[3]
	return [4]float64{min(left, right), min(top, bottom), max(left, right), max(top, bottom)}, true
}
