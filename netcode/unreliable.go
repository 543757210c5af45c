package netcode

import (
	"bytes"

	"github.com/battlesync/battlesync/netcode/internal/envelope"
)

// maxUnreliableBytes is the largest message on the Unreliable stream.
const maxUnreliableBytes = envelope.MaxPlainBytes - envelope.SealedHeaderBytes - envelope.FrameHeaderBytes

// maxWaitingUnreliable may wait in each direction. The oldest then gives way.
const maxWaitingUnreliable = 128

// unreliableQueue is a queue of unreliable messages.
type unreliableQueue [][]byte

func (q *unreliableQueue) push(message []byte) {
	*q = append((*q)[max(len(*q)+1-maxWaitingUnreliable, 0):], bytes.Clone(message))
}

func (q *unreliableQueue) pop() (message []byte) {
	if len(*q) > 0 {
		message, (*q)[0], *q = (*q)[0], nil, (*q)[1:]
	}
	return message
}

func (q unreliableQueue) sizeBytes() (size int) {
	for _, message := range q {
		size += envelope.FrameHeaderBytes + len(message)
	}
	return size
}
