package simulation

import (
	"math"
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
	id    client.BattleID
	ticks []tick
	names map[agentmap.ID]string
	fates map[string]client.Fate
	// lost are the agents whose spawning a power cut has undone. Of those that came and went just before one, the chronicle cannot tell: they are inDoubt.
	lost, inDoubt map[agentmap.ID]bool
	result        *client.Result
	endedAt       time.Duration
}

type tick struct {
	at time.Duration
	battle.Picture
	strikes []battle.Strike
	// life numbers the run of the server. Only the first tick of a later one isResumed, and keeps its Fates.
	life      int
	isResumed bool
}

func (h *history) readServersRecords(t *testing.T) {
	testkit.Must(t, store.Read(h.lives[len(h.lives)-1].dataDir, func(r store.Result) error { h.stored = append(h.stored, r); return nil }))
	h.chronicles = map[client.BattleID]*chronicle{}
	for number, l := range h.lives {
		recordings, err := (&replay.Catalogue{Dir: filepath.Join(l.dataDir, replay.DirName)}).List()
		testkit.Must(t, err)
		for _, recording := range recordings {
			id := client.BattleID(recording.Battle)
			if h.chronicles[id] == nil {
				h.chronicles[id] = &chronicle{
					id: id, names: map[agentmap.ID]string{}, fates: map[string]client.Fate{}, lost: map[agentmap.ID]bool{}, inDoubt: map[agentmap.ID]bool{},
				}
			}
			h.chronicles[id].read(t, h, number, recording)
		}
	}
}

// timeOf returns that of the player's last tick. Scenes tick in step with their server's start.
func (l *life) timeOf(player *replay.Player, opened time.Duration) time.Duration {
	rate := float64(player.TickRateHz())
	sinceStartS := math.Floor((opened-l.began).Seconds()*rate)/rate + player.TimeS()
	if len(player.ResumedAtS) > 0 {
		sinceStartS = player.TimeS() - player.ResumedAtS[0]
	}
	return l.began + time.Duration(sinceStartS*float64(time.Second))
}

// read adds what one run of the server has recorded, up to its end.
func (c *chronicle) read(t *testing.T, h *history, number int, recording replay.Summary) {
	l, player := &h.lives[number], replay.Play(recording)
	for isFirst := true; ; isFirst = false {
		played, err := player.Step()
		testkit.Must(t, err)
		now := tick{at: l.timeOf(player, recording.Started.Sub(h.began)), life: number, isResumed: isFirst && len(player.ResumedAtS) > 0}
		if !played || l.end != "" && now.at > l.endedAt+2*time.Nanosecond {
			break
		}
		now.strikes = append(now.strikes, player.Battle().Strikes()...)
		player.Battle().Depict(&now.Picture)
		if now.isResumed {
			c.setBack(&now)
		}
		for _, a := range now.Agents {
			if c.names[a.ID] == "" && l.end == powerCut && now.at >= l.endedAt-powerCutLoses {
				c.inDoubt[a.ID] = true
			}
			c.names[a.ID] = a.Troop
		}
		for id, fate := range now.Fates {
			c.fates[c.names[id]] = fate
		}
		if c.result == nil {
			c.result, c.endedAt = player.Battle().Result(), now.at
		}
		if !now.isResumed {
			now.Fates = nil
		}
		c.ticks = append(c.ticks, now)
	}
	if player.DiffersAtS != 0 {
		t.Errorf("the recording of battle %d plays otherwise from %.1f s on", c.id, player.DiffersAtS)
	}
	delete(c.fates, "") // of agents that came and went within a tick
}

// setBack forgets what a resumed battle does not have. Whether it may lack that is for checkRestarts to say.
func (c *chronicle) setBack(resumed *tick) {
	c.result = nil
	for id, name := range c.names {
		_, hasFate := c.fates[name]
		_, isJustRemoved := resumed.Fates[id]
		switch {
		case resumed.figure(id) != nil:
			delete(c.fates, name)
			delete(c.inDoubt, id)
		case !hasFate && !isJustRemoved:
			c.lost[id] = true
		}
	}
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
