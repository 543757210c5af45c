package bench

import "time"

// restarts kills the server at even intervals, and times the players' return.
type restarts struct {
	made int
	// started gets the time at which the new process was started, which is then startedAt until all are back.
	started   chan restarted
	startedAt time.Time
}

type restarted struct {
	at  time.Time
	err error
}

func (f *fight) killServerWhenDue() {
	r, o := &f.restarts, f.options
	dueS := f.fightBeganS + o.Duration.Seconds()*float64(r.made+1)/float64(o.Restarts+1)
	if r.made == o.Restarts || f.nowS < dueS || r.started != nil {
		return
	}
	r.made++
	r.started, r.startedAt = make(chan restarted, 1), time.Time{}
	for _, b := range f.remaining() {
		b.windows, b.awaitsBreak = append(b.windows, window{fromS: f.nowS, open: true}), true
	}
	go func(started chan<- restarted) {
		at, err := o.restartServer()
		started <- restarted{at, err}
	}(r.started)
}

// noteReturns follows each frame.
func (f *fight) noteReturns() {
	r := &f.restarts
	select {
	case outcome := <-r.started:
		r.startedAt = outcome.at
		f.fail(outcome.err)
	default:
	}
	if !r.startedAt.IsZero() && f.all(func(b *bot) bool { return !b.absentAt(f.nowS) }) {
		f.tally.backAfterS = append(f.tally.backAfterS, rounded(f.now.Sub(r.startedAt).Seconds(), 2))
		r.started, r.startedAt = nil, time.Time{}
	}
}
