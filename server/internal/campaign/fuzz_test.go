package campaign

import (
	"bytes"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/wire"
)

// FuzzClaim checks that a claim is good only as it was given, in its lobby and to its player.
func FuzzClaim(f *testing.F) {
	c := &Campaign{Setup: Setup{Secret: []byte("secret")}}
	genuine := c.signClaim(dawn.UnixMilli(), "oak", "ann")
	for _, claim := range [][]byte{genuine, genuine[:claimHeadBytes], genuine[:claimHeadBytes-1], append(bytes.Clone(genuine), 0), append([]byte{2}, genuine[1:]...)} {
		f.Add(claim, "oak", "ann")
		f.Add(claim, "oaka", "nn")
	}
	f.Fuzz(func(t *testing.T, claim []byte, code, id string) {
		atMs, good := c.readClaim(claim, code, wire.PlayerID(id))
		if good != (bytes.Equal(claim, genuine) && code == "oak" && id == "ann") || good && atMs != dawn.UnixMilli() {
			t.Fatalf("%x of %q in %q: %d, good %v", claim, id, code, atMs, good)
		}
	})
}

// fuzzedWords have what names mean, and some that grow when their case is changed or they are quoted.
var fuzzedWords = []string{
	"", "oak", "Sargot", "Arena", "smiths", "Harlaus", "lobby", "ann", "bob", "Tavern", "guilds", "lobby/players", " ", "/", "plain",
	strings.Repeat("Ⱥ", 32), strings.Repeat("Ⱥ", 21), strings.Repeat("\u200b", 21), strings.Repeat(`"`, 64), strings.Repeat("Ⱥ", 200), strings.Repeat("x", 1024),
}

// FuzzRequests mixes any requests into TestRandomPlay's, with its checks. All that is stored must also come back after a restart.
func FuzzRequests(f *testing.F) {
	for seed := range uint64(12) {
		f.Add([]byte(testkit.Script{}.Then(0, 0, 0, 1)), seed<<8|250)
	}
	f.Fuzz(func(t *testing.T, script []byte, seed uint64) {
		r := &romp{stage: newStage(t), Rand: rand.New(rand.NewPCG(seed>>8, 0)), views: map[wire.ClientID]*view{}}
		for kind, body := range testkit.Script(script).Improvise(seed).Steps {
			if which := int(kind) % 64; which < len(requests) && len(r.players) > 1 {
				fill := &testkit.Filler{Data: body, Words: fuzzedWords}
				r.sendAny(r.anybody(), testkit.New(fill, requests[which]))
			} else {
				r.act()
			}
			r.deliver()
			r.check()
		}
		r.settleAll()
		before := r.Campaign
		r.start(true)
		for code, l := range r.lobbies {
			if was := before.lobbies[code]; was == nil || was.Description != l.Description || was.Privacy != l.Privacy || was.Guild != l.Guild || !reflect.DeepEqual(was.world.Listing(), l.world.Listing()) {
				t.Fatalf("lobby %q came back as %+v", code, l.lobbyRecord)
			}
		}
		if !reflect.DeepEqual(goodsOf(r.Campaign), goodsOf(before)) {
			t.Fatalf("%v came back as %v", goodsOf(before), goodsOf(r.Campaign))
		}
		for id, p := range r.profiles {
			if was := before.profiles[id]; was == nil || !bytes.Equal(was.Character, p.Character) || !slices.Equal(was.Blocked, p.Blocked) || !slices.Equal(was.Guilds, p.Guilds) {
				t.Fatalf("%s came back as %+v", id, p.profileRecord)
			}
		}
	})
}

// sendAny passes on what the codec would.
func (r *romp) sendAny(p *player, request wire.Message) {
	data, err := wire.Marshal(request)
	if err != nil || !p.connected {
		return
	}
	request, err = wire.Unmarshal(data)
	testkit.Must(r.T, err)
	if typeOf(request).Field(0).Name == "Request" {
		r.requests++
		wire.SetRequest(request, r.requests)
		r.views[p.id].unanswered[r.requests] = request
	}
	r.clock = r.clock.Add(time.Second)
	if !r.Handle(r.clock, p.id, request) {
		r.Fatalf("%T was not taken", request)
	}
}

// goodsOf lists the keys of all receipts and loot.
func goodsOf(c *Campaign) (keys []string) {
	for _, waiting := range c.receipts {
		for _, r := range waiting {
			keys = append(keys, r.key())
		}
	}
	for _, l := range c.lobbies {
		for _, lying := range l.loot {
			keys = append(keys, lying.key())
		}
	}
	slices.Sort(keys)
	return keys
}
