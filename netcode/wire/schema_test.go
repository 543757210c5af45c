package wire

import (
	"maps"
	"reflect"
	"slices"
	"sort"
	"strings"
	"testing"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/battlesync/battlesync/internal/testkit"
)

// schema is the layout of every struct that travels. It is read off the Codec: one value is set
// at a time, to see where it lands and how long it may be.
type schema struct {
	t       *testing.T
	numbers []uint8
	fields  map[reflect.Type][]slot
	// records are the structs that are not messages, in the order of their first use.
	records []reflect.Type
}

// slot is a struct's field.
type slot struct {
	name string
	kind reflect.Type
	// inline means that its own fields follow in place, with no array around them.
	inline bool
	// limit bounds its bytes or its items, and itemLimit the bytes of each.
	limit, itemLimit int
	tabs             bool
}

func messageType(number uint8) reflect.Type { return reflect.TypeOf(messageTypes[number]).Elem() }

func messageNumbers() []uint8 { return slices.Sorted(maps.Keys(messageTypes)) }

func readSchema(t *testing.T) *schema {
	s := &schema{t: t, numbers: messageNumbers(), fields: map[reflect.Type][]slot{}}
	for _, number := range s.numbers {
		s.add(probeOf(messageType(number)), 0)
	}
	return s
}

// add reads the layout of a struct whose fields lie inside so many arrays besides the message's.
func (s *schema) add(p probe, depth int) {
	known, seen := s.fields[p.kind]
	if !seen && typeNumbers[reflect.PointerTo(p.kind)] == 0 {
		s.records = append(s.records, p.kind)
	}
	var slots []slot
	positions := map[string]int{}
	for i, field := range p.parts() {
		leaves := field.leaves()
		first, last := s.position(leaves[0])[depth], s.position(leaves[len(leaves)-1])[depth]
		slot := slot{name: p.kind.Field(i).Name, kind: p.kind.Field(i).Type, inline: first != last, limit: field.limit()}
		slot.tabs = field.kind.Kind() == reflect.String && field.encodes(func(v reflect.Value) { v.SetString("\t") })
		inner, innerDepth := field, depth+1
		if slot.inline {
			innerDepth--
		}
		if items := field.parts(); field.kind.Kind() != reflect.Struct && items != nil {
			inner, slot.itemLimit = items[0], items[0].limit()
			if !slot.inline {
				innerDepth++
			}
		}
		if inner.kind.Kind() == reflect.Struct {
			s.add(inner, innerDepth)
		}
		slots, positions[slot.name] = append(slots, slot), first
	}
	slices.SortFunc(slots, func(a, b slot) int { return positions[a.name] - positions[b.name] })
	if seen && !slices.Equal(known, slots) {
		s.t.Fatalf("%s has two layouts: %v and %v", p.kind, known, slots)
	}
	s.fields[p.kind] = slots
}

// position returns where a leaf lands: its place in each array around it, from the outermost.
func (s *schema) position(leaf probe) []int {
	data, err := Marshal(leaf.message(setOne))
	testkit.Must(s.t, err)
	var values []any
	testkit.Must(s.t, msgpack.Unmarshal(data, &values))
	position, found := findOne(values[1:])
	if !found {
		s.t.Fatalf("field %v of %s does not travel", leaf.steps, leaf.root)
	}
	return position
}

func findOne(value any) (position []int, found bool) {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			if position, found := findOne(item); found {
				return append([]int{i}, position...), true
			}
		}
		return nil, false
	case []byte:
		return nil, len(value) > 0
	}
	return nil, !reflect.ValueOf(value).IsZero()
}

func setOne(value reflect.Value) {
	switch {
	case value.Kind() == reflect.Bool:
		value.SetBool(true)
	case value.Kind() == reflect.String || value.Type() == bytesType:
		value.Set(reflect.ValueOf("1").Convert(value.Type()))
	default:
		value.Set(reflect.ValueOf(1).Convert(value.Type()))
	}
}

var bytesType, pointType = reflect.TypeFor[[]byte](), reflect.TypeFor[[3]int32]()

// probe is the way to a value within a message, through the first item of each list.
type probe struct {
	root, kind reflect.Type
	steps      []int
}

func probeOf(message reflect.Type) probe { return probe{root: message, kind: message} }

// parts returns a struct's fields, an array's items or a list's first item.
func (p probe) parts() (parts []probe) {
	add := func(kind reflect.Type) {
		if kind.Kind() == reflect.Pointer {
			kind = kind.Elem()
		}
		parts = append(parts, probe{p.root, kind, append(slices.Clone(p.steps), len(parts))})
	}
	switch {
	case p.kind.Kind() == reflect.Struct:
		for field := range p.kind.Fields() {
			add(field.Type)
		}
	case p.kind.Kind() == reflect.Array:
		for range p.kind.Len() {
			add(p.kind.Elem())
		}
	case p.kind.Kind() == reflect.Slice && p.kind != bytesType:
		add(p.kind.Elem())
	}
	return parts
}

func (p probe) leaves() (leaves []probe) {
	for _, part := range p.parts() {
		leaves = append(leaves, part.leaves()...)
	}
	if leaves == nil && p.steps != nil {
		return []probe{p}
	}
	return leaves
}

// message returns one in which only the probe's value is set.
func (p probe) message(set func(reflect.Value)) Message {
	message := reflect.New(p.root)
	value := message.Elem()
	for _, step := range p.steps {
		if value.Kind() == reflect.Slice {
			value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		}
		if value.Kind() == reflect.Struct {
			value = value.Field(step)
		} else {
			value = value.Index(step)
		}
		if value.Kind() == reflect.Pointer {
			value.Set(reflect.New(value.Type().Elem()))
			value = value.Elem()
		}
	}
	set(value)
	return message.Interface().(Message)
}

func (p probe) encodes(set func(reflect.Value)) bool {
	_, err := Marshal(p.message(set))
	return err == nil
}

// limit returns the greatest length that encodes, or 0 for what has no length.
func (p probe) limit() int {
	if p.kind.Kind() != reflect.String && p.kind.Kind() != reflect.Slice {
		return 0
	}
	refused := func(length int) bool {
		return !p.encodes(func(value reflect.Value) {
			if p.kind.Kind() == reflect.String {
				value.SetString(strings.Repeat("x", length))
			} else {
				value.Set(reflect.MakeSlice(p.kind, length, length))
			}
		})
	}
	above := 1
	for above < MaxSceneMessageBytes && !refused(above) {
		above *= 2
	}
	return sort.Search(above, refused) - 1
}
