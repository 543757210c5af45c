package world

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// These read a value as one type. Nil, a key that was left out, reads as empty.

func entriesOf(v *value, example string) ([]*value, error) {
	if v == nil {
		return nil, nil
	}
	if v.Kind != unstable.Table {
		return nil, v.Mistakef("%q must be a table, such as %s", v.Name, example)
	}
	return v.Children, nil
}

// checkKeys requires a table that has no keys but the known ones.
func checkKeys(v *value, example string, known ...string) error {
	entries, err := entriesOf(v, example)
	for _, entry := range entries {
		if !slices.Contains(known, fold(entry.Name)) {
			return entry.Mistakef("unknown key %q; did you mean %q? The keys here are %s",
				entry.Name, nearestName(entry.Name, known), strings.Join(known, ", "))
		}
	}
	return err
}

func booleanOf(v *value) (bool, error) {
	if v != nil && v.Kind != unstable.Bool {
		return false, v.Mistakef("%q must be true or false, without quotes", v.Name)
	}
	return v != nil && v.Text == "true", nil
}

func checkText(v *value) error {
	if v.Kind != unstable.String {
		return v.Mistakef("%q needs a name in quotes here", v.Name)
	}
	return nil
}

// names returns the items of a list, their text cleaned. One name may stand without brackets.
func namesOf(v *value) ([]*value, error) {
	if v == nil {
		return nil, nil
	}
	items := v.Children
	if v.Kind == unstable.String {
		items = []*value{v}
	} else if v.Kind != unstable.Array {
		return nil, v.Mistakef(`%q must be a list of names, such as ["a", "b"]`, v.Name)
	}
	seen := map[string]bool{}
	for _, item := range items {
		if err := checkText(item); err != nil {
			return nil, err
		}
		name, err := cleanName(item.Text)
		if err != nil {
			return nil, item.Mistakef("the name %.70q %v", item.Text, err)
		}
		if seen[fold(name)] {
			return nil, item.Mistakef("%q is in this list twice; remove one", name)
		}
		item.Text, seen[fold(name)] = name, true
	}
	return items, nil
}
