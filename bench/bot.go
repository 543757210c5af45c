package bench

import (
	"fmt"
	"slices"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/standin"
	"github.com/battlesync/battlesync/netcode/netsim"
)

// bot is one player: a real client, and the game around it.
type bot struct {
	fight  *fight
	seat   int
	side   client.Side
	socket *netsim.Shaped
	client *client.Client
	game   *standin.Game[*soldier]

	soldiers  []*soldier // those that it simulates, oldest first
	party     *party
	flying    []missile              // in the reference battle
	inAir     []*projectile          // in warfare
	views     []*propView            // of the fight's props
	watched   []*sighting            // others' living agents
	sightings map[*soldier]*sighting // the latest of each
	cheater   *cheater
	ledger    ledger
	losses    []loss
	// equippedS is when it last changed each soldier's weapons.
	equippedS map[*soldier]float64

	// timeScale is the speed that its game runs at, and lostS how far that has left it behind the wall clock.
	timeScale, lostS float64

	frameDue     time.Time
	lastFrameS   float64
	pictureStale bool // so that no agent can wait its turn to be looked at
	frames       int
	enteredAt    time.Time
	// shownThrough is the moment that its last frame showed.
	shownThrough time.Time
	// awaited are others' first agents that have neither arrived whole nor gone.
	awaited              map[*soldier]bool
	upBefore, downBefore netsim.Traffic
	updatesBefore        int64
	outOfStep, fighting  bool
	absences
}

func newBot(f *fight, seat int) *bot {
	b := &bot{
		fight: f, seat: seat, side: standin.SideOf(seat), timeScale: 1,
		ledger: newLedger(), sightings: map[*soldier]*sighting{}, awaited: map[*soldier]bool{}, equippedS: map[*soldier]float64{},
	}
	b.party, b.tenures = &party{side: b.side, player: b, owner: b}, map[*party]uint32{}
	return b
}

func (b *bot) frame() {
	b.mendLink()
	if !b.left {
		b.game.Frame(b.fight.now)
	}
}

func (b *bot) Play(time.Time) {
	f := b.fight
	elapsedS := f.nowS - b.lastFrameS
	b.lastFrameS = f.nowS
	b.soldiers = slices.DeleteFunc(b.soldiers, func(s *soldier) bool { return s.gone || s.owner != b })
	if f.measuring {
		f.tally.frames++
		f.tally.framesDue += elapsedS / f.options.frameInterval().Seconds()
	}
	b.watch()
	f.options.meter.countNews(b, elapsedS)
	b.lostS += elapsedS * (1 - b.timeScale)
	elapsedS *= b.timeScale
	paused := b.timeScale == 0
	if !f.halted && !paused {
		f.script.move(b, elapsedS)
		if b.cheater != nil {
			b.cheater.move(elapsedS)
		}
	}
	b.putProps()
	for _, s := range b.soldiers {
		s.remember(f.nowS)
		if s.fielded {
			b.sendPose(s)
		}
	}
	if f.fighting && !paused {
		f.script.battle(b, elapsedS)
		if b.cheater != nil {
			b.cheater.cheat(elapsedS)
		}
	}
}

// battleS is the fight's nowS by the clock of the bot's game.
func (b *bot) battleS() float64 { return b.fight.nowS - b.lostS }

// owns is by the client's word, which may be ahead of the events that the bot has heard.
func (b *bot) owns(s *soldier) bool {
	a, _ := b.game.Agent(s.index)
	return a.Owner == b.client.ID()
}

func (b *bot) sendPose(s *soldier) {
	f := b.fight
	if s.deck != nil && b.viewOf(s.deck).announced {
		f.fail(b.game.MoveOn(s.index, s.deck.ID, s.onDeck))
	} else {
		f.fail(b.game.Move(s.index, s.Pose))
	}
	if s.animator.changes > 0 {
		f.fail(b.game.SetStance(s.index, s.Stance))
	}
}

func (b *bot) Hear(event client.Event) {
	f := b.fight
	if e, isObject := event.(client.ObjectChanged); isObject && e.Moved { // watchProps has its pose
		return
	}
	f.lastEventAt = f.now
	switch e := event.(type) {
	case client.Fielded:
		b.onFielded(e)
	case client.Spawned:
		if int(e.Tag) >= len(f.soldiers) || b.game.Bodies[e.Index] != nil || f.isVisitors(e.Agent) {
			b.outOfStep = true
			return
		}
		s := f.soldiers[e.Tag]
		b.game.Bodies[e.Index], s.exists = s, true
		b.startWatching(s, e.Agent, e.Pose)
		if len(s.Visuals) == 0 {
			b.onArrivedWhole(s)
		}
	case client.VisualsArrived:
		if s := b.game.Bodies[e.Agent]; s != nil {
			b.onArrivedWhole(s)
		}
	case client.Removed:
		b.onRemoved(e)
	case client.StanceChanged:
		if seen := b.sightings[b.game.Bodies[e.Agent]]; seen != nil {
			seen.stance = withoutProgress(e.Stance)
		}
	case client.Acquired:
		b.acquire(e)
	case client.Relinquished:
		if s := b.game.Bodies[e.Agent]; s != nil {
			agent, _ := b.game.Agent(e.Agent) // if it is gone, so is the sighting on the next frame
			agent.Index, b.pictureStale = e.Agent, true
			b.startWatching(s, agent, client.Pose{})
			s.fielded = s.fielded && s.owner != b // until its new owner hears
			b.losses = append(b.losses, loss{s, f.nowS})
		}
	case client.StageChanged:
		b.fighting = e.Phase == client.Fighting
	case client.PartyChanged:
		b.onParty(e.Party)
	case client.Interrupted:
		b.broken, b.awaitsBreak = true, false
	case client.Acted:
		b.onActed(e)
	case client.Hurt:
		b.onHurt(e)
	case client.Mounted:
		b.onMounted(e)
	case client.Equipped:
		f.judgeEquip(b.game.Bodies[e.Agent], e.Weapon)
	case client.ObjectChanged:
		b.onObject(e)
	case client.TimeScaleChanged:
		b.timeScale = e.Scale
	case client.Refused:
		b.onRefused(e)
	case client.Corrected:
		b.onCorrected(e)
	case client.CaughtUp:
		b.onCaughtUp(e)
	}
}

func (b *bot) onCorrected(e client.Corrected) {
	f, s := b.fight, b.game.Bodies[e.Agent]
	if s != nil {
		s.corrected = true
	}
	if s != nil && s.tool {
		b.putAt(s, e.To.Position)
	} else {
		f.tally.honestCorrections++
		f.noteRejection(s, e.At, client.OfMove, e.Reason, e.Value, e.Limit)
	}
}

// putAt takes a position in the scene.
func (b *bot) putAt(s *soldier, position client.Vec3) {
	s.Pose.Position, s.onDeck.Position = position, b.frameOf(s.deck).ToLocal(position)
}

func (b *bot) onMounted(e client.Mounted) {
	s := b.game.Bodies[e.Rider]
	if s == nil || !e.Thrown {
		return
	}
	b.fight.judgeUnhorsing(b, s)
	if s.owner == b {
		b.unhorse(s)
	}
}

func (b *bot) onCaughtUp(e client.CaughtUp) {
	b.broken, b.pictureStale = false, true
	b.ledger.actionsShed += e.ActionsShed
	b.ledger.hitsMerged += e.HitsMerged
	b.fight.tally.hitsMerged += e.HitsMerged
	for _, index := range e.Changed {
		s := b.game.Bodies[index]
		agent, alive := b.game.Agent(index)
		if seen := b.sightings[s]; alive && seen != nil {
			seen.stance = withoutProgress(agent.Stance)
		}
		if alive && s != nil && s.owner == b && !agent.Mounted {
			b.unhorse(s)
		}
	}
}

// isVisitors reports whether an agent was fielded by somebody who is no bot, and whose tags mean nothing here.
func (f *fight) isVisitors(agent client.Agent) bool {
	return agent.Owner != 0 && !slices.ContainsFunc(f.bots, func(b *bot) bool { return b.client.ID() == agent.Owner })
}

func (b *bot) onFielded(e client.Fielded) {
	f, wave := b.fight, b.game.Waves[e.Wave]
	for index, s := range b.game.Fielded(e) {
		s.exists = true
		if s.owner == b {
			s.fielded, s.index = true, index
		}
	}
	for _, s := range wave {
		s.gone = s.gone || e.Reason != ""
		if e.Reason != "" && !e.Reason.Blameless() {
			f.noteRejection(s, f.now, client.OfRoster, e.Reason, 0, 0)
		}
	}
	for _, hole := range e.Holes {
		s := wave[hole.Position]
		s.fielded, s.exists, s.gone = false, false, true
		f.noteRejection(s, f.now, client.OfRoster, hole.Reason, hole.Value, hole.Limit)
		for _, other := range f.bots {
			if other != b {
				other.onArrivedWhole(s) // it never will
			}
		}
	}
	if len(e.Holes) > 0 && e.Wave == 0 && f.options.Trace == "" {
		f.fail(fmt.Errorf("the server refused %d agents: %s, with a limit of %.0f", len(e.Holes), e.Holes[0].Reason, e.Holes[0].Limit))
	}
}

func (b *bot) onRemoved(e client.Removed) {
	s := b.game.Bodies[e.Agent]
	if s == nil {
		return
	}
	b.onArrivedWhole(s) // nothing more of it will come
	if s.gone {
		return
	}
	s.gone, s.goneAtS = true, b.fight.nowS
	if e.Fate == client.Killed || e.Fate == client.Wounded {
		s.toldFallen, s.party.fallen = true, append(s.party.fallen, s)
	}
}

func (b *bot) onArrivedWhole(s *soldier) {
	if !b.awaited[s] {
		return
	}
	delete(b.awaited, s)
	if t := b.fight.tally; len(b.awaited) == 0 {
		t.joinS = max(t.joinS, b.fight.now.Sub(b.enteredAt).Seconds())
	}
}

// hasEntered reports whether the bot's armies are in the fighting.
func (b *bot) hasEntered() bool { return len(b.game.Waves) == 0 && b.fighting }

func (b *bot) hasEveryRoster() bool { return len(b.awaited) == 0 && b.hasEntered() }

// settled reports whether all that the bot has asked has been answered.
func (b *bot) settled() bool { return len(b.game.Waves) == 0 && len(b.ledger.claims) == 0 }

func (b *bot) enrol(soldiers []*soldier) (recruits []client.Recruit) {
	for _, s := range soldiers {
		s.remember(b.fight.nowS)
		if s.mount != nil {
			s.Mounted, s.Mount = true, slices.Index(soldiers, s.mount)
		}
		recruits = append(recruits, s.Recruit)
	}
	b.soldiers = append(b.soldiers, soldiers...)
	return recruits
}

func (b *bot) reinforce(p *party, soldiers []*soldier, reserves int) {
	_, err := b.game.Reinforce(client.Army{Agents: b.enrol(soldiers), Reserves: reserves, Party: p.id}, soldiers)
	b.fight.fail(err)
}

func (b *bot) withdraw(s *soldier) {
	s.gone, s.goneAtS = true, b.fight.nowS
	b.fight.fail(b.game.Withdraw(s.index))
}

func (b *bot) tallyTraffic(over time.Duration) {
	up, down := b.socket.Traffic()
	t := b.fight.tally
	t.up.note(up, b.upBefore, over)
	t.down.note(down, b.downBefore, over)
	t.downBytes += down.WireBytes - b.downBefore.WireBytes
	t.updates += b.game.Updates() - b.updatesBefore
}
