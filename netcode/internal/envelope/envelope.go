// Package envelope is the layout of a datagram and its frames, their sealing, and the window against replays.
package envelope

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
)

const (
	// MaxDatagramBytes is the largest UDP payload sent or accepted. It fits IPv6's smallest MTU.
	MaxDatagramBytes = 1200
	// RelayedHeaderBytes are a type and a channel, which go before a datagram between a server and its relay.
	RelayedHeaderBytes = 5
	// MaxOwnBytes leaves room for them, since any connection may come to be relayed.
	MaxOwnBytes = MaxDatagramBytes - RelayedHeaderBytes
	// HeaderBytes is what IPv4 and UDP add to a datagram. Budgets include it.
	HeaderBytes = 28
)

// A datagram's first byte.
const (
	TypeProbe byte = iota + 1
	TypeCookie
	TypeInit
	TypeResponse
	TypeWrongVersion
	TypeSealed
	TypeReset
	TypeCall
	TypeRegistration
	TypeChallenge
	TypeAnswer
	TypeIntroduction
	TypeRelayed
	TypePunch
)

// A sealed datagram is: type, connection ID (4), the packet number's low bits (4),
// encrypted frames, tag. The first three are authenticated too.
const (
	SealedHeaderBytes = 9
	TagBytes          = 16
	MaxPlainBytes     = MaxOwnBytes - TagBytes
	// DatagramOverheadBytes is what a datagram costs on the wire besides its frames.
	DatagramOverheadBytes = HeaderBytes + SealedHeaderBytes + TagBytes
)

// A frame is: type, length (2), body. Unknown types are skipped. Padding is its type
// alone, and runs to the end of the packet.
const (
	FramePadding byte = iota
	FrameAck
	FramePing
	FrameEvents
	FrameBulk
	FrameState
	FrameGoodbye
	FramePathChallenge
	FramePathResponse
	FrameUnreliable
	FrameRepeat

	FrameHeaderBytes = 3
)

func AppendFrameHeader(packet []byte, kind byte, bodyBytes int) []byte {
	return binary.LittleEndian.AppendUint16(append(packet, kind), uint16(bodyBytes))
}

func AppendFrame(packet []byte, kind byte, body []byte) []byte {
	return append(AppendFrameHeader(packet, kind, len(body)), body...)
}

func CutFrame(frames []byte) (kind byte, body, rest []byte, ok bool) {
	if len(frames) < FrameHeaderBytes {
		return 0, nil, nil, false
	}
	end := FrameHeaderBytes + int(binary.LittleEndian.Uint16(frames[1:]))
	if end > len(frames) {
		return 0, nil, nil, false
	}
	return frames[0], frames[FrameHeaderBytes:end], frames[end:], true
}

// Sealer is one direction's AES-256-GCM, with Noise's nonce layout.
type Sealer struct {
	aead  cipher.AEAD
	nonce [12]byte
}

func NewSealer(key [32]byte) Sealer {
	block, err := aes.NewCipher(key[:])
	if err != nil {
		panic(err) // only a wrong key size fails
	}
	aead, err := cipher.NewGCM(block)
	if err != nil {
		panic(err) // only a wrong block size fails
	}
	return Sealer{aead: aead}
}

// Seal encrypts a header and its frames in place. The buffer needs room for the tag.
func (s *Sealer) Seal(packet []byte, number uint64) []byte {
	binary.BigEndian.PutUint64(s.nonce[4:], number)
	header, frames := packet[:SealedHeaderBytes], packet[SealedHeaderBytes:]
	sealed := s.aead.Seal(frames[:0], s.nonce[:], frames, header)
	return packet[:SealedHeaderBytes+len(sealed)]
}

// Open decrypts a datagram in place and returns its frames.
func (s *Sealer) Open(datagram []byte, number uint64) ([]byte, bool) {
	binary.BigEndian.PutUint64(s.nonce[4:], number)
	header, sealed := datagram[:SealedHeaderBytes], datagram[SealedHeaderBytes:]
	frames, err := s.aead.Open(sealed[:0], s.nonce[:], sealed, header)
	return frames, err == nil
}
