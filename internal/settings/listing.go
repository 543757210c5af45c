package settings

import (
	"fmt"
	"reflect"
	"strings"
	"time"
)

// Listing is the answer to GET /api/settings, as docs/api.md describes it.
type Listing struct {
	// File is where changes are saved, or empty if they cannot be. Problem is what is wrong with it now, if anything.
	File     string  `json:"file"`
	Problem  string  `json:"problem"`
	Settings []Entry `json:"settings"`
}

// Entry describes a setting. Its values are text, as on the command line. Those of a secret are empty.
type Entry struct {
	Name  string `json:"name"`
	Group string `json:"group"`
	Help  string `json:"help"`
	// Kind is text, secret, switch, choice, integer, number or time.
	Kind    string   `json:"kind"`
	Choices []string `json:"choices"`
	Value   string   `json:"value"`
	Default string   `json:"default"`
	// IsSet is false for an empty text or secret, a zero, and a switch that is off.
	IsSet bool `json:"set"`
	// Source is default, file, flag or variable. FixedBy names the flag or the variable.
	Source  string `json:"source"`
	FixedBy string `json:"fixed_by"`
	// These are for the running program to fill in.
	NeedsRestart bool `json:"needs_restart"`
	IsPending    bool `json:"pending"`
}

// Entries describes the settings that an Edit can change.
func (set *Set) Entries() (entries []Entry) {
	for _, s := range set.all {
		if !s.isEditable() {
			continue
		}
		e := Entry{Name: s.Name, Group: s.group(), Help: s.Help, Kind: s.kind(), Choices: []string{}, IsSet: !s.Target.IsZero()}
		e.Source, e.FixedBy = s.source()
		if s.Enum != "" {
			e.Choices = s.EnumSlice()
		}
		if standard, err := s.standard(); err == nil && e.Kind != "secret" {
			e.Value, e.Default = s.text(), standard.text()
		}
		entries = append(entries, e)
	}
	return entries
}

// Text returns a setting's value, also a secret's.
func (set *Set) Text(name string) string { return set.find(name).text() }

func (s *setting) isEditable() bool {
	return !s.Hidden && !s.isPath() && !s.IsSlice() && s.Target.Kind() != reflect.Pointer
}

func (s *setting) text() string {
	span, isTime := s.Target.Interface().(time.Duration)
	if !isTime {
		return fmt.Sprint(s.Target.Interface())
	}
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(span.String())
}

func (s *setting) kind() string {
	switch {
	case secretName.MatchString(s.Name):
		return "secret"
	case s.Enum != "":
		return "choice"
	case s.IsBool():
		return "switch"
	case s.Target.Type() == reflect.TypeFor[time.Duration]():
		return "time"
	case s.Target.CanInt(), s.Target.CanUint():
		return "integer"
	case s.Target.CanFloat():
		return "number"
	}
	return "text"
}

func (s *setting) source() (source, fixedBy string) {
	switch s.origin {
	case "":
		return "default", ""
	case onCommandLine:
		return "flag", "--" + s.Name
	case s.variable():
		return "variable", s.variable()
	}
	return "file", ""
}
