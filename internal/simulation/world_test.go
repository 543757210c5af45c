package simulation

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/battlesync/battlesync/netcode/netsim"
)

// world drives one seed. One goroutine runs every game's frames, each time that all others have come to rest.
type world struct {
	*history
	t *testing.T
	// dir has the server's data directories.
	dir     string
	network netsim.Network
	host    *host
	players []*player

	// storming is false while the games only listen, and finish what they have begun.
	storming          bool
	lastEventAt       time.Duration
	addresses         uint16
	paths             []*path
	closing           sync.WaitGroup
	largeArmiesRaised int
	serial            int
}

func newWorld(t *testing.T, seed uint64, dir string) *world {
	w := &world{t: t, dir: dir, history: &history{began: time.Now(), script: newScript(seed), soldiers: map[string]*soldier{}}}
	kcpEpoch = w.began.Add(-newDice(seed, 2).spanMs(0, 1000))
	w.host = startHost(w, seed)
	for number := range w.script.players {
		w.players = append(w.players, &player{world: w, number: number, name: fmt.Sprint("p", number), weather: calm, dice: newDice(seed, uint64(10+number))})
	}
	return w
}

func (w *world) now() time.Duration { return time.Since(w.began) }

// next numbers things that must be told apart.
func (w *world) next() int {
	w.serial++
	return w.serial
}

func (w *world) run() *history {
	synctest.Wait()
	idle := goroutinesInBubble()
	for i, s := range w.script.storms {
		w.weatherStorm(s)
		w.settle(i == len(w.script.storms)-1)
	}
	if w.host.dice.chance(0.5) { // or else the battles are abandoned
		w.host.endBattles()
		w.settle(true)
	}
	for _, p := range w.players {
		p.stop(w.host.dice.chance(0.5), 0)
	}
	w.closing.Wait()
	w.noteRemains(idle)
	return w.history
}

func (w *world) weatherStorm(s storm) {
	w.storming = true
	for frame := range s.frames {
		for _, c := range s.cues[frame] {
			w.cues = append(w.cues, entry{w.now(), c})
			w.players[c.player].suffer(c.what)
		}
		w.frame(frameSpan)
	}
	w.storming = false
}

func (w *world) frame(span time.Duration) {
	time.Sleep(span)
	w.host.startWhenDue()
	for _, p := range w.players {
		synctest.Wait() // so that a client's state is what its events add up to
		p.frame()
	}
	synctest.Wait()
}

// settle clears the weather, and takes a checkpoint in the middle of a silence. Games
// that are down stay down, unless it is the last.
func (w *world) settle(last bool) {
	const (
		calmFrameSpan               = 100 * time.Millisecond
		leastCalm, mostCalm         = 6 * time.Second, 90 * time.Second // the least outlasts every timeout
		silenceBefore, silenceAfter = 3 * time.Second, time.Second / 2
	)
	for _, p := range w.players {
		p.suffer(calm)
	}
	var taken *checkpoint
	for began := w.now(); w.now()-began < mostCalm; {
		if last {
			w.startAll()
		}
		w.frame(calmFrameSpan)
		if w.host.isDown {
			began = w.now()
		}
		for _, p := range w.players { // on a link that is still slow, one message can take longer than a silence
			if p.game != nil && p.game.path.carriesData.Swap(false) {
				w.lastEventAt = w.now()
			}
		}
		switch silence := w.now() - w.lastEventAt; {
		case silence < silenceBefore || w.now()-began < leastCalm || slices.ContainsFunc(w.players, (*player).unsettled):
			taken = nil
		case taken == nil:
			taken = w.takeCheckpoint()
		case w.now()-taken.at >= silenceAfter:
			w.keep(taken)
			return
		}
	}
	for _, p := range w.players {
		if p.unsettled() {
			w.stuck = append(w.stuck, p.name)
		}
	}
	w.stuck = append(w.stuck, fmt.Sprintf("at %v, after %v of calm", w.now(), mostCalm))
}

func (w *world) startAll() {
	for _, p := range w.players {
		if p.game == nil {
			p.start()
		}
	}
}
