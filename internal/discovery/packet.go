// Package discovery finds servers on the local network, and answers for one. docs/discovery.md has the format.
//
// Programs outside the project should use client.Discover and Server.AnswerDiscovery instead.
package discovery

import (
	"encoding/binary"
	"strings"
	"unicode/utf8"

	"github.com/battlesync/battlesync/internal/plaintext"
)

// Every datagram starts with the magic, its kind, a format and a token, in every format.
const (
	magic       = "BSLD"
	kindQuery   = 1
	kindAnswer  = 2
	format      = 1
	headerBytes = len(magic) + 2 + len(token{})

	fingerprintBytes = 24
	// fixedAnswerBytes come before the texts.
	fixedAnswerBytes = headerBytes + len(instanceID{}) + fingerprintBytes + 3*2 + 2*4 + 1
	flagPassword     = 1
)

var le = binary.LittleEndian

// token is drawn for each query, so that its answer shows the round trip and cannot be made up blind.
type token [8]byte

// instanceID is drawn for each responder. It tells apart servers that were started from copies of one key.
type instanceID [8]byte

type answer struct {
	token                        token
	instance                     instanceID
	fingerprint                  string
	gamePort                     uint16
	players, maxPlayers          uint16
	oldestVersion, newestVersion uint32
	password                     bool
	name, release                string
}

func appendHeader(datagram []byte, kind byte, t token) []byte {
	return append(append(append(datagram, magic...), kind, format), t[:]...)
}

func parseHeader(datagram []byte, kind byte) (itsFormat byte, t token, ok bool) {
	if len(datagram) < headerBytes || len(datagram) > maxDatagramBytes || string(datagram[:len(magic)]) != magic || datagram[len(magic)] != kind {
		return 0, t, false
	}
	return datagram[len(magic)+1], token(datagram[len(magic)+2:]), true
}

func encodeQuery(t token) []byte {
	return appendHeader(make([]byte, 0, queryBytes), kindQuery, t)[:queryBytes]
}

// parseQuery takes later formats too: a query names the newest that its sender reads.
func parseQuery(datagram []byte) (token, bool) {
	newest, t, ok := parseHeader(datagram, kindQuery)
	return t, ok && newest >= format && len(datagram) >= queryBytes
}

func (a *answer) encode() []byte {
	datagram := appendHeader(make([]byte, 0, queryBytes), kindAnswer, a.token)
	datagram = append(append(datagram, a.instance[:]...), a.fingerprint...)
	datagram = le.AppendUint16(le.AppendUint16(le.AppendUint16(datagram, a.gamePort), a.players), a.maxPlayers)
	datagram = le.AppendUint32(le.AppendUint32(datagram, a.oldestVersion), a.newestVersion)
	var flags byte
	if a.password {
		flags |= flagPassword
	}
	return appendText(appendText(append(datagram, flags), a.name), a.release)
}

// parseAnswer ignores unknown flags and whatever follows the last field, which is how the format grows.
func parseAnswer(datagram []byte) (answer, bool) {
	itsFormat, t, ok := parseHeader(datagram, kindAnswer)
	if !ok || itsFormat != format || len(datagram) < fixedAnswerBytes {
		return answer{}, false
	}
	rest := datagram[headerBytes:]
	take := func(count int) (field []byte) {
		field, rest = rest[:count], rest[count:]
		return field
	}
	a := answer{
		token: t, instance: instanceID(take(len(instanceID{}))), fingerprint: string(take(fingerprintBytes)),
		gamePort: le.Uint16(take(2)), players: le.Uint16(take(2)), maxPlayers: le.Uint16(take(2)),
		oldestVersion: le.Uint32(take(4)), newestVersion: le.Uint32(take(4)), password: take(1)[0]&flagPassword != 0,
	}
	a.name, rest, ok = cutText(rest)
	if ok {
		a.release, _, ok = cutText(rest)
	}
	return a, ok && a.gamePort != 0 && isFingerprint(a.fingerprint)
}

func appendText(datagram []byte, text string) []byte {
	return append(append(datagram, byte(len(text))), text...)
}

func cutText(data []byte) (text string, rest []byte, ok bool) {
	if len(data) == 0 || len(data) <= int(data[0]) {
		return "", nil, false
	}
	end := 1 + int(data[0])
	text = string(data[1:end])
	return text, data[end:], isText(text)
}

// isText is the protocol's rule for text: nothing that could drive a terminal, or reorder what is around it.
func isText(text string) bool {
	return len(text) <= maxTextBytes && utf8.ValidString(text) && !strings.ContainsFunc(text, plaintext.SteersDisplay)
}

func isFingerprint(text string) bool {
	return len(text) == fingerprintBytes && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz234567") == ""
}
