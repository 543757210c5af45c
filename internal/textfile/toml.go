package textfile

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2/unstable"
)

// BackslashAdvice is for a string in which TOML takes a backslash for an escape.
const BackslashAdvice = `between "double quotes" a backslash starts an escape; use single quotes, as in 'C:\Games\battlesync'`

// TOML describes one kind of TOML file. The library's own decoder would not do: it forgets the order and
// the lines of keys, and takes those that differ in case for different.
type TOML struct {
	// Clean, if set, checks a key and returns it as it is kept. Its error is the end of a sentence about the key.
	Clean func(key string) (string, error)
	// Fold gives all spellings of a key one form.
	Fold func(key string) string
	// TableAdvice is the mistake for [[double brackets]]. SyntaxAdvice follows the parser's complaint.
	TableAdvice, SyntaxAdvice string
	// HasSecrets leaves that complaint out, since it quotes the text.
	HasSecrets bool
}

// Value is part of a TOML document. An inline table has the Kind of any other.
type Value struct {
	Kind unstable.Kind
	Line int
	// Name is the key, as first written. The items of a list have the list's.
	Name string
	Text string
	// Quoted is a string as it stands in the file.
	Quoted string
	// Children are a table's entries or a list's items, in the file's order.
	Children []*Value

	byName map[string]*Value
	fold   func(string) string
	// defined is false for a table that has only been passed through, as a is by [a.b].
	defined bool
}

// Mistakef returns an error that starts with "line: ".
func (v *Value) Mistakef(format string, args ...any) error { return mistakef(v.Line, format, args...) }

func mistakef(line int, format string, args ...any) error {
	return fmt.Errorf("%d: %s", line, fmt.Sprintf(format, args...))
}

// Child finds a table's entry, in any spelling, or returns nil.
func (v *Value) Child(name string) *Value {
	if v.byName == nil {
		return nil
	}
	return v.byName[v.fold(name)]
}

type tomlReader struct {
	TOML
	parser unstable.Parser
	// line is that of the byte at offset. Both only advance, as nodes are met in the file's order.
	offset, line int
	depth        int // of the value being filled
}

// maxDepth is more than any of the files needs. Finding a list's line takes as long as it is deep.
const maxDepth = 16

// Read returns a file's root table. An error starts with "line: ".
func (t TOML) Read(data []byte) (*Value, error) {
	text, err := Decode(data)
	if err != nil {
		return nil, mistakef(1, "%v; save the file as UTF-8", err)
	}
	r := tomlReader{TOML: t, line: 1}
	r.parser.Reset([]byte(plainSpaces(text)))
	root := &Value{Kind: unstable.Table, Line: 1}
	table := root
	for r.parser.NextExpression() {
		switch node := r.parser.Expression(); node.Kind {
		case unstable.KeyValue:
			err = r.assign(table, node)
		case unstable.Table:
			table, err = r.define(root, node)
		default:
			if table, err = r.define(root, node); err == nil {
				err = table.Mistakef("%s", t.TableAdvice)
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

// plainSpaces replaces the no-break spaces of text that was pasted from a web page.
func plainSpaces(text string) string { return strings.ReplaceAll(text, "\u00a0", " ") }

// define returns the entry that node's dotted key names, which must not have been defined before.
func (r *tomlReader) define(table *Value, node *unstable.Node) (_ *Value, err error) {
	entry := table
	for keys := node.Key(); keys.Next(); {
		parent, line, name := entry, r.lineOf(keys.Node()), string(keys.Node().Data)
		if r.Clean != nil {
			if name, err = r.Clean(name); err != nil {
				return nil, mistakef(line, "the name %.70q %v", keys.Node().Data, err)
			}
		}
		entry = parent.Child(name)
		if entry == nil {
			entry = &Value{Kind: unstable.Table, Line: line, Name: name}
			if parent.byName == nil {
				parent.byName, parent.fold = map[string]*Value{}, r.Fold
			}
			parent.byName[r.Fold(name)], parent.Children = entry, append(parent.Children, entry)
			continue
		}
		if entry.Kind != unstable.Table || keys.IsLast() && (entry.defined || node.Kind == unstable.KeyValue) {
			return nil, mistakef(line, "%q is already on line %d; join the two or remove one", name, entry.Line)
		}
	}
	entry.defined = true
	return entry, nil
}

func (r *tomlReader) assign(table *Value, keyValue *unstable.Node) error {
	entry, err := r.define(table, keyValue)
	if err != nil {
		return err
	}
	return r.fill(entry, keyValue.Value())
}

func (r *tomlReader) fill(v *Value, node *unstable.Node) (err error) {
	if r.depth == maxDepth {
		return v.Mistakef("brackets are nested more than %d deep", maxDepth)
	}
	r.depth++
	defer func() { r.depth-- }()
	v.Kind, v.Text = node.Kind, string(node.Data)
	switch node.Kind {
	case unstable.InlineTable:
		v.Kind = unstable.Table
	case unstable.String:
		v.Quoted = string(r.parser.Raw(node.Raw))
	}
	for children := node.Children(); err == nil && children.Next(); {
		if v.Kind == unstable.Table {
			err = r.assign(v, children.Node())
			continue
		}
		item := &Value{Name: v.Name, Line: r.lineOf(children.Node())}
		v.Children = append(v.Children, item)
		err = r.fill(item, children.Node())
	}
	return err
}

func (r *tomlReader) lineOf(node *unstable.Node) int {
	for node.Kind == unstable.Array && node.Child() != nil { // The parser gives a list no position.
		node = node.Child()
	}
	return r.lineAt(int(node.Raw.Offset))
}

func (r *tomlReader) lineAt(offset int) int {
	for data := r.parser.Data(); r.offset < min(offset, len(data)-1); r.offset++ {
		if data[r.offset] == '\n' {
			r.line++
		}
	}
	return r.line
}

func (r *tomlReader) syntaxMistake(err error) error {
	data, complaint, advice := r.parser.Data(), err.Error(), r.SyntaxAdvice
	offset := len(data)
	if syntax, ok := errors.AsType[*unstable.ParserError](err); ok && syntax.Highlight != nil {
		offset = int(r.parser.Range(syntax.Highlight).Offset)
	}
	if found, size := utf8.DecodeRune(data[offset:]); size > 1 { // The parser would name only its first byte.
		complaint = fmt.Sprintf("unexpected character %#U", found)
	}
	if r.HasSecrets {
		complaint = "this is not valid TOML"
	}
	line := r.lineAt(offset)
	if _, quoted, _ := strings.Cut(strings.SplitN(string(data), "\n", line+1)[line-1], `"`); strings.Contains(quoted, `\`) {
		advice = BackslashAdvice
	}
	return mistakef(line, "%s; %s", strings.Map(printable, complaint), advice)
}

func printable(r rune) rune {
	if unicode.IsGraphic(r) {
		return r
	}
	return '?'
}
