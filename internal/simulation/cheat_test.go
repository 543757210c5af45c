package simulation

import (
	"sync"
	"time"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/motion"
)

const (
	overDamage, outOfReach, secondHit = "over damage", "out of reach", "second hit of one swing"
	// teleportM is further than a horse could run in a whole simulation.
	teleportM = 12_000
)

func (s *seat) cheat(p *puppet) {
	if len(s.others) == 0 || !s.live {
		return
	}
	near, other := s.victimOf(p), pick(s.dice, s.others...)
	described, _ := s.battle.Agent(other.index)
	switch trick := s.dice.IntN(4); {
	case p.sentry:
		// A man of an enemy player's never becomes the cheater's own, whom it could reach while alone.
		if p.attacksAt <= s.played && !other.sentry && other.recruit.Kind == client.Foot && s.isEnemyPlayers(described.Party) {
			s.act(p, client.Swing)
			s.hit(p, other, client.Hit{}, outOfReach)
		}
	case trick == 0 && near != nil:
		s.act(p, client.Swing)
		s.hit(p, near, client.Hit{Damage: weaponMaxDamage}, overDamage)
	case trick == 1 && near != nil:
		s.act(p, client.Swing)
		s.hit(p, near, client.Hit{}, "")
		s.hit(p, near, client.Hit{}, secondHit)
	case trick == 2 && !p.mounted && !p.mounting && !p.hasTeleported() && s.stage.Phase == client.Fighting && !s.stage.Alone:
		p.pose.Position.X, p.aboard = p.pose.Position.X+teleportM, false
		s.note(s.diary, teleported{p.name})
	case trick == 3 && s.seized == nil:
		s.seized, s.seizedUntil = other, s.now()+300*time.Millisecond
		s.note(s.diary, forged{other.name})
		s.keepSeizing()
	}
}

func (p *puppet) hasTeleported() bool { return p.pose.Position.X > teleportM/2 }

func (s *seat) isEnemyPlayers(id client.PartyID) bool {
	for _, party := range s.battle.Parties() {
		if party.ID == id {
			return party.Player != 0 && party.Side != s.battle.Side()
		}
	}
	return false
}

// keepSeizing uploads moves, under the cheater's signature, for an agent of somebody else's.
func (s *seat) keepSeizing() {
	p := s.seized
	if p == nil {
		return
	}
	// No call of the client's will send those, so the cheater writes them into its connection's stream of movement.
	b := s.battle.Battle
	lock := testkit.Peek(b, "mu").Addr().Interface().(*sync.Mutex)
	lock.Lock()
	defer lock.Unlock()
	table, sender := testkit.Peek(b, "table").Addr().Interface().(*motion.Table), testkit.Peek(b, "sender").Interface().(*motion.Sender)
	if s.forgedIn == sender {
		sender.Drop(s.forgedSlot)
		table.Remove(s.forgedSlot)
	}
	s.forgedIn = nil
	if s.now() > s.seizedUntil || p.ours || s.puppets[p.index] == nil || !s.live {
		s.seized = nil
		return
	}
	pose := p.pose
	pose.Flags = p.flags(s.number)
	state := pose.Quantise()
	s.note(s.diary, forgedTo{p.name, state.Position.Metres()})
	s.forgedIn, s.forgedSlot = sender, table.Add(motion.Sample{State: state, Tick: motion.Tick(testkit.Peek(b, "sampledTick").Uint())})
	sender.Add(s.forgedSlot, p.index)
}
