package scene

import (
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/battlesync/battlesync/internal/journal"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/admission"
	"github.com/battlesync/battlesync/server/internal/battledata"
	"github.com/battlesync/battlesync/server/internal/campaign"
	"github.com/battlesync/battlesync/server/internal/loop"
	"github.com/battlesync/battlesync/server/internal/stats"
	"github.com/battlesync/battlesync/server/internal/storage"
)

// Goodbyes that a scene and its owner both know.
var (
	Shutdown = wire.Goodbye{Reason: wire.ReasonShutdown, Detail: "the server is stopping"}
	Replaced = wire.Goodbye{Reason: wire.ReasonReplaced, Detail: "the player has connected again from elsewhere"}
	Emptied  = wire.Goodbye{Reason: wire.ReasonEmptied, Detail: "the last visitor has left"}
)

// Owner is whoever has started a scene: the lobby, or a battle node. The scene's goroutine calls it.
type Owner interface {
	// KeepResult starts storing a result. The channel gets nil once it is safe, or else an error within about 10 s.
	KeepResult(*Scene, *wire.Result, map[wire.ClientID]wire.PlayerID) <-chan error
	// OpenJournal returns where a scene's records are kept, or nil if they are not. It does not wait.
	OpenJournal(*Plan) journal.Medium
	SeatVacated(*Scene, campaign.SeatID)
	// SceneSuspended is the end of one that can be resumed, or has been elsewhere.
	SceneSuspended(*Scene)
	// SceneEnded has nil for a scene with no result.
	SceneEnded(*Scene, *wire.Result)
}

// Runner runs the scenes of this process.
type Runner struct {
	Stats   *stats.Recorder
	Storage *storage.Storage
	Memory  *admission.MemoryGuard
	// MaxScenes is 0 for no limit.
	MaxScenes int
	// Started is when the server did. All scenes tick in step with it, so that the process wakes once for them all.
	Started time.Time

	running sync.WaitGroup
}

// Start runs a scene on a goroutine of its own.
func (r *Runner) Start(plan *Plan, settings *Settings, owner Owner) *Scene {
	s := &Scene{
		Opening: plan.Opening, arrivals: loop.NewMailbox[arrival](), runner: r, owner: owner, settings: settings, ticketKey: settings.TicketKey,
		endpoint: r.Stats.Endpoint, log: r.Stats.Log.With().Uint32("battle", uint32(plan.ID)).Logger(), Messenger: loop.Messenger{Stats: r.Stats},
		playerIDs: map[wire.ClientID]wire.PlayerID{}, data: battledata.New(settings.HostKeys), dataWrites: rate.NewLimiter(dataBytesPerS, dataBurstBytes),
	}
	s.Follow(plan)
	if plan.Resumes {
		s.startClock(newOrigin)
		s.report.Store(&Report{Strength: Strength{Phase: wire.Loading.String()}})
	} else {
		s.open(plan.Mode, owner.OpenJournal(plan))
	}
	r.running.Go(func() { s.run(plan.Resumes) })
	return s
}

// Wait returns once no scene runs.
func (r *Runner) Wait() { r.running.Wait() }
