package trace

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/battlesync/battlesync/internal/plaintext"
)

const (
	minimalHeader = "t,agent,x,y\n"
	fullHeader    = "t,agent,x,y,z,yaw,player,kind\n"
	fullRows      = "10,José,1234.5,-2,0.5,1.5,10,foot\n10.5,mare,3,4,0,-3,2,horse\n12,José,1236,-2.25,1,1,10,foot\n"
	fullFile      = fullHeader + fullRows
)

func mustRead(t *testing.T, text string) *Trace {
	t.Helper()
	trace, err := parse("f.csv", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return trace
}

func TestEveryFormReadsTheSame(t *testing.T) {
	want := &Trace{StartS: 10, DurationS: 2, Players: []string{"2", "10"}, Agents: []Agent{
		{Name: "José", Player: 1, Points: []Point{{0, 1234.5, -2, 0.5, 1.5}, {2, 1236, -2.25, 1, 1}}},
		{Name: "mare", Player: 0, Horse: true, Points: []Point{{0.5, 3, 4, 0, -3}}},
	}}
	replaced := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(fullFile) }
	encoded := func(e encoding.Encoding) string {
		text, err := e.NewEncoder().String(fullFile)
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	reversedRows := slices.Collect(strings.Lines(fullRows))
	slices.Reverse(reversedRows)
	forms := map[string]string{
		"plain":             fullFile,
		"no final newline":  strings.TrimSpace(fullFile),
		"CRLF":              replaced("\n", "\r\n"),
		"CR":                replaced("\n", "\r"),
		"UTF-8 BOM":         "\ufeff" + replaced("t,agent", `"t",agent`),
		"UTF-16LE":          encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
		"UTF-16BE":          encoded(unicode.UTF16(unicode.BigEndian, unicode.UseBOM)),
		"UTF-16 no BOM":     encoded(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)),
		"Windows-1252":      encoded(charmap.Windows1252),
		"semicolons":        replaced(",", ";"),
		"decimal commas":    replaced(",", ";", ".", ","),
		"tabs":              replaced(",", "\t"),
		"tabs, empty cells": replaced(",", "\t\t", ".", ","),
		"sep line":          "sep=;\n" + replaced(",", ";"),
		"titles":            "The 5\" \"siege\n\n# t, x and y; SI\nt,0\n" + fullFile,
		"stale comment":     "# agent,t,y,x\n" + fullFile,
		"commented header":  "# " + fullFile,
		"comment rows":      replaced("\n", "\n# lap\n# lap,,,,,,,\n"),
		"blank rows":        replaced("\n", "\n\n  \n,,,,,,,\n"),
		"units row":         fullHeader + "(s),,m,m,[m],rad,-,-\n" + fullRows,
		"case and space":    replaced("agent", "AGENT", "horse", "Horse", ",", " , "),
		"separate accent":   replaced("12,José", "12,Jose\u0301"),
		"quoted":            replaced("José", `"José"`, "mare", ` "mare"`, "-2.25", `"-2.25"`),
		"unknown columns":   replaced("kind\n", "kind,\"a\nnote\"\n", "horse\n", "horse,\"a,\nb\"\n"),
		"trailing commas":   fullHeader + strings.ReplaceAll(fullRows, "\n", ",,\n"),
		"thousands":         replaced("1234.5", `"1,234.5"`, "1236", "1 236"),
		"German thousands":  replaced("1234.5", "1.234,5", ",", ";", ".", ","),
		"exponent, minus":   replaced("1234.5", "1.2345E+03", "-", "\u2212"),
		"reversed rows":     fullHeader + strings.Join(reversedRows, ""),
		"joined to itself":  fullFile + "\ufeff" + fullFile,
		"column order": "kind,y,x,player,agent,yaw,z,t\nfoot,-2,1234.5,10,José,1.5,0.5,10\n" +
			"horse,4,3,2,mare,-3,0,10.5\nfoot,-2.25,1236,10,José,1,1,12\n",
	}
	for name, text := range forms {
		t.Run(name, func(t *testing.T) {
			if got, err := parse("f.csv", []byte(text)); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v, %v\nwant %+v", got, err, want)
			}
		})
	}
}

func TestValues(t *testing.T) {
	tests := []struct {
		name, text string
		want       []Point
	}{
		{"epoch times", minimalHeader + "1700000000.25,a,0,0\n1700000000.125,a,0,0\n", []Point{{}, {TimeS: 0.125}}},
		{"limits", minimalHeader + "-1,a,-1e6,0\n86399,a,1e6,0\n", []Point{{X: -1e6}, {TimeS: 86400, X: 1e6}}},
		{"customary point", minimalHeader + "0,a,1.125,0\n", []Point{{X: 1.125}}},
		{"customary comma", "t;agent;x;y\n0;a;1,125;0\n", []Point{{X: 1.125}}},
		{"mark proven later", "t;agent;x;y\n0;a;1.125;0.5\n", []Point{{X: 1.125, Y: 0.5}}},
		{"agent named with a hash", "agent,t,x,y\n#7,0,1,2\n", []Point{{X: 1, Y: 2}}},
		{"joined in another order", minimalHeader + "0,a,1,2\nt,agent,y,x\n1,a,2,1\n", []Point{{X: 1, Y: 2}, {TimeS: 1, X: 1, Y: 2}}},
		{"yaw wraps", "t,agent,x,y,yaw\n0,a,0,0,7\n", []Point{{Yaw: 7 - 2*math.Pi}}},
		{"unfilled columns", fullHeader + "0,a,0,0,,,,\n1,a,0,1,,,,\n", []Point{{Yaw: math.Pi / 2}, {1, 0, 1, 0, math.Pi / 2}}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			trace := mustRead(t, test.text)
			if got := trace.Agents[0]; !slices.Equal(got.Points, test.want) || got.Player != -1 || len(trace.Players) != 0 {
				t.Errorf("got %+v, want %v and no players", trace, test.want)
			}
		})
	}
}

func TestAgentOrder(t *testing.T) {
	var got string
	for _, agent := range mustRead(t, minimalHeader+"1,a,0,0\n5,c,0,0\n0,b,0,0\n0,c,0,0\n").Agents {
		got += agent.Name
	}
	if got != "cba" {
		t.Errorf("got %q, want cba", got)
	}
}

func TestPlayerOrder(t *testing.T) {
	for inFile, want := range map[string]string{
		"10 2 -1 2":                           "-1 2 10",
		"10 2 host 2":                         "10 2 host",
		"76561198000000002 76561198000000001": "76561198000000001 76561198000000002",
	} {
		players := strings.Fields(inFile)
		text := "t,agent,x,y,player\n"
		for i, player := range players {
			text += fmt.Sprintf("0,%d,0,0,%s\n", i, player)
		}
		trace := mustRead(t, text)
		if got := strings.Join(trace.Players, " "); got != want {
			t.Errorf("players %q, want %q", got, want)
		}
		for i, agent := range trace.Agents {
			if got := trace.Players[agent.Player]; got != players[i] {
				t.Errorf("agent %d has player %q, want %q", i, got, players[i])
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	tests := []struct{ text, wantPrefix string }{
		{"", "1: no header"},
		{"PK\x03\x04", "1: this is a workbook"},
		{"Title\nTime;agent;x;y\n0;a;1;2\n", `2: missing column "t" in header "time;agent;x;y"`},
		{"t,agent,x,y,X\n", `1: column "x" appears twice`},
		{"\n" + minimalHeader + "\n", "2: no rows"},
		{"Title\r\n\r\nt,agent,x,y,\"a\r\nb\"\r\n\r\n0,a,one,0\r\n", `6: x "one" is not a number`},
		{minimalHeader + "#N/A,a,1,2\n", `2: t "#N/A" is not a number`},
		{minimalHeader + "#N/A,#N/A,#N/A,#N/A\n", `2: t "#N/A" is not a number`},
		{minimalHeader + "ms,,m,m\n", `2: t "ms" is not a number`},
		{minimalHeader + "0,a,0x1p2,0\n", `2: x "0x1p2" is not a number`},
		{minimalHeader + "0,a,1.234.567,0\n", `2: x "1.234.567" is not a number`},
		{minimalHeader + "0,a,1 2,0\n", `2: x "1 2" is not a number`},
		{minimalHeader + "0,a,\x1b" + strings.Repeat("é", 999) + ",0\n", `2: x "\x1b` + strings.Repeat("é", 47) + `" is not`},
		{minimalHeader + "NaN,a,0,0\n", `2: t "NaN" is not a finite number`},
		{minimalHeader + "0,a,0,-Inf\n", `2: y "-Inf" is not a finite number`},
		{minimalHeader + "0,a,0,1e999\n", `2: y "1e999" is not a finite number`},
		{minimalHeader + "0,a,-1000001,0\n", `2: x "-1000001" is beyond +-1000000 m`},
		{minimalHeader + ",a,,\n", "2: t is empty"},
		{minimalHeader + "0,,0,0\n", "2: agent is empty"},
		{minimalHeader + "0,a,0\n", `2: row "0,a,0" has 3 of the header's 4 fields`},
		{minimalHeader + "0,a,1,5,2,5\n", "2: row has 6 fields but the header has 4"},
		{"t,agent,x,y,note\n0,a,0,0,\"open\n1,a,0,0,\n", `2: extraneous or missing "`},
		{"t;agent;x;y\n0;a;1.234;0\n", `2: "1.234" is ambiguous`},
		{"t\tagent\tx\ty\n0\ta\t1,234\t0\n", `2: "1,234" is ambiguous`},
		{"t;agent;x;y\n0,5;a;1;0\n1;a;1.234;0\n", `3: x "1.234" is ambiguous beside "0,5" on line 2`},
		{minimalHeader + "0,a,0,0\n86401,b,0,0\n", "3: t spans over 24 h, from 0 on line 2 to 86401 on line 3"},
		{minimalHeader + "1,a,0,0\n2,a,0,0\n1,a,0,1\n", `4: agent "a" has two different positions at t=1, here and on line 2`},
		{fullFile + "12,José,1236,-2.25,1,2,10,foot\n", `5: agent "José" has two different yaws`},
		{fullFile + "13,mare,0,0,0,0,2,camel\n", `5: kind "camel" is unknown`},
		{fullFile + "13,mare,0,0,0,0,2,foot\n", `5: agent "mare" changes kind since line 3`},
		{fullFile + "13,mare,0,0,0,0,3,horse\n", `5: agent "mare" changes player from "2" on line 3 to "3"`},
		{fullFile + "13,mare,0,0,,0,2,horse\n", "5: z is empty"},
		{"t,agent,x,y,z\n0,a,0,0,\n1,a,0,0,1\n", `3: z is "1" here but empty on line 2`},
	}
	for _, test := range tests {
		_, err := parse("f.csv", []byte(test.text))
		if err == nil || !strings.HasPrefix(err.Error(), "f.csv:"+test.wantPrefix) {
			t.Errorf("got %v, want f.csv:%s", err, test.wantPrefix)
		}
	}
}

func TestReadFailureIsNotAShortTrace(t *testing.T) {
	if _, err := Load(t.TempDir()); !errors.As(err, new(*fs.PathError)) {
		t.Errorf("a folder gives %v", err)
	}
}

func TestLoadMissingFile(t *testing.T) {
	if _, err := Load(filepath.Join(t.TempDir(), "none.csv")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v, want %v", err, fs.ErrNotExist)
	}
}

func TestLoadRecordings(t *testing.T) {
	const repositoryRoot = "../../.."
	for name, wantAgents := range map[string]int{
		"crowd-bottleneck.csv": 75,
		"crowd-corridor.csv":   480,
		"football-attack.csv":  20,
	} {
		t.Run(name, func(t *testing.T) {
			trace, err := Load(filepath.Join(repositoryRoot, "..", "shared", "traces", name))
			if errors.Is(err, fs.ErrNotExist) && os.Getenv("CI") == "" {
				t.Skipf("the recordings are kept outside the repository: %v", err)
			}
			if err != nil {
				t.Fatal(err)
			}
			if len(trace.Agents) != wantAgents {
				t.Errorf("got %d agents, want %d", len(trace.Agents), wantAgents)
			}
			checkInvariants(t, trace)
		})
	}
}

func checkInvariants(t *testing.T, trace *Trace) {
	t.Helper()
	if len(trace.Agents) == 0 || trace.Agents[0].Points[0].TimeS != 0 || trace.DurationS > maxSpanS {
		t.Fatalf("%d agents over %v s, or none at time 0", len(trace.Agents), trace.DurationS)
	}
	within := func(value, limit float32) bool { return value >= -limit && value <= limit }
	spawnS := 0.0
	for _, agent := range trace.Agents {
		if agent.Points[0].TimeS < spawnS || agent.Player < -1 || agent.Player >= len(trace.Players) {
			t.Fatalf("agent %q is out of order or has bad player %d", agent.Name, agent.Player)
		}
		spawnS = agent.Points[0].TimeS
		previousS := -1.0
		for _, p := range agent.Points {
			valid := p.TimeS > previousS && p.TimeS <= trace.DurationS && within(p.Yaw, math.Pi) &&
				within(p.X, maxCoordinateM) && within(p.Y, maxCoordinateM) && within(p.Z, maxCoordinateM)
			if !valid || agent.At(p.TimeS) != p {
				t.Fatalf("agent %q has bad point %+v", agent.Name, p)
			}
			previousS = p.TimeS
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(fullFile)
	f.Add("sep=;\r\nTitle\r\nt;agent;x;y\r\n0,5;\"a\";1.234,5;2\r\n")
	f.Add("\ufeff# t\tagent\tx\ty\n1\ta\t0\t0\n0\ta\t1e3\t0\n")
	f.Add("\xff\xfet\x00,\x00")
	f.Add("t,agent,x,y,\x1b[2J\n0,\x1b,0,0,\n0,\x1b,1,\u202e,\n")
	errorForm := regexp.MustCompile(`^f\.csv:[1-9]\d*: .{1,1000}.{0,1000}$`)
	f.Fuzz(func(t *testing.T, text string) {
		trace, err := parse("f.csv", []byte(text))
		if err == nil {
			checkInvariants(t, trace)
		} else if !errorForm.MatchString(err.Error()) || strings.ContainsFunc(err.Error(), plaintext.SteersDisplay) {
			t.Fatalf("malformed error %q", err)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	const agents, rows = 2000, 2_000_000
	var text strings.Builder
	text.WriteString(fullHeader)
	for i := range rows {
		timeS, agent := float64(i/agents)/30, i%agents
		fmt.Fprintf(&text, "%.3f,%d,%.3f,%.3f,0.5,1.571,%d,foot\n", timeS, agent, float64(agent)/3, timeS*2, agent%8)
	}
	b.SetBytes(int64(text.Len()))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := parse("f.csv", []byte(text.String())); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(rows*float64(b.N)/b.Elapsed().Seconds(), "rows/s")
}
