package bench

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/battlesync/battlesync/bench/internal/forger"
	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/standin"
	"github.com/battlesync/battlesync/netcode/wire"
)

// Some cheats cannot be made through the client: moving, harming or arming another's agent, and stamping moves with a clock that runs fast.
// Forgers, who speak the protocol themselves, try those in a small battle beside the large one, before two honest witnesses.

const (
	// forgedFlag marks the moves of another's agent: no owner sets it.
	forgedFlag = 0x8000
	seizeS     = 0.3
	// firstWitnessesMan is his index for a forger.
	firstWitnessesMan = 1

	clockCheat, ownershipCheat = "fast_clock", "anothers_agent"
	harmCheat, weaponCheat     = "anothers_harm", "anothers_weapon"
)

// forgeries are the attempts of one fight's forgers.
type forgeries struct {
	attempts []*attempt
	err      error
}

const witnessCount = 2

// forgeryPlayers are those beside each battle.
func (o *Options) forgeryPlayers() int {
	if o.Cheaters == 0 {
		return 0
	}
	return witnessCount + o.Cheaters
}

func (f *fight) startForging(ctx context.Context) <-chan forgeries {
	done := make(chan forgeries, 1)
	if f.options.Cheaters == 0 {
		close(done)
		return done
	}
	go func() {
		trial := forgeryTrial{options: f.options, firstSerial: f.options.Battles*f.options.Players + f.number*f.options.forgeryPlayers()}
		err := trial.run(ctx)
		done <- forgeries{trial.attempts, err}
	}()
	return done
}

func (f *fight) tallyForgeries(made forgeries) {
	f.fail(made.err)
	for _, a := range made.attempts {
		f.tally.cheatsSent[a.trick]++
		if a.accepted {
			f.tally.cheatsAccepted[a.trick]++
		}
	}
}

type forgeryTrial struct {
	options     *Options
	firstSerial int
	forgers     []*forging
	attempts    []*attempt
	nowS        float64
}

// forging is a forger, and its latest attempts.
type forging struct {
	*forger.Forger
	at                    client.Vec3
	dash                  suspicion
	seizure, harm, arming *attempt
}

func (t *forgeryTrial) run(ctx context.Context) error {
	o := t.options
	players := make([]*client.Client, witnessCount)
	defer standin.Dismiss(players)
	joining, cancel := context.WithTimeout(ctx, joinPatience)
	defer cancel()
	witnesses, err := t.seatWitnesses(joining, players)
	if err != nil {
		return err
	}
	t.forgers = make([]*forging, o.Cheaters)
	err = standin.Together(o.Cheaters, func(number int) error {
		socket, err := o.listen(t.firstSerial + len(players) + number)
		if err != nil {
			return err
		}
		t.forgers[number] = &forging{Forger: forger.New(socket)}
		return t.forgers[number].Join(joining, o.Server, o.Password, witnesses[0].ID(), wire.Agent{Tag: uint32(number + 1), Health: manHealth})
	})
	if err == nil {
		err = t.play(ctx, witnesses)
	}
	for _, f := range t.forgers {
		if f != nil {
			f.Close()
		}
	}
	return err
}

func (t *forgeryTrial) seatWitnesses(ctx context.Context, players []*client.Client) (games []*standin.Game[*forging], err error) {
	for seat := range players {
		socket, err := t.options.listen(t.firstSerial + seat)
		if err == nil {
			players[seat], err = client.Dial(ctx, t.options.Server, client.Options{Name: "witness", Password: t.options.Password, Socket: socket, Mods: client.Mods{Any: true}})
		}
		if err != nil {
			return nil, err
		}
	}
	battles, err := standin.Meet(ctx, players, "forgery")
	for _, battle := range battles {
		w := &witness{trial: t}
		w.Game = standin.New[*forging](battle, w)
		err = errors.Join(err, w.Enter(client.Army{Agents: []client.Recruit{{Health: manHealth}}}, []*forging{nil}), w.Ready())
		games = append(games, w.Game)
	}
	return games, err
}

func (t *forgeryTrial) play(ctx context.Context, witnesses []*standin.Game[*forging]) (err error) {
	rounds := max(int(t.options.Duration.Seconds()/cheatRoundS), 1)
	framesPerRound := int(cheatRoundS * time.Second / frameInterval)
	for frame := 0; frame < rounds*framesPerRound && ctx.Err() == nil && err == nil; {
		time.Sleep(frameInterval)
		t.nowS += frameInterval.Seconds()
		deployed := true
		for _, f := range t.forgers {
			err = errors.Join(err, f.Exchange())
			deployed = deployed && f.Deployed()
		}
		for _, w := range witnesses {
			w.Frame(time.Now())
		}
		if !deployed {
			continue
		}
		for _, f := range t.forgers {
			t.forge(f, frame/framesPerRound, frame%framesPerRound)
		}
		frame++
	}
	return err
}

// forge runs at nearly twice the limit by a clock that runs at twice the rate. It turns a corner in each round.
func (t *forgeryTrial) forge(f *forging, round, frame int) {
	if to, corrected := f.TakeCorrection(); corrected {
		f.at = to
	}
	if frame == 0 {
		f.dash = suspicion{attempt: &attempt{trick: clockCheat}, sinceS: t.nowS}
		f.dash.watchFrom(f.at, float64(round%4)*math.Pi/2, honestRules.FootSpeedMPerS)
		f.seizure, f.harm, f.arming = &attempt{trick: ownershipCheat}, &attempt{trick: harmCheat}, &attempt{trick: weaponCheat}
		t.attempts = append(t.attempts, f.dash.attempt, f.seizure, f.harm, f.arming)
		f.Harm(0, firstWitnessesMan, cheatDamage)
		f.Harm(firstWitnessesMan, firstWitnessesMan, cheatDamage)
		f.Equip(firstWitnessesMan, wire.Weapon{Item: uint32(round + 1)})
	}
	f.Lead += frameInterval
	if sinceS := t.nowS - f.dash.sinceS; sinceS < dashS {
		stepM := 2 * 0.95 * honestRules.FootSpeedMPerS * frameInterval.Seconds()
		f.at.X, f.at.Y = f.at.X+stepM*math.Cos(f.dash.headingRad), f.at.Y+stepM*math.Sin(f.dash.headingRad)
	}
	f.Move(0, client.Pose{Position: f.at, Yaw: t.nowS})
	if t.nowS-f.dash.sinceS < seizeS {
		f.Move(firstWitnessesMan, client.Pose{Position: client.Vec3{X: 1}, Flags: forgedFlag | uint16(frame)})
	} else {
		f.Release(firstWitnessesMan)
	}
}

// witness is the behaviour of an honest player who only looks on. The body of a witness's man is nil.
type witness struct {
	*standin.Game[*forging]
	trial *forgeryTrial
}

// Hear lays a hit or a change of weapons to the first forger, since nobody in the trial makes an honest one.
func (w *witness) Hear(event client.Event) {
	switch e := event.(type) {
	case client.Spawned:
		w.Bodies[e.Index] = nil
		if e.Tag > 0 {
			w.Bodies[e.Index] = w.trial.forgers[e.Tag-1]
		}
	case client.Hurt:
		w.trial.forgers[0].harm.accepted = true
	case client.Equipped:
		w.trial.forgers[0].arming.accepted = true
	}
}

func (w *witness) Play(now time.Time) {
	viewTime := w.ViewTime(now)
	viewS := w.trial.nowS - now.Sub(viewTime).Seconds()
	for index, f := range w.Bodies {
		shown, _ := w.Sample(index, viewTime)
		if f != nil && f.dash.isExceeded(shown.Position, viewS) {
			f.dash.accepted = true
		}
		if seizure := w.trial.forgers[0].seizure; shown.Flags&forgedFlag != 0 && seizure != nil {
			seizure.accepted = true
		}
	}
}
