package server

import (
	"sync/atomic"

	"github.com/rs/zerolog"
	"golang.org/x/time/rate"
)

// logBudget leaves out news of players and scenes when there is a flood of it. Warnings have limits of their own.
type logBudget struct {
	lines   *rate.Limiter
	leftOut atomic.Uint64
}

func newLogBudget() *logBudget {
	return &logBudget{lines: rate.NewLimiter(newsLinesPerS, newsLineBurst)}
}

func (b *logBudget) Sample(level zerolog.Level) bool {
	if level > zerolog.InfoLevel || b.lines.Allow() {
		return true
	}
	b.leftOut.Add(1)
	return false
}
