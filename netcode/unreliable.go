package netcode

import (
	"bytes"

	"github.com/battlesync/battlesync/netcode/internal/envelope"
)

// MaxUnreliableBytes is the largest message on the Unreliable stream.
const MaxUnreliableBytes = envelope.MaxPlainBytes - envelope.SealedHeaderBytes - envelope.FrameHeaderBytes

// maxWaitingUnreliable may wait in each direction. The oldest then gives way.
const maxWaitingUnreliable = 128

// unreliableQueue is a queue of unreliable messages.
type unreliableQueue [][]byte

func (q *unreliableQueue) push(note []byte) {
	*q = append((*q)[max(len(*q)+1-maxWaitingUnreliable, 0):], bytes.Clone(note))
}

func (q *unreliableQueue) pop() (note []byte) {
	if len(*q) > 0 {
		note, (*q)[0], *q = (*q)[0], nil, (*q)[1:]
	}
	return note
}

func (q unreliableQueue) sizeBytes() (size int) {
	for _, note := range q {
		size += envelope.FrameHeaderBytes + len(note)
	}
	return size
}
