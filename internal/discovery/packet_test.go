package discovery

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/battlesync/battlesync/internal/testkit"
)

const testFingerprint = "mm4pwfwuie42as6xtn2oqt3l"

var sample = answer{
	token: token{1, 2, 3, 4, 5, 6, 7, 0x88}, instance: instanceID{9, 10, 11, 12, 13, 14, 15, 0x90}, fingerprint: testFingerprint,
	gamePort: 7347, players: 3, maxPlayers: 1024, oldestVersion: 1, newestVersion: 2, password: true, name: "Två Kungar", release: "v1.2.0",
}

func sampleWith(change func(*answer)) answer {
	a := sample
	change(&a)
	return a
}

func patched(datagram []byte, at int, value byte) []byte {
	datagram = bytes.Clone(datagram)
	datagram[at] = value
	return datagram
}

type vector struct {
	name     string
	datagram []byte
	want     *answer // nil if it is refused
}

func answerVectors() []vector {
	good := func(name string, a answer) vector { return vector{name, a.encode(), &a} }
	bad := func(name string, change func(*answer)) vector {
		return vector{name, new(sampleWith(change)).encode(), nil}
	}
	whole, open := sample.encode(), sampleWith(func(a *answer) { a.password = false })
	padded := func(size int) []byte {
		return append(bytes.Clone(whole), bytes.Repeat([]byte{0xff}, size-len(whole))...)
	}
	return []vector{
		good("usual", sample),
		good("least", answer{fingerprint: testFingerprint, gamePort: 1}),
		good("most", sampleWith(func(a *answer) {
			a.gamePort, a.players, a.maxPlayers, a.oldestVersion, a.newestVersion = 65535, 65535, 65535, 1<<32-1, 1<<32-1
			a.name, a.release = strings.Repeat("🐎", 16), strings.Repeat("v", 64)
		})),
		{"later_fields", padded(len(whole) + 5), &sample},
		{"later_flags", patched(whole, fixedAnswerBytes-1, 0xfe), &open},
		{"other_magic", patched(whole, 0, 'b'), nil},
		{"other_kind", patched(whole, 4, kindQuery), nil},
		{"format_0", patched(whole, 5, 0), nil},
		{"format_2", patched(whole, 5, 2), nil},
		{"cut_short", whole[:len(whole)-1], nil},
		{"no_texts", whole[:fixedAnswerBytes], nil},
		{"oversized", padded(maxDatagramBytes + 1), nil},
		bad("port_0", func(a *answer) { a.gamePort = 0 }),
		bad("bad_fingerprint", func(a *answer) { a.fingerprint = "mm4pwfwuie4#as6xtn2oqt3l" }),
		bad("long_name", func(a *answer) { a.name = strings.Repeat("n", 65) }),
		bad("escape_in_name", func(a *answer) { a.name = "\x1b[2J" }),
		bad("c1_control_in_name", func(a *answer) { a.name = "\u009b2J" }),
		bad("reversal_in_name", func(a *answer) { a.name = "a\u202eb" }),
		bad("name_not_utf8", func(a *answer) { a.name = "\xed\xa0\x80" }),
		bad("newline_in_release", func(a *answer) { a.release = "v1\n" }),
	}
}

func TestVectors(t *testing.T) {
	var file bytes.Buffer
	file.WriteString(`# The datagrams of discovery, format 1. Bytes and texts are in hex, with "-" for none.
# internal/discovery/packet_test.go makes this file, and the C# client is checked against it.
#   query   CASE DATAGRAM TOKEN
#   answer  CASE DATAGRAM TOKEN INSTANCE FINGERPRINT PORT PLAYERS MAX_PLAYERS OLDEST NEWEST PASSWORD NAME RELEASE
#   refused CASE DATAGRAM

`)
	fmt.Fprintf(&file, "query usual %x %x\n", encodeQuery(sample.token), sample.token)
	text := func(s string) string { return cmp.Or(hex.EncodeToString([]byte(s)), "-") }
	for _, v := range answerVectors() {
		a, ok := parseAnswer(v.datagram)
		if ok != (v.want != nil) || ok && a != *v.want {
			t.Errorf("%s reads as %+v, %v", v.name, a, ok)
		}
		if !ok {
			fmt.Fprintf(&file, "refused %s %x\n", v.name, v.datagram)
			continue
		}
		fmt.Fprintf(&file, "answer %s %x %x %x %s %d %d %d %d %d %d %s %s\n", v.name, v.datagram, a.token, a.instance, a.fingerprint,
			a.gamePort, a.players, a.maxPlayers, a.oldestVersion, a.newestVersion, map[bool]int{true: 1}[a.password], text(a.name), text(a.release))
	}
	testkit.Golden(t, "docs/vectors/discovery.txt", file.Bytes())
}

func FuzzParse(f *testing.F) {
	f.Add(encodeQuery(sample.token))
	for _, v := range answerVectors() {
		f.Add(v.datagram)
	}
	f.Fuzz(func(t *testing.T, datagram []byte) {
		_, isQuery := parseQuery(datagram)
		a, isAnswer := parseAnswer(datagram)
		if isQuery && (isAnswer || len(datagram) < fixedAnswerBytes+2*(1+maxTextBytes)) {
			t.Fatal("this query is also an answer, or is smaller than one")
		}
		if !isAnswer {
			return
		}
		if again, ok := parseAnswer(a.encode()); !ok || again != a {
			t.Errorf("%+v reads back as %+v", a, again)
		}
		for _, r := range a.name + a.release + a.fingerprint {
			if r < 0x20 || r >= 0x7f && r < 0xa0 || r >= 0x2028 && r <= 0x202e {
				t.Errorf("%s got through", strconv.QuoteRune(r))
			}
		}
	})
}
