package client

import (
	"context"

	"github.com/battlesync/battlesync/netcode/wire"
)

// Dialog is another player whom this one has met.
type Dialog struct {
	ID        EncounterID
	With      ID
	Name      string
	Character []byte
	Location  string
	// Options are OptionTrade, which is Offer, and OptionBattle, which is StartBattle.
	Options []string
}

// Terms are what is on the table of a dialog, as this player sees it. The goods are opaque.
type Terms struct {
	Offer                     OfferID
	By                        ID
	Give, Get                 []byte
	YouAccepted, TheyAccepted bool
}

// OpenEncounter says that the player has met NPC lords, so that others can join. Follow it with StartBattle or EndEncounter.
func (c *Client) OpenEncounter(ctx context.Context, meeting Meeting) (Encounter, error) {
	return c.OpenEncounterWith(ctx, meeting, 0)
}

// OpenEncounterWith also declares the lords' armies. The server keeps those, and has their owner field them, by Mustered events.
// The battle's size is the men on the field at once, or 0 for 1,000.
func (c *Client) OpenEncounterWith(ctx context.Context, meeting Meeting, battleSize int, armies ...LordsArmy) (Encounter, error) {
	request := &wire.OpenEncounter{Meeting: meeting, Armies: armies, BattleSize: uint16(min(max(battleSize, 0), wire.MaxAgents))}
	opened, err := askThen(ctx, &c.link, request, func(m *wire.Encounter) { c.encounter, c.isDialog = m.Info.ID, false })
	if err != nil {
		return Encounter{}, c.abandon(request, err)
	}
	return opened.Info, nil
}

// JoinEncounter takes a side in the encounter with the lords met, and waits until its opener starts
// the battle or cancels. Either the ID or the lords may be left out. Ending the context leaves it again.
func (c *Client) JoinEncounter(ctx context.Context, id EncounterID, side Side, lords ...string) (*Battle, error) {
	return c.seekBattle(ctx, &wire.JoinEncounter{Encounter: id, Side: side, Lords: lords})
}

// StartBattle starts the battle of the encounter that the player opened, or attacks the player that it is in a dialog with.
func (c *Client) StartBattle(ctx context.Context) (*Battle, error) {
	return c.seekBattle(ctx, &wire.StartBattle{})
}

// EndEncounter cancels the player's encounter or dialog, or leaves one that it waits in.
func (c *Client) EndEncounter(ctx context.Context) error { return c.do(ctx, &wire.EndEncounter{}) }

// Approach opens a dialog with another player, who gets an Approached event. The location and the terrain pick the scene of a battle.
func (c *Client) Approach(ctx context.Context, player ID, location, terrain string) (Dialog, error) {
	request := &wire.Approach{Player: player, Location: location, Terrain: terrain}
	opened, err := askThen(ctx, &c.link, request, func(m *wire.Dialog) { c.encounter, c.isDialog = m.ID, true })
	if err != nil {
		return Dialog{}, c.abandon(request, err)
	}
	return dialogOf(opened), nil
}

func dialogOf(m *wire.Dialog) Dialog {
	return Dialog{m.ID, m.With, m.Name, m.Character, m.Location, m.Options}
}

// Offer puts terms on the table in place of any that were there. Each side's goods are 8 KB at most.
// Offering is not accepting: both players must call AcceptOffer.
func (c *Client) Offer(ctx context.Context, give, get []byte) (OfferID, error) {
	terms, err := ask[*wire.Terms](ctx, &c.link, &wire.Offer{Give: give, Get: get})
	if err != nil {
		return 0, err
	}
	return terms.Offer, nil
}

// AcceptOffer accepts terms, unless newer ones have replaced them. Hand goods over only on the Traded event.
func (c *Client) AcceptOffer(ctx context.Context, offer OfferID) error {
	return c.do(ctx, &wire.AcceptOffer{Offer: offer})
}

// interruptEncounter keeps an encounter with lords, and the wait for its battle, since those outlast a restart of the server. It fails all other requests.
func (c *Client) interruptEncounter() {
	wait := c.awaited[c.joinRequest]
	mayLast := c.encounter != 0 && !c.isDialog
	if mayLast {
		delete(c.awaited, c.joinRequest)
	} else {
		c.loseEncounter()
	}
	c.failRequests(ErrInterrupted)
	if mayLast && wait != nil {
		c.awaited[c.joinRequest] = wait
	}
}

func (c *Client) loseEncounter() {
	if c.encounter != 0 {
		c.push(EncounterEnded{ID: c.encounter, Reason: wire.ReasonInterrupted})
		c.encounter = 0
	}
}
