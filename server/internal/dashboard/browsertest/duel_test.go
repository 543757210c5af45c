package browsertest

import (
	"errors"
	"math"
	"sync"
	"testing"
	"time"

	"github.com/battlesync/battlesync/client"
)

// The agents of each army.
const (
	hero client.Index = iota
	horse
	rider
)

type cast struct{ attacker, defender, location, troop, lobby string }

var plainCast = cast{attacker: "Ira", defender: "Bran", location: "Sargot", troop: "recruit"}

// duel is a battle of two players, each with a hero and a horseman. The heroes stand 4 m apart, the attacker's to the west.
type duel struct {
	t                  *testing.T
	key                string
	attacker, defender *client.Battle
	owner              *client.Client

	mu sync.Mutex
	// The attacker's hero is at, and marches north until untilY.
	at     client.Vec3
	untilY float64
	ended  *client.Ended
}

func army(troop string, eastM float64) client.Army {
	pose := func(northM float64) client.Pose { return client.Pose{Position: client.Vec3{X: eastM, Y: northM}} }
	return client.Army{Agents: []client.Recruit{
		hero:  {Troop: troop, Hero: true, Health: 100, Weapons: []client.Weapon{{MaxDamage: 100}}, Pose: pose(0)},
		horse: {Kind: client.Horse, Troop: "courser", Health: 200, Pose: pose(-10)},
		rider: {Troop: "lancer", Health: 100, Mounted: true, Mount: int(horse), Pose: pose(-10)},
	}}
}

// startDuel returns once the fighting has begun.
func (h *host) startDuel(c cast) *duel {
	h.t.Helper()
	d := h.meet(c)
	must(h.t, errors.Join(d.attacker.Enter(army(c.troop, -2)), d.attacker.Ready(), d.defender.Enter(army(c.troop, 2)), d.defender.Ready()))
	d.begin()
	return d
}

// meet returns a duel that is loading.
func (h *host) meet(c cast) *duel {
	t := h.t
	t.Helper()
	attacker := h.dial(client.Options{Name: c.attacker, Lobby: c.lobby})
	defender := h.dial(client.Options{Name: c.defender, Lobby: c.lobby})
	d := &duel{t: t, owner: attacker, at: client.Vec3{X: -2}}
	challenged := make(chan error, 1)
	go func() {
		var err error
		d.attacker, err = attacker.Challenge(t.Context(), defender.ID(), c.location)
		challenged <- err
	}()
	var err error
	d.defender, err = defender.Accept(t.Context(), next[client.Challenged](t, defender).By)
	must(t, errors.Join(err, <-challenged))
	for _, scene := range h.status().Scenes {
		d.key = scene.Key
	}
	return d
}

func (d *duel) begin() {
	d.t.Helper()
	var playing sync.WaitGroup
	playing.Go(d.play)
	d.t.Cleanup(playing.Wait)
	if !holdsSoon(func() bool { return d.attacker.Stage().Phase == client.Fighting }) {
		d.t.Fatal("the fighting never began")
	}
}

func (d *duel) play() {
	const frameTime = time.Second / 30
	for frames := time.Tick(frameTime); d.t.Context().Err() == nil; {
		now := <-frames
		d.mu.Lock()
		for _, event := range d.attacker.Poll() {
			switch e := event.(type) {
			case client.Corrected:
				d.at = e.To.Position
			case client.Ended:
				d.ended = &e
			}
		}
		d.defender.Poll()
		d.at.Y += math.Min(marchMPerS*frameTime.Seconds(), math.Max(0, d.untilY-d.at.Y))
		_ = d.attacker.Move(hero, client.Pose{Position: d.at}) // it fails once the battle is over
		d.attacker.Flush(now)
		d.defender.Flush(now)
		d.mu.Unlock()
	}
}

const marchMPerS = 4

func (d *duel) marchNorth(toM float64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.untilY = toM
}

// leap claims a move that no man could make.
func (d *duel) leap() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.at.X -= 500
}

// strike has the attacker's hero hit the defender's.
func (d *duel) strike(damage int) {
	d.t.Helper()
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, agent := range d.attacker.Agents() {
		if agent.Hero && agent.Index != hero {
			_, swingErr := d.attacker.Act(client.Action{Agent: hero, Kind: client.Swing})
			_, hitErr := d.attacker.Hit(client.Hit{Attacker: hero, Victim: agent.Index, Damage: damage})
			must(d.t, errors.Join(swingErr, hitErr))
			return
		}
	}
	d.t.Fatal("the attacker does not see the defender's hero")
}

// result waits for what the attacker is told at the end.
func (d *duel) result() client.Result {
	d.t.Helper()
	var ended *client.Ended
	if !holdsSoon(func() bool {
		d.mu.Lock()
		defer d.mu.Unlock()
		ended = d.ended
		return ended != nil
	}) {
		d.t.Fatal("the battle never ended")
	}
	must(d.t, ended.Err)
	return ended.Result
}
