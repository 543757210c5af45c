package wire

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/battlesync/battlesync/internal/testkit"
)

// fill sets every field to something other than zero, so that one missing from fields is noticed.
func fill(value reflect.Value, random *rand.Rand) {
	switch value.Kind() {
	case reflect.Struct:
		for _, field := range value.Fields() {
			fill(field, random)
		}
	case reflect.Slice, reflect.Array:
		if value.Kind() == reflect.Slice {
			value.Set(reflect.MakeSlice(value.Type(), 3, 3))
		}
		for i := range value.Len() {
			fill(value.Index(i), random)
		}
	case reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fill(value.Elem(), random)
	case reflect.String:
		value.SetString("Rhagaea ⚔")
	case reflect.Bool:
		value.SetBool(true)
	case reflect.Float64:
		value.SetFloat(random.NormFloat64())
	default:
		if value.CanInt() {
			value.SetInt(random.Int64() | 1)
		} else {
			value.SetUint(random.Uint64() | 1)
		}
	}
}

func samples() (messages []Message) {
	for number, prototype := range messageTypes {
		message := reflect.New(reflect.TypeOf(prototype).Elem())
		fill(message.Elem(), rand.New(rand.NewPCG(uint64(number), 1)))
		messages = append(messages, message.Interface().(Message))
	}
	return messages
}

func TestEveryFieldOfEveryMessageSurvives(t *testing.T) {
	var codec Codec
	for _, message := range samples() {
		data, err := codec.Encode(message)
		testkit.Must(t, err)
		if got, err := codec.Decode(data); err != nil || !reflect.DeepEqual(got, message) {
			t.Errorf("sent %+v, got %+v, %v", message, got, err)
		}
		for size := range data {
			if _, err := codec.Decode(data[:size]); err == nil {
				t.Errorf("%T cut to %d bytes was accepted", message, size)
			}
		}
	}
}

func TestTrailingZerosAreLeftOut(t *testing.T) {
	sparse := &Field{Wave: 1, Agents: []Agent{{}, {Weapons: []Weapon{{}, {Ranged: true}}}}}
	data, err := Marshal(sparse)
	testkit.Must(t, err)
	if got, _ := Unmarshal(data); !reflect.DeepEqual(got, sparse) || len(data) != 18 {
		t.Errorf("% x gives %+v", data, got)
	}
}

func pack(t *testing.T, fields ...any) []byte {
	data, err := msgpack.Marshal(fields)
	testkit.Must(t, err)
	return data
}

func TestOtherVersionsAreUnderstood(t *testing.T) {
	later, err := Unmarshal(pack(t, 13, 7, "Ira", "Sargot", map[string]any{"new": []int{1}}, 2.5))
	if want := (&Challenged{7, "Ira", "Sargot"}); err != nil || !reflect.DeepEqual(later, want) {
		t.Errorf("with more fields: %+v, %v", later, err)
	}
	earlier, err := Unmarshal(pack(t, 13, 7))
	if err != nil || !reflect.DeepEqual(earlier, &Challenged{By: 7}) {
		t.Errorf("with fewer fields: %+v, %v", earlier, err)
	}
	for _, number := range []int{200, 256 + 13} {
		if _, err := Unmarshal(pack(t, number, "x")); !errors.Is(err, ErrUnknownType) {
			t.Errorf("type %d: %v", number, err)
		}
	}
}

func TestBadMessagesAreRefusedWithoutAllocating(t *testing.T) {
	for name, data := range map[string][]byte{
		"a huge list":         {0x92, 35, 0xdd, 0xff, 0xff, 0xff, 0xff},
		"a huge key":          {0x92, 37, 0x81, 0xdb, 0xff, 0xff, 0xff, 0xff},
		"deep nesting":        append(append([]byte{0x92, 37}, bytes.Repeat([]byte{0x91}, 500_000)...), 0),
		"trailing bytes":      {0x91, 37, 0},
		"not an array":        {0x80},
		"300 in a byte":       pack(t, 50, 1, 300),
		"a negative index":    pack(t, 50, -1),
		"a wrapped integer":   pack(t, 51, 1, 1, 1, uint64(math.MaxUint64)),
		"text for a number":   pack(t, 50, "1"),
		"not a number":        pack(t, 54, 0, 0, 0, 0, "x", math.NaN()),
		"an overlong name":    pack(t, 13, 1, strings.Repeat("x", MaxPlayerNameBytes+1)),
		"bad UTF-8":           pack(t, 13, 1, "\xff"),
		"a terminal escape":   pack(t, 13, 1, "\x1b[2J"),
		"a reversing mark":    pack(t, 13, 1, "a\u202eb"),
		"too many agents":     pack(t, 35, make([]int, MaxAgents+1)),
		"visuals over limits": pack(t, 34, 1, make([]byte, MaxVisualsBytes+1)),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		message, err := Unmarshal(data)
		runtime.ReadMemStats(&after)
		if err == nil || errors.Is(err, ErrUnknownType) || after.TotalAlloc-before.TotalAlloc > 100_000 {
			t.Errorf("%s: got %+v, %v, for %d bytes", name, message, err, after.TotalAlloc-before.TotalAlloc)
		}
	}
}

func TestWalkerAgreesWithThePublicSuite(t *testing.T) {
	text, err := os.ReadFile(testkit.SharedFile(t, "msgpack/msgpack-test-suite.json"))
	testkit.Must(t, err)
	var suite map[string][]struct{ Msgpack []string }
	testkit.Must(t, json.Unmarshal(text, &suite))
	checked := 0
	for _, group := range suite {
		for _, c := range group {
			for _, digits := range c.Msgpack {
				data, err := hex.DecodeString(strings.ReplaceAll(digits, "-", ""))
				testkit.Must(t, err)
				_, shortPassed := skipValue(data[:len(data)-1], maxDepth)
				if rest, ok := skipValue(data, maxDepth); !ok || len(rest) > 0 || shortPassed {
					t.Errorf("%s is not taken for exactly one value", digits)
				}
				checked++
			}
		}
	}
	if checked < 200 {
		t.Errorf("only %d cases", checked)
	}
}
