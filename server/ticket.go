package server

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"time"

	"github.com/battlesync/battlesync/server/internal/campaign"
)

type seatID = campaign.SeatID

type ticketBody struct {
	Format uint8
	Seat   seatID
	// ExpiresMs is Unix time.
	ExpiresMs int64
}

const ticketFormat = 1

// ticketOffice signs tickets with a key that dies with the process, as its battles do.
type ticketOffice struct{ key []byte }

func newTicketOffice() ticketOffice { return ticketOffice{[]byte(rand.Text())} }

func (o ticketOffice) sign(body []byte) []byte {
	mac := hmac.New(sha256.New, o.key)
	mac.Write(body)
	return mac.Sum(nil)
}

func (o ticketOffice) issue(seat seatID, now time.Time) []byte {
	body, _ := binary.Append(nil, binary.LittleEndian, ticketBody{ticketFormat, seat, now.Add(seatTimeout).UnixMilli()}) // fixed size
	return append(body, o.sign(body)...)
}

func (o ticketOffice) verify(ticket []byte, now time.Time) (seatID, bool) {
	var body ticketBody
	size, err := binary.Decode(ticket, binary.LittleEndian, &body)
	return body.Seat, err == nil && hmac.Equal(ticket[size:], o.sign(ticket[:size])) && now.UnixMilli() <= body.ExpiresMs
}
