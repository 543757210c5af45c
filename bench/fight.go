package bench

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/battlesync/battlesync/bench/internal/trace"
	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/standin"
)

const (
	warmUp        = 2 * time.Second
	leastInFlight = 500 * time.Millisecond
	// comingToRest is how long the news of an agent that has stopped may wait on its two legs.
	comingToRest = 1500 * time.Millisecond
	joinPatience = 3 * time.Minute
	endPatience  = 15 * time.Second
)

// script says what the bots' agents do.
type script interface {
	// muster returns a bot's first soldiers, and its reserves. Some may be the NPC lord's.
	muster(b *bot) ([]*soldier, int)
	// move brings a bot's soldiers up to the present.
	move(b *bot, elapsedS float64)
	// battle makes a bot's actions, hits, waves and withdrawals of one frame.
	battle(b *bot, elapsedS float64)
	// describe names a soldier, and a time since the fighting began, as the user knows them.
	describe(s *soldier, fightS float64) (name string, timeS float64)
	// concede has a bot give up whatever it has on the defenders' side, and ending is the reason that the result must then have.
	concede(b *bot)
	ending() client.Reason
}

// retreating is how most scripts end.
type retreating struct{}

func (retreating) concede(b *bot) {
	f := b.fight
	if b.side == client.Defenders {
		f.fail(b.game.Retreat(0))
	}
	if b == f.lord.owner {
		f.fail(b.game.Retreat(f.lord.id))
	}
}

func (retreating) ending() client.Reason { return "retreat" }

// fight is one battle. One goroutine plays all of its bots, each at its own phase of the frame.
type fight struct {
	startLine    *startLine
	options      *Options
	number       int
	script       script
	random       *rand.Rand
	bots         []*bot
	soldiers     []*soldier
	props        []*prop
	bait         *prop // which cheaters claim from afar
	lord         *party
	churn        churn
	restarts     restarts
	unwitnessed  int // soldiers whose end no bot can know
	lateRefusals []lateRefusal
	lastVariant  uint16
	tally        *tally
	failure      error

	epoch       time.Time
	now         time.Time
	nowS        float64 // since the epoch
	fightBeganS float64
	fighting    bool
	measuring   bool
	halted      bool // the fighting is over, and everybody stands still
	lastEventAt time.Time
}

func newFight(o *Options, line *startLine, number int, recording *trace.Trace) *fight {
	f := &fight{options: o, startLine: line, number: number, random: rand.New(rand.NewPCG(o.Seed, uint64(number))), tally: newTally()}
	f.lord = &party{side: client.Defenders}
	for seat := range o.Players {
		f.bots = append(f.bots, newBot(f, seat))
	}
	if recording != nil {
		f.script = newReplay(f, recording)
	} else {
		f.script = o.Scenario.newScript(f)
	}
	return f
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

func (f *fight) seconds(at time.Time) float64 { return at.Sub(f.epoch).Seconds() }

// inFlight is the longest that an event is taken to be on its way, resent a few times on each leg.
func (f *fight) inFlight() time.Duration {
	return leastInFlight + 10*(f.options.RTT+2*f.options.Jitter)
}

func (f *fight) say(format string, args ...any) {
	if f.number == 0 {
		f.options.progress(format, args...)
	}
}

func (f *fight) markCPU() {
	if f.number == 0 {
		f.options.meter.mark()
		f.options.relayMeter.mark()
	}
}

func (f *fight) all(holds func(*bot) bool) bool {
	return !slices.ContainsFunc(f.bots, func(b *bot) bool { return b.game.Ended == nil && !b.left && !holds(b) })
}

func (f *fight) run(ctx context.Context) error {
	defer func() { standin.Dismiss(f.players()) }()
	if err := f.startLine.awaitTurn(ctx); err != nil {
		return err
	}
	f.say("connecting %d players", f.options.Battles*len(f.bots))
	if err := f.connect(ctx); err != nil {
		return err
	}
	f.enter()
	f.say("exchanging rosters")
	mayFight := (*bot).hasEveryRoster
	if f.options.Scenario != Reference { // dressed or not
		mayFight = (*bot).hasEntered
	}
	if !f.play(ctx, joinPatience, func() bool { return f.all(mayFight) }) {
		f.fail(errors.New("the rosters did not arrive"))
	}
	if f.failure != nil {
		return f.failure
	}
	f.awaitOthers(ctx)
	forgeries := f.startForging(ctx)
	f.fightForDuration(ctx)

	f.say("waiting for traffic to drain")
	f.play(ctx, joinPatience, func() bool { return f.all(func(b *bot) bool { return !b.disturbed() }) })
	f.halted, f.lastEventAt = true, f.now
	f.play(ctx, joinPatience, func() bool { return f.now.Sub(f.lastEventAt) > f.inFlight()+comingToRest })
	f.play(ctx, endPatience, func() bool { return f.all((*bot).settled) })
	f.say("comparing the screens")
	f.compareRosters()
	f.judgeLateRefusals()
	for _, b := range f.remaining() {
		f.script.concede(b)
	}
	f.play(ctx, endPatience, func() bool { return f.all(func(*bot) bool { return false }) })
	f.compareResults()
	f.reconcileEvents()
	f.tallyForgeries(<-forgeries)
	return errors.Join(f.failure, ctx.Err())
}

func (f *fight) fightForDuration(ctx context.Context) {
	duration, began := f.options.Duration, time.Now()
	f.fighting, f.fightBeganS = true, f.seconds(began)
	var measuredSince time.Time
	var rates rateSampler
	told := -1
	f.play(ctx, duration, func() bool {
		elapsed := f.now.Sub(began)
		if !f.measuring && elapsed >= min(warmUp, duration/2) {
			f.measuring, measuredSince = true, f.now
			for _, b := range f.bots {
				b.upBefore, b.downBefore = b.socket.Traffic()
				b.updatesBefore = b.game.Updates()
			}
			f.markCPU()
		}
		if f.options.Churn {
			f.stir()
		}
		f.killServerWhenDue()
		if second := int(elapsed.Seconds()); second > told {
			told = second
			rates.sample(f, elapsed)
			f.say("fighting: %d of %.0f s, %d events, %d fallen", second, duration.Seconds(), f.tally.eventsSent, f.countFallen())
		}
		return false
	})
	if f.measuring {
		f.markCPU()
		for _, b := range f.bots {
			b.tallyTraffic(time.Since(measuredSince))
		}
	}
	f.fighting, f.measuring = false, false
}

// play runs frames until done holds, and reports whether that was within the time limit.
func (f *fight) play(ctx context.Context, limit time.Duration, done func() bool) bool {
	for deadline := time.Now().Add(limit); ctx.Err() == nil && f.failure == nil; {
		next := slices.MinFunc(f.bots, func(a, b *bot) int { return a.frameDue.Compare(b.frameDue) })
		time.Sleep(time.Until(next.frameDue))
		f.startLine.playing <- struct{}{}
		f.now = time.Now()
		f.nowS = f.seconds(f.now)
		next.frame()
		<-f.startLine.playing
		f.noteReturns()
		for !next.frameDue.After(f.now) {
			next.frameDue = next.frameDue.Add(f.options.frameInterval())
		}
		if done() {
			return true
		}
		if f.now.After(deadline) {
			return false
		}
	}
	return true // run reports the cause
}

func (f *fight) fail(err error) {
	if f.failure == nil {
		f.failure = err
	}
}

func (f *fight) newSoldier(owner *bot, p *party, recruit client.Recruit) *soldier {
	recruit.Tag = uint32(len(f.soldiers))
	s := &soldier{Recruit: recruit, owner: owner, recruiter: owner, party: p}
	f.soldiers = append(f.soldiers, s)
	return s
}
