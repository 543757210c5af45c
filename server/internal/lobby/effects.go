package lobby

import (
	"crypto/rand"
	"errors"
	"time"

	"github.com/battlesync/battlesync/internal/store"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/campaign"
	"github.com/battlesync/battlesync/server/internal/scene"
)

var errNotForLobby = errors.New("not a request to the lobby")

// settlement is the outcome of a campaign's commit.
type settlement struct {
	id  campaign.CommitID
	err error
}

func (l *Lobby) handle(p *session, message wire.Message) {
	if message == nil || l.stopping && !l.isConfirmation(p, message) {
		return
	}
	if open, opensMap := message.(*wire.OpenMap); opensMap {
		l.rankMap(p.guest) // which closes that of another lobby
		l.openMap(p.guest, open.Request)
		return
	}
	finished := l.guard(func() {
		expected := l.Campaign.Handle(time.Now(), p.id, message)
		if !expected {
			l.Stats.CountDrop("unexpected_message", p.id, errNotForLobby)
		}
	})
	l.carryOut()
	if request := wire.RequestOf(message); !finished && request != 0 {
		l.tell(p.id, &wire.Reply{Request: request, Reason: wire.ReasonServerError, Detail: serverErrorDetail})
	}
}

// carryOut follows each call into the campaign. A new plan may lead to more effects, so it goes on until nothing is left.
func (l *Lobby) carryOut() {
	for effects := l.Campaign.TakeEffects(); len(effects)+len(l.replanned) > 0; effects = l.Campaign.TakeEffects() {
		l.saveNumbers()
		for _, effect := range effects {
			l.guard(func() { l.carryOutOne(effect) })
		}
		l.sendPlans()
	}
	l.save()
}

func (l *Lobby) carryOutOne(effect campaign.Effect) {
	switch e := effect.(type) {
	case campaign.Tell:
		l.tell(e.To, e.Message)
	case campaign.Invite:
		l.listings[e.Seat.Battle].Site.Invite(e)
		l.replan(e.Seat.Battle)
	case campaign.Wake:
		l.rouse(e.Player)
	case campaign.Record:
		l.Runner.Storage.Writer.Keep(store.Record(e))
	case campaign.Commit:
		l.commit(e)
	case campaign.Recall:
		l.recall(e)
	case campaign.OpenScene:
		l.open(l.newListing(scene.Opening{OpenScene: e, Key: rand.Text(), Opened: time.Now().UTC()}))
	case campaign.SeatsChanged:
		l.replan(e.ID)
	case campaign.CloseScene:
		l.replan(e.ID)
	}
}

func (l *Lobby) commit(c campaign.Commit) {
	var records []store.Record
	for _, record := range c.Records {
		records = append(records, store.Record(record))
	}
	l.Runner.Storage.Writer.Commit(records, func(err error) { l.settlements.Post(settlement{c.ID, err}) })
}

func (l *Lobby) readSettlements() {
	for _, s := range l.settlements.Take() {
		var failure *campaign.Failure
		if s.err != nil {
			failure = &campaign.Failure{Cause: store.Cause(s.err), InDoubt: errors.Is(s.err, store.ErrInDoubt)}
		}
		l.guard(func() { l.Campaign.Settle(time.Now(), s.id, failure) })
		l.carryOut()
	}
}
