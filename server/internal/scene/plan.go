package scene

import (
	"cmp"
	"time"

	"golang.org/x/time/rate"

	"github.com/battlesync/battlesync/battle"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/admission"
	"github.com/battlesync/battlesync/server/internal/campaign"
)

// Opening names a scene for good.
type Opening struct {
	campaign.OpenScene
	Key    string
	Opened time.Time
}

// Plan is all that the lobby wants of a scene, wherever that runs. The scene gets it whole on each
// change, so one that is lost or comes twice does no harm. Nobody changes a plan once it is made.
type Plan struct {
	Opening
	Seats []PlannedSeat
	Mode  battle.Mode
	// Abort names the winner of a battle that is to end. Closed ends a place.
	Abort  *wire.Side
	Closed bool

	// Resumes means that the scene has run before. HasRecords means that it is known to have left some.
	Resumes, HasRecords bool
	// Suspends has it stop, to be resumed on another node. Epoch counts the nodes that it has been given to.
	Suspends bool
	Epoch    int
}

// PlannedSeat is a seat, and what the lobby knows of its player's game.
type PlannedSeat struct {
	campaign.Seat
	LobbyAlive bool
	// Restarts counts the times that the player has come back with a new game.
	Restarts int
}

// Follow gives the scene its latest plan, which it takes up on its next tick. Any goroutine may call it.
func (s *Scene) Follow(plan *Plan) {
	s.mu.Lock()
	defer s.mu.Unlock()
	bookings := make(bookings, len(plan.Seats))
	for _, planned := range plan.Seats {
		bookings[planned.ID] = s.bookings[planned.ID]
		if bookings[planned.ID] == nil {
			bookings[planned.ID] = &booking{connections: rate.NewLimiter(connectionsPerS, connectionBurst)}
		}
	}
	s.plan, s.bookings = plan, bookings
	s.arrivals.Wake()
}

// Abort ends a battle with a result, whatever its plan says. It does nothing to a place.
func (s *Scene) Abort(winner wire.Side) {
	s.abort.CompareAndSwap(nil, &winner)
	s.arrivals.Wake()
}

// Stop ends the scene with a goodbye. A battle gets the result aborted.
func (s *Scene) Stop(goodbye wire.Goodbye) {
	s.stopWith.Store(&goodbye)
	s.arrivals.Wake()
}

// Suspend ends the scene so that it can be resumed. Without records, it is Stop.
func (s *Scene) Suspend() {
	s.suspends.Store(true)
	s.arrivals.Wake()
}

func (s *Scene) latestPlan() (*Plan, bookings) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.plan, s.bookings
}

// takeUpPlan brings the seats and the battle into line with the latest plan.
func (s *Scene) takeUpPlan(now time.Time) {
	plan, bookings := s.latestPlan()
	if plan == s.followed {
		return
	}
	if plan.Closed {
		s.stopping = &Emptied
		return
	}
	for _, st := range s.seats {
		st.leaving = st.leaving || bookings[st.ID] == nil
	}
	for _, planned := range plan.Seats {
		s.takeUpSeat(planned, bookings[planned.ID], now)
	}
	if plan.Mode != s.followed.Mode {
		s.battle.SetMode(plan.Mode)
	}
	if plan.Abort != nil {
		s.abort.CompareAndSwap(nil, plan.Abort)
	}
	s.followed = plan
}

func (s *Scene) takeUpSeat(planned PlannedSeat, booked *booking, now time.Time) {
	st := s.find(planned.ID)
	switch {
	case booked.vacated.Load():
	case st == nil:
		s.seats = append(s.seats, newSeat(planned, booked, s.battle.Seat(planned.Member), now.Add(admission.TicketLifetime)))
		s.lastSerial = max(s.lastSerial, planned.ID.Serial)
	case planned.Restarts > st.Restarts:
		st.PlannedSeat = planned
		s.disconnect(st, Replaced, now)
		s.battle.SendAway(st.member)
	default:
		st.PlannedSeat = planned
	}
}

// takeUpEnding acts on Abort and Stop.
func (s *Scene) takeUpEnding() {
	winner := s.abort.Load()
	if goodbye := s.stopWith.Load(); goodbye != nil {
		s.stopping, winner = goodbye, cmp.Or(winner, new(wire.NoSide))
	}
	if winner != nil && s.Place == nil && s.battle.Result() == nil {
		s.battle.Abort(*winner)
	}
}
