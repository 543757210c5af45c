package settings

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/battlesync/battlesync/internal/textfile"
)

const (
	maxFileBytes = 1 << 20
	noSections   = "settings have no [sections] or dotted keys; write each as key = value"
)

var dialect = textfile.TOML{
	Fold: fold, HasSecrets: true, TableAdvice: noSections,
	SyntaxAdvice: `write key = value, with text and times in straight "quotes", numbers as 1000 or 2.5, and true and false in lower case`,
}

// ReadFile takes the values in a file. It reports every bad entry, also one that an earlier source overrides.
func (set *Set) ReadFile(path string) error {
	data, err := readSmallFile(path)
	if err != nil {
		return fmt.Errorf("cannot read the settings: %w", err)
	}
	return set.readData(path, data)
}

func (set *Set) readData(path string, data []byte) error {
	root, err := dialect.Read(data)
	if err != nil {
		return fmt.Errorf("%s:%w", path, err)
	}
	var mistakes []error
	for _, entry := range root.Children {
		if err := set.readEntry(path, entry); err != nil {
			mistakes = append(mistakes, fmt.Errorf("%s:%w", path, err))
		}
	}
	return errors.Join(mistakes...)
}

func readSmallFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("%s is over %d MB; is it the right file?", path, maxFileBytes>>20)
	}
	return data, err
}

func (set *Set) readEntry(path string, entry *textfile.Value) error {
	s := set.find(entry.Name)
	switch {
	case entry.Kind == unstable.Table:
		return entry.Mistakef(noSections)
	case s == nil:
		return entry.Mistakef("unknown key %.70q; %s", entry.Name, set.suggest(entry.Name))
	}
	items := []*textfile.Value{entry}
	if entry.Kind == unstable.Array && s.IsSlice() {
		items = entry.Children
	}
	var texts []string
	for _, item := range items {
		text, err := s.textOf(item, filepath.Dir(path))
		if err != nil {
			return item.Mistakef("%s %v", s.Name, err)
		}
		if item != entry { // an item is whole, whatever commas it has
			text = strings.ReplaceAll(text, string(s.Tag.Sep), `\`+string(s.Tag.Sep))
		}
		texts = append(texts, text)
	}
	if err := s.take(fmt.Sprintf("%s:%d", path, entry.Line), texts...); err != nil {
		return entry.Mistakef("%s %v", s.Name, err)
	}
	return nil
}

func (set *Set) suggest(key string) string {
	if name, negated := strings.CutPrefix(fold(key), "no"); negated {
		if s := set.find(name); s != nil && s.IsBool() {
			return fmt.Sprintf("did you mean %s = false?", s.Name)
		}
	}
	var names []string
	for _, s := range set.all {
		names = append(names, s.Name)
	}
	return fmt.Sprintf("did you mean %q?", textfile.Nearest(key, names, fold))
}

// textOf returns a value as it would stand on the command line. Any value may be in quotes; text must be.
func (s *setting) textOf(v *textfile.Value, dir string) (string, error) {
	switch v.Kind {
	case unstable.String:
	case unstable.Bool:
		if s.IsBool() {
			return v.Text, nil
		}
		return "", s.unfit("")
	case unstable.Integer, unstable.Float:
		if s.valueType().Kind() != reflect.String && !s.IsSlice() {
			return strings.ReplaceAll(v.Text, "_", ""), nil
		}
		fallthrough
	default:
		return "", s.unfit("")
	}
	switch {
	case s.losesBackslash(v.Quoted):
		return "", errors.New("would be misread: " + textfile.BackslashAdvice)
	case strings.ContainsFunc(v.Text, unicode.IsControl):
		return "", errors.New("has a tab, a line break or another control character; remove it")
	case s.isPath() && v.Text != "":
		return resolve(v.Text, dir)
	}
	return v.Text, nil
}

// meantEscape matches the escapes that no Windows path has by accident.
var meantEscape = regexp.MustCompile(`\\[\\"uU]`)

// losesBackslash reports whether valid TOML has a backslash that was hardly meant as an escape,
// as in "C:\temp\new", "D:\x64" or "\\nas".
func (s *setting) losesBackslash(quoted string) bool {
	halvesShare := s.isPath() && strings.HasPrefix(quoted, `"\\`) && !strings.HasPrefix(quoted, `"\\\\`)
	return halvesShare || strings.HasPrefix(quoted, `"`) && strings.Contains(meantEscape.ReplaceAllString(quoted, ""), `\`)
}

var leadingVariable = regexp.MustCompile(`^(%\w+%|\$[{\w])`)

// resolve makes a path count from dir, or with a leading ~ from the user's home.
func resolve(path, dir string) (string, error) {
	switch {
	case leadingVariable.MatchString(path):
		return "", errors.New("starts with a variable, which is not filled in here; write the path out")
	case path[0] == '~' && (len(path) == 1 || os.IsPathSeparator(path[1])):
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("starts with ~, but %w; write the path out", err)
		}
		return filepath.Join(home, path[1:]), nil
	case os.IsPathSeparator(path[0]), filepath.VolumeName(path) != "":
		return path, nil
	}
	return filepath.Join(dir, path), nil
}
