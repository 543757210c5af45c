package demo

import (
	"errors"
	"math"
	"slices"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/standin"
)

// bot is the behaviour of one player.
type bot struct {
	*battle
	player *client.Client
	name   string
	game   *standin.Game[*soldier]
	seat   int
	side   client.Side
	own    []*soldier  // the living, with the captain first
	foes   []*sighting // the living men of the other side

	arrows []arrow
	cheats int

	// failure has ended its part in the battle, at failedAtS.
	failure   error
	failedAtS float64
}

// sighting is where a bot shows a foe.
type sighting struct {
	*soldier
	index client.Index
	at    client.Vec3
}

func newBot(f *battle, seat int, name string, player *client.Client, scene *client.Battle) *bot {
	b := &bot{battle: f, player: player, name: name, seat: seat, side: standin.SideOf(seat)}
	b.game = standin.New[*soldier](scene, b)
	army := b.muster()
	b.fail(errors.Join(b.game.Enter(army, slices.Clone(b.own)), scene.Ready()))
	return b
}

// goodbyeS is how long the server's goodbye may follow the end of a bot's seat.
const goodbyeS = 2

func (b *bot) fail(err error) {
	if b.failure == nil {
		b.failure, b.failedAtS = err, b.nowS
	}
}

func (b *bot) isRemoved() bool { return isRemoval(b.player.Err()) }

// isPlaying also holds for a failed bot whose cause is not known yet.
func (b *bot) isPlaying() bool { return !b.isRemoved() && (b.game.Ended == nil || b.failure != nil) }

// frame lets the bot's failure end the battle, unless the admin has removed it.
func (b *bot) frame(now time.Time) {
	switch {
	case b.failure == nil:
		b.game.Frame(now)
	case !b.isRemoved() && b.nowS > b.failedAtS+goodbyeS:
		b.battle.fail(b.failure)
	}
}

func (b *bot) Hear(event client.Event) {
	switch e := event.(type) {
	case client.Spawned:
		isBots := slices.ContainsFunc(b.game.Parties(), func(p client.Party) bool { return p.ID == e.Party && slices.Contains(names, p.Name) })
		if !isBots || int(e.Tag) >= len(b.soldiers) { // a visitor's tags mean nothing here
			return
		}
		s := b.soldiers[e.Tag]
		b.game.Bodies[e.Index] = s
		if s.side != b.side && s.Kind == client.Foot {
			b.foes = append(b.foes, &sighting{s, e.Index, e.Pose.Position})
		}
	case client.Removed:
		if s := b.game.Bodies[e.Agent]; s != nil {
			s.gone = true
		}
	case client.Corrected:
		if s := b.game.Bodies[e.Agent]; s != nil {
			s.Pose.Position = e.To.Position
		}
	case client.Ended:
		b.fail(e.Err)
	}
}

func (b *bot) Play(now time.Time) {
	b.own = slices.DeleteFunc(b.own, func(s *soldier) bool { return s.gone })
	b.foes = slices.DeleteFunc(b.foes, func(foe *sighting) bool { return foe.gone })
	if !b.fighting {
		return
	}
	viewTime := b.game.ViewTime(now)
	for _, foe := range b.foes {
		if shown, alive := b.game.Sample(foe.index, viewTime); alive {
			foe.at = shown.Position
		}
	}
	b.move(frameInterval.Seconds())
	if b.side == b.beaten {
		b.leaveField(func(*soldier) bool { return b.nowS > b.brokeAtS+flightS })
		return
	}
	b.leaveField(func(s *soldier) bool {
		return s.isLoose() && math.Hypot(s.Pose.Position.X, s.Pose.Position.Y) > fieldRadiusM
	})
	b.strike()
	if b.name == cheater {
		b.cheat()
	}
}

func (b *bot) leaveField(leaves func(*soldier) bool) {
	var fled []client.Index
	for _, s := range b.own {
		if !s.gone && leaves(s) {
			s.gone, fled = true, append(fled, s.index)
		}
	}
	if len(fled) > 0 {
		b.fail(b.game.Rout(fled...))
	}
}

// nearestFoe returns the man who is shown nearest to a soldier, or nil.
func (b *bot) nearestFoe(s *soldier, ridersToo bool) (nearest *sighting, distanceM float64) {
	distanceM = math.Inf(1)
	for _, foe := range b.foes {
		if d := foe.at.Distance(s.Pose.Position); d < distanceM && (ridersToo || foe.mount == nil) {
			nearest, distanceM = foe, d
		}
	}
	return nearest, distanceM
}
