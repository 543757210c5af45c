// Command example is a whole game in miniature: two players meet on a server, march
// their men at each other, and fight until one side has nobody left.
//
//	go run ./cmd/battlesync serve
//	go run ./client/example [JOIN-STRING]
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"time"

	"github.com/battlesync/battlesync/client"
)

func main() {
	join := "127.0.0.1"
	if len(os.Args) > 1 {
		join = os.Args[1]
	}
	if err := duel(context.Background(), join); err != nil {
		log.Fatal(err)
	}
}

// duel plays both players. Each would be a game on a PC of its own.
func duel(ctx context.Context, join string) error {
	attacker, err := client.Dial(ctx, join, client.Options{Name: "Red"})
	if err != nil {
		return err
	}
	defer attacker.Close()
	defender, err := client.Dial(ctx, join, client.Options{Name: "Blue"})
	if err != nil {
		return err
	}
	defer defender.Close()

	defended := make(chan error, 1)
	go func() { defended <- defend(ctx, defender) }()
	battle, err := attacker.Challenge(ctx, defender.ID(), "Sargot")
	if err != nil {
		return err
	}
	return errors.Join(play("Red", battle, 5, -6), <-defended)
}

func defend(ctx context.Context, player *client.Client) error {
	for {
		event, err := player.Next(ctx)
		if err != nil {
			return err
		}
		if challenge, ok := event.(client.Challenged); ok {
			battle, err := player.Accept(ctx, challenge.By)
			if err != nil {
				return err
			}
			return play("Blue", battle, 3, 6)
		}
	}
}

type man struct {
	pose    client.Pose
	readyAt time.Time
}

type game struct {
	battle *client.Battle
	men    map[client.Index]*man
	foes   map[client.Index]bool
}

const frameTime = time.Second / 60

func play(name string, battle *client.Battle, count int, northM float64) error {
	g := game{battle, map[client.Index]*man{}, map[client.Index]bool{}}
	var army client.Army
	for i := range count {
		pose := client.Pose{Position: client.Vec3{X: float64(i), Y: northM}}
		g.men[client.Index(i)] = &man{pose: pose} // the first roster keeps its own numbering
		army.Agents = append(army.Agents, client.Recruit{Troop: "recruit", Health: 100, Weapons: []client.Weapon{{MaxDamage: 40}}, Pose: pose})
	}
	if err := errors.Join(battle.Enter(army), battle.Ready()); err != nil {
		return err
	}
	fmt.Printf("%s enters battle %d on %s with %d men\n", name, battle.ID(), battle.Scene(), count)

	for frames := time.Tick(frameTime); ; {
		now := <-frames
		for _, event := range battle.Poll() {
			switch e := event.(type) {
			case client.Spawned:
				g.foes[e.Index] = true
			case client.Removed:
				if g.men[e.Agent] != nil {
					fmt.Printf("%s's man %d is %v\n", name, e.Agent, e.Fate)
				}
				delete(g.men, e.Agent)
				delete(g.foes, e.Agent)
			case client.Acquired: // its own men, handed back after a break
				g.men[e.Agent] = &man{pose: e.Pose}
			case client.Relinquished:
				delete(g.men, e.Agent)
			case client.Corrected:
				g.men[e.Agent].pose.Position = e.To.Position
			case client.Ended:
				if e.Err == nil {
					fmt.Printf("%s hears that the %v win by %s\n", name, e.Result.Winner, e.Result.Reason)
				}
				return e.Err
			}
		}
		for index, m := range g.men {
			if err := g.advance(index, m, now); err != nil {
				return err
			}
		}
		battle.Flush(now)
	}
}

// advance runs a man at the nearest foe, as this player sees him, and strikes when he is close.
func (g *game) advance(index client.Index, m *man, now time.Time) error {
	const speedMPerS, reachM, damage = 4, 1.5, 35
	var target client.Index
	var at client.Vec3
	nearestM, viewTime := math.Inf(1), g.battle.ViewTime(now)
	for foe := range g.foes {
		seen, alive := g.battle.Sample(foe, viewTime)
		if distanceM := seen.Position.Distance(m.pose.Position); alive && distanceM < nearestM {
			target, at, nearestM = foe, seen.Position, distanceM
		}
	}
	switch {
	case math.IsInf(nearestM, 1):
	case nearestM > reachM:
		m.pose.Yaw = math.Atan2(at.Y-m.pose.Position.Y, at.X-m.pose.Position.X)
		m.pose.Position = m.pose.Position.Toward(at, speedMPerS*frameTime.Seconds()/nearestM)
		return g.battle.Move(index, m.pose)
	case now.After(m.readyAt):
		m.readyAt = now.Add(800 * time.Millisecond)
		if _, err := g.battle.Act(client.Action{Agent: index, Kind: client.Swing}); err != nil {
			return err
		}
		_, err := g.battle.Hit(client.Hit{Attacker: index, Victim: target, Damage: damage}) // health changes when the Hurt event comes
		return err
	}
	return nil
}
