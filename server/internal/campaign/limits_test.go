package campaign

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/battlesync/battlesync/netcode/wire"
)

func (s *stage) play(script string) (transcript string) {
	s.transcript.Reset()
	for line := range strings.Lines(script) {
		s.step(words.FindAllString(line, -1))
	}
	return s.transcript.String()
}

func TestWhatIsStoredIsBounded(t *testing.T) {
	s := newStage(t)
	character, refused := &wire.SetCharacter{Data: make([]byte, wire.MaxCharacterBytes)}, 0
	for i := range 1600 {
		name := fmt.Sprint("P", i)
		s.play(name + " connects")
		s.Handle(s.clock, s.ids[name], character)
		s.clock = s.clock.Add(passingVisit)
		refused += strings.Count(s.play(name+" leaves"), string(wire.ReasonStorageFull))
		clear(s.ids)
	}
	if refused == 0 || s.storedBytes > maxStoredBytes+wire.MaxCharacterBytes || len(s.profiles) != 1600-refused {
		t.Errorf("%d bytes in %d profiles, after %d refusals", s.storedBytes, len(s.profiles), refused)
	}
	s.play("wait " + (profileLifetime + time.Hour).String())
	if s.storedBytes != 0 || len(s.stored)+len(s.profiles)+len(s.lobbies) != 0 {
		t.Errorf("a year later: %d bytes in %d records", s.storedBytes, len(s.stored))
	}
}

func TestPassersByCannotFillTheStore(t *testing.T) {
	s := newStage(t)
	s.play("Red connects\nRed SetCharacter Data=knight\nwait 1h\nRed leaves")
	for i := range 1600 {
		name := fmt.Sprint("P", i)
		s.play(name + " connects")
		s.Handle(s.clock, s.ids[name], &wire.SetCharacter{Data: make([]byte, wire.MaxCharacterBytes)})
		s.play(name + " leaves")
		clear(s.ids)
	}
	if told := s.play("Red connects\nRed GetProfile"); !strings.Contains(told, "knight") || s.storedBytes > maxStoredBytes/2 {
		t.Errorf("%d bytes are stored, and Red is told %s", s.storedBytes, told)
	}
}

func TestBlankLobbiesMakeRoomForNewOnes(t *testing.T) {
	s := newStage(t)
	s.play("Red connects Lobby=kept\nRed Configure Description=ours\nRed leaves")
	for i := range maxLobbies + 5 {
		s.play(fmt.Sprintf("Red connects Lobby=%d\nRed leaves", i))
	}
	if len(s.lobbies) != maxLobbies || s.lobbies["kept"] == nil || s.lobbies[fmt.Sprint(maxLobbies+4)] == nil {
		t.Errorf("%d lobbies", len(s.lobbies))
	}
}

func TestAGameThatTakesNothingInGetsNoMore(t *testing.T) {
	s := newStage(t)
	s.play("Red connects")
	for id := 1; id <= maxReceipts+1; id++ {
		told := s.play(fmt.Sprintf("wait 1s\nRed DropLoot\nRed ClaimLoot ID=%d", id))
		if strings.Contains(told, string(wire.ReasonReceiverBehind)) != (id > maxReceipts) {
			t.Fatalf("claim %d: %s", id, told)
		}
	}
}

func TestADamagedRecordIsRefusedAndAnUnknownKindLeftAlone(t *testing.T) {
	if _, err := New(Setup{}, []Record{{lobbyKind, "oak", []byte("{")}}, dawn); err == nil || !strings.Contains(err.Error(), `"oak"`) {
		t.Errorf("damaged: %v", err)
	}
	if c, err := New(Setup{}, []Record{{"later", "x", []byte("?")}}, dawn); err != nil || len(c.TakeEffects()) > 0 {
		t.Errorf("unknown: %v", err)
	}
}
