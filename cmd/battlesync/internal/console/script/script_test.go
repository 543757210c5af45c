package script

import (
	"io"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"unicode"

	utf "golang.org/x/text/encoding/unicode"

	"github.com/battlesync/battlesync/internal/testkit"
)

var examples = map[string]Line{
	"":                         {},
	"  # a comment":            {},
	"Players # of the lobby":   {Command: "players"},
	"report Ira's\u00a0army":   {Command: "report", Words: []Word{{Text: "Ira's"}, {Text: "army"}}},
	`offer "a\tb\xff" ''`:      {Command: "offer", Words: []Word{{Text: "a\tb\xff"}, {}}},
	`visit “Ocs Hall” "a=b"`:   {Command: "visit", Words: []Word{{Text: "Ocs Hall"}, {Text: "a=b"}}},
	`x C:\temp 'C:\my temp'`:   {Command: "x", Words: []Word{{Text: `C:\temp`}, {Text: `C:\my temp`}}},
	`x a="b c" banner=#f00`:    {Command: "x", Words: []Word{{"a=b c", true}, {"banner=#f00", true}}},
	"! start":                  {Command: "start", ExpectsRefusal: true},
	"!busy start":              {Command: "start", ExpectsRefusal: true, ExpectedReason: "busy"},
	"disableunits a\t\"<TAB>#": {Command: "DISABLEUNITS", Raw: "disableunits a\t\"\t#"},
}

var mistakes = []string{"!", "!start", `x "a`, `x a='b`, `x "a"b`, `x "C:\users"`, `x "\`}

func TestParse(t *testing.T) {
	for text, want := range examples {
		if got, err := Parse(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %+v and %v, not %+v", text, got, err, want)
		}
	}
	for _, text := range mistakes {
		if got, err := Parse(text); err == nil {
			t.Errorf("%q gave %+v and no error", text, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range examples {
		f.Add(text)
	}
	for _, text := range mistakes {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if line, err := Parse(text); err == nil && line.Command == "" && !reflect.DeepEqual(line, Line{}) {
			t.Errorf("%q has no command, but is %+v", text, line)
		}
		quoted := Quote(text)
		if strings.ContainsFunc(quoted, func(r rune) bool { return !unicode.IsPrint(r) }) {
			t.Errorf("%q is not all visible", quoted)
		}
		line, err := Parse("x " + quoted + " key=" + quoted)
		if want := []Word{{Text: text}, {"key=" + text, true}}; err != nil || !reflect.DeepEqual(line.Words, want) {
			t.Errorf("%s was read back as %+v and %v", quoted, line.Words, err)
		}
	})
}

func TestEachLineIsGivenAsItArrives(t *testing.T) {
	wide := func(order utf.Endianness) func(string) (string, error) {
		return utf.UTF16(order, utf.IgnoreBOM).NewEncoder().String
	}
	for name, encode := range map[string]func(string) (string, error){
		"UTF-8": utf.UTF8.NewEncoder().String, "UTF-16LE": wide(utf.LittleEndian), "UTF-16BE": wide(utf.BigEndian),
	} {
		for _, mark := range []string{"", "\ufeff"} {
			if mark == "" && name != "UTF-8" {
				encoded, _ := encode("players\n")
				if _, err := NewReader(strings.NewReader(encoded)).ReadLine(); err == nil || !strings.Contains(err.Error(), "save the script as UTF-8") {
					t.Errorf("%s with no mark gives %v", name, err)
				}
				continue
			}
			synctest.Test(t, func(t *testing.T) { // a read that waits for more is a deadlock
				source, sink := io.Pipe()
				reader := NewReader(source)
				for _, line := range []string{mark + "id\n", "Éloïse\r\n", "\r\n", "b\r\n"} {
					encoded, err := encode(line)
					testkit.Must(t, err)
					go func() { _, _ = io.WriteString(sink, encoded) }()
					if got, err := reader.ReadLine(); err != nil || got != strings.Trim(line, "\ufeff\r\n") {
						t.Errorf("%s: %q came as %q and %v", name, line, got, err)
					}
				}
			})
		}
	}
}

func TestAnEndlessLineIsRefused(t *testing.T) {
	if _, err := NewReader(strings.NewReader(strings.Repeat("x", maxLineBytes+1))).ReadLine(); err == nil || !strings.Contains(err.Error(), "1 MB") {
		t.Error(err)
	}
}
