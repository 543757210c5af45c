package campaign

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/world"
)

var update = flag.Bool("update", false, "rewrite the indented lines of the scenarios")

// TestScenarios plays the files in testdata. A line at the margin is a step, and the indented
// lines below it are all that follows from it. The steps are:
//
//	NAME connects|drops|returns|leaves [Field=value ...]
//	NAME Request [Field=value ...] [xTIMES]
//	wait DURATION
//	scene NUMBER ends
//	disk full|slow|fine
//	restart [without late-join]
func TestScenarios(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.txt")
	if len(files) == 0 {
		t.Fatal("no scenarios")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			want, err := os.ReadFile(file)
			testkit.Must(t, err)
			s := newStage(t)
			for line := range strings.Lines(string(want)) {
				if !strings.HasPrefix(line, " ") {
					s.transcript.WriteString(line)
					s.step(words.FindAllString(strings.Split(line, "#")[0], -1))
				}
			}
			if *update {
				testkit.Must(t, os.WriteFile(file, []byte(s.transcript.String()), 0o600))
				return
			}
			got := strings.Split(s.transcript.String(), "\n")
			for i, line := range append(strings.Split(string(want), "\n"), "") {
				if i < len(got) && got[i] != line {
					t.Fatalf("%s:%d:\n got %s\nwant %s", file, i+1, got[i], line)
				}
			}
		})
	}
}

var (
	words = regexp.MustCompile(`(?:[^\s"]|"[^"]*")+`)
	dawn  = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
)

type stage struct {
	*testing.T
	*Campaign
	clock      time.Time
	ids        map[string]wire.ClientID
	claims     map[string][]byte // by NAME@CODE, the first that was given
	stored     map[recordKey][]byte
	disk       string
	unsettled  []Commit
	requests   wire.Request
	asked      map[wire.Request]string
	transcript strings.Builder
}

func newStage(t *testing.T) *stage {
	s := &stage{T: t, clock: dawn, claims: map[string][]byte{}, stored: map[recordKey][]byte{}, asked: map[wire.Request]string{}}
	s.start(true)
	return s
}

func (s *stage) start(lateJoin bool) {
	var records []Record
	for key, data := range s.stored {
		records = append(records, Record{key.kind, key.key, data})
	}
	var err error
	s.Campaign, err = New(Setup{
		Secret: []byte("secret"), World: world.Default(), ScenePlayers: 3, Spectators: 1, LateJoin: lateJoin,
		DialogTimeout: 2 * time.Minute, EncounterTimeout: 5 * time.Minute,
	}, records, s.clock)
	testkit.Must(s.T, err)
	s.ids, s.unsettled = map[string]wire.ClientID{}, nil
}

func (s *stage) step(w []string) {
	if len(w) == 0 {
		return
	}
	switch id := s.ids[w[0]]; {
	case w[0] == "restart":
		s.start(len(w) == 1)
	case w[0] == "disk":
		s.disk = w[1]
	case w[0] == "wait":
		span, err := time.ParseDuration(w[1])
		testkit.Must(s.T, err)
		s.clock = s.clock.Add(span)
		s.Advance(s.clock)
	case w[0] == "scene":
		number, _ := strconv.Atoi(w[1])
		s.SceneEnded(s.clock, wire.BattleID(number), &wire.Result{Winner: wire.Attackers})
	case w[1] == "connects":
		hello := &wire.Hello{Name: w[0]}
		s.fill(hello, w[2:])
		id, refusal := s.Admit(s.clock, wire.PlayerID(strings.ToLower(w[0])), hello)
		if refusal != nil {
			s.show(w[0], refusal)
			break
		}
		s.ids[w[0]] = id
		s.Connect(s.clock, id, wire.Welcome{})
	case w[1] == "returns":
		s.Connect(s.clock, id, wire.Welcome{})
	case w[1] == "drops":
		s.Disconnect(s.clock, id, wire.ReasonInterrupted)
	case w[1] == "leaves":
		s.Disconnect(s.clock, id, wire.ReasonNoSuchPlayer)
		s.Forget(s.clock, id)
	default:
		s.ask(id, w[1], w[2:])
	}
	s.settle(false)
}

var requests = []wire.Message{
	&wire.Announce{}, &wire.Configure{}, &wire.ReportStatus{}, &wire.ListReports{}, &wire.ListPlayers{}, &wire.Subscribe{}, &wire.ShowItems{},
	&wire.JoinGuild{}, &wire.SetCharacter{}, &wire.SetBlock{}, &wire.GetProfile{}, &wire.OpenEncounter{}, &wire.JoinEncounter{},
	&wire.StartBattle{}, &wire.EndEncounter{}, &wire.Approach{}, &wire.Offer{}, &wire.AcceptOffer{}, &wire.Challenge{}, &wire.Answer{},
	&wire.Join{}, &wire.Spectate{}, &wire.Rejoin{}, &wire.Leave{}, &wire.Visit{}, &wire.ListPlaces{}, &wire.SetWorld{},
	&wire.DropLoot{}, &wire.ClaimLoot{}, &wire.Award{}, &wire.ModMessage{}, &wire.Seen{},
}

func typeOf(value any) reflect.Type { return reflect.Indirect(reflect.ValueOf(value)).Type() }

// ask shows only the last of repeated requests.
func (s *stage) ask(from wire.ClientID, name string, fields []string) {
	times := 1
	if last := len(fields) - 1; last >= 0 && !strings.Contains(fields[last], "=") {
		times, _ = strconv.Atoi(fields[last][1:])
		fields = fields[:last]
	}
	kind := typeOf(requests[slices.IndexFunc(requests, func(m wire.Message) bool { return typeOf(m).Name() == name })])
	for range times {
		s.settle(true)
		message := reflect.New(kind).Interface().(wire.Message)
		s.fill(message, fields)
		if kind.Field(0).Name == "Request" {
			s.requests++
			s.asked[s.requests] = name
			wire.SetRequest(message, s.requests)
		}
		if !s.Handle(s.clock, from, message) {
			s.Fatalf("%s was not taken", name)
		}
	}
}

func (s *stage) store(r Record) {
	s.stored[recordKey{r.Kind, r.Key}] = r.Data
	if r.Data == nil {
		delete(s.stored, recordKey{r.Kind, r.Key})
	}
}

func (s *stage) settleOldest(fails bool) {
	oldest := s.unsettled[0]
	s.unsettled = s.unsettled[1:]
	if fails {
		s.Settle(s.clock, oldest.ID, &Failure{Cause: "the disk is full"})
		return
	}
	for _, r := range oldest.Records {
		s.store(r)
	}
	s.Settle(s.clock, oldest.ID, nil)
}

func (s *stage) settle(quietly bool) {
	show := s.show
	if quietly {
		show = func(string, any) {}
	}
	for _, effect := range s.TakeEffects() {
		switch e := effect.(type) {
		case Tell:
			show(s.nameOf(e.To), e.Message)
		case Invite:
			show(s.nameOf(e.Seat.Client), &e.Ticket)
		case Record:
			s.store(e)
		case Commit:
			s.unsettled = append(s.unsettled, e)
		case OpenScene, CloseScene:
			show("server", e)
		}
	}
	if len(s.unsettled) > 0 && s.disk != "slow" {
		s.settleOldest(s.disk == "full")
		s.settle(quietly)
		return
	}
	for _, id := range slices.Sorted(maps.Keys(s.players)) {
		if !s.players[id].connected {
			continue
		}
		for news := s.NextNews(id); news != nil; news = s.NextNews(id) {
			show(s.nameOf(id), news)
		}
		for inbox := s.Inbox(id); inbox.Peek() != nil; inbox.Pop() {
			show(s.nameOf(id), &inbox.Peek().Message)
		}
	}
}

func (s *stage) nameOf(id wire.ClientID) string {
	for name, known := range s.ids {
		if known == id {
			return name
		}
	}
	return fmt.Sprint(id)
}
