package client

import (
	"context"
	"time"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// Battle is this client's seat in a scene: a battle, or a place. Load its Scene, call Enter, and when the troops are placed, Ready.
type Battle struct {
	link
	client *Client
	self   ID
	game   int // the client's, when the battle was opened
	ticket wire.Ticket
	// stopDialling gives up on the ticket's server.
	stopDialling context.CancelFunc
	clock        sceneClock
	queue        eventQueue
	// live is false from a break until the present state has come.
	live, ended bool

	mirror
	upload
	stances
	combat
	standing
	placements
	pacing
	puts
	farewell
	delay viewDelay
	// troopOffers are open, and have who made them.
	troopOffers map[TroopOffer]ID
	fallen      fallen
}

// openBattle takes a Ticket or an Outcome.
func (c *Client) openBattle(ctx context.Context, reply wire.Message) (*Battle, error) {
	b := &Battle{client: c, stopDialling: func() {}, queue: eventQueue{condense: condenseBattle}}
	c.mu.Lock()
	b.self, b.game = c.id, c.game
	c.mu.Unlock()
	b.init(wire.MaxSceneMessageBytes, sceneModBurst)
	b.troopOffers = map[TroopOffer]ID{}
	b.reaching = map[DropID]Index{}
	b.mirror = mirror{agents: map[Index]*agent{}, parties: map[PartyID]Party{}, members: map[ID]Member{}, drops: map[DropID]Drop{}, data: battleData{}}
	b.scenery = scenery{objects: map[ObjectID]*object{}, decks: map[motion.ObjectNumber]*object{}, parts: map[Index]*agent{}, working: map[ObjectID]Index{}}
	b.puts, b.pacing = newPuts(), newPacing()
	b.movers, b.waves, b.claims, b.withdrawals = map[Index]*mover{}, map[Wave]*pendingWave{}, map[Claim]Index{}, map[Index]bool{}
	if err := b.takeSeat(ctx, reply); err != nil {
		b.endLife()
		return nil, err
	}
	if b.ended {
		b.conn = netcode.Closed()
		b.clock = sceneClock{conn: b.conn, tickRateHz: 1}
	}
	go b.run(battleUser{b})
	if !c.adopt(b) {
		b.sayGoodbye()
		return nil, ErrClosed
	}
	return b, nil
}

// ID returns the number by which others can join the battle.
func (b *Battle) ID() BattleID { return b.seat().Battle }

// ResultKey returns the Key that the battle's result will have.
func (b *Battle) ResultKey() string { return b.seat().Key }

// Scene returns the ID of the scene that the server picked.
func (b *Battle) Scene() string { return b.seat().Scene }

// Location returns where on the campaign map the scene is.
func (b *Battle) Location() string { return b.seat().Location }

// Place returns the name of the place, or "" for a battle.
func (b *Battle) Place() string { return b.seat().Place }

// Side returns this client's side. A visitor or a spectator has none.
func (b *Battle) Side() Side { return b.seat().Side }

func (b *Battle) seat() wire.Ticket {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.ticket
}

// Poll returns what has happened since the last call, in the server's order.
// Handle it all before the next Flush: that sends the poses that follow from it.
func (b *Battle) Poll() []Event {
	b.mu.Lock()
	defer b.mu.Unlock()
	events := b.queue.take()
	for i, event := range events {
		// Poses from before the game has heard of these would be judged by them.
		switch e := event.(type) {
		case Corrected:
			e.mover.restartAt(e.exact, e.epoch)
			e.To.Position = b.shown(e.mover.agent, Pose{Position: e.exact}).Position // its deck has moved on
			events[i] = e
		case Acquired:
			e.mover.pose, e.mover.sampling = e.exact, true
			e.Pose = b.shown(e.mover.agent, e.exact)
			events[i] = e
		case ObjectChanged:
			events[i] = b.noteAcquired(e)
		case TimeScaleChanged:
			b.noteHeard(e.serial)
		case Fielded:
			b.startSampling(e.Wave)
		case Ended:
			if e.Err == nil && b.client.isGame(b.game) {
				b.client.noteResult(b.ticket.Battle, e.Result.Key)
			}
		}
	}
	if b.ended {
		return events
	}
	now := time.Now()
	return b.playStances(b.playObjects(events, now), now)
}

// Leave withdraws from the battle, and frees the player for another. It is not needed after Ended.
// During a break it fails with ErrInterrupted, and takes effect once the link is back.
// The visuals of NPC parties that this client has fielded go up first, for 30 s at the most, since those parties stay.
func (b *Battle) Leave(ctx context.Context) error {
	b.startLeaving()
	select {
	case <-b.done:
	case <-ctx.Done():
		b.sayGoodbye()
		if b.client.isLatest(b) { // the goodbye may be lost
			b.client.undo(&wire.Leave{Battle: b.ID()})
		}
		return ctx.Err()
	}
	if !b.client.isLatest(b) {
		return nil
	}
	id := b.ID()
	err := b.client.Forfeit(ctx, id)
	if err != nil {
		b.client.undo(&wire.Leave{Battle: id})
	}
	return err
}

func (b *Battle) hasEnded() bool {
	select {
	case <-b.done:
		return true
	default:
		return false
	}
}

// tell sends an event. During a break and after the end it only checks it, since the game may not know yet.
func (b *Battle) tell(message wire.Message) error {
	if !b.live || b.ended {
		_, err := b.codec.Encode(message)
		return err
	}
	return b.send(netcode.Events, message)
}

func (b *Battle) checkPlaying() error {
	switch {
	case b.ticket.Spectator:
		return errSpectator
	case !b.entered:
		return errNotEntered
	}
	return nil
}

func (b *Battle) now() uint32 { return uint32(b.clock.moment(time.Now()).Tick) }

func (b *Battle) end(event Ended) {
	if !b.ended {
		b.ended = true
		b.queue.push(event)
	}
}

// battleUser keeps the link's callbacks out of the Battle's API.
type battleUser struct{ *Battle }

func (b battleUser) onEnd(err error) { b.end(Ended{Err: err}) }
