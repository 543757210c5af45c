package roam

import (
	"context"
	"fmt"

	"github.com/battlesync/battlesync/client"
	"github.com/battlesync/battlesync/netcode/wire"
)

// newMeeting is with a lord whom nobody has met yet.
func (l *lobby) newMeeting() client.Meeting {
	l.lordsMet++
	return client.Meeting{Location: fieldName, Terrain: fieldTerrain, Side: client.Attackers, Lords: []string{fmt.Sprint("lord_", l.lordsMet)}}
}

func (b *bot) open(meeting client.Meeting) (client.EncounterID, error) {
	opened, err := fetch(b.World, func(ctx context.Context) (client.Encounter, error) { return b.client.OpenEncounter(ctx, meeting) })
	return opened.ID, err
}

// meetLord has two of the cast come upon a lord at once. The first opens the encounter, and all others
// join it when their trees show it. Then the opener starts the battle or, with no scene, cancels.
func (l *lobby) meetLord(cast []*bot, s *scene) (lord string, err error) {
	meeting := l.newMeeting()
	var id client.EncounterID
	opener, err := l.race(cast[:2], wire.ReasonLordEngaged, func(b *bot) error {
		opened, err := b.open(meeting)
		id = max(id, opened)
		return err
	})
	if err != nil {
		return "", err
	}
	l.outcome.Encounters++
	reason := wire.ReasonStarted
	if s == nil {
		reason = wire.ReasonCancelled
		l.outcome.EncountersCancelled++
	}
	parted := expectParting(reason, cast...)
	err = together(l.World, cast, func(b *bot) error {
		if b != opener {
			return b.join(id, s)
		}
		if err := l.await("the others to join", func() bool { return b.encounter.ID == id && len(b.encounter.Players) == len(cast) }); err != nil {
			return err
		}
		l.outcome.Joins += len(cast) - 1
		if s == nil {
			return l.ask(b.client.EndEncounter)
		}
		return s.admit(b, meeting.Side, b.client.StartBattle)
	})
	if err != nil {
		return "", err
	}
	return meeting.Lords[0], l.await("the end of an encounter", parted.arrived)
}

func (b *bot) join(id client.EncounterID, s *scene) error {
	if err := b.await("an encounter in the tree", func() bool { return b.tree[leaf("encounters", id)].Encounter != nil }); err != nil {
		return err
	}
	side := client.Attackers
	if b.random.IntN(3) == 0 {
		side = client.Defenders
	}
	join := func(ctx context.Context) (*client.Battle, error) { return b.client.JoinEncounter(ctx, id, side) }
	if s != nil {
		return s.admit(b, side, join)
	}
	_, err := fetch(b.World, join)
	if err == nil {
		b.desync("got a battle out of a cancelled encounter")
	} else if reasonOf(err) == wire.ReasonCancelled {
		return nil
	}
	return err
}

func (l *lobby) avoidLord(cast []*bot) error {
	_, err := l.meetLord(cast, nil)
	return err
}

func (l *lobby) fightLord(cast []*bot) error { return l.fightLordBefore(nil, cast) }

func (l *lobby) fightLordWatched(cast []*bot) error { return l.fightLordBefore(cast[0], cast[1:]) }

func (l *lobby) fightLordBefore(spectator *bot, cast []*bot) error {
	s := newScene(l)
	lord, err := l.meetLord(cast, s)
	if err != nil {
		return err
	}
	return s.fight(lord, spectator)
}
