package testkit

import (
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
)

// Script is a fuzzer's input, read as a run of steps. Any bytes are a valid one.
type Script []byte

// stepMark parts the steps. Unlike a length, it survives a mutation that adds or removes bytes.
const stepMark = "\xf5\xa7"

// Then appends a step, for a seed.
func (s Script) Then(kind byte, body ...byte) Script {
	return append(append(append(s[:len(s):len(s)], kind), body...), stepMark...)
}

// Steps yields each step's kind and a copy of its body.
func (s Script) Steps(yield func(kind byte, body []byte) bool) {
	const maxSteps = 400
	count := 0
	for step := range strings.SplitSeq(string(s), stepMark) {
		count++
		if count > maxSteps || step != "" && !yield(step[0], []byte(step[1:])) {
			return
		}
	}
}

// Improvise appends up to 255 random steps, as many as the seed's low byte says. A fuzzer's
// mutations alone seldom add a step that makes sense, so these have mostly small numbers for Fill.
func (s Script) Improvise(seed uint64) Script {
	random := rand.New(rand.NewPCG(seed, 0))
	s = s.Then(0)
	for range uint8(seed) {
		s = append(s, byte(random.Uint32()))
		for range random.IntN(120) {
			s = append(s, byte(random.IntN([]int{1, 1, 1, 2, 2, 2, 3, 4, 4, 6, 8, 256}[random.IntN(12)])))
		}
		s = append(s, stepMark...)
	}
	return s
}

// Filler makes values of any type from a fuzzer's bytes, mostly one for each field, and zeros when those run out.
type Filler struct {
	Data []byte
	// Words are the strings that a byte can stand for. One of 0xF0 or more is followed by its own text instead.
	Words []string
}

var edges = [...]int64{math.MaxInt32, math.MinInt32, math.MaxInt64, math.MinInt64, math.MaxInt16, 1 << 20, 1000, 8192}

// Byte returns the next byte.
func (f *Filler) Byte() (b byte) {
	if len(f.Data) > 0 {
		b, f.Data = f.Data[0], f.Data[1:]
	}
	return b
}

func (f *Filler) number() (n int64) {
	switch b := f.Byte(); {
	case b < 0xe0:
		return int64(b)
	case b < 0xf0:
		return int64(b) - 0xf0
	case b < 0xf8:
		return edges[b-0xf0]
	default:
		for range b - 0xf7 {
			n = n<<8 | int64(f.Byte())
		}
		return n
	}
}

// New returns a filled value of the type that a prototype points to.
func New[T any](f *Filler, prototype T) T {
	value := reflect.New(reflect.TypeOf(prototype).Elem())
	f.fill(value.Elem())
	return value.Interface().(T)
}

func (f *Filler) fill(value reflect.Value) {
	switch value.Kind() {
	case reflect.Struct:
		for _, field := range value.Fields() {
			f.fill(field)
		}
	case reflect.Slice, reflect.Array:
		if value.Kind() == reflect.Slice {
			length := int(f.Byte() % 8)
			value.Set(reflect.MakeSlice(value.Type(), length, length))
		}
		for i := range value.Len() {
			f.fill(value.Index(i))
		}
	case reflect.Pointer:
		if f.Byte()%2 == 1 {
			value.Set(reflect.New(value.Type().Elem()))
			f.fill(value.Elem())
		}
	case reflect.String:
		if b := f.Byte(); b < 0xf0 {
			value.SetString(f.Words[int(b)%len(f.Words)])
		} else {
			size := min(int(b-0xf0), len(f.Data))
			value.SetString(string(f.Data[:size]))
			f.Data = f.Data[size:]
		}
	case reflect.Bool:
		value.SetBool(f.Byte()%2 == 1)
	case reflect.Float64:
		value.SetFloat(float64(f.number()))
	default:
		if value.CanInt() {
			value.SetInt(f.number())
		} else {
			value.SetUint(uint64(f.number()))
		}
	}
}
