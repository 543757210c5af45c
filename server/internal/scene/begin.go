package scene

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/rs/zerolog"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/internal/journal"
	"github.com/battlesync/battlesync/internal/replay"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/battledata"
)

func (s *Scene) setup(mode battle.Mode) (setup battle.Setup, shelf *replay.Shelf, header replay.Header) {
	setup = battle.Setup{Rules: s.settings.Rules, TickRateHz: s.settings.TickRateHz, BudgetKbps: s.settings.Budget(), Grace: s.settings.Grace, LordsOn: s.LordsOn}
	setup.Rules.Mode, setup.Armies, setup.BattleSize = mode, s.Armies, s.BattleSize
	switch {
	case s.Place == nil:
		shelf = s.runner.Storage.Replays
	case s.Place.Combat:
		setup.Venue = battle.FightingPlace
	default:
		setup.Venue = battle.PeacefulPlace
	}
	return setup, shelf, replay.Header{Key: s.Key, Battle: uint32(s.ID), Lobby: s.Lobby, Location: s.Location, Scene: s.Scene, Started: s.Opened}
}

func (s *Scene) logBeginning(how string) {
	s.describe(s.log.Info()).Msg(s.kind() + " " + how)
}

func (s *Scene) describe(entry *zerolog.Event) *zerolog.Event {
	entry = entry.Str("location", s.Location).Str("scene", s.Scene)
	if s.Place != nil {
		entry = entry.Str("place", s.Place.Name)
	}
	return entry
}

func (s *Scene) kind() string {
	if s.Place != nil {
		return "place"
	}
	return "battle"
}

// open begins a scene that has no past.
func (s *Scene) open(mode battle.Mode, medium journal.Medium) {
	s.startClock(newOrigin)
	s.firstTick, s.followed = s.now(), &Plan{Mode: mode}
	setup, shelf, header := s.setup(mode)
	s.battle = replay.Record(shelf, header, setup, s.now())
	s.logBeginning("opened")
	s.startKeeping(medium)
	s.publishReport(time.Time{})
}

// resume goes on from the scene's records. If it fails, it returns what there is of them, or nil.
func (s *Scene) resume() (saved *record, err error) {
	plan, bookings := s.latestPlan()
	medium := s.owner.OpenJournal(plan)
	if medium == nil {
		return nil, journal.ErrMissing
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("its records cannot be used: %v", cause)
		}
		if err != nil {
			s.keeper = &keeper{writer: journal.NewWriter(medium)} // to discard them, once there is a result
		}
	}()
	saved, err = load(medium)
	if errors.Is(err, journal.ErrMissing) && !plan.HasRecords && s.failures == 0 { // so nobody has entered
		s.open(plan.Mode, medium)
		return nil, nil
	}
	if err == nil {
		err = s.restore(saved, plan, bookings)
	}
	if err == nil {
		s.logBeginning("resumed")
		s.startKeeping(medium)
		s.publishReport(time.Time{})
	}
	return saved, err
}

func (s *Scene) restore(saved *record, plan *Plan, bookings bookings) (err error) {
	s.settings = new(*s.settings)
	s.settings.TickRateHz = saved.Origin.TickRateHz // the games hold ticks of that length
	if err := s.settings.Check(); err != nil {
		return err
	}
	s.startClock(0)
	s.origin = saved.Battle.Tick.Add(saved.gapTicks(s.tickStart(s.ticks)) - int(s.ticks))
	s.firstTick, s.followed = saved.Origin.FirstTick, &Plan{Mode: plan.Mode}
	setup, shelf, header := s.setup(plan.Mode)
	s.battle, err = replay.Resume(shelf, header, setup, saved.Battle, s.firstTick, s.now())
	if err != nil {
		return err
	}
	s.data = battledata.Restore(s.settings.HostKeys, saved.Data)
	s.setTerms()
	s.lastSerial, s.awaitsReturnUntil = saved.Seating.LastSerial, time.Now().Add(s.settings.Grace)
	maps.Copy(s.playerIDs, saved.Seating.PlayerIDs)
	return s.restoreSeats(saved.Seating.Seats, plan, bookings)
}

// restoreSeats leaves it to the first tick to follow the plan, which may have changed since the records end.
func (s *Scene) restoreSeats(saved []savedSeat, plan *Plan, bookings bookings) error {
	members := s.battle.Members()
	if len(members) != len(saved) {
		return journal.ErrDamaged
	}
	for _, was := range saved {
		i := slices.IndexFunc(members, func(m *battle.Member) bool { return m != nil && m.Info().ID == was.ID.Client })
		if i < 0 {
			return journal.ErrDamaged
		}
		planned := PlannedSeat{Restarts: was.Restarts}
		planned.ID, planned.Member = was.ID, members[i].Info()
		s.seats = append(s.seats, newSeat(planned, cmp.Or(bookings[was.ID], &booking{}), members[i], s.awaitsReturnUntil))
		members[i] = nil
	}
	for _, planned := range plan.Seats {
		if planned.ID.Serial <= s.lastSerial && s.find(planned.ID) == nil && s.battle.Result() == nil { // the lobby had yet to hear that it was given up
			bookings[planned.ID].vacated.Store(true)
			s.owner.SeatVacated(s, planned.ID)
		}
	}
	return nil
}

// awaitReturn stands for the start of a tick while nobody has come back to a resumed scene. That time counts against nobody.
func (s *Scene) awaitReturn(now time.Time, elapsedTicks int) {
	if s.awaitsReturnUntil.IsZero() {
		return
	}
	s.returnsDueBy = now.Add(s.settings.Timeout)
	s.battle.AllowForPause(elapsedTicks)
	if slices.ContainsFunc(s.seats, func(st *seat) bool { return st.conn != nil }) {
		s.awaitsReturnUntil = time.Time{}
	} else if now.After(s.awaitsReturnUntil) && s.Place == nil {
		s.battle.Abort(wire.NoSide)
	}
}
