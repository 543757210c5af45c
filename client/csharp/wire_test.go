package csharp_test

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/wire"
)

const wireRefused = "refused"

// wireAgree holds a peer's answer to each input against Go's.
func wireAgree(t *testing.T, peer string, inputs [][]byte, answer func([]byte) string) {
	var lines bytes.Buffer
	var want []string
	for _, input := range inputs {
		fmt.Fprintf(&lines, "%x\n", input)
		want = append(want, answer(input))
	}
	onEachPlatform(t, func(t *testing.T, p platform) {
		got := wireLines(p.peer(t, lines.Bytes(), peer))
		if len(got) != len(want) {
			t.Fatalf("%d answers to %d inputs", len(got), len(want))
		}
		for i := range want {
			if got[i] != want[i] {
				t.Fatalf("for %.400x\nC#: %.800s\nGo: %.800s", inputs[i], got[i], want[i])
			}
		}
	})
}

func wireLines(output []byte) []string {
	return strings.Split(strings.TrimSuffix(string(output), "\n"), "\n")
}

func wireHex(message wire.Message) string {
	data, err := wire.Marshal(message)
	if err != nil {
		return err.Error()
	}
	return hex.EncodeToString(data)
}

func wireRecode(data []byte) string {
	message, err := wire.Unmarshal(data)
	if err != nil {
		return wireRefused
	}
	return wireHex(message)
}

// wireFill sets most parts of a value, within the limits, to numbers of every width.
func wireFill(value reflect.Value, random *rand.Rand) {
	switch kind := value.Kind(); {
	case random.IntN(5) == 0:
	case kind == reflect.Struct:
		for _, field := range value.Fields() {
			wireFill(field, random)
		}
	case kind == reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		wireFill(value.Elem(), random)
	case kind == reflect.Slice, kind == reflect.Array:
		if length := random.IntN(4); kind == reflect.Slice {
			value.Set(reflect.MakeSlice(value.Type(), length, length))
		}
		for i := range value.Len() {
			wireFill(value.Index(i), random)
		}
	case kind == reflect.String:
		value.SetString(strings.Repeat([]string{"a", "é", "⚔", "🐎", "\ufeff", "\ufffd"}[random.IntN(6)], random.IntN(17)))
	case kind == reflect.Bool:
		value.SetBool(true)
	default:
		value.Set(reflect.ValueOf(int64(random.Uint64()) >> random.IntN(64)).Convert(value.Type()))
	}
}

// wireMessages returns so many random messages of each type.
func wireMessages(t *testing.T, random *rand.Rand, each int) (messages [][]byte) {
	for number := range 256 {
		for range each {
			if message, err := wire.Unmarshal([]byte{0x91, 0xcc, byte(number)}); err == nil {
				wireFill(reflect.ValueOf(message).Elem(), random)
				data, err := wire.Marshal(message)
				testkit.Must(t, err)
				messages = append(messages, data)
			}
		}
	}
	return messages
}

// wireMutants returns the inputs, each followed by so many damaged copies.
func wireMutants(inputs [][]byte, random *rand.Rand, each int) (mutants [][]byte) {
	for _, input := range inputs {
		mutants = append(mutants, input)
		for range each {
			data := slices.Clone(input)
			for again := true; again && len(data) > 0; again = random.IntN(3) == 0 {
				switch at := random.IntN(len(data)); random.IntN(6) {
				case 0:
					data[at] ^= 1 << random.IntN(8)
				case 1:
					data[at] = byte(random.Uint32())
				case 2:
					data[at] = 0xc0 + byte(random.IntN(32)) // the codes of MessagePack's types
				case 3:
					data[at]++
				case 4:
					data = slices.Insert(data, at, byte(random.Uint32()))
				default:
					data = slices.Delete(data, at, at+1)
				}
			}
			mutants = append(mutants, data)
		}
	}
	return mutants
}

func TestWireAgreesOnRandomAndDamagedMessages(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	wireAgree(t, "WireRecode", wireMutants(wireMessages(t, random, 20), random, 15), wireRecode)
}

func TestWireReadsWhatCSharpInvents(t *testing.T) {
	const count = 2000
	onEachPlatform(t, func(t *testing.T, p platform) {
		lines := wireLines(p.peer(t, nil, "WireInvent", strconv.Itoa(count)))
		if len(lines) != count {
			t.Fatalf("%d messages", len(lines))
		}
		for _, line := range lines {
			if data, _ := hex.DecodeString(line); wireRecode(data) != line {
				t.Fatalf("C#: %s\nGo: %s", line, wireRecode(data))
			}
		}
	})
}

func TestWireAgreesOnRandomAndDamagedBatches(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 1))
	var batches [][]byte
	for i := range 200 {
		events := make([]wire.Message, 1+random.IntN(6)+i/199*127)
		for at := range events {
			action, damage := new(wire.Action), new(wire.Damage)
			wireFill(reflect.ValueOf(action).Elem(), random)
			wireFill(reflect.ValueOf(damage).Elem(), random)
			action.Agent, action.Kind, action.Shot, action.ViewLagTicks = action.Agent>>2, action.Kind%3, 0, 0
			damage.Attacker, damage.Victim = damage.Attacker>>2, damage.Victim>>2
			events[at] = []wire.Message{action, damage}[random.IntN(2)]
		}
		batch, _ := new(wire.Packer).Next(events)
		batches = append(batches, batch.(*wire.Batch).Bits)
	}
	wireAgree(t, "WireUnpack", wireMutants(batches, random, 20), func(bits []byte) string {
		events, err := (&wire.Batch{Bits: bits}).Unpack()
		if err != nil {
			return wireRefused
		}
		words := "events"
		for _, event := range events {
			words += " " + wireHex(event)
		}
		return words
	})
}

func TestWireForbidsTheSameCharacters(t *testing.T) {
	var want []string
	var codec wire.Codec
	for code := range rune(0x10000) {
		_, err := codec.Encode(&wire.Hello{Name: string(code)})
		if isSurrogate := code&0xf800 == 0xd800; err != nil || isSurrogate {
			want = append(want, fmt.Sprintf("%x", code))
		}
	}
	onEachPlatform(t, func(t *testing.T, p platform) {
		if got := wireLines(p.peer(t, nil, "WireForbidden")); !slices.Equal(got, want) {
			t.Errorf("C# forbids %d characters and Go %d, or not the same ones", len(got), len(want))
		}
	})
}

func TestWireReadsThePublicSuite(t *testing.T) {
	text, err := os.ReadFile(testkit.SharedFile(t, "msgpack/msgpack-test-suite.json"))
	testkit.Must(t, err)
	var suite map[string][]map[string]any
	testkit.Must(t, json.Unmarshal(text, &suite))
	var inputs [][]byte
	want := map[string]string{}
	for _, group := range suite {
		for _, c := range group {
			for _, digits := range c["msgpack"].([]any) {
				data, err := hex.DecodeString(strings.ReplaceAll(digits.(string), "-", ""))
				testkit.Must(t, err)
				short := data[:len(data)-1]
				inputs, want[string(data)], want[string(short)] = append(inputs, data, short), wireSuiteValue(c, data[0]), wireRefused
			}
		}
	}
	if len(inputs) < 400 {
		t.Fatalf("only %d cases", len(inputs))
	}
	wireAgree(t, "WireReadValue", inputs, func(data []byte) string { return want[string(data)] })
}

// wireSuiteValue gives a case of the suite in the peer's words.
func wireSuiteValue(c map[string]any, code byte) string {
	switch {
	case code == 0xca || code == 0xcb:
		return fmt.Sprintf("Float=%x", math.Float64bits(c["number"].(float64)))
	case c["bignum"] != nil:
		return fmt.Sprint("Number=", c["bignum"])
	case c["binary"] != nil:
		return "Bytes=" + strings.ReplaceAll(c["binary"].(string), "-", "")
	case c["ext"] != nil || c["timestamp"] != nil:
		return "Extension"
	}
	for kind, value := range c {
		if kind != "msgpack" {
			return wireTokens(value)
		}
	}
	return "a case with no value"
}

func wireTokens(value any) string {
	switch value := value.(type) {
	case bool:
		return map[bool]string{false: "Boolean=0", true: "Boolean=1"}[value]
	case float64:
		return fmt.Sprint("Number=", int64(value))
	case string:
		return fmt.Sprintf("Bytes=%x", value)
	case []any:
		words := fmt.Sprintf("Array=%x", len(value))
		for _, item := range value {
			words += " " + wireTokens(item)
		}
		return words
	case map[string]any: // the suite's have one pair at the most
		words := fmt.Sprintf("Map=%x", len(value))
		for key, item := range value {
			words += " " + wireTokens(key) + " " + wireTokens(item)
		}
		return words
	}
	return "Nil"
}
