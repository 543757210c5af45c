package roam

import (
	"context"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/netsim"
	"github.com/battlesync/battlesync/server"
)

type tampering = func(*bot, client.Event) []client.Event

// playOut tells one story, or plays freely with none, against a real server on virtual time.
func playOut(t *testing.T, players, lobbies int, tell func(*lobby, []*bot) error, tamper tampering) (outcome *Outcome) {
	synctest.Test(t, func(t *testing.T) {
		const address = "192.0.2.1:7347"
		var network netsim.Network
		s, err := server.New(network.Listen(netip.MustParseAddrPort(address)), server.Config{})
		testkit.Must(t, err)
		ctx, stop := context.WithCancel(t.Context())
		stopped := make(chan struct{})
		go func() { s.Serve(ctx); close(stopped) }()
		defer func() { stop(); <-stopped }()

		w, err := Gather(ctx, Config{
			Players: players, Lobbies: lobbies, Seed: 1, Patience: time.Second, Observe: func(Measure, float64) {}, tamper: tamper,
			Dial: func(ctx context.Context, number int, name string) (*client.Client, error) {
				socket := network.Listen(netip.AddrPortFrom(netip.MustParseAddr("192.0.2.2"), uint16(1+number)))
				return client.Dial(ctx, address, client.Options{Name: name, Socket: socket})
			},
		})
		testkit.Must(t, err)
		defer w.Close()
		if tell == nil {
			w.Play()
			time.Sleep(3 * time.Second)
		} else {
			w.begin(func() error { return w.lobbies[0].perform(story{name: "a test", tell: tell}, w.bots) })
			w.pastimes.Wait()
		}
		outcome, err = w.Finish()
		testkit.Must(t, err)
	})
	return outcome
}

// once has the first event of a type that change takes an interest in replaced by what it returns.
func once[E client.Event](change func(*bot, E) ([]client.Event, bool)) tampering {
	done := false
	return func(b *bot, event client.Event) []client.Event {
		if e, fits := event.(E); fits && !done {
			if changed, taken := change(b, e); taken {
				done = true
				return changed
			}
		}
		return []client.Event{event}
	}
}

func lost[E client.Event]() tampering {
	return once(func(*bot, E) ([]client.Event, bool) { return nil, true })
}

func doubled[E client.Event]() tampering {
	return once(func(_ *bot, e E) ([]client.Event, bool) { return []client.Event{e, e}, true })
}

func altered[E client.Event](alter func(*E) bool) tampering {
	return once(func(_ *bot, e E) ([]client.Event, bool) {
		taken := alter(&e)
		return []client.Event{e}, taken
	})
}

func writeTwice(_ *lobby, pair []*bot) error {
	pair[0].write(client.Message{}, pair[1])
	pair[0].write(client.Message{}, pair[1])
	return nil
}

// swapped delivers the second bot's first two messages the wrong way round.
func swapped() tampering {
	var held []client.Event
	return func(b *bot, event client.Event) []client.Event {
		if _, isMessage := event.(client.Received); !isMessage || b.number != 1 || len(held) == 2 {
			return []client.Event{event}
		}
		held = append(held, event)
		if len(held) == 2 {
			return []client.Event{held[1], held[0]}
		}
		return nil
	}
}

// leaked also hands a message on a channel to a bot of the other lobby.
func leaked(channel string) tampering {
	return once(func(b *bot, e client.Received) ([]client.Event, bool) {
		if e.Channel == channel {
			without(b.lobbies, b.lobby)[0].owner().handle(e)
		}
		return []client.Event{e}, e.Channel == channel
	})
}

func TestPlantedFaultsAreCaught(t *testing.T) {
	const isLoss, isDesync = true, false
	haggle, attack, visit := (*lobby).haggle, (*lobby).attack, (*lobby).visit
	secondWinner := func(b *bot, e client.Refused) ([]client.Event, bool) {
		return []client.Event{client.PickedUp{Drop: client.Drop{ID: e.Drop}, Winner: b.id, Ours: true, Agent: e.Agent}}, e.Subject == client.OfPickUp
	}
	for name, c := range map[string]struct {
		tell   func(*lobby, []*bot) error
		tamper tampering
		loss   bool
		fault  string
	}{
		"a lost award":            {nil, lost[client.Awarded](), isLoss, "never got the award"},
		"a doubled award":         {nil, doubled[client.Awarded](), isLoss, "twice"},
		"swapped mod messages":    {writeTwice, swapped(), isLoss, "out of order"},
		"a leaked mod message":    {nil, leaked(modMessageChannel), isLoss, "was not meant to"},
		"a leaked position":       {nil, leaked(positionChannel), isLoss, "never sent to this lobby"},
		"loot that stays":         {nil, lost[client.LootTaken](), isDesync, "has the loot"},
		"another winner of loot":  {nil, altered(func(e *client.LootTaken) bool { e.By += 2; return true }), isDesync, "which went to"},
		"loot won twice":          {nil, doubled[client.LootWon](), isDesync, "has the goods"},
		"a lost trade":            {haggle, lost[client.Traded](), isLoss, "never got the trade"},
		"goods out of nothing":    {haggle, altered(func(e *client.Traded) bool { e.Gave = nil; return true }), isDesync, "has the goods"},
		"a lost offer":            {haggle, lost[client.TermsChanged](), isDesync, "waited in vain for an offer"},
		"another owner":           {haggle, altered(func(e *client.LobbyChanged) bool { e.Owner++; return e.Code != "" }), isDesync, "is in lobby"},
		"a leaf that stays":       {haggle, once(func(_ *bot, e client.EntryChanged) ([]client.Event, bool) { return nil, e.Gone }), isDesync, "has lobby/encounters"},
		"a lost hit":              {attack, once(func(_ *bot, e client.Hurt) ([]client.Event, bool) { return nil, e.Claim == 0 }), isLoss, "never got the hit"},
		"a doubled action":        {attack, doubled[client.Acted](), isLoss, "twice"},
		"another soldier named":   {attack, altered(func(e *client.Received) bool { e.Agents = []client.Index{0}; return true }), isDesync, "to be about"},
		"another victor":          {attack, altered(func(e *client.Ended) bool { e.Result.Winner = e.Result.Winner.Opposite(); return true }), isDesync, "the winner"},
		"other scores":            {attack, altered(func(e *client.Ended) bool { e.Result.Players = nil; return true }), isDesync, "and another"},
		"a lost result":           {attack, lost[client.Ended](), isDesync, "for the result"},
		"a pick-up told twice":    {visit, doubled[client.PickedUp](), isDesync, "which went to"},
		"two winners of one drop": {visit, once(secondWinner), isDesync, "exactly one winner"},
	} {
		t.Run(name, func(t *testing.T) {
			players, lobbies := 2, 1
			if c.tell == nil {
				players, lobbies = 4, 2
			}
			o := playOut(t, players, lobbies, c.tell, c.tamper)
			described := slices.ContainsFunc(o.Faults, func(fault string) bool { return strings.Contains(fault, c.fault) })
			if !described || c.loss && o.EventsLost == 0 || !c.loss && o.Desyncs == 0 {
				t.Errorf("%d events lost and %d desyncs, with no %q among %q", o.EventsLost, o.Desyncs, c.fault, o.Faults)
			}
		})
	}
}

func TestEachStoryPassesUntouched(t *testing.T) {
	for _, s := range stories {
		t.Run(s.name, func(t *testing.T) {
			if o := playOut(t, s.most, 1, s.tell, nil); o.EventsLost+o.Desyncs+len(o.Rejections) > 0 {
				t.Errorf("faults: %q; rejections: %v", o.Faults, o.Rejections)
			}
		})
	}
}
