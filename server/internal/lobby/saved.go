package lobby

import (
	"slices"
	"time"

	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/campaign"
	"github.com/battlesync/battlesync/server/internal/scene"
)

// SavedScene is enough for a restarted lobby to take up a scene that has run on. Its JSON is stored, so fields are only ever added.
type SavedScene struct {
	campaign.SavedScene
	Key      string
	Opened   time.Time
	Abort    *wire.Side
	Sessions map[wire.ClientID]savedSession
}

type savedSession struct {
	TokenHash []byte
	Restarts  int
}

// Save returns false for a scene that has ended.
func (l *Lobby) Save(listed *Listing) (saved SavedScene, running bool) {
	saved = SavedScene{Key: listed.Key, Opened: listed.Opened, Abort: listed.abort, Sessions: map[wire.ClientID]savedSession{}}
	saved.SavedScene, running = l.Campaign.Save(listed.ID)
	for _, seat := range saved.Seats {
		p := l.sessions[seat.ID.Client]
		saved.Sessions[p.id] = savedSession{p.tokenHash[:], p.restarts}
	}
	return saved, running
}

// Restore comes before Run. Those who had seats are then away, and resume with their old tokens.
func (l *Lobby) Restore(saved *SavedScene) *Listing {
	saved.Seats = slices.DeleteFunc(saved.Seats, func(seat campaign.SavedSeat) bool {
		return l.sessions[seat.ID.Client] != nil || l.byPlayerID[seat.Player] != nil // it was moving between two scenes
	})
	l.Campaign.Restore(time.Now(), saved.SavedScene)
	for _, seat := range saved.Seats {
		kept := saved.Sessions[seat.ID.Client]
		p := &session{id: seat.ID.Client, playerID: seat.Player, restarts: kept.Restarts}
		copy(p.tokenHash[:], kept.TokenHash)
		l.enrol(p)
		l.away[p] = true
	}
	listed := l.list(scene.Opening{OpenScene: saved.OpenScene, Key: saved.Key, Opened: saved.Opened})
	listed.abort = saved.Abort
	return listed
}
