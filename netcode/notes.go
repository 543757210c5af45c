package netcode

import "bytes"

// MaxNoteBytes is the largest message on the Unreliable stream.
const MaxNoteBytes = maxPlainBytes - sealedHeaderBytes - frameHeaderBytes

// maxWaitingNotes may wait in each direction. The oldest then gives way.
const maxWaitingNotes = 128

// notes is a queue of unreliable messages.
type notes [][]byte

func (q *notes) push(note []byte) {
	*q = append((*q)[max(len(*q)+1-maxWaitingNotes, 0):], bytes.Clone(note))
}

func (q *notes) pop() (note []byte) {
	if len(*q) > 0 {
		note, (*q)[0], *q = (*q)[0], nil, (*q)[1:]
	}
	return note
}

func (q notes) sizeBytes() (size int) {
	for _, note := range q {
		size += frameHeaderBytes + len(note)
	}
	return size
}
