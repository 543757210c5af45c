package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/battlesync/battlesync/internal/atomicfile"
	"github.com/battlesync/battlesync/internal/textfile"
)

const maxValueBytes = 1000

// The ways in which a valid change fails.
var (
	ErrFixed    = errors.New("cannot be changed here")
	ErrNotSaved = errors.New("nothing was changed, since the settings cannot be saved")
)

// Changes are by name. A value is text, as on the command line, or nil for the default.
type Changes map[string]*string

// Edit is a settings file with changes that are yet to be written.
type Edit struct {
	path string
	data []byte
}

// Edit takes the place of ReadFile: the set gets the values that the file would have after the changes.
// All else in the file stays as it is, comments included. A file that is not there counts as empty.
func (set *Set) Edit(path string, changes Changes) (*Edit, error) {
	before, err := readSmallFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w: %w", ErrNotSaved, err)
	}
	if _, err := dialect.Read(before); err != nil {
		return nil, fmt.Errorf("mend the file first: %s:%w", path, err)
	}
	text, _ := textfile.Decode(before) // it has just been read
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		value, err := set.tomlOf(name, changes[name])
		if err != nil {
			return nil, err
		}
		text = withValue(text, name, value)
	}
	edit := &Edit{path, encodeLike(before, text)}
	return edit, set.readData(path, edit.data)
}

// tomlOf checks a change, and returns its value as the file will have it: "" for none.
func (set *Set) tomlOf(name string, text *string) (string, error) {
	s := set.find(name)
	if s == nil || s.Name != name || !s.isEditable() {
		return "", fmt.Errorf("%.70q is not a setting that can be changed here", name)
	}
	if _, fixedBy := s.source(); fixedBy != "" {
		return "", fmt.Errorf("%s %w, since the server was started with %s", name, ErrFixed, fixedBy)
	}
	if text == nil {
		return "", nil
	}
	// The file's reader would change the last two without a word.
	if len(*text) > maxValueBytes || strings.ContainsFunc(*text, unicode.IsControl) || strings.ContainsAny(*text, "\u00a0\ufeff") {
		return "", fmt.Errorf("%s may have %d bytes, with no tab, line break, no-break space or other control character", name, maxValueBytes)
	}
	trial, given := s.blank(), *text
	if s.kind() != "secret" {
		given = strings.TrimSpace(given)
	}
	if err := trial.take("", given); err != nil {
		return "", fmt.Errorf("%s %w", name, err)
	}
	if s.kind() == "time" {
		return "'" + trial.text() + "'", nil
	}
	line, err := trial.line()
	_, value, _ := strings.Cut(line, " = ")
	return value, err
}

// withValue replaces a key's value in valid TOML, or adds the key. With no value, it removes the key.
func withValue(text, name, value string) string {
	keyStart, valueStart, valueEnd, found := locate(text, name)
	switch {
	case found && value != "":
		return text[:valueStart] + value + text[valueEnd:]
	case found:
		rest := strings.TrimLeft(text[valueEnd:], " \t")
		return strings.TrimRight(text[:keyStart], " \t") + strings.TrimPrefix(rest, "\n")
	case value == "":
		return text
	case text != "" && !strings.HasSuffix(text, "\n"):
		text += "\n"
	}
	return text + name + " = " + value + "\n"
}

func locate(text, name string) (keyStart, valueStart, valueEnd int, found bool) {
	var parser unstable.Parser
	parser.Reset([]byte(strings.ReplaceAll(text, "\u00a0", "  "))) // as the reader has it, but of the same length
	for parser.NextExpression() {
		entry := parser.Expression()
		keys := entry.Key()
		if entry.Kind != unstable.KeyValue || !keys.Next() || fold(string(keys.Node().Data)) != fold(name) {
			continue
		}
		key := keys.Node().Raw
		keyEnd := int(key.Offset + key.Length)
		afterSign := text[keyEnd+strings.IndexByte(text[keyEnd:], '=')+1:]
		return int(key.Offset), len(text) - len(strings.TrimLeft(afterSign, " \t\u00a0")), int(entry.Raw.Offset + entry.Raw.Length), true
	}
	return 0, 0, 0, false
}

// encodeLike keeps a file's line ends. It always writes UTF-8, with a byte order mark if the file was anything but plain UTF-8,
// since the editor that made it may then need one.
func encodeLike(before []byte, text string) []byte {
	const byteOrderMark = "\ufeff"
	if bytes.ContainsRune(before, '\r') {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if !utf8.Valid(before) || bytes.ContainsRune(before, 0) || bytes.HasPrefix(before, []byte(byteOrderMark)) {
		text = byteOrderMark + text
	}
	return []byte(text)
}

// Write replaces the file whole, for its owner alone to read. It follows a link, and respects a file that is read-only.
func (e *Edit) Write() error {
	path := e.path
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err == nil {
		err = file.Close()
	}
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		err = atomicfile.Write(path, e.data)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrNotSaved, err)
	}
	return nil
}
