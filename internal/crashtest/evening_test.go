//go:build unix

package crashtest

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/netcode/netsim"
	"github.com/battlesync/battlesync/netcode/wire"
)

const stepPatience = 3 * time.Second

var link = netsim.Link{Delay: 10 * time.Millisecond}

// evening is three players and what they, and the host, have been told.
type evening struct {
	network netsim.Network
	host    *host
	random  *rand.Rand
	players [3]*player
	sockets uint16

	trades  []*trade
	loot    []*loot
	results map[string]client.Result // by location
	// bans has the last word on each ID, unless a later request may have changed it.
	bans map[string]bool
}

type player struct {
	*client.Client
	identity  *client.Identity
	events    []client.Event
	character string // the last that was granted
	// maybeCharacter was asked for later, and not granted.
	maybeCharacter []string
}

// verdict is what somebody was told of a request. The zero value is that nobody knows.
type verdict int

const (
	granted verdict = iota + 1
	refused
)

func verdictOf(err error) verdict {
	refusal, isRefusal := errors.AsType[*client.RefusedError](err)
	switch {
	case err == nil:
		return granted
	case isRefusal && refusal.Reason != wire.ReasonInterrupted:
		return refused
	}
	return 0
}

type trade struct {
	goods   string
	traders [2]*player
	verdict verdict
}

type loot struct {
	item    string
	id      client.DropID
	dropped verdict
	claims  map[*player]verdict
}

func (e *evening) dial(p *player) (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), stepPatience)
	defer cancel()
	e.sockets++
	socket := netsim.Shape(e.network.Listen(netip.AddrPortFrom(netip.MustParseAddr("192.0.2.2"), e.sockets)), link, 1)
	p.Client, err = client.Dial(ctx, e.host.join, client.Options{Identity: p.identity, Lobby: "oak", Socket: socket})
	return err
}

// listen has each game poll, and save its identity as the guide says.
func (e *evening) listen(span time.Duration) {
	time.Sleep(span)
	for _, p := range e.players {
		if p.Client != nil {
			p.events = append(p.events, p.Poll()...)
			p.identity = p.Identity()
		}
	}
}

// play goes through a script that follows from the seed, until the host dies.
func (e *evening) play() {
	for _, p := range e.players {
		if e.dial(p) != nil {
			return
		}
	}
	steps := []func(context.Context, *player, *player, string){
		e.trade, e.trade, e.trade, e.trade, e.drop, e.drop, e.claim, e.claim, e.fight, e.fight, e.ban, e.ban, e.unban, e.setCharacter,
	}
	e.random.Shuffle(len(steps), func(i, j int) { steps[i], steps[j] = steps[j], steps[i] })
	for i, step := range slices.Insert(steps, 0, e.drop) {
		if e.host.dead.Load() {
			return
		}
		ctx, cancel := context.WithTimeout(context.Background(), stepPatience)
		step(ctx, e.players[i%3], e.players[(i+1+i/3%2)%3], fmt.Sprint("step ", i))
		cancel()
		e.listen(time.Duration(e.random.IntN(400)) * time.Millisecond)
	}
}

func (e *evening) trade(ctx context.Context, a, b *player, name string) {
	_, approachErr := a.Approach(ctx, b.ID(), "", "")
	e.haggle(ctx, a, b, name, approachErr)
}

// haggle is a trade after the approach.
func (e *evening) haggle(ctx context.Context, a, b *player, name string, approachErr error) {
	offer, offerErr := a.Offer(ctx, []byte(name), make([]byte, e.random.IntN(wire.MaxGoodsBytes)))
	if errors.Join(approachErr, offerErr, a.AcceptOffer(ctx, offer)) == nil {
		e.trades = append(e.trades, &trade{name, [2]*player{a, b}, verdictOf(b.AcceptOffer(ctx, offer))})
	}
}

func (e *evening) drop(ctx context.Context, a, _ *player, name string) {
	id, err := a.DropLoot(ctx, name, nil)
	e.loot = append(e.loot, &loot{name, id, verdictOf(err), map[*player]verdict{}})
}

// claim has two players race for the oldest piece that nobody has won.
func (e *evening) claim(ctx context.Context, a, b *player, _ string) {
	for _, l := range e.loot {
		if l.dropped != granted || !slices.ContainsFunc(a.Loot(), func(lying client.Loot) bool { return lying.ID == l.id }) {
			continue
		}
		var verdicts [2]verdict
		var claiming sync.WaitGroup
		for i, p := range []*player{a, b} {
			claiming.Go(func() {
				time.Sleep(time.Duration(i) * time.Microsecond)
				verdicts[i] = verdictOf(p.ClaimLoot(ctx, l.id))
			})
		}
		claiming.Wait()
		for i, p := range []*player{a, b} {
			if earlier, tried := l.claims[p]; !tried || earlier == refused || verdicts[i] == granted {
				l.claims[p] = verdicts[i]
			}
		}
		return
	}
}

func (e *evening) fight(ctx context.Context, a, b *player, name string) {
	_, approachErr := a.Approach(ctx, b.ID(), name, "")
	attack, attackErr := a.StartBattle(ctx)
	if errors.Join(approachErr, attackErr) != nil {
		return
	}
	defence, err := b.Rejoin(ctx, attack.ID())
	if err != nil {
		return
	}
	army := client.Army{Agents: []client.Recruit{{Troop: name, Health: 100}, {Health: 100}}}
	_ = errors.Join(attack.Enter(army), defence.Enter(army)) // the host may have died
	time.Sleep(100 * time.Millisecond)
	_ = defence.Retreat(0)
	time.Sleep(300 * time.Millisecond)
	for _, event := range append(attack.Poll(), defence.Poll()...) {
		if ended, ok := event.(client.Ended); ok && ended.Err == nil {
			e.results[name] = ended.Result
		}
	}
}

func (e *evening) ban(context.Context, *player, *player, string) {
	id := fmt.Sprintf("%024x", e.random.Uint64())
	if status, _ := e.host.call("POST", "/api/bans", `{"player": "`+id+`"}`); status == http.StatusCreated {
		e.bans[id] = true
	}
}

func (e *evening) unban(context.Context, *player, *player, string) {
	first := strings.Repeat("z", 24)
	for id := range e.bans {
		first = min(first, id)
	}
	delete(e.bans, first)
	if status, _ := e.host.call("DELETE", "/api/bans/"+first, ""); status == http.StatusNoContent {
		e.bans[first] = false
	}
}

func (e *evening) setCharacter(ctx context.Context, a, _ *player, name string) {
	if a.SetCharacter(ctx, []byte(name)) == nil {
		a.character, a.maybeCharacter = name, nil
	} else {
		a.maybeCharacter = append(a.maybeCharacter, name)
	}
}
