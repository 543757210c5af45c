//go:build unix

package crashtest

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/netcode/wire"
)

// findings are what is wrong after a restart.
type findings []string

func (f *findings) add(format string, args ...any) { *f = append(*f, fmt.Sprintf(format, args...)) }

func count[T client.Event](p *player, matches func(T) bool) (n int) {
	for _, event := range p.events {
		if e, ok := event.(T); ok && matches(e) {
			n++
		}
	}
	return n
}

func (e *evening) checkTrades(f *findings) {
	for _, t := range e.trades {
		gave := count(t.traders[0], func(r client.Traded) bool { return string(r.Gave) == t.goods })
		got := count(t.traders[1], func(r client.Traded) bool { return string(r.Got) == t.goods })
		if gave != got || got > 1 || t.verdict == granted && got == 0 || t.verdict == refused && got == 1 {
			f.add("the trade of %s, with verdict %d, reached its players %d and %d times", t.goods, t.verdict, gave, got)
		}
	}
	for _, p := range e.players {
		concluded := count(p, func(ending client.EncounterEnded) bool { return ending.Reason == wire.ReasonTraded })
		if receipts := count(p, func(client.Traded) bool { return true }); receipts < concluded {
			f.add("a player heard of %d trades, and has %d receipts", concluded, receipts)
		}
	}
}

func (e *evening) checkLoot(f *findings) {
	for _, l := range e.loot {
		copies, announced := 0, l.dropped == granted
		for _, p := range e.players {
			won := count(p, func(r client.LootWon) bool { return r.Item == l.item })
			if verdict, claimed := l.claims[p]; won > 0 && (!claimed || verdict == refused) || won == 0 && verdict == granted {
				f.add("the claim to %s, with verdict %d, won it %d times", l.item, verdict, won)
			}
			copies += won
			announced = announced || count(p, func(d client.LootDropped) bool { return d.Item == l.item }) > 0
		}
		for _, lying := range e.players[0].Loot() {
			if lying.Item == l.item {
				copies++
			}
		}
		if copies > 1 || announced && copies == 0 || l.dropped == refused && copies == 1 {
			f.add("the loot of %s, with verdict %d, is there %d times", l.item, l.dropped, copies)
		}
	}
}

// checkResults excuses only a result that was announced as unsaved, and only while the log has not been imported.
func (e *evening) checkResults(f *findings, excuseUnsaved bool) {
	var listed struct{ Results []store.Result }
	_, answer := e.host.call("GET", "/api/results", "")
	if err := json.Unmarshal(answer, &listed); err != nil {
		f.add("the results: %v", err)
	}
	for location, heard := range e.results {
		stored := slices.DeleteFunc(slices.Clone(listed.Results), func(r store.Result) bool { return r.Location != location })
		if len(stored) == 0 && heard.Unsaved && excuseUnsaved {
			continue
		}
		if len(stored) != 1 || stored[0].Winner != heard.Winner.Name() || len(stored[0].Parties) != len(heard.Parties) || stored[0].Parties[0].Troops[0].Troop != location {
			f.add("the result of %s was heard as %+v, and is stored as %+v", location, heard, stored)
		}
	}
}

func (e *evening) checkBans(f *findings) {
	type ban struct{ Player string }
	var listed struct{ Bans []ban }
	_, answer := e.host.call("GET", "/api/bans", "")
	if err := json.Unmarshal(answer, &listed); err != nil {
		f.add("the bans: %v", err)
	}
	for id, banned := range e.bans {
		if slices.Contains(listed.Bans, ban{id}) != banned {
			f.add("%s is banned: %v", id, !banned)
		}
	}
}

func (e *evening) checkCharacters(f *findings) {
	for _, p := range e.players {
		profile, err := p.Profile(context.Background())
		if stored := string(profile.Character); err != nil || stored != p.character && !slices.Contains(p.maybeCharacter, stored) {
			f.add("the character %q came back as %q, %v", p.character, stored, err)
		}
	}
}
