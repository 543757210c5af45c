package netcode

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
)

// A datagram's first byte.
const (
	typeProbe byte = iota + 1
	typeCookie
	typeInit
	typeResponse
	typeWrongVersion
	typeSealed
)

// A sealed datagram is: type, connection ID (4), the packet number's low bits (4),
// encrypted frames, tag. The first three are authenticated too.
const (
	sealedHeaderBytes = 9
	tagBytes          = 16
	maxPlainBytes     = MaxDatagramBytes - tagBytes
	// datagramOverheadBytes is what a datagram costs on the wire besides its frames.
	datagramOverheadBytes = HeaderBytes + sealedHeaderBytes + tagBytes
)

// A frame is: type, length (2), body. Unknown types are skipped. Padding is its type
// alone, and runs to the end of the packet.
const (
	framePadding byte = iota
	frameAck
	framePing
	frameEvents
	frameBulk
	frameFeed
	frameGoodbye
	framePathChallenge
	framePathResponse
	frameNote
	frameRepeat

	frameHeaderBytes = 3
)

var le = binary.LittleEndian

func appendFrameHeader(packet []byte, kind byte, bodyBytes int) []byte {
	return le.AppendUint16(append(packet, kind), uint16(bodyBytes))
}

func appendFrame(packet []byte, kind byte, body []byte) []byte {
	return append(appendFrameHeader(packet, kind, len(body)), body...)
}

func cutFrame(frames []byte) (kind byte, body, rest []byte, ok bool) {
	if len(frames) < frameHeaderBytes {
		return 0, nil, nil, false
	}
	end := frameHeaderBytes + int(le.Uint16(frames[1:]))
	if end > len(frames) {
		return 0, nil, nil, false
	}
	return frames[0], frames[frameHeaderBytes:end], frames[end:], true
}

// sealer is one direction's AES-256-GCM, with Noise's nonce layout.
type sealer struct {
	aead  cipher.AEAD
	nonce [12]byte
}

func newSealer(key [keyBytes]byte) sealer {
	block, err := aes.NewCipher(key[:])
	if err != nil {
		panic(err) // only a wrong key size fails
	}
	aead, err := cipher.NewGCM(block)
	if err != nil {
		panic(err) // only a wrong block size fails
	}
	return sealer{aead: aead}
}

// seal encrypts a header and its frames in place. The buffer needs room for the tag.
func (s *sealer) seal(packet []byte, number uint64) []byte {
	binary.BigEndian.PutUint64(s.nonce[4:], number)
	header, frames := packet[:sealedHeaderBytes], packet[sealedHeaderBytes:]
	sealed := s.aead.Seal(frames[:0], s.nonce[:], frames, header)
	return packet[:sealedHeaderBytes+len(sealed)]
}

// open decrypts a datagram in place and returns its frames.
func (s *sealer) open(datagram []byte, number uint64) ([]byte, bool) {
	binary.BigEndian.PutUint64(s.nonce[4:], number)
	header, sealed := datagram[:sealedHeaderBytes], datagram[sealedHeaderBytes:]
	frames, err := s.aead.Open(sealed[:0], s.nonce[:], sealed, header)
	return frames, err == nil
}
