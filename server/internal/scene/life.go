package scene

import (
	"errors"
	"runtime/debug"
	"time"

	"github.com/battlesync/battlesync/internal/journal"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
)

// A scene that panics is resumed from its records, unless it has done so lately or often.
const failureMemory, maxFailures = 30 * time.Second, 3

var (
	overGoodbye    = wire.Goodbye{Reason: wire.ReasonBattleOver, Detail: "the battle is over"}
	failedGoodbye  = wire.Goodbye{Reason: wire.ReasonBattleFailed, Detail: "the scene failed on the server; its log has the cause"}
	resumesGoodbye = wire.Goodbye{Reason: wire.ReasonInterrupted, Detail: "the server is restarting or moving the scene, which goes on"}

	errFailedAgain = errors.New("it has failed again")
)

// ending is how a scene ends here.
type ending struct {
	// result has been stored, or is marked as unsaved. A place has none.
	result  *wire.Result
	goodbye wire.Goodbye
	// isSuspended means that it goes on later, or elsewhere.
	isSuspended bool
}

var suspension = ending{goodbye: resumesGoodbye, isSuspended: true}

func (s *Scene) run(resumes bool) {
	end := s.live(resumes)
	switch {
	case end.isSuspended:
		s.Map.Suspend()
	case s.battle == nil:
		s.Map.Close(nil, 0, end.goodbye.Reason)
	default:
		s.Map.Close(s.battle.Battle, s.ageS(), end.goodbye.Reason)
	}
	s.closeBattle()
	s.setTicking(false)
	s.arrivals.Close()
	lateGoodbye := wire.Goodbye{Reason: wire.ReasonBadTicket, Detail: overGoodbye.Detail}
	if end.isSuspended {
		s.releaseHeld()
		s.stopKeeping(false)
		s.owner.SceneSuspended(s)
		lateGoodbye = end.goodbye
	} else {
		s.owner.SceneEnded(s, end.result)
	}
	for _, late := range s.arrivals.Take() {
		s.dismiss(late.conn, lateGoodbye)
	}
	s.dismissAll(end.result, end.goodbye)
	s.flushClosing()
	s.stopKeeping(end.result == nil || !end.result.Unsaved)
	for ; len(s.closing) > 0; s.flushClosing() {
		s.awaitTick()
	}
}

// closeBattle also frees it, since the goodbyes may take seconds.
func (s *Scene) closeBattle() {
	if s.battle != nil {
		s.battle.Close()
		s.battle = nil
	}
}

// dismissAll takes nil for no result.
func (s *Scene) dismissAll(result *wire.Result, goodbye wire.Goodbye) {
	for _, st := range s.seats {
		if st.conn == nil {
			continue
		}
		if result != nil {
			st.conn.SetBurst(true) // it lists every agent
			st.sendHeld(nil)
			s.Send(st.conn, netcode.Events, result)
		}
		s.dismiss(st.conn, goodbye)
	}
	s.seats = nil
}

func (s *Scene) live(resumes bool) ending {
	for ; ; resumes = true {
		if resumes {
			if saved, err := s.resume(); errors.Is(err, journal.ErrFenced) {
				return suspension
			} else if err != nil {
				return s.giveUp(saved, err)
			}
		}
		end, failed := s.fight()
		if !failed {
			return end
		}
		again := s.failures == maxFailures || s.failures > 0 && time.Since(s.failedAt) < failureMemory
		s.failures, s.failedAt = s.failures+1, time.Now()
		if again || s.keeper == nil {
			return s.giveUp(s.lastRecord(), errFailedAgain)
		}
		s.dismissAll(nil, resumesGoodbye)
		s.flushClosing()
		s.closeBattle()
		s.stopKeeping(false)
	}
}

// lastRecord returns the state of a scene that has failed, or nil. That of the journal is from before the tick that did.
func (s *Scene) lastRecord() (last *record) {
	defer func() { _ = recover() }() // then there is none
	if s.keeper == nil {
		return &record{Origin: &origin{s.Opening, s.settings.TickRateHz, s.firstTick}, Seating: new(s.seating()), Battle: s.battle.Save()}
	}
	s.stopKeeping(false)
	plan, _ := s.latestPlan()
	medium := s.owner.OpenJournal(plan)
	last, _ = load(medium) // as far as it goes
	s.keeper = &keeper{writer: journal.NewWriter(medium)}
	return last
}

// giveUp ends a scene that cannot go on. A battle gets its result from what is known, which may be nil.
func (s *Scene) giveUp(saved *record, why error) ending {
	s.describe(s.log.Error()).Err(why).Msg("the " + s.kind() + " cannot be resumed, and is aborted")
	s.closeBattle()
	if s.Place != nil {
		return ending{goodbye: failedGoodbye}
	}
	remains := saved.remains()
	if remains == nil {
		plan, _ := s.latestPlan()
		remains = plan.Unrecorded()
	}
	for _, st := range s.seats {
		st.held = nil
	}
	s.Stats.CountResult()
	result := new(*remains.Result)
	result.Unsaved = <-s.owner.KeepResult(s, remains.Result, remains.PlayerIDs) != nil
	return ending{result: result, goodbye: overGoodbye}
}

// fight runs the ticks. A panic fails this scene and nothing else.
func (s *Scene) fight() (end ending, failed bool) {
	defer func() {
		if cause := recover(); cause != nil {
			s.log.Error().Any("panic", cause).Bytes("stack", debug.Stack()).Msg("battle failed")
			failed = true
		}
	}()
	for s.battle.Result() == nil && !s.isFenced {
		if s.isSuspending() && s.suspendOrStop() {
			return suspension, false
		}
		if s.stopping != nil {
			return ending{goodbye: *s.stopping}, false
		}
		if s.battle.Alone() && len(s.closing) == 0 && s.keeper.heldBehind() == 0 {
			s.doze()
		}
		s.tick()
	}
	for last := s.keeper.heldBehind(); !s.keeper.releases(last) && !s.isFenced; {
		s.tick()
	}
	if s.isFenced {
		return suspension, false
	}
	return s.conclude(), false
}

func (s *Scene) isSuspending() bool {
	return s.stopWith.Load() == nil && (s.suspends.Load() || s.followed.Suspends)
}

// suspendOrStop ends a scene that could not be resumed, while its players can still be told.
func (s *Scene) suspendOrStop() (suspended bool) {
	suspended = s.suspend()
	if !suspended {
		s.Stop(Shutdown)
	}
	return suspended
}

func (s *Scene) conclude() ending {
	result := s.Signed(s.battle.Result(), s.playerIDs)
	s.log.Info().Stringer("winner", result.Winner).Str("reason", string(result.Reason)).Msg("battle ended")
	s.Stats.CountResult()
	saved := s.owner.KeepResult(s, result, s.playerIDs)
	for len(saved) == 0 { // the ticks keep the links alive
		s.tick()
	}
	end := ending{result: new(*result), goodbye: overGoodbye}
	end.result.Unsaved = <-saved != nil
	if s.stopping != nil {
		end.goodbye = *s.stopping
	}
	return end
}
