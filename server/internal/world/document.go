package world

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2/unstable"
)

const syntaxAdvice = `look here and just above for a missing comma or bracket, ` +
	`put text and names with spaces or accents in straight "quotes", and write true and false in lower case`

// value is part of a TOML document. The library's own decoder would not do: it forgets the order and
// the lines of keys, and takes those that differ in case for different.
type value struct {
	kind unstable.Kind
	line int
	// name is the key, as first written. The items of a list have the list's.
	name string
	text string
	// children are a table's entries or a list's items, in the file's order.
	children []*value
	byName   map[string]*value
	// defined is false for a table that has only been passed through, as a is by [a.b].
	defined bool
}

// mistake is an error in a world file.
type mistake struct {
	line    int
	message string
}

func (m *mistake) Error() string { return fmt.Sprintf("%d: %s", m.line, m.message) }

func (v *value) mistakef(format string, args ...any) error {
	return &mistake{v.line, fmt.Sprintf(format, args...)}
}

// child finds a table's entry, in any letter case, or returns nil.
func (v *value) child(name string) *value { return v.byName[fold(name)] }

type documentReader struct {
	parser unstable.Parser
	// line is that of the byte at offset. Both only advance, as nodes are met in the file's order.
	offset, line int
}

func readDocument(text string) (*value, error) {
	r := documentReader{line: 1}
	r.parser.Reset([]byte(text))
	root := &value{kind: unstable.Table, line: 1}
	table := root
	for r.parser.NextExpression() {
		var err error
		switch node := r.parser.Expression(); node.Kind {
		case unstable.KeyValue:
			err = r.assign(table, node)
		case unstable.Table:
			table, err = r.define(root, node)
		default:
			if table, err = r.define(root, node); err == nil {
				err = table.mistakef("a world file has no [[double brackets]]; use single ones, as in [locations.Sargot]")
			}
		}
		if err != nil {
			return nil, err
		}
	}
	if err := r.parser.Error(); err != nil {
		return nil, r.syntaxMistake(err)
	}
	return root, nil
}

// define returns the entry that node's dotted key names, which must not have been defined before.
func (r *documentReader) define(table *value, node *unstable.Node) (*value, error) {
	entry := table
	for keys := node.Key(); keys.Next(); {
		parent, line := entry, r.lineOf(keys.Node())
		name, err := cleanName(string(keys.Node().Data))
		if err != nil {
			return nil, &mistake{line, fmt.Sprintf("the name %.70q %v", keys.Node().Data, err)}
		}
		if entry = parent.child(name); entry == nil {
			entry = &value{kind: unstable.Table, line: line, name: name}
			if parent.byName == nil {
				parent.byName = map[string]*value{}
			}
			parent.byName[fold(name)], parent.children = entry, append(parent.children, entry)
			continue
		}
		if entry.kind != unstable.Table || keys.IsLast() && (entry.defined || node.Kind == unstable.KeyValue) {
			return nil, &mistake{line, fmt.Sprintf("%q is already on line %d; join the two or remove one", name, entry.line)}
		}
	}
	entry.defined = true
	return entry, nil
}

func (r *documentReader) assign(table *value, keyValue *unstable.Node) error {
	entry, err := r.define(table, keyValue)
	if err != nil {
		return err
	}
	return r.fill(entry, keyValue.Value())
}

func (r *documentReader) fill(v *value, node *unstable.Node) (err error) {
	v.kind, v.text = node.Kind, string(node.Data)
	if node.Kind == unstable.InlineTable {
		v.kind = unstable.Table
	}
	for children := node.Children(); err == nil && children.Next(); {
		if v.kind == unstable.Table {
			err = r.assign(v, children.Node())
			continue
		}
		item := &value{name: v.name, line: r.lineOf(children.Node())}
		v.children = append(v.children, item)
		err = r.fill(item, children.Node())
	}
	return err
}

func (r *documentReader) lineOf(node *unstable.Node) int {
	for node.Kind == unstable.Array && node.Child() != nil { // The parser gives a list no position.
		node = node.Child()
	}
	return r.lineAt(int(node.Raw.Offset))
}

func (r *documentReader) lineAt(offset int) int {
	for data := r.parser.Data(); r.offset < min(offset, len(data)-1); r.offset++ {
		if data[r.offset] == '\n' {
			r.line++
		}
	}
	return r.line
}

func (r *documentReader) syntaxMistake(err error) error {
	data, message := r.parser.Data(), err.Error()
	offset := len(data)
	if syntax, ok := errors.AsType[*unstable.ParserError](err); ok && syntax.Highlight != nil {
		offset = int(r.parser.Range(syntax.Highlight).Offset)
	}
	if found, size := utf8.DecodeRune(data[offset:]); size > 1 { // The parser would name only its first byte.
		message = fmt.Sprintf("unexpected character %#U", found)
	}
	return &mistake{r.lineAt(offset), strings.Map(printable, message) + "; " + syntaxAdvice}
}

func printable(r rune) rune {
	if isControl(r) {
		return '?'
	}
	return r
}
