package server

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/status"
)

// faultLog fails a test for any line. A battle that panics is only logged.
type faultLog struct{ *testing.T }

func (l faultLog) Write(line []byte) (int, error) {
	l.Errorf("%s", line)
	return len(line), nil
}

// inSoundWorld fails if the server logs an error, or makes a message that it cannot send.
func inSoundWorld(t *testing.T, test func(w *rig)) {
	onRig(t, Config{Log: zerolog.New(faultLog{t}).Level(zerolog.ErrorLevel)}, func(w *rig) {
		w.link.Delay = 0
		test(w)
		expect(w, "unsendable messages", w.server.Stats().Drops["unsendable_message"], 0)
	})
}

// babbler is a player who says anything, on both of its connections, and follows every ticket.
type babbler struct {
	rogue
	conns           [2]*netcode.Conn // to the lobby and the scene
	session, ticket []byte
}

const toLobby, toScene = 0, 1

func (b *babbler) say(to int, on netcode.Stream, message wire.Message) {
	if data, err := wire.Marshal(message); err == nil {
		b.conns[to].Send(on, data)
	}
}

// connect leaves the old connection in place if the new one is refused.
func (b *babbler) connect(to int, hello *wire.Hello) {
	if _, err := wire.Marshal(hello); err != nil {
		return
	}
	if conn, _ := b.hello(hello); conn != nil {
		conn.LimitMessages(wire.MaxSceneMessageBytes)
		b.conns[to] = conn
	}
}

func (b *babbler) listen(frames int) {
	for range frames {
		for _, conn := range b.conns {
			if conn == nil {
				continue
			}
			conn.Receive(func([]byte, time.Time) bool { return true })
			for on := netcode.Events; on <= netcode.Unreliable; on++ {
				for data, ok := conn.NextMessage(on); ok; data, ok = conn.NextMessage(on) {
					message, err := wire.Unmarshal(data)
					testkit.Must(b, err)
					if ticket, ok := message.(*wire.Ticket); ok {
						b.ticket = ticket.Token
						b.connect(toScene, &wire.Hello{Version: wire.Version, Ticket: b.ticket})
					}
				}
			}
			conn.Flush(time.Now())
		}
		b.play(frameTime)
	}
}

// FuzzConnections has the host of a battle say anything to a whole server. All that it is told must decode, its
// foe must still be served, and the battle must replay.
func FuzzConnections(f *testing.F) {
	const stepBytes, stepCommand, stepHello, stepWait, stepOfScene, stepKinds = 0, 1, 2, 3, 6, 16
	var anyType []wire.Message
	for number := range 256 {
		if message, err := wire.Unmarshal([]byte{0x91, 0xcc, byte(number)}); err == nil {
			anyType = append(anyType, message)
		}
	}
	ofScene := []wire.Message{&wire.DataChange{}, &wire.Subscribe{}, &wire.ModMessage{}, &wire.Field{}, &wire.Resume{}}
	words := []string{"", "Sargot", "Arena", "unitlimits", "startrects", "0", "allyTeam0", "-1e308 0 1e308 1", "scene", "scene/data", "lobby", wire.BattleDataCapability, strings.Repeat("Ⱥ", 32)}
	for seed := range uint64(6) {
		f.Add([]byte(testkit.Script{}.Then(stepCommand, []byte("SETBATTLEDATA UnitLimits knight=1")...).Then(stepBytes, 0x91, 41)), seed<<8|120)
	}
	f.Fuzz(func(t *testing.T, script []byte, seed uint64) {
		inSoundWorld(t, func(w *rig) {
			b, foe := newDuellists(w)
			for kind, body := range testkit.Script(script).Improvise(seed).Steps {
				fill := &testkit.Filler{Data: body, Words: words}
				to, on := int(kind>>4&1), []netcode.Stream{netcode.Events, netcode.Events, netcode.Bulk, netcode.Unreliable}[kind>>6]
				kind %= stepKinds
				switch {
				case kind == stepBytes:
					b.conns[to].Send(on, body)
				case kind == stepCommand:
					b.say(toScene, on, &wire.Command{Line: string(body)})
				case kind == stepHello && fill.Byte() > 1:
					hello := testkit.New(fill, new(wire.Hello))
					hello.Version, hello.OldestVersion, hello.Identity = hello.Version+wire.Version, hello.OldestVersion/4, babblerIdentity
					hello.Session, hello.Ticket = [][]byte{b.session, hello.Session}[fill.Byte()%2], [][]byte{toScene: b.ticket}[to]
					b.connect(to, hello)
				case kind == stepWait:
					b.listen(1 + int(fill.Byte()%32))
				case kind >= stepOfScene && kind-stepOfScene < byte(len(ofScene)):
					b.say(toScene, on, testkit.New(fill, ofScene[kind-stepOfScene]))
				default:
					b.say(to, on, testkit.New(fill, anyType[(len(body)+int(fill.Byte()))%len(anyType)]))
				}
			}
			b.listen(10)
			_, err := foe.Players(w.Context())
			testkit.Must(w, err)
		})
	})
}

var babblerIdentity = []byte("babbler")

// newDuellists starts a battle whose host is a babbler.
func newDuellists(w *rig) (*babbler, *game) {
	b, foe := &babbler{rogue: newRogue(w)}, w.dial()
	conn, data, err := b.endpoint.Dial(w.Context(), serverAddress, "", func(*netcode.Conn) ([]byte, error) {
		return wire.Marshal(&wire.Hello{Version: wire.Version, Identity: babblerIdentity})
	})
	testkit.Must(w, err)
	message, err := wire.Unmarshal(data)
	testkit.Must(w, err)
	welcome := message.(*wire.Welcome)
	conn.LimitMessages(wire.MaxSceneMessageBytes)
	b.conns[toLobby], b.session = conn, welcome.Session
	b.say(toLobby, netcode.Events, &wire.Challenge{Request: 1, Opponent: foe.ID()})
	b.listen(4)
	foe.battle, err = foe.Accept(w.Context(), welcome.Client)
	testkit.Must(w, err)
	b.listen(4)
	b.say(toScene, netcode.Events, &wire.Field{Agents: []wire.Agent{{Health: 100}, {Health: 100}}})
	b.say(toScene, netcode.Events, &wire.Ready{})
	b.listen(4)
	foe.enter(w, army(2, 200))
	b.listen(8)
	expect(w, "the host", foe.battle.Stage().Host, welcome.Client)
	expect(w, "agents", len(foe.battle.Agents()), 4)
	return b, foe
}

// FuzzAPI makes any request while a battle runs. What is refused must be refused in JSON, and never as the server's own fault.
func FuzzAPI(f *testing.F) {
	methods := []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete}
	const read, post, put, remove uint8 = 0, 1, 2, 3
	for _, target := range []string{"history?since=2000-01-01T00:00:01Z", "results?limit=5&before=1e3", "results/KEY?wait=1s", "replays?limit=1&key=KEY", "replays/KEY/stream?from_s=0.5&speed=16", "battles/1/stream"} {
		f.Add(read, target, "")
	}
	f.Add(post, "battles", `{"location": "Sargot", "terrain": "plain", "attackers": [3], "defenders": ["PLAYER", 1e99]}`)
	f.Add(post, "battles", `{"attackers": [3, 3], "defenders": []}`)
	f.Add(post, "battles/KEY/end", `{"winner": "attackers"}`)
	f.Add(post, "players/1/kick", "\xff\xfe{\x00}\x00")
	f.Add(post, "bans", `{"player": "PLAYER", "message": "go\u00e9", "by_address": true}`)
	f.Add(put, "mode", `{"mode": "observe"}`)
	f.Add(remove, "bans/PLAYER", "")
	f.Fuzz(func(t *testing.T, method uint8, target, body string) {
		if _, err := url.ParseRequestURI("/api/" + target); err != nil {
			return
		}
		inSoundWorld(t, func(w *rig) {
			a, b, idle := w.dial(), w.dial(), w.dial()
			w.meet(a, b, "Sargot")
			var key string
			for _, s := range get[status.Status](w, "/api/status").Scenes {
				key = s.Key
			}
			names := strings.NewReplacer("KEY", key, "PLAYER", string(idle.PlayerID()))
			request, response := localRequest(methods[int(method)%len(methods)], "/", names.Replace(body)), httptest.NewRecorder()
			request.URL, _ = url.ParseRequestURI("/api/" + names.Replace(target))
			ctx, cancel := context.WithTimeout(w.Context(), time.Second) // for streams
			defer cancel()
			w.handler.ServeHTTP(response, request.WithContext(ctx))
			var refusal struct{ Reason, Detail string }
			if response.Code == http.StatusInternalServerError || response.Code >= 400 && (json.Unmarshal(response.Body.Bytes(), &refusal) != nil || refusal.Reason == "" || refusal.Detail == "") {
				w.Errorf("got %d %s", response.Code, response.Body)
			}
			w.play(5 * frameTime)
			get[status.Status](w, "/api/status")
		})
	})
}
