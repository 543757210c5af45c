package admission

import (
	"bytes"
	"testing"
	"time"

	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/internal/testkit"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/campaign"
)

// FuzzTicket checks tickets as the lobby does. Only the one that it issued may pass, and only in time.
func FuzzTicket(f *testing.F) {
	key, err := keys.KeyFromSecret(bytes.Repeat([]byte("key!"), 8))
	testkit.Must(f, err)
	issuedAt := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	seat := campaign.SeatID{Battle: wire.BattleID(3), Client: 7}
	genuine := NewTicketSigner(key, "ABC").Issue(seat, issuedAt)
	for _, ticket := range [][]byte{genuine, genuine[:len(genuine)-1], append(bytes.Clone(genuine), 0), genuine[:len(genuine)-32], nil} {
		f.Add(ticket, uint16(30_000), false)
		f.Add(ticket, uint16(30_001), true)
	}
	f.Add(genuine, uint16(30_001), false)
	f.Add(genuine, uint16(0), true)
	f.Fuzz(func(t *testing.T, ticket []byte, ageMs uint16, signedByNode bool) {
		if body := ticket[:max(len(ticket)-32, 0)]; signedByNode { // which has the key of another scene
			ticket = append(bytes.Clone(body), NewTicketSigner(key, "XYZ").sign(body)...)
			if SceneOfTicket(ticket) == "XYZ" {
				return
			}
		}
		age := time.Duration(ageMs) * time.Millisecond
		got, valid := NewTicketSigner(key, SceneOfTicket(ticket)).Verify(ticket, issuedAt.Add(age))
		if valid != (bytes.Equal(ticket, genuine) && age <= TicketLifetime) || valid && got != seat {
			t.Fatalf("%x at %v: %+v, valid %v", ticket, age, got, valid)
		}
	})
}
