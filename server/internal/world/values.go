package world

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// These methods read a value as one type. Nil, a key that was left out, reads as empty.

func (v *value) entries(example string) ([]*value, error) {
	if v == nil {
		return nil, nil
	}
	if v.kind != unstable.Table {
		return nil, v.mistakef("%q must be a table, such as %s", v.name, example)
	}
	return v.children, nil
}

// checkKeys requires a table that has no keys but the known ones.
func (v *value) checkKeys(example string, known ...string) error {
	entries, err := v.entries(example)
	for _, entry := range entries {
		if !slices.Contains(known, fold(entry.name)) {
			return entry.mistakef("unknown key %q; did you mean %q? The keys here are %s",
				entry.name, nearestName(entry.name, known), strings.Join(known, ", "))
		}
	}
	return err
}

func (v *value) boolean() (bool, error) {
	if v != nil && v.kind != unstable.Bool {
		return false, v.mistakef("%q must be true or false, without quotes", v.name)
	}
	return v != nil && v.text == "true", nil
}

func (v *value) checkText() error {
	if v.kind != unstable.String {
		return v.mistakef("%q needs a name in quotes here", v.name)
	}
	return nil
}

// names returns the items of a list, their text cleaned. One name may stand without brackets.
func (v *value) names() ([]*value, error) {
	if v == nil {
		return nil, nil
	}
	items := v.children
	if v.kind == unstable.String {
		items = []*value{v}
	} else if v.kind != unstable.Array {
		return nil, v.mistakef(`%q must be a list of names, such as ["a", "b"]`, v.name)
	}
	seen := map[string]bool{}
	for _, item := range items {
		if err := item.checkText(); err != nil {
			return nil, err
		}
		name, err := cleanName(item.text)
		if err != nil {
			return nil, item.mistakef("the name %.70q %v", item.text, err)
		}
		if seen[fold(name)] {
			return nil, item.mistakef("%q is in this list twice; remove one", name)
		}
		item.text, seen[fold(name)] = name, true
	}
	return items, nil
}
