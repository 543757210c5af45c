package keys

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/battlesync/battlesync/internal/testkit"
)

var (
	somePin  = JoinString{Fingerprint: PublicKey{1}.Fingerprint(), Key: "k7mq2xw4hd6rt3za"}
	someWays = [][]Way{
		{{"192.168.1.20", DefaultPort, false}},
		{{"192.168.1.20", DefaultPort, false}, {"203.0.113.5", DefaultPort, false}, {"198.51.100.1", DefaultRelayPort, true}},
		{{"2001:db8::1", 9, false}, {"2001:db8:a:b::2", 65535, false}, {"relay.example.org", 443, true}, {"home.example", DefaultRelayPort, false}},
	}
)

func joinBy(pin JoinString, ways []Way) JoinString {
	pin.Host, pin.Port = ways[0].Host, ways[0].Port
	if len(ways) > 1 {
		pin.More = ways[1:]
	}
	return pin
}

// asPasted returns what chats, editors and people make of a join string.
func asPasted(join string) []string {
	return []string{
		join, strings.ToUpper(join), "Join string:   " + join + "\r\n", "`" + join + "`", "```\n" + join + "\n```", `"` + join + `"`, "“" + join + "”.", "<" + join + ">", "**" + join + "**",
		"(" + join + ")!", "http://" + strings.Replace(join, "#", "/#", 1), strings.ReplaceAll(join, "-", "-\r\n"), strings.ReplaceAll(join, "-", "\u2011"), "\u200e" + join[:40] + "\u200b" + join[40:],
	}
}

func TestAJoinStringSurvivesAChatAndNoCutPassesForAnother(t *testing.T) {
	var vectors strings.Builder
	vectors.WriteString("# A join string's UTF-8 in hex, and what it holds: fingerprint, key or -, and each way. Or \"refused\".\n")
	note := func(text string) (JoinString, error) {
		parsed, err := ParseJoinString(text)
		meaning := "refused"
		if err == nil {
			meaning = parsed.Fingerprint + " " + string(cmp.Or(parsed.Key, "-"))
			for _, way := range parsed.Ways() {
				meaning += fmt.Sprintf(" %s,%s,%d", map[bool]string{false: "direct", true: "relay"}[way.IsRelay], strings.ToLower(way.Host), way.Port)
			}
		}
		fmt.Fprintln(&vectors, hex.EncodeToString([]byte(text)), meaning)
		return parsed, err
	}
	for i, ways := range someWays {
		want := joinBy(somePin, ways)
		if i == 2 {
			want.Key = ""
		}
		for _, pasted := range asPasted(want.String()) {
			if got, err := note(pasted); err != nil || !strings.EqualFold(got.String(), want.String()) {
				t.Errorf("%q gives %v, %v", pasted, got, err)
			}
		}
	}
	whole := joinBy(somePin, someWays[1]).String()
	for size := strings.Index(whole, waysMark) + 1; size < len(whole); size++ {
		if _, err := note(whole[:size]); err == nil || !strings.Contains(err.Error(), "copy") || strings.Contains(err.Error(), string(somePin.Key)) {
			t.Errorf("%q gives %v", whole[:size], err)
		}
	}
	if len(whole) > 90 {
		t.Errorf("a usual one has %d characters", len(whole))
	}
	testkit.Golden(t, "docs/vectors/joinstrings.txt", []byte(vectors.String()))
}

// FuzzWays gives any bytes a good checksum.
func FuzzWays(f *testing.F) {
	for _, ways := range someWays {
		data, _ := fingerprintEncoding.DecodeString(encodeWays(ways))
		f.Add(data[:len(data)-checksumBytes])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		ways, valid := decodeWays(fingerprintEncoding.EncodeToString(append(data, checksum(data)...)))
		if !valid {
			return
		}
		again, _ := decodeWays(encodeWays(ways))
		if len(ways) > MaxMoreWays || len(again) != len(ways) || strings.ContainsFunc(fmt.Sprint(ways), func(r rune) bool { return r < ' ' || r > '~' }) {
			t.Fatalf("%x gives %q, and then %q", data, ways, again)
		}
		if twice, _ := decodeWays(encodeWays(again)); !reflect.DeepEqual(twice, again) {
			t.Fatalf("%q becomes %q", again, twice)
		}
	})
}
