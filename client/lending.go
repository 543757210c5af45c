package client

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/battlesync/battlesync/netcode/wire"
)

// Lend has an ally simulate agents of this player's party, or of an NPC party that it owns. They keep their indices and their party, and a rider keeps his horse.
// For the player's own troops it waits up to 30 s for the ally's consent. They come back while the ally is away or stalled, and when it leaves.
func (b *Battle) Lend(ctx context.Context, to ID, agents ...Index) error {
	if to == 0 || len(agents) == 0 {
		return errors.New("name a player, and the agents")
	}
	return b.lend(ctx, &wire.Lend{To: to, Agents: agents})
}

// LendParty is Lend for all of a party and its later waves. With 0 that is the player's own, but for the first man of its roster and his horse.
func (b *Battle) LendParty(ctx context.Context, to ID, party PartyID) error {
	if to == 0 {
		return errors.New("name a player")
	}
	return b.lend(ctx, &wire.Lend{To: to, Party: party})
}

// Spread has an NPC party that this client owns simulated evenly by the games of its side's players or, if it has none, of all.
// That holds for its later waves, and for players who come and go.
func (b *Battle) Spread(ctx context.Context, party PartyID) error {
	return b.lend(ctx, &wire.Lend{Party: party, Evenly: true})
}

// TakeBack ends the loan of agents at once. Their lender may call it, and so may the player who has them.
func (b *Battle) TakeBack(ctx context.Context, agents ...Index) error {
	if len(agents) == 0 {
		return nil
	}
	return b.lend(ctx, &wire.Lend{Agents: agents})
}

// TakeBackParty is TakeBack for all of a party. With 0 that is the player's own.
func (b *Battle) TakeBackParty(ctx context.Context, party PartyID) error {
	return b.lend(ctx, &wire.Lend{Party: party})
}

func (b *Battle) lend(ctx context.Context, request *wire.Lend) error {
	b.mu.Lock()
	err := b.checkPlaying()
	if err == nil && !b.live && !b.ended {
		err = ErrInterrupted
	}
	b.mu.Unlock()
	if err != nil {
		return err
	}
	return b.do(ctx, request)
}

// AcceptTroops answers TroopsOffered. An Acquired event follows for each, unless the offer has ended meanwhile.
func (b *Battle) AcceptTroops(offer TroopOffer) error { return b.consent(offer, true) }

// DeclineTroops answers TroopsOffered.
func (b *Battle) DeclineTroops(offer TroopOffer) error { return b.consent(offer, false) }

func (b *Battle) consent(offer TroopOffer, accept bool) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if _, isOpen := b.troopOffers[offer]; !isOpen {
		return nil
	}
	return b.tell(&wire.Consent{Serial: uint32(offer), Accept: accept})
}

// CannotSpawn says that the game was unable to create agents, as of a troop that it lacks. The server withdraws
// enemies within its limits, and gives lent agents back. An Unspawned event tells this player and their owner.
func (b *Battle) CannotSpawn(agents ...Index) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.checkPlaying(); err != nil {
		return err
	}
	return b.tell(&wire.CannotSpawn{Agents: agents})
}

// Message says what has happened, in words for a player.
func (u Unspawned) Message() string {
	return fmt.Sprintf("the game of %s lacks the troop %s, so it cannot show %d agents; %d were withdrawn", u.Name, u.Troop, u.Count, u.Withdrawn)
}

func (b *Battle) onProposed(m *wire.Proposed) {
	offer := TroopOffer(m.Serial)
	if !m.Ended {
		b.troopOffers[offer] = m.From
		b.queue.push(TroopsOffered{offer, m.From, m.Agents})
		return
	}
	delete(b.troopOffers, offer)
	// One that the game has not seen yet just vanishes, which bounds them by the players.
	if !b.queue.retract(func(e Event) bool { offered, ok := e.(TroopsOffered); return ok && offered.Offer == offer }) {
		b.queue.push(TroopOfferEnded{offer, m.From})
	}
}

func (b *Battle) voidTroopOffers() {
	for _, offer := range slices.Sorted(maps.Keys(b.troopOffers)) {
		b.onProposed(&wire.Proposed{Serial: uint32(offer), From: b.troopOffers[offer], Ended: true})
	}
}

func (b *Battle) onLent(m *wire.Lent) {
	for _, index := range m.Agents {
		if a := b.announcedAgent(index); a != nil {
			b.changeLoan(a, m.Loan)
		}
	}
}

// changeLoan lets a spell go on if the agent stays this client's.
func (b *Battle) changeLoan(a *agent, loan wire.Loan) {
	if a.loan != loan && a.mover != nil {
		a.loan = loan
		_, a.mover.tenure = b.holderOf(a)
	}
	a.loan = loan
	b.settleOwner(a)
}

// holderOf returns who is to simulate an agent, and a number that differs once another has.
func (b *Battle) holderOf(a *agent) (owner ID, tenure uint32) {
	if a.loan.Keeper != 0 {
		return a.loan.Keeper, a.loan.Serial
	}
	party := b.parties[a.Party]
	return party.Owner, party.Tenure
}

// onMuster leaves out a call that a wave is answering, which is sent again after a break.
func (b *Battle) onMuster(m *wire.Muster) {
	for _, wave := range b.waves {
		if !wave.answered && wave.message.Muster == m.Serial {
			return
		}
	}
	b.queue.retract(func(e Event) bool { earlier, ok := e.(Mustered); return ok && earlier.Party == m.Party })
	b.queue.push(Mustered{m.Party, Muster(m.Serial), m.Troops})
}
