package csharp_test

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
)

const isHorse, isRider = 5, 6

// These are Fighter.cs's and Drill.cs's.
const attackEveryS, gaitsPerS = 3.1, 0.25

// drillPose is Drill.cs's PoseOf.
func drillPose(tag uint32, at time.Time) client.Pose {
	army, place := tag/10_000, tag%10_000
	x, y := float64(place%100*2), 1+float64(place/100)*1.5+float64(army)*0.1
	if army%2 == 1 {
		y = -y
	}
	t := float64(at.UnixMicro())/1e6*(1+float64(tag%11)*0.04) + float64(tag)
	yaw := math.Sin(1.5 * t)
	if place%7 == isHorse {
		x, y, yaw = x+15*math.Cos(t/2), y+15*math.Sin(t/2), math.Mod(t/2+math.Pi/2, 2*math.Pi)
	} else {
		x, y = x+0.5*math.Sin(1.3*t)+0.2*math.Sin(3.1*t), y+0.5*math.Cos(1.7*t)+0.2*math.Sin(2.6*t)
	}
	return client.Pose{Position: client.Vec3{X: x, Y: y, Z: x / 50}, Yaw: yaw, MoveYaw: yaw, Pitch: 0.2 * math.Sin(t)}
}

// drillChannels is Drill.cs's Animate.
func drillChannels(tag uint32, at time.Time, changesPerS float64) [2]client.Channel {
	if place := tag % 10_000; changesPerS == 0 && place%7 != isHorse && place%16 < 7 {
		changesPerS = 2.5
	}
	playing := func(perS float64, first, count int64) client.Channel {
		turn, part := math.Modf(float64(at.UnixMicro())/1e6*perS + float64(tag%97)/97)
		animation, durationS := first+(7*int64(turn)+int64(tag))%count, 1/gaitsPerS
		if animation < 40 {
			durationS = 0.4 + 0.02*float64(animation)
		}
		return client.Channel{Animation: int32(animation), Progress: uint16(min(part/perS/durationS, 1) * math.MaxUint16), Flags: uint64(animation+1) * 0x9e3779b97f4a7c15}
	}
	return [2]client.Channel{playing(gaitsPerS, 40, 8), playing(cmp.Or(changesPerS, 0.5)-gaitsPerS, 0, 40)}
}

func drillArmy(number, count int) (army client.Army) {
	for place := range count {
		tag := uint32(number*10_000 + place)
		r := client.Recruit{Tag: tag, Troop: "Horse", Kind: client.Horse, Health: 250, Pose: drillPose(tag, time.Now())}
		if place%7 != isHorse {
			r.Troop, r.Kind, r.Health = "Foot", client.Foot, 100
			r.Weapons = []client.Weapon{{Item: 1, MaxDamage: 100}, {Item: 2, MaxDamage: 100, Ranged: true}, {Item: 3, ShieldHealth: 200}}
			for i := range uint32(1000) {
				r.Visuals = append(r.Visuals, byte(i*tag%251))
			}
		}
		if place%7 == isRider {
			r.Mounted, r.Mount, r.Pose = true, place-1, army.Agents[place-1].Pose
		}
		army.Agents = append(army.Agents, r)
	}
	return army
}

// goFighter plays as Fighter.cs does, and gives the same reports.
type goFighter struct {
	t      testing.TB
	player *client.Client
	battle *client.Battle
	random *rand.Rand

	mu                  sync.Mutex
	own                 map[client.Index]client.Pose
	damage, hits        int
	changesPerS         int
	stances             int
	timed, mistimed     int
	holding             bool
	modMessages, faults []string
	result              string
}

func newGoFighter(t testing.TB, name string, over *path) *goFighter {
	player, err := client.Dial(t.Context(), over.join, client.Options{Name: name, Password: password, Timeout: 3 * time.Second})
	testkit.Must(t, err)
	t.Cleanup(player.Close)
	return &goFighter{t: t, player: player, own: map[client.Index]client.Pose{}, random: rand.New(rand.NewPCG(uint64(player.ID()), 1))}
}

// enter takes what a request for a seat returned.
func (f *goFighter) enter(army client.Army) func(*client.Battle, error) {
	return func(battle *client.Battle, err error) {
		testkit.Must(f.t, err)
		f.battle = battle
		for index, r := range army.Agents {
			f.own[client.Index(index)] = r.Pose
		}
		testkit.Must(f.t, cmp.Or(battle.Enter(army), battle.Ready()))
		var playing sync.WaitGroup
		playing.Go(func() { f.play(f.t.Context()) })
		f.t.Cleanup(playing.Wait)
	}
}

func (f *goFighter) play(ctx context.Context) {
	frames := time.NewTicker(time.Second / 30)
	defer frames.Stop()
	for last := time.Now(); ctx.Err() == nil; <-frames.C {
		f.mu.Lock()
		for _, event := range f.battle.Poll() {
			f.hear(event)
		}
		now := time.Now()
		f.step(now, now.Sub(last).Seconds())
		f.battle.Flush(now)
		last = now
		f.mu.Unlock()
	}
}

func (f *goFighter) hear(event client.Event) {
	switch e := event.(type) {
	case client.Acquired:
		f.own[e.Agent] = e.Pose
	case client.Relinquished:
		delete(f.own, e.Agent)
	case client.Removed:
		delete(f.own, e.Agent)
	case client.Hurt:
		f.hits += int(min(e.Claim, 1))
	case client.StanceChanged:
		f.stances++
		f.judgeProgress(e)
	case client.Corrected:
		f.faults = append(f.faults, fmt.Sprintf("%+v", e))
	case client.Refused:
		if !e.Reason.Blameless() {
			f.faults = append(f.faults, fmt.Sprintf("%+v", e))
		}
	case client.Received:
		modMessage := fmt.Sprint(e.From)
		for _, index := range e.Agents {
			agent, _ := f.battle.Agent(index)
			modMessage += fmt.Sprint(" ", agent.Tag)
		}
		f.modMessages = append(f.modMessages, modMessage)
	case client.Ended:
		f.result = fmt.Sprintf("%d %s ", e.Result.Winner, e.Result.Reason)
		for _, score := range e.Result.Players {
			f.result += fmt.Sprintf("%s:%d:%d ", score.Name, score.Kills, score.Damage)
		}
		for _, party := range e.Result.Parties {
			for _, t := range party.Troops {
				f.result += fmt.Sprintf("%s:%s:%d:%d:%d ", party.Name, t.Troop, t.Survivors, t.Killed, t.Wounded)
			}
		}
	}
}

// judgeProgress holds the progress of a gait that is well under way against the drill's.
func (f *goFighter) judgeProgress(e client.StanceChanged) {
	agent, _ := f.battle.Agent(e.Agent)
	truth, told := drillChannels(agent.Tag, f.battle.ViewTime(time.Now()), 0)[0], e.Stance.Channels[0]
	switch {
	case truth.Progress < 1<<14 || truth.Progress > 3<<14:
	case told.Animation == truth.Animation && math.Abs(float64(told.Progress)-float64(truth.Progress)) < 0.1*math.MaxUint16:
		f.timed++
	default:
		f.mistimed++
	}
}

func (f *goFighter) step(now time.Time, elapsedS float64) {
	for index, pose := range f.own {
		agent, alive := f.battle.Agent(index)
		if !alive || f.holding {
			continue
		}
		if agent.Mounted {
			seen, _ := f.battle.Sample(index, now)
			f.own[index] = seen.Pose
		} else {
			meant, speedMPerS := drillPose(agent.Tag, now), map[client.Kind]float64{client.Foot: 6, client.Horse: 20}[agent.Kind]
			meant.Position = pose.Position.Toward(meant.Position, min(1, speedMPerS*elapsedS/max(pose.Position.Distance(meant.Position), 1e-6)))
			f.own[index] = meant
			f.check(f.battle.Move(index, meant))
		}
		agent.Stance.Channels = drillChannels(agent.Tag, now, float64(f.changesPerS))
		f.check(f.battle.SetStance(index, agent.Stance))
		if f.damage > 0 && agent.Kind == client.Foot && f.random.Float64() < elapsedS/attackEveryS {
			f.attack(agent, now)
		}
	}
}

// attack tries a few of the enemy, since looking at all would cost more than the server does.
func (f *goFighter) attack(man client.Agent, now time.Time) {
	_, err := f.battle.Act(client.Action{Agent: man.Index, Kind: client.Swing})
	f.check(err)
	if f.random.IntN(10) == 0 {
		man.Stance.MainHand = uint8(1 + f.random.IntN(2))
		f.check(f.battle.SetStance(man.Index, man.Stance))
	}
	shownAt := f.battle.ViewTime(now)
	for range 300 {
		foe, alive := f.battle.Agent(client.Index(f.random.IntN(2000)))
		if !alive || foe.Side == man.Side {
			continue
		}
		if seen, _ := f.battle.Sample(foe.Index, shownAt); seen.Position.Distance(f.own[man.Index].Position) < 4 {
			_, err = f.battle.Hit(client.Hit{Attacker: man.Index, Victim: foe.Index, Damage: f.damage})
			f.check(err)
			return
		}
	}
}

func (f *goFighter) check(err error) {
	if err != nil {
		f.faults = append(f.faults, err.Error())
	}
}

func (f *goFighter) ask(words ...any) string {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch words[0] {
	case "fight":
		f.damage = words[1].(int)
	case "animate":
		f.changesPerS = words[1].(int)
	case "hold":
		f.holding = true
	case "retreat":
		for _, party := range f.battle.Parties() {
			if party.Owner == f.player.ID() {
				f.check(f.battle.Retreat(party.ID))
			}
		}
	case "picture":
		return f.picture()
	}
	return map[any]string{
		"host": fmt.Sprint(f.battle.Stage().Host), "owned": fmt.Sprint(len(f.own)), "agents": fmt.Sprint(len(f.battle.Agents())), "hits": fmt.Sprint(f.hits),
		"stances": fmt.Sprint(f.stances), "timed": fmt.Sprint(f.timed), "mistimed": fmt.Sprint(f.mistimed),
		"modMessages": strings.Join(f.modMessages, ";"), "faults": strings.Join(f.faults, ";"), "result": f.result,
	}[words[0]]
}

func (f *goFighter) picture() string {
	var lines []string
	agents := f.battle.Agents()
	slices.SortFunc(agents, func(a, b client.Agent) int { return cmp.Compare(a.Tag, b.Tag) })
	for _, a := range agents {
		var mount client.Agent
		if a.Mounted {
			mount, _ = f.battle.Agent(a.Mount)
		}
		var weapons []string
		for _, weapon := range append(slices.Clone(a.Weapons), make([]client.Weapon, 5)...)[:5] {
			weapons = append(weapons, fmt.Sprint(weapon.Item, ":", weapon.ShieldHealth))
		}
		sum := 0
		for _, b := range a.Visuals {
			sum += int(b)
		}
		seen, _ := f.battle.Sample(a.Index, f.battle.ViewTime(time.Now()))
		at := seen.Position.Steps()
		gait, deed := a.Stance.Channels[0], a.Stance.Channels[1]
		animations := fmt.Sprintf("%d:%d,%d:%d", gait.Animation, gait.Flags, deed.Animation, deed.Flags)
		lines = append(lines, fmt.Sprintf("%d %d health=%d mount=%d hand=%d animations=%s weapons=%s visuals=%d:%d owner=%d at=%d,%d", a.Tag, a.Side, a.Health,
			mount.Tag, a.Stance.MainHand, animations, strings.Join(weapons, ","), len(a.Visuals), sum, a.Owner, at[0], at[1]))
	}
	return strings.Join(lines, ";")
}
