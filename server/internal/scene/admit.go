package scene

import (
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/admission"
	"github.com/battlesync/battlesync/server/internal/campaign"
)

// booking is a seat of the plan, as other goroutines see it.
type booking struct {
	connections *rate.Limiter
	// vacated is set once the scene has given the seat up. The plan has it until the lobby has heard.
	vacated atomic.Bool
}

type bookings map[campaign.SeatID]*booking

// arrival is a connection with a good ticket.
type arrival struct {
	seat  campaign.SeatID
	conn  *netcode.Conn
	hello *wire.Hello
}

// Admit takes a connection if its hello has a ticket to a seat of the plan. The caller may then no longer touch it.
func (s *Scene) Admit(conn *netcode.Conn, hello *wire.Hello) bool {
	id, valid := admission.TicketSigner{SceneKey: s.Key, Secret: s.ticketKey}.Verify(hello.Ticket, time.Now())
	s.mu.Lock()
	defer s.mu.Unlock()
	if booked := s.bookings[id]; !valid || booked == nil || !booked.connections.Allow() {
		return false
	}
	conn.Notify(nil)
	return s.arrivals.Post(arrival{id, conn, hello})
}

// Seats returns those of the latest plan that are taken, and those that the scene has given up.
func (s *Scene) Seats() (taken []PlannedSeat, vacated []campaign.SeatID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, planned := range s.plan.Seats {
		if s.bookings[planned.ID].vacated.Load() {
			vacated = append(vacated, planned.ID)
		} else {
			taken = append(taken, planned)
		}
	}
	return taken, vacated
}
