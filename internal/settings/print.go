package settings

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

const header = `# Settings of "battlesync serve", each at its default. Delete a line to follow the default of later versions.
# A flag (--tick-rate) comes first, then a variable (BATTLESYNC_TICK_RATE), then this file.
#
# Save it as battlesync.toml beside the program or in the data directory, or name it with --config.
# Try it with "battlesync config --check".
#
# Keep text in 'single quotes', where a backslash is just a backslash: 'C:\Games\battlesync'.
# A relative path counts from this file's folder.
`

// DefaultFile returns a commented file of every setting at its default, whatever has been read.
func (set *Set) DefaultFile() (string, error) {
	var file strings.Builder
	file.WriteString(header)
	listed, group := slices.DeleteFunc(slices.Clone(set.all), func(s *setting) bool { return s.Hidden }), ""
	slices.SortStableFunc(listed, func(a, b *setting) int { return strings.Compare(a.group(), b.group()) })
	for _, s := range listed {
		if s.group() != group {
			group = s.group()
			fmt.Fprintf(&file, "\n# ---- %s ----\n", group)
		}
		standard, err := s.standard()
		if err != nil {
			return "", err
		}
		line, err := standard.line()
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&file, "\n%s%s\n", comment(s.Help), line)
	}
	return file.String(), nil
}

// blank returns a copy that has no value. Kong's own Reset would read the flag's variable.
func (s *setting) blank() *setting {
	value, flag := *s.Value, *s.Flag
	value.Target, flag.Value = reflect.New(s.Target.Type()).Elem(), &value
	return &setting{Flag: &flag}
}

// standard returns a copy that has the default.
func (s *setting) standard() (*setting, error) {
	standard := s.blank()
	if s.HasDefault {
		if err := standard.take("", s.Default); err != nil {
			return nil, fmt.Errorf("the default of %s %w", s.Name, err)
		}
	}
	return standard, nil
}

func (s *setting) group() string {
	if s.Group == nil {
		return ""
	}
	return s.Group.Title
}

// Report lists the settings that a source has given, with their origins and without secrets.
func (set *Set) Report() (string, error) {
	var report strings.Builder
	for _, s := range set.all {
		if s.origin == "" {
			continue
		}
		line, err := s.line()
		if err != nil {
			return "", err
		}
		if s.hides(line) && !s.Target.IsZero() {
			line = s.Name + " = (hidden)"
		}
		fmt.Fprintf(&report, "%-32s # %s\n", line, s.origin)
	}
	return report.String(), nil
}

// line is the setting as TOML. One that can be without a value, and is, is commented out.
func (s *setting) line() (string, error) {
	value, prefix := reflect.Indirect(s.Target), ""
	if !value.IsValid() {
		value, prefix = reflect.Zero(s.valueType()), "# "
	}
	plain := value.Interface()
	if text, ok := plain.(fmt.Stringer); ok {
		plain = text.String()
	}
	line, err := toml.Marshal(map[string]any{s.Name: plain})
	return prefix + strings.TrimSpace(string(line)), err
}

func comment(text string) string {
	const widthColumns = 100
	lines, line := "", "#"
	for word := range strings.FieldsSeq(text) {
		if len(line)+1+len(word) > widthColumns {
			lines, line = lines+line+"\n", "#"
		}
		line += " " + word
	}
	return lines + line + "\n"
}
