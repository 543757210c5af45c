package battledata

import (
	"strings"
	"unicode"

	"github.com/battlesync/battlesync/netcode/wire"
)

// commands are all that Parse knows. parse returns nil if the arguments do not fit the usage.
var commands = map[string]struct {
	usage string
	parse func(arguments string) []wire.DataChange
}{
	"SETBATTLEDATA":    {"category key=value, with a tab before each further pair", parseSet},
	"REMOVEBATTLEDATA": {"category [key ...]", parseRemove},
	"SETSCRIPTTAGS":    {"game/key=value, with a tab before each further pair; keys start with " + tagPrefixesText, parseSetTags},
	"REMOVESCRIPTTAGS": {"game/key ...; keys start with " + tagPrefixesText, parseRemoveTags},
	"DISABLEUNITS":     {"troop ...", parseDisable},
	"ENABLEUNITS":      {"troop ...", parseEnable},
	"ENABLEALLUNITS":   {"and nothing after it", parseEnableAll},
	"ADDSTARTRECT":     {"team left top right bottom, all numbers", parseAddRect},
	"REMOVESTARTRECT":  {"team, a number", parseRemoveRect},
}

// Parse turns a line, in the present form or the older one, into changes. It is for Apply to judge
// their categories, keys and values.
func Parse(line string) ([]wire.DataChange, *Refusal) {
	line = strings.TrimSpace(line)
	if len(line) > wire.MaxCommandBytes {
		return nil, refuse(wire.ReasonTooLarge, "the line takes %d bytes; the limit is %d", len(line), wire.MaxCommandBytes)
	}
	word, arguments := cutWord(line)
	name := strings.ToUpper(word)
	command, known := commands[name]
	if !known {
		return nil, malformed("%s is not a command; use SETBATTLEDATA or REMOVEBATTLEDATA", quote(word))
	}
	changes := command.parse(arguments)
	if changes == nil {
		return nil, malformed("write %s %s", name, command.usage)
	}
	return changes, nil
}

func parseSet(arguments string) []wire.DataChange {
	category, rest := cutWord(arguments)
	return set(category, parsePairs(rest))
}

func parseRemove(arguments string) []wire.DataChange {
	category, rest := cutWord(arguments)
	if category == "" {
		return nil
	}
	return []wire.DataChange{{Category: category, Remove: true, Keys: strings.Fields(rest)}}
}

// parsePairs returns nil unless every pair has its "=".
func parsePairs(text string) (pairs []wire.Pair) {
	for field := range strings.SplitSeq(text, "\t") {
		field = strings.TrimSpace(field)
		if field == "" {
			continue
		}
		key, value, ok := strings.Cut(field, "=")
		if !ok {
			return nil
		}
		pairs = append(pairs, wire.Pair{Key: key, Value: value})
	}
	return pairs
}

func cutWord(text string) (word, rest string) {
	end := strings.IndexFunc(text, unicode.IsSpace)
	if end < 0 {
		return text, ""
	}
	return text[:end], strings.TrimSpace(text[end:])
}

func set(category string, pairs []wire.Pair) []wire.DataChange {
	if len(pairs) == 0 {
		return nil
	}
	return []wire.DataChange{{Category: category, Pairs: pairs}}
}

// remove returns nil for no keys, which must not be taken for the whole category.
func remove(category string, keys ...string) []wire.DataChange {
	if len(keys) == 0 {
		return nil
	}
	return []wire.DataChange{{Category: category, Remove: true, Keys: keys}}
}
