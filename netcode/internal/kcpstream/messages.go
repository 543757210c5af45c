package kcpstream

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/xtaci/kcp-go/v5"
)

// keptBufferBytes is the largest buffer that a stream keeps once it is empty.
const keptBufferBytes = 4 << 10

var ErrProtocol = errors.New("the peer sent an oversized or misframed message")

// messageReader joins KCP's pieces into messages. Its buffer grows with the bytes
// that arrive, never with a length that the peer declares.
type messageReader struct {
	buffer          []byte
	consumed        int
	maxMessageBytes int
}

// next returns nil when no message is whole yet.
func (r *messageReader) next(pieces *kcp.KCP) ([]byte, error) {
	for {
		unread := r.buffer[r.consumed:]
		size, prefixBytes := binary.Uvarint(unread)
		if prefixBytes < 0 || size > uint64(r.maxMessageBytes) {
			return nil, ErrProtocol
		}
		if end := prefixBytes + int(size); prefixBytes > 0 && end <= len(unread) {
			r.consumed += end
			return unread[prefixBytes:end:end], nil
		}
		if len(unread) == 0 && cap(r.buffer) > keptBufferBytes {
			r.buffer, r.consumed = nil, 0
		} else if r.consumed > 0 {
			r.buffer, r.consumed = append(r.buffer[:0], unread...), 0
		}
		pieceBytes := pieces.PeekSize()
		if pieceBytes < 0 {
			return nil, nil
		}
		filled := len(r.buffer)
		r.buffer = slices.Grow(r.buffer, pieceBytes)[:filled+pieceBytes]
		pieces.Recv(r.buffer[filled:])
	}
}
