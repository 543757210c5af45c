package admission

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"time"

	"github.com/battlesync/battlesync/internal/keys"
	"github.com/battlesync/battlesync/netcode/wire"
	"github.com/battlesync/battlesync/server/internal/campaign"
)

type ticketBody struct {
	Format uint8
	Scene  [64]byte // its key, and zeros
	Seat   campaign.SeatID
	// ExpiresMs is Unix time.
	ExpiresMs int64
}

const ticketFormat = 1

// TicketLifetime is how long a ticket is good, and its seat kept.
const TicketLifetime = 30 * time.Second

// BadTicket is the answer to a ticket that admits to nothing.
var BadTicket = wire.Goodbye{Reason: wire.ReasonBadTicket, Detail: "the battle is over, or the ticket has expired; join again"}

// TicketSigner signs one scene's tickets, so a battle node can make none for another's.
type TicketSigner struct {
	SceneKey string
	Secret   []byte
}

// NewTicketSigner returns the same signer after a restart.
func NewTicketSigner(server *keys.Key, sceneKey string) TicketSigner {
	return TicketSigner{sceneKey, TicketSigner{Secret: server.Secret()}.sign([]byte("battlesync tickets " + sceneKey))}
}

func (s TicketSigner) sign(body []byte) []byte {
	mac := hmac.New(sha256.New, s.Secret)
	mac.Write(body)
	return mac.Sum(nil)
}

func (s TicketSigner) Issue(seat campaign.SeatID, now time.Time) []byte {
	fields := ticketBody{Format: ticketFormat, Seat: seat, ExpiresMs: now.Add(TicketLifetime).UnixMilli()}
	copy(fields.Scene[:], s.SceneKey)
	body, _ := binary.Append(nil, binary.LittleEndian, fields) // fixed size
	return append(body, s.sign(body)...)
}

func (s TicketSigner) Verify(ticket []byte, now time.Time) (campaign.SeatID, bool) {
	var body ticketBody
	size, err := binary.Decode(ticket, binary.LittleEndian, &body)
	return body.Seat, err == nil && hmac.Equal(ticket[size:], s.sign(ticket[:size])) && now.UnixMilli() <= body.ExpiresMs
}

// SceneOfTicket returns the key that a ticket claims, unverified.
func SceneOfTicket(ticket []byte) string {
	var body ticketBody
	_, _ = binary.Decode(ticket, binary.LittleEndian, &body) // one that is too short names none
	return string(bytes.TrimRight(body.Scene[:], "\x00"))
}
