package scene

import (
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/internal/replay"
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
	SeatVacated(*Scene, campaign.SeatID)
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
	age := time.Since(r.Started)
	ticks := int64((age % time.Second).Seconds() * float64(settings.TickRateHz))
	s := &Scene{
		Opening: plan.Opening, arrivals: loop.NewMailbox[arrival](), owner: owner, settings: settings, followed: &Plan{Mode: plan.Mode},
		endpoint: r.Stats.Endpoint, log: r.Stats.Log.With().Uint32("battle", uint32(plan.ID)).Logger(), Messenger: loop.Messenger{Stats: r.Stats},
		started: r.Started.Add(age.Truncate(time.Second)), ticks: ticks, openedTicks: ticks, playerIDs: map[wire.ClientID]wire.PlayerID{},
		data: battledata.New(settings.HostKeys), dataWrites: rate.NewLimiter(dataBytesPerS, dataBurstBytes),
	}
	s.open(plan.Mode, r.Storage.Replays)
	s.Follow(plan)
	r.running.Go(s.run)
	return s
}

// Wait returns once no scene runs.
func (r *Runner) Wait() { r.running.Wait() }

func (s *Scene) open(mode battle.Mode, replays *replay.Shelf) {
	setup := battle.Setup{Rules: s.settings.Rules, TickRateHz: s.settings.TickRateHz, BudgetKbps: s.settings.Budget(), Grace: s.settings.Grace, LordsOn: s.LordsOn}
	setup.Rules.Mode = mode
	entry := s.log.Info().Str("location", s.Location).Str("scene", s.Scene)
	if s.Place == nil {
		entry.Msg("battle opened")
	} else {
		replays, setup.Venue = nil, battle.PeacefulPlace
		if s.Place.Combat {
			setup.Venue = battle.FightingPlace
		}
		entry.Str("place", s.Place.Name).Msg("place opened")
	}
	header := replay.Header{Key: s.Key, Battle: uint32(s.ID), Lobby: s.Lobby, Location: s.Location, Scene: s.Scene, Started: s.Opened}
	s.battle = replay.Record(replays, header, setup, s.now())
	s.publishReport(time.Time{})
}
