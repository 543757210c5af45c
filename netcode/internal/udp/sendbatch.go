package udp

import (
	"encoding/binary"
	"sync"
	"sync/atomic"

	"github.com/battlesync/battlesync/netcode/internal/envelope"
)

const (
	// gsoBatchDatagrams full datagrams stay under the 64 KB that the system takes as one.
	gsoBatchDatagrams = 48
	// A SendBatch leaves early when it has so many GSO batches or bytes.
	maxGSOBatches, sendBatchBytes = 64, 2 * gsoBatchDatagrams * envelope.MaxDatagramBytes
)

// GSOBatch is datagrams for one peer that lie end to end, all of one size but the last.
type GSOBatch struct {
	start, size, eachBytes int
	to                     Peer
}

// Writer sends through a Port, and counts. It treats a failure as loss, which every sender has to survive anyway.
type Writer struct {
	Port  Port
	Drops *envelope.Drops
	// SentBytes includes the headers.
	SentBytes atomic.Uint64
}

// Write sends one datagram at once.
func (w *Writer) Write(datagram []byte, to Peer) {
	var alone SendBatch
	alone.Add(w, datagram, to)
	alone.Send()
}

// SendBatch collects the datagrams of several connections of one Writer, so that one system call sends them
// all where the platform can. The zero value is ready.
type SendBatch struct {
	writer  *Writer
	pending *batchBuffer
}

type batchBuffer struct {
	batches []GSOBatch
	size    int
	buffer  [sendBatchBytes]byte
}

var batchBufferPool = sync.Pool{New: func() any { return new(batchBuffer) }}

// Add copies a datagram. Where gathering gains nothing, it sends it at once.
func (s *SendBatch) Add(w *Writer, datagram []byte, to Peer) {
	var header []byte
	if via := to.via; via != nil {
		header, to = binary.LittleEndian.AppendUint32(append(make([]byte, 0, envelope.RelayedHeaderBytes), envelope.TypeRelayed), via.Channel), via.Hop
	}
	size := len(header) + len(datagram)
	if s.pending != nil && (len(s.pending.batches) == maxGSOBatches || s.pending.size+size > sendBatchBytes) {
		s.Send()
	}
	if s.pending == nil {
		s.writer, s.pending = w, batchBufferPool.Get().(*batchBuffer)
	}
	w.SentBytes.Add(uint64(size + envelope.HeaderBytes))
	pending := s.pending
	if last := len(pending.batches) - 1; last < 0 || !pending.batches[last].takes(size, to) {
		pending.batches = append(pending.batches, GSOBatch{start: pending.size, eachBytes: size, to: to})
	}
	pending.batches[len(pending.batches)-1].size += size
	pending.size += copy(pending.buffer[pending.size:], header)
	pending.size += copy(pending.buffer[pending.size:], datagram)
	if !w.Port.Segments() {
		s.Send()
	}
}

func (b *GSOBatch) takes(sizeBytes int, to Peer) bool {
	return to == b.to && sizeBytes <= b.eachBytes && b.size%b.eachBytes == 0 && b.size < gsoBatchDatagrams*b.eachBytes
}

// Send writes what has been added.
func (s *SendBatch) Send() {
	if pending := s.pending; pending != nil {
		for range s.writer.Port.Write(pending.buffer[:], pending.batches) {
			s.writer.Drops.Count(envelope.DropSocketError)
		}
		pending.batches, pending.size, s.pending = pending.batches[:0], 0, nil
		batchBufferPool.Put(pending)
	}
}
