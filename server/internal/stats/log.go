package stats

import (
	"sync/atomic"

	"github.com/rs/zerolog"
	"golang.org/x/time/rate"
)

const newsLinesPerS, newsLineBurst = 5, 2000

// logBudget leaves out news of players and scenes when there is a flood of it. Warnings have limits of their own.
type logBudget struct {
	lines   *rate.Limiter
	leftOut atomic.Uint64
}

func (b *logBudget) Sample(level zerolog.Level) bool {
	if level > zerolog.InfoLevel || b.lines.Allow() {
		return true
	}
	b.leftOut.Add(1)
	return false
}

// uploadLog tells the admin when the line turns out to be what limits the players' pictures, and when it has changed by a quarter.
type uploadLog struct {
	loggedKbps, newForS int
}

// observe is called once a second, with 0 while the line has room.
func (u *uploadLog) observe(foundKbps int, log *zerolog.Logger) {
	const settledS = 10
	if foundKbps == 0 || 4*max(foundKbps-u.loggedKbps, u.loggedKbps-foundKbps) < u.loggedKbps {
		u.newForS = 0
		return
	}
	u.newForS++
	if u.newForS == settledS {
		u.loggedKbps, u.newForS = foundKbps, 0
		log.Info().Int("kbps", foundKbps).Msg("the line to the players is full, and is shared out among them")
	}
}
