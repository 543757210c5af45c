package settings

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/battlesync/battlesync/internal/textfile"
)

const variablePrefix = "BATTLESYNC_"

func (s *setting) variable() string {
	return variablePrefix + strings.ToUpper(strings.ReplaceAll(s.Name, "-", "_"))
}

// ReadVariables takes the values in the environment. An empty variable counts as unset.
func (set *Set) ReadVariables() error {
	for _, s := range set.all {
		text := os.Getenv(s.variable())
		if !s.hides(text) { // "set NAME=1 && ..." leaves a space
			text = strings.TrimSpace(text)
		}
		if text == "" {
			continue
		}
		if s.isPath() { // Windows' set command keeps the quotes
			text = strings.Trim(text, `"`)
		}
		if err := s.take(s.variable(), text); err != nil {
			return fmt.Errorf("%s %w", s.variable(), err)
		}
	}
	return nil
}

// StrayVariables returns a warning for each of the program's variables that is neither a setting nor among the others.
func (set *Set) StrayVariables(others []string) (warnings []string) {
	known := slices.Clone(others)
	for _, s := range set.all {
		known = append(known, s.variable())
	}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		// On Windows a name in lower case works too.
		works := slices.Contains(known, strings.ToUpper(name)) && os.Getenv(strings.ToUpper(name)) == value
		if IsVariable(name) && !works {
			warnings = append(warnings, fmt.Sprintf("the variable %s is ignored; did you mean %s?", name, textfile.Nearest(name, known, fold)))
		}
	}
	return warnings
}

// IsVariable reports whether a name, or an entry of the environment, has the program's prefix in any letter case.
func IsVariable(name string) bool { return strings.HasPrefix(strings.ToUpper(name), variablePrefix) }
