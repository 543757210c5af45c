package simulation

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/battlesync/battlesync/client"
)

// checkRestarts wants each run of the server to go on from the last: with its players, and with every spawn and removal.
// Health may be a second old. Only a power cut may lose more, and then two seconds at the most.
func checkRestarts(h *history, fail failFunc) {
	for i := 1; i < len(h.lives); i++ {
		checkSessionsKept(&h.lives[i-1], &h.lives[i], fail)
	}
	for _, c := range h.chronicles {
		for i := 1; i < len(c.ticks); i++ {
			if c.ticks[i].isResumed {
				checkResumption(h, c, i, fail)
			}
		}
	}
	for _, d := range h.diaries {
		for at, ended := range all[client.Ended](d.entries) {
			if ended.Err != nil && strings.Contains(ended.Err.Error(), "no record of your army") {
				fail("at %v, %v: %v", at, d, ended.Err)
			}
		}
	}
}

// checkSessionsKept leaves out a restart on purpose, since players may leave while that is under way.
func checkSessionsKept(old, next *life, fail failFunc) {
	for _, was := range old.last.Players {
		isKept := slices.ContainsFunc(next.first.Players, func(p playerStatus) bool {
			battleIsOver := !slices.ContainsFunc(next.first.Scenes, func(s sceneStatus) bool { return s.ID == was.Battle })
			return p.Client == was.Client && p.Name == was.Name && (p.Battle == was.Battle || battleIsOver)
		})
		if !isKept && old.end != restart {
			fail("at %v, the server has lost %+v, and has %+v", next.began, was, next.first.Players)
		}
	}
}

// checkResumption looks for a tick, late enough in the earlier run, that the resumed battle agrees with.
func checkResumption(h *history, c *chronicle, resumed int, fail failFunc) {
	after, last := &c.ticks[resumed], &c.ticks[resumed-1]
	mayLose, healthMayLose := time.Duration(0), time.Second
	if h.lives[last.life].end == powerCut {
		mayLose, healthMayLose = powerCutLoses, powerCutLoses
	}
	endedAt := h.lives[last.life].endedAt
	var difference string
	agrees := func(within time.Duration, differs func(before *tick) string) bool {
		for i := resumed - 1; i >= 0; i-- {
			found := differs(&c.ticks[i])
			if found == "" {
				return true
			}
			if i == resumed-1 {
				difference = found
			}
			if c.ticks[i].at <= endedAt-within {
				break
			}
		}
		return false
	}
	if !agrees(mayLose, func(before *tick) string { return differenceInLives(before, after) }) ||
		!agrees(healthMayLose, func(before *tick) string { return differenceInHealth(before, after) }) {
		fail("at %v, battle %d was resumed after %s, and %s", after.at, c.id, h.lives[last.life].end, difference)
	}
}

// differenceInLives allows for those whom the resumed battle's first tick has removed.
func differenceInLives(before, after *tick) string {
	for _, a := range after.Agents {
		if before.figure(a.ID) == nil {
			return fmt.Sprint(a.Troop, " is alive, who was not")
		}
	}
	for _, a := range before.Agents {
		if _, isJustRemoved := after.Fates[a.ID]; after.figure(a.ID) == nil && !isJustRemoved {
			return fmt.Sprint(a.Troop, " has vanished")
		}
	}
	return ""
}

func differenceInHealth(before, after *tick) string {
	for _, a := range after.Agents {
		if was := before.figure(a.ID); was != nil && was.Health != a.Health {
			return fmt.Sprint(a.Troop, " has ", a.Health, " health, who had ", was.Health)
		}
	}
	return ""
}
