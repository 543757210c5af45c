package simulation

import (
	"path/filepath"
	"sort"
	"testing"
	"time"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/replay"
	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/internal/testkit"
)

// chronicle is a battle as the server had it on every tick. It comes from the server's
// recording, whose checksums prove that playing it gives the same states again.
type chronicle struct {
	id      client.BattleID
	ticks   []tick
	names   map[agentmap.ID]string
	fates   map[string]client.Fate
	result  *client.Result
	endedAt time.Duration
}

type tick struct {
	at time.Duration
	battle.Picture
	strikes []battle.Strike
}

func (h *history) readServersRecords(t *testing.T, dataDir string) {
	testkit.Must(t, store.Read(dataDir, func(r store.Result) error { h.stored = append(h.stored, r); return nil }))
	recordings, err := (&replay.Catalogue{Dir: filepath.Join(dataDir, replay.DirName)}).List()
	testkit.Must(t, err)
	h.chronicles = map[client.BattleID]*chronicle{}
	for _, recording := range recordings {
		c := readChronicle(t, recording, recording.Started.Sub(h.began))
		h.chronicles[c.id] = c
	}
}

func readChronicle(t *testing.T, recording replay.Summary, opened time.Duration) *chronicle {
	c := &chronicle{id: client.BattleID(recording.Battle), names: map[agentmap.ID]string{}, fates: map[string]client.Fate{}}
	player := replay.Play(recording)
	for {
		played, err := player.Step()
		testkit.Must(t, err)
		if !played {
			break
		}
		now := tick{at: opened + time.Duration(player.TimeS()*float64(time.Second))}
		now.strikes = append(now.strikes, player.Battle().Strikes()...)
		player.Battle().Depict(&now.Picture)
		for _, a := range now.Agents {
			c.names[a.ID] = a.Troop
		}
		for id, fate := range now.Fates {
			c.fates[c.names[id]] = fate
		}
		if c.result == nil {
			c.result, c.endedAt = player.Battle().Result(), now.at
		}
		now.Fates, c.ticks = nil, append(c.ticks, now)
	}
	if player.DiffersAtS != 0 {
		t.Errorf("the recording of battle %d plays otherwise from %.1f s on", c.id, player.DiffersAtS)
	}
	delete(c.fates, "") // of agents that came and went within a tick
	return c
}

// at returns the last tick up to a time.
func (c *chronicle) at(when time.Duration) *tick {
	return &c.ticks[max(sort.Search(len(c.ticks), func(i int) bool { return c.ticks[i].at > when })-1, 0)]
}

func (c *chronicle) blowOf(s battle.Strike) blow { return blow{c.names[s.Attacker], int(s.Damage)} }

// verdicts numbers the accepted hits, from 1 and in order.
func (c *chronicle) verdicts() map[blow]int {
	order := map[blow]int{}
	for i := range c.ticks {
		for _, s := range c.ticks[i].strikes {
			order[c.blowOf(s)] = len(order) + 1
		}
	}
	return order
}

// figure returns a living agent, or nil.
func (t *tick) figure(id agentmap.ID) *battle.Figure {
	if i := sort.Search(len(t.Agents), func(i int) bool { return t.Agents[i].ID >= id }); i < len(t.Agents) && t.Agents[i].ID == id {
		return &t.Agents[i]
	}
	return nil
}

func (t *tick) partyOf(a *battle.Figure) client.Party { return t.Parties[a.Party-1].Party }

// member returns the zero value for one who is not there.
func (t *tick) member(id client.ID) client.Member {
	for _, m := range t.Members {
		if m.ID == id {
			return m
		}
	}
	return client.Member{}
}
