// Package settings fills a command's flags from variables and from a TOML file. All that it knows
// of a setting comes from kong's model, so a new flag is a new setting.
//
// A flag with the placeholder FILE or DIR is a path. One with password, token or secret in its name is never shown.
package settings

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/kong"
)

// Set holds a command's settings, and where each got its value. The first source to give a value wins.
type Set struct{ all []*setting }

type setting struct {
	*kong.Flag
	// origin is onCommandLine, a variable, "file:line", or "" for the default.
	origin string
}

const onCommandLine = "the command line"

// New takes flags that kong has parsed or reset. Those in given were on the command line, and stay as they are.
func New(flags, given []*kong.Flag) *Set {
	set := &Set{}
	for _, flag := range flags {
		s := &setting{Flag: flag}
		if slices.Contains(given, flag) {
			s.origin = onCommandLine
		}
		set.all = append(set.all, s)
	}
	return set
}

// fold makes tick-rate, tick_rate, TickRate and TICK_RATE one name.
func fold(name string) string { return strings.ToLower(separators.Replace(name)) }

var separators = strings.NewReplacer("-", "", "_", "", " ", "")

func (set *Set) find(name string) *setting {
	if i := slices.IndexFunc(set.all, func(s *setting) bool { return fold(s.Name) == fold(name) }); i >= 0 {
		return set.all[i]
	}
	return nil
}

func (s *setting) isPath() bool {
	return s.PlaceHolder == "DIR" || strings.HasPrefix(s.PlaceHolder, "FILE")
}

var secretName = regexp.MustCompile(`password|token|secret`)

// hides reports whether a value must not be shown. An address with an @ holds credentials.
func (s *setting) hides(text string) bool {
	return secretName.MatchString(s.Name) || !s.isPath() && strings.Contains(text, "@")
}

func (s *setting) valueType() reflect.Type {
	if t := s.Target.Type(); t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return s.Target.Type()
}

// take checks a value, which is a text or a list's items, and keeps it unless an earlier source gave one.
// An error is the end of a sentence about the setting.
func (s *setting) take(origin string, texts ...string) error {
	value := reflect.New(s.Target.Type()).Elem()
	for _, text := range texts {
		for choice := range s.EnumMap() {
			if strings.EqualFold(choice, text) {
				text = choice
			}
		}
		err := s.Parse(kong.ScanFromTokens(kong.Token{Type: kong.FlagValueToken, Value: text}), value)
		if err != nil || s.Enum != "" && !s.IsSlice() && !s.EnumMap()[text] {
			return s.unfit(text)
		}
	}
	if s.origin == "" {
		s.Apply(value)
		s.origin = origin
	}
	return nil
}

func (s *setting) unfit(text string) error {
	if text == "" || s.hides(text) {
		return fmt.Errorf("must be %s", s.expected())
	}
	return fmt.Errorf("is %.70q; it must be %s", text, s.expected())
}

func (s *setting) expected() string {
	switch zero := reflect.Zero(s.valueType()); {
	case s.Enum != "":
		return `one of "` + strings.Join(s.EnumSlice(), `", "`) + `"`
	case zero.Type() == reflect.TypeFor[time.Duration]():
		return `a time with its unit, such as "30s" or "2m"`
	case s.IsBool():
		return "true or false"
	case zero.CanInt(), zero.CanUint():
		return "a whole number"
	case zero.CanFloat():
		return "a number, such as 2.5"
	case s.IsSlice():
		return `a list, such as ["a", "b"]`
	case s.Default != "":
		return fmt.Sprintf("text in quotes, such as %q", s.Default)
	}
	return "text in quotes"
}

var flagName = regexp.MustCompile(`--[a-z0-9-]*[a-z0-9]`)

// Locate adds to an error that names a --flag where that setting's value came from.
func (set *Set) Locate(err error) error {
	if err == nil {
		return nil
	}
	for _, name := range flagName.FindAllString(err.Error(), -1) {
		if s := set.find(name); s != nil && s.origin != "" && s.origin != onCommandLine {
			return fmt.Errorf("%s: %w", s.origin, err)
		}
	}
	return err
}
