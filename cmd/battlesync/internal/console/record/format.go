package record

import (
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/battlesync/battlesync/cmd/battlesync/internal/console/script"
)

// JSON returns one object on one line. It is all printable ASCII, so that no terminal acts on it and no code page spoils it.
func (f Fields) JSON() string { return jsonOf(f) }

func jsonOf(value any) string {
	switch v := value.(type) {
	case nil:
		return "null"
	case string:
		return jsonString(v)
	case []byte:
		return jsonOf(Of("hex", hex.EncodeToString(v), "text", When(utf8.Valid(v), string(v))))
	case []any:
		return "[" + join(v, ",", jsonOf) + "]"
	case Fields:
		return "{" + join(v, ",", func(f Field) string { return jsonString(f.Key) + ":" + jsonOf(f.Value) }) + "}"
	}
	return fmt.Sprint(value)
}

// jsonString is stricter than encoding/json, which lets DEL and the C1 controls through.
func jsonString(text string) string {
	quoted := []byte{'"'}
	for _, unit := range utf16.Encode([]rune(text)) {
		switch {
		case unit == '"' || unit == '\\':
			quoted = append(quoted, '\\', byte(unit))
		case unit < ' ' || unit > '~':
			quoted = fmt.Appendf(quoted, `\u%04x`, unit)
		default:
			quoted = append(quoted, byte(unit))
		}
	}
	return string(append(quoted, '"'))
}

// Text returns a heading with key=value after it, and each record of a list on a line of its own below.
// It leaves out what is null, false or empty, unless that is an empty list and all there is.
func (f Fields) Text(heading string) string { return f.textAt(heading, "\n  ") }

func (f Fields) textAt(heading, newLine string) string {
	var words []string
	if heading != "" {
		words = append(words, heading)
	}
	var rows strings.Builder
	for _, field := range f {
		list, isList := field.Value.([]any)
		switch {
		case isList && len(list) == 0 && len(f) == 1:
			words = append(words, "(none)")
		case isEmpty(field.Value):
		case isList && isRecord(list[0]):
			label := field.Key + ":"
			if len(f) == 1 {
				label = ""
			}
			for _, item := range list {
				rows.WriteString(newLine + item.(Fields).textAt(label, newLine+"  "))
			}
		default:
			words = append(words, pairText(field))
		}
	}
	return strings.Join(words, " ") + rows.String()
}

func isRecord(value any) bool {
	_, is := value.(Fields)
	return is
}

func isEmpty(value any) bool {
	switch v := value.(type) {
	case []any:
		return len(v) == 0
	case []byte:
		return len(v) == 0
	case Fields:
		return len(v) == 0
	}
	return value == nil || value == false || value == ""
}

func pairText(f Field) string { return script.Quote(f.Key) + "=" + textOf(f.Value) }

func textOf(value any) string {
	switch v := value.(type) {
	case string:
		return script.Quote(v)
	case []byte:
		if text := string(v); Printable(text) == text && !strings.HasPrefix(text, "hex:") {
			return script.Quote(text)
		}
		return "hex:" + hex.EncodeToString(v)
	case []any:
		return "[" + join(v, " ", textOf) + "]"
	case Fields:
		var words []string
		for _, field := range v {
			if !isEmpty(field.Value) {
				words = append(words, pairText(field))
			}
		}
		return "{" + strings.Join(words, " ") + "}"
	}
	return fmt.Sprint(value)
}

// Printable writes control characters, line ends included, as escapes.
func Printable(text string) string {
	var safe strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) {
			safe.WriteRune(r)
		} else {
			safe.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return safe.String()
}

func join[T any](items []T, separator string, format func(T) string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = format(item)
	}
	return strings.Join(parts, separator)
}
