package scene

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/internal/journal"
	"github.com/battlesync/battlesync/netcode/wire"
)

// Nobody hears of what cannot be taken back until the journal has it. Movement goes on meanwhile, and so do the ticks.

const (
	// writeWait is how long a tick waits for its record, which spares its events the wait for the next tick.
	writeWait = 2 * time.Millisecond
	// Events are held back for so long at the most. They then go out unrecorded, until the journal has kept up for recoveryTime.
	writePatience, syncPatience, recoveryTime = 100 * time.Millisecond, 400 * time.Millisecond, 5 * time.Second
	// longestUnsynced is what a power cut may cost before that is warned of.
	longestUnsynced = 2 * time.Second
	// suspendPatience is how long a scene that is to be resumed waits for its last checkpoint.
	suspendPatience = 5 * time.Second
)

var errSlow = errors.New("the records are written too slowly")

// keeper is a scene's journal, and what waits for it.
type keeper struct {
	writer  *journal.Writer
	seating seating
	// data has the changes of the battle data that are still to be recorded.
	data []wire.DataChange

	// holds are oldest first. The events of each tick follow the hold that is newest then.
	holds []hold
	// unsynced is a record that is watched until it is synced, or has position 0.
	unsynced hold
	// waitsFrom is when events are held back again, after the journal has failed or lagged.
	waitsFrom time.Time
	// begun is set once a checkpoint has been synced.
	begun bool
	// trouble is why the scene would not outlast a crash just now, or nil.
	trouble error
}

type hold struct {
	position journal.Position
	needs    battle.Durability
	since    time.Time
}

func (h hold) isMet(p journal.Progress) bool {
	return p.Synced >= h.position || h.needs == battle.Written && p.Written >= h.position
}

func (h hold) isOverdue(now time.Time) bool {
	return now.Sub(h.since) > syncPatience || h.needs == battle.Written && now.Sub(h.since) > writePatience
}

// heldBehind returns the record that new events must wait for, or 0. The keeper may be nil.
func (k *keeper) heldBehind() journal.Position {
	if k == nil || len(k.holds) == 0 {
		return 0
	}
	return k.holds[len(k.holds)-1].position
}

// releases reports whether events that were held behind a record may go.
func (k *keeper) releases(position journal.Position) bool {
	return k == nil || len(k.holds) == 0 || position < k.holds[0].position
}

// startKeeping takes nil for a server that keeps no records.
func (s *Scene) startKeeping(medium journal.Medium) {
	if medium != nil {
		s.keeper = &keeper{writer: journal.NewWriter(medium)}
		s.keeper.holds = []hold{{s.checkpoint(), battle.Synced, time.Now()}}
	}
}

func (s *Scene) stopKeeping(discard bool) {
	if s.keeper != nil {
		s.keeper.writer.Close(discard)
		s.keeper = nil
	}
}

func (s *Scene) checkpoint() journal.Position {
	k := s.keeper
	k.seating, k.data = s.seating(), nil
	return k.writer.Append(&record{
		AtMs: s.tickStart(s.ticks).UnixMilli(), Origin: &origin{s.Opening, s.settings.TickRateHz, s.firstTick},
		Seating: new(k.seating), Data: s.data.Snapshot(), Battle: s.battle.Save(),
	}, true, true)
}

func (s *Scene) seating() seating {
	current := seating{LastSerial: s.lastSerial, PlayerIDs: maps.Clone(s.playerIDs)}
	for _, st := range s.seats {
		current.Seats = append(current.Seats, savedSeat{st.ID, st.Restarts})
	}
	return current
}

func (s *Scene) hasSeating(saved *seating) bool {
	return len(saved.PlayerIDs) == len(s.playerIDs) &&
		slices.EqualFunc(s.seats, saved.Seats, func(st *seat, was savedSeat) bool { return was == savedSeat{st.ID, st.Restarts} })
}

// keep records a tick, and settles which events may go out.
func (s *Scene) keep(now time.Time) {
	k := s.keeper
	if k == nil {
		return
	}
	latest := s.recordTick(now)
	progress := k.writer.Progress()
	k.dropMet(progress)
	if latest.needs > battle.Eventual && now.After(k.waitsFrom) {
		k.holds = append(k.holds, latest)
		if len(k.holds) == 1 && latest.needs == battle.Written {
			progress = k.writer.Await(latest.isMet, writeWait)
		}
	}
	if errors.Is(progress.Err, journal.ErrFenced) {
		s.isFenced = true
		return
	}
	s.noteTrouble(k.follow(progress, latest, now))
}

// recordTick returns the zero value if nothing has changed.
func (s *Scene) recordTick(now time.Time) hold {
	k := s.keeper
	changes, needs := s.battle.TakeChanges()
	r := &record{AtMs: s.tickStart(s.ticks).UnixMilli(), Data: k.data, Battle: changes}
	if !s.hasSeating(&k.seating) {
		k.seating = s.seating()
		r.Seating = new(k.seating)
	}
	if r.Seating != nil || len(r.Data) > 0 {
		needs, k.data = max(needs, battle.Written), nil
		if changes == nil {
			r.Battle = &battle.Saved{Tick: s.now()}
		}
	}
	switch {
	case k.writer.Progress().WantsCheckpoint:
		return hold{s.checkpoint(), needs, now}
	case r.Battle == nil:
		return hold{}
	}
	return hold{k.writer.Append(r, false, needs == battle.Synced), needs, now}
}

func (k *keeper) dropMet(progress journal.Progress) {
	for len(k.holds) > 0 && k.holds[0].isMet(progress) {
		k.holds = k.holds[1:]
	}
}

// follow drops the holds that are met, and all of them once one is overdue. It returns what is wrong, if anything.
func (k *keeper) follow(progress journal.Progress, latest hold, now time.Time) error {
	k.begun = k.begun || progress.Synced > 0
	k.dropMet(progress)
	if progress.Synced >= k.unsynced.position || progress.Err != nil {
		k.unsynced = latest
	}
	trouble := progress.Err
	lags := k.unsynced.position > progress.Written && now.Sub(k.unsynced.since) > writePatience
	if trouble == nil && (lags || len(k.holds) > 0 && k.holds[0].isOverdue(now)) {
		trouble = errSlow
	}
	switch {
	case trouble != nil:
		k.holds, k.waitsFrom = nil, now.Add(recoveryTime)
	case now.Before(k.waitsFrom):
		return k.trouble
	case k.unsynced.position > 0 && now.Sub(k.unsynced.since) > longestUnsynced:
		return errSlow
	}
	return trouble
}

func (s *Scene) noteTrouble(trouble error) {
	switch before := s.keeper.trouble; {
	case trouble != nil && before == nil:
		s.Stats.Warn("scene_not_durable").Uint32("battle", uint32(s.ID)).Err(trouble).Msg("the battle goes on, but a crash would now set it back or end it")
	case trouble == nil && before != nil:
		s.log.Info().Msg("the battle would outlast a crash again")
	}
	s.keeper.trouble = trouble
}

// HasRecordedResult is for KeepResult to ask. Any node that resumed the scene would then give the same.
func (s *Scene) HasRecordedResult() bool {
	return s.battle != nil && s.keeper != nil && s.keeper.trouble == nil
}

// suspend reports whether the scene's last state is safe, so that it can be resumed.
func (s *Scene) suspend() bool {
	if s.keeper == nil {
		return false
	}
	last := hold{position: s.checkpoint(), needs: battle.Synced}
	progress := s.keeper.writer.Await(last.isMet, suspendPatience)
	s.isFenced = errors.Is(progress.Err, journal.ErrFenced)
	if last.isMet(progress) {
		s.keeper.holds = nil
	}
	return last.isMet(progress) || s.isFenced
}
