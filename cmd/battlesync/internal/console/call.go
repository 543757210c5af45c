package console

import (
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/cmd/battlesync/internal/console/record"
	"github.com/battlesync/battlesync/cmd/battlesync/internal/console/script"
	"github.com/battlesync/battlesync/netcode/wire"
)

// call is one command as it runs. The methods that read an argument note the first failure in err.
type call struct {
	*Console
	ctx    context.Context
	origin origin
	line   script.Line

	arguments []string
	pairs     map[string]string
	err       error
}

// shape is what a usage allows.
type shape struct {
	positions   []string
	least, most int
	// options end in "=".
	options  []string
	anyPairs bool
}

func shapeOf(usage string) (s shape) {
	for _, part := range strings.Fields(usage)[1:] {
		name := strings.Trim(part, "[].")
		switch key, _, isPair := strings.Cut(name, "="); {
		case isPair && key == "KEY":
			s.anyPairs = true
		case isPair:
			s.options = append(s.options, key+"=")
		default:
			s.positions = append(s.positions, name)
			s.most++
			if strings.Contains(part, "...") {
				s.most = math.MaxInt
			}
			if part[0] != '[' {
				s.least++
			}
		}
	}
	return s
}

func (c *call) bind(usage string) error {
	s := shapeOf(usage)
	c.pairs = map[string]string{}
	for _, word := range c.line.Words {
		key, value, hasValue := strings.Cut(word.Text, "=")
		if isPair := word.IsPair && len(s.options) > 0 || s.anyPairs && hasValue; !isPair {
			c.arguments = append(c.arguments, word.Text)
			continue
		}
		if !s.anyPairs {
			key = strings.ToLower(key)
			if !slices.Contains(s.options, key+"=") {
				return refuse(reasonBadCommand, "there is no option %s=; put text that has a = in quotes; write %s", key, usage)
			}
		}
		if _, repeated := c.pairs[key]; repeated {
			return refuse(reasonBadCommand, "%s= is given twice", key)
		}
		c.pairs[key] = value
	}
	switch {
	case c.line.Raw != "":
	case len(c.arguments) < s.least:
		return refuse(reasonBadCommand, "%s is missing; write %s", s.positions[len(c.arguments)], usage)
	case len(c.arguments) > s.most:
		return refuse(reasonBadCommand, "%q is a word too many; put text that has spaces in quotes; write %s", c.arguments[s.most], usage)
	}
	return nil
}

// argument is empty if it was left out.
func (c *call) argument(position int) string {
	if position >= len(c.arguments) {
		return ""
	}
	return c.arguments[position]
}

func (c *call) option(key, fallback string) string {
	if value, given := c.pairs[key]; given {
		return value
	}
	return fallback
}

func (c *call) has(key string) bool {
	_, given := c.pairs[key]
	return given
}

func (c *call) fail(err error) { c.err = cmp.Or(c.err, err) }

func (c *call) malformed(format string, values ...any) {
	c.fail(refuse(reasonBadCommand, format, values...))
}

// then does what has no answer but "ok", if all arguments were good.
func (c *call) then(act func() error) (record.Fields, error) {
	if c.err != nil {
		return nil, c.err
	}
	return nil, act()
}

func (c *call) count(what, text string, most int) int {
	value, err := strconv.Atoi(text)
	if err != nil || value < 0 || value > most {
		c.malformed("%s must be a whole number from 0 to %d, not %q", what, most, text)
		return 0
	}
	return value
}

// whole reads an option that is a whole number.
func whole[T ~uint8 | ~uint16 | ~int32 | ~int](c *call, key string, fallback, most T) T {
	if !c.has(key) {
		return fallback
	}
	return T(c.count(key+"=", c.pairs[key], int(most)))
}

func (c *call) number(what, text string, least, most float64) float64 {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(value) || value < least || value > most {
		c.malformed("%s must be a number from %v to %v, with a point before any decimals, not %q", what, least, most, text)
		return least
	}
	return value
}

// idOf gives the fallback for an argument that was left out.
func idOf[T ~uint16 | ~uint32](c *call, what, text string, fallback T) T {
	if text == "" {
		return fallback
	}
	value, err := strconv.ParseUint(text, 10, 32)
	if err != nil || uint64(T(value)) != value {
		c.malformed("%s must be given by its number, not as %q", what, text)
	}
	return T(value)
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func oneOf[T any](c *call, what, text string, choices map[string]T) T {
	choice, known := choices[strings.ToLower(text)]
	if !known {
		c.malformed("%s must be %s, not %q", what, strings.Join(slices.Sorted(maps.Keys(choices)), " or "), text)
	}
	return choice
}

func (c *call) side(text string) client.Side {
	return oneOf(c, "the side", text, map[string]client.Side{"attackers": client.Attackers, "defenders": client.Defenders})
}

func (c *call) flag(key string) bool { return c.flagOr(key, false) }

func (c *call) flagOr(key string, fallback bool) bool {
	return oneOf(c, key+"=", c.option(key, strconv.FormatBool(fallback)), map[string]bool{"true": true, "false": false, "yes": true, "no": false})
}

func (c *call) duration(text string) time.Duration {
	span, err := time.ParseDuration(text)
	if err != nil || span < 0 {
		c.malformed("%q is not a time such as 500ms, 2s or 1m", text)
	}
	return span
}

func (c *call) position(text string) client.Vec3 {
	var metres [3]float64
	parts := strings.Split(text, ",")
	good := len(parts) == 2 || len(parts) == 3
	for i := 0; good && i < len(parts); i++ {
		var err error
		metres[i], err = strconv.ParseFloat(strings.TrimSpace(parts[i]), 64)
		good = err == nil
	}
	pose := client.Pose{Position: client.Vec3{X: metres[0], Y: metres[1], Z: metres[2]}}
	if !good || !pose.Valid() {
		c.malformed("%q is not a position; write X,Y or X,Y,Z in metres, such as 10,-2.5", text)
	}
	return pose.Position
}

// vector reads an option that is written as a position is. One that is left out is zero.
func (c *call) vector(key string) client.Vec3 { return c.position(c.option(key, "0,0")) }

// bytes reads text as it is, or what follows hex:, file: or text:.
func (c *call) bytes(text string) []byte {
	var data []byte
	var err error
	if digits, isHex := strings.CutPrefix(text, "hex:"); isHex {
		if data, err = hex.DecodeString(digits); err != nil {
			c.malformed("hex: must be followed by pairs of hex digits, such as hex:00ff")
		}
	} else if path, isFile := strings.CutPrefix(text, "file:"); isFile {
		if data, err = readSmallFile(path); err != nil {
			c.malformed("%v", err)
		}
	} else {
		data = []byte(strings.TrimPrefix(text, "text:"))
	}
	return data
}

func readSmallFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	data, err := io.ReadAll(io.LimitReader(file, wire.MaxPayloadBytes+1))
	if len(data) > wire.MaxPayloadBytes {
		return nil, fmt.Errorf("%s is over %d KB, which nothing may be", path, wire.MaxPayloadBytes>>10)
	}
	return data, err
}
