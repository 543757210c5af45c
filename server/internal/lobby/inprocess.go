package lobby

import (
	"fmt"
	"time"

	"github.com/battlesync/battlesync/internal/journal"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/admission"
	"github.com/battlesync/battlesync/server/internal/campaign"
	"github.com/battlesync/battlesync/server/internal/dashboard"
	"github.com/battlesync/battlesync/server/internal/scene"
	"github.com/battlesync/battlesync/server/internal/status"
)

// inProcess is the Scheduler of a server that is no cluster's, and the owner of its scenes.
type inProcess struct{ *Lobby }

func (p inProcess) WhyFull() string {
	if p.Runner.Memory.Tight.Load() {
		return admission.ShortOfMemory.Detail
	}
	if limit := p.Runner.MaxScenes; limit > 0 && len(p.listings) >= limit {
		return fmt.Sprintf("the server has %d battles and places, which is its limit; try again when one has ended", limit)
	}
	return ""
}

func (p inProcess) Open(listed *Listing) Site { return &localSite{lobby: p, key: listed.Key} }
func (inProcess) Retry()                      {}
func (inProcess) AddStatus(*status.Status)    {}

func (p inProcess) KeepResult(s *scene.Scene, result *wire.Result, playerIDs map[wire.ClientID]wire.PlayerID) <-chan error {
	return p.Runner.Storage.Writer.Save(s.StoredResult(time.Now(), result, playerIDs))
}

func (p inProcess) OpenJournal(plan *scene.Plan) journal.Medium {
	if open := p.Runner.Storage.OpenJournal; open != nil {
		return open(plan.Key)
	}
	return nil
}

// notice is a scene's news, as a function for the lobby's goroutine to run.
type notice func()

func (p inProcess) SeatVacated(_ *scene.Scene, seat campaign.SeatID) {
	p.notices.Post(func() { p.Campaign.Vacate(time.Now(), seat) })
}

func (p inProcess) SceneEnded(s *scene.Scene, result *wire.Result) {
	p.notices.Post(func() { p.EndScene(s.ID, result) })
}

// SceneSuspended leaves the scene's record as it is.
func (p inProcess) SceneSuspended(s *scene.Scene) {
	p.notices.Post(func() { delete(p.listings, s.ID) })
}

func (l *Lobby) readNotices() {
	for _, apply := range l.notices.Take() {
		l.guard(apply)
		l.carryOut()
	}
}

type localSite struct {
	*scene.Scene // nil until the first plan
	lobby        inProcess
	key          string
}

func (s *localSite) Follow(plan *scene.Plan) {
	if s.Scene == nil {
		s.Scene = s.lobby.Runner.Start(plan, s.lobby.SettingsFor(s.key), s.lobby)
	} else {
		s.Scene.Follow(plan)
	}
}

func (s *localSite) Invite(invite campaign.Invite) { s.lobby.SendTicket(invite, s.key, "") }

func (*localSite) Greet(wire.ClientID)          {}
func (*localSite) Watch() dashboard.FrameSource { return nil }

// Local returns the scene if it runs in this process, and otherwise nil.
func (l *Listing) Local() *scene.Scene {
	if site, isLocal := l.Site.(*localSite); isLocal {
		return site.Scene
	}
	return nil
}
