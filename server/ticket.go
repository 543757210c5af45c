package server

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"regexp"
	"time"

	"github.com/battlesync/battlesync/server/internal/campaign"
)

type seatID = campaign.SeatID

type ticketBody struct {
	Format uint8
	Scene  [64]byte // its key, and zeros
	Seat   seatID
	// ExpiresMs is Unix time.
	ExpiresMs int64
}

const ticketFormat = 1

// keyForm matches a scene's key, which also goes into a file's name.
var keyForm = regexp.MustCompile(`^[A-Z2-7]{1,64}$`)

// ticketOffice signs one scene's tickets, so a battle node can make none for another's.
type ticketOffice struct {
	scene string
	key   []byte
}

// ticketOffice returns the same after a restart.
func (s *Server) ticketOffice(sceneKey string) ticketOffice {
	return ticketOffice{sceneKey, ticketOffice{key: s.key.Secret()}.sign([]byte("battlesync tickets " + sceneKey))}
}

func (o ticketOffice) sign(body []byte) []byte {
	mac := hmac.New(sha256.New, o.key)
	mac.Write(body)
	return mac.Sum(nil)
}

func (o ticketOffice) issue(seat seatID, now time.Time) []byte {
	fields := ticketBody{Format: ticketFormat, Seat: seat, ExpiresMs: now.Add(seatTimeout).UnixMilli()}
	copy(fields.Scene[:], o.scene)
	body, _ := binary.Append(nil, binary.LittleEndian, fields) // fixed size
	return append(body, o.sign(body)...)
}

func (o ticketOffice) verify(ticket []byte, now time.Time) (seatID, bool) {
	var body ticketBody
	size, err := binary.Decode(ticket, binary.LittleEndian, &body)
	return body.Seat, err == nil && hmac.Equal(ticket[size:], o.sign(ticket[:size])) && now.UnixMilli() <= body.ExpiresMs
}

// sceneOfTicket returns the key that a ticket claims, unverified.
func sceneOfTicket(ticket []byte) string {
	var body ticketBody
	_, _ = binary.Decode(ticket, binary.LittleEndian, &body) // one that is too short names none
	return string(bytes.TrimRight(body.Scene[:], "\x00"))
}
