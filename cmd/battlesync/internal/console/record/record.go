// Package record is what the console prints: its keys, and their forms as JSON and as text.
// The keys and the names of events are a public interface. Add to them, but never rename one.
package record

import (
	"encoding/hex"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Fields are keys and values, in the order in which they are printed.
type Fields []Field

// Field has a Value that is nil, a bool, a number, a string, []byte, Fields, or a []any of those.
type Field struct {
	Key   string
	Value any
}

// number is in decimal, ready to print.
type number string

// Of makes Fields from keys and values in turn. It takes no structs, so no Go name can become a key.
func Of(keysAndValues ...any) Fields {
	fields := make(Fields, 0, len(keysAndValues)/2)
	for pair := range slices.Chunk(keysAndValues, 2) {
		fields = append(fields, Field{pair[0].(string), plain(pair[1])})
	}
	return fields
}

// With returns f followed by more keys and values.
func (f Fields) With(keysAndValues ...any) Fields { return slices.Concat(f, Of(keysAndValues...)) }

// Each describes every item of a list.
func Each[T any](items []T, describe func(T) Fields) []Fields {
	described := make([]Fields, len(items))
	for i, item := range items {
		described[i] = describe(item)
	}
	return described
}

// Pairs gives a map's own keys, sorted.
func Pairs(pairs map[string]string) (fields Fields) {
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		fields = append(fields, Field{key, pairs[key]})
	}
	return fields
}

// Optional turns an ID of 0, which means none, into null.
func Optional[T comparable](id T) any {
	var none T
	return When(id != none, id)
}

// When gives null in place of a value that does not apply.
func When(applies bool, value any) any {
	if !applies {
		return nil
	}
	return value
}

func plain(value any) any {
	switch v := value.(type) {
	case nil, bool, []byte, Fields:
		return v
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return nil
		}
		if digits := strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(v, 'f', 3, 64), "0"), "."); digits != "-0" {
			return number(digits)
		}
		return number("0")
	}
	switch v := reflect.ValueOf(value); {
	case v.Kind() == reflect.String:
		return v.String()
	case v.Kind() == reflect.Slice:
		list := make([]any, v.Len())
		for i := range list {
			list[i] = plain(v.Index(i).Interface())
		}
		return list
	case v.CanInt(), v.CanUint():
		if name, isEnum := value.(fmt.Stringer); isEnum {
			return enumName(name.String())
		}
		return number(fmt.Sprint(value))
	}
	panic(fmt.Sprintf("record: a %T needs its keys spelt out", value))
}

func enumName(name string) string {
	if name == "neither side" {
		return "none"
	}
	return strings.NewReplacer("-", "_", " ", "_").Replace(name)
}

// Has reports whether the value at a path such as "player.name" is the wanted one, or is a list that holds it.
func (f Fields) Has(path, wanted string) bool {
	return slices.ContainsFunc(f, func(field Field) bool {
		below, nested := strings.CutPrefix(path, field.Key+".")
		return path == field.Key && holds(field.Value, "", wanted) || nested && holds(field.Value, below, wanted)
	})
}

func holds(value any, path, wanted string) bool {
	switch v := value.(type) {
	case Fields:
		return v.Has(path, wanted)
	case []any:
		return slices.ContainsFunc(v, func(item any) bool { return holds(item, path, wanted) })
	case []byte:
		return path == "" && (string(v) == wanted || strings.EqualFold("hex:"+hex.EncodeToString(v), wanted))
	case nil:
		return path == "" && wanted == "null"
	}
	return path == "" && fmt.Sprint(value) == wanted
}
