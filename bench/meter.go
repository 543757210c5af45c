package bench

import (
	"errors"
	"fmt"
	"time"

	"github.com/battlesync/battlesync/server"
)

// countEveryAgents keeps the counting of news cheap.
const countEveryAgents = 16

// meter measures any server in the same way. Its CPU is taken between two marks,
// which leaves out starting, joining and warming up. A nil meter does nothing.
type meter struct {
	pid       int
	idleBytes int64
	marks     []cpuMark
	err       error
	news      []newsCount // by seat; nil outside a comparison
}

type cpuMark struct {
	at        time.Time
	used      time.Duration
	diskBytes int64
}

type newsCount struct{ got, due float64 }

// attach takes a server that listens and has no players yet.
func (m *meter) attach(process *child) {
	if m != nil {
		m.pid = process.command.Process.Pid
		m.idleBytes = peakResidentBytes(m.pid)
	}
}

func (m *meter) mark() {
	if m != nil {
		used, err := cpuTime(m.pid)
		m.marks, m.err = append(m.marks, cpuMark{time.Now(), used, diskBytes(m.pid)}), errors.Join(m.err, err)
	}
}

// cost starts a Measurement, given the server's peak memory.
func (m *meter) cost(rssMB *float64) (measurement, error) {
	if m.err != nil {
		return measurement{}, fmt.Errorf("cannot read the server's CPU time: %w", m.err)
	}
	if len(m.marks) != 2 || rssMB == nil {
		return measurement{}, errors.New("the server's cost could not be measured")
	}
	first, last := m.marks[0], m.marks[1]
	return measurement{
		CPUPercent: rounded(100*(last.used-first.used).Seconds()/last.at.Sub(first.at).Seconds(), 2),
		RSSMB:      *rssMB, IdleRSSMB: rounded(float64(m.idleBytes)/1e6, 1),
	}, nil
}

// diskKBPerS follows a cost that has succeeded. It returns nil if the system does not say.
func (m *meter) diskKBPerS() *float64 {
	first, last := m.marks[0], m.marks[1]
	if last.diskBytes == 0 {
		return nil
	}
	return new(rounded(float64(last.diskBytes-first.diskBytes)/1000/last.at.Sub(first.at).Seconds(), 1))
}

// countNews notes which of some agents a bot has had news of since its last frame.
// Two updates within one frame count as one, so the share errs against battlesync.
func (m *meter) countNews(b *bot, elapsedS float64) {
	if m == nil || m.news == nil {
		return
	}
	viewTime := b.game.ViewTime(b.fight.now)
	for _, seen := range b.watched {
		if seen.index%countEveryAgents != 0 && len(b.watched) > countEveryAgents {
			continue
		}
		shown, alive := b.game.Sample(seen.index, viewTime)
		if count := &m.news[b.seat]; alive && b.fight.measuring {
			count.due += elapsedS * float64(server.DefaultConfig().TickRateHz)
			if shown.Heard.After(seen.countedNews) {
				count.got++
			}
		}
		seen.countedNews = shown.Heard
	}
}

// newsShare is the worst bot's.
func (m *meter) newsShare() float64 {
	share := 1.0
	for _, count := range m.news {
		if count.due > 0 {
			share = min(share, count.got/count.due)
		}
	}
	return share
}
