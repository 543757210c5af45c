package simulation

import (
	"context"
	"sync"
	"time"

	"github.com/battlesync/battlesync/client"
)

// player is a person, whose game comes and goes.
type player struct {
	*world
	number  int
	name    string
	dice    dice
	weather weather
	game    *game // nil while it is down
	// wakeAt is when its game starts again, or stops standing still.
	wakeAt  time.Duration
	session string
}

// game is one run of a player's program.
type game struct {
	*player
	path   *path
	ctx    context.Context
	cancel func()
	client *client.Client // nil until it has dialled
	lobby  *diary
	seat   *seat // nil on the map
	onMap

	// Calls that wait for the network run on goroutines, and leave what follows from them for the next frame.
	tasks   sync.WaitGroup
	waiting int
	mail    chan func()
	dialled *client.Client // the dialling goroutine's
}

func (p *player) suffer(what any) {
	g := p.game
	if w, isWeather := what.(weather); isWeather {
		p.weather = w
		if g != nil {
			g.path.set(w)
		}
		return
	}
	switch m := what.(mishap); {
	case m.kind == summons:
		p.host.summon()
	case m.kind == serverKilled || m.kind == powerCut || m.kind == restart:
		p.host.suffer(m)
	case g == nil:
	case m.kind == crash || m.kind == quit:
		p.stop(m.kind == crash, m.span)
	case m.kind == stall:
		p.wakeAt = p.now() + m.span
	case m.kind == newAddress:
		g.path.socket.Rebind(p.newAddress())
	case m.kind == kick && g.client != nil:
		p.host.kick(g.client.ID())
	case m.kind == abort && g.seat != nil:
		p.host.endBattle(g.seat.scene)
	}
}

func (p *player) start() {
	const mailSlots = 1024 // more than there can be tasks
	g := &game{player: p, path: p.newPath(p.dice.Uint64()), mail: make(chan func(), mailSlots)}
	g.ctx, g.cancel = context.WithCancel(context.Background())
	g.path.set(p.weather)
	p.game = g
	options := client.Options{Name: p.name, Secret: "the secret of " + p.name, Session: pick(p.dice, "", p.session), Socket: g.path}
	g.task(10*time.Second, func(ctx context.Context) func() {
		var err error
		if g.dialled, err = client.Dial(ctx, serverAddress+"#"+p.host.server.Fingerprint(), options); err != nil {
			return func() { p.stop(true, time.Second) }
		}
		return func() { g.client = g.dialled; g.arrive() }
	})
}

// stop ends the game. The server hears nothing more of one that has crashed.
func (p *player) stop(crashed bool, downFor time.Duration) {
	g := p.game
	if g == nil {
		return
	}
	if crashed {
		g.path.set(severed)
	}
	g.cancel()
	p.game, p.wakeAt = nil, p.now()+downFor
	p.closing.Go(func() {
		g.tasks.Wait()
		if g.dialled != nil {
			g.dialled.Close()
		}
	})
}

func (p *player) frame() {
	switch {
	case p.now() < p.wakeAt:
	case p.game != nil:
		p.game.frame()
	case p.storming:
		p.start()
	}
}

// unsettled reports whether its game is still waiting for anything.
func (p *player) unsettled() bool {
	g := p.game
	if g == nil {
		return false
	}
	// A game that has a seat may still be owed one in a battle that ended before it came.
	seating := g.seat == nil && g.owed != 0 || g.seat != nil && !g.seat.live
	return p.now() < p.wakeAt || g.client == nil || g.client.Err() != nil || g.waiting > 0 || !g.subscribed || seating
}

// task makes a call that waits. What it returns, unless that is nil, is run in a later frame.
func (g *game) task(patience time.Duration, call func(context.Context) func()) {
	g.waiting++
	g.tasks.Go(func() {
		ctx, cancel := context.WithTimeout(g.ctx, patience)
		defer cancel()
		g.mail <- call(ctx)
	})
}

// request is a task whose failure changes nothing.
func (g *game) request(call func(context.Context) error) {
	g.task(5*time.Second, func(ctx context.Context) func() { _ = call(ctx); return nil })
}

func (g *game) frame() {
	for len(g.mail) > 0 && g.game == g {
		g.waiting, g.lastEventAt = g.waiting-1, g.now()
		if then := <-g.mail; then != nil {
			then()
		}
	}
	if g.game != g || g.client == nil {
		return
	}
	if g.seat != nil {
		g.seat.battle.Frame(time.Now())
	}
	for _, event := range g.client.Poll() {
		g.hear(g.lobby, event)
		g.onLobbyEvent(event)
	}
	if g.game == g {
		g.roam()
	}
}

func (g *game) hear(d *diary, event client.Event) {
	g.lastEventAt = g.now()
	g.note(d, event)
}

func (w *world) note(d *diary, what any) { d.entries = append(d.entries, entry{w.now(), what}) }

func (g *game) openDiary(scene client.BattleID) *diary {
	d := &diary{player: g.number, client: g.client.ID(), scene: scene, opened: g.now(), names: map[client.Index]string{}}
	g.diaries = append(g.diaries, d)
	return d
}
