package udp

import (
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

// GSOBatch is datagrams on one route that lie end to end, all of one size but the last.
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
func (v *SendBatch) Add(w *Writer, datagram []byte, to Peer) {
	if v.pending != nil && (len(v.pending.batches) == maxGSOBatches || v.pending.size+len(datagram) > sendBatchBytes) {
		v.Send()
	}
	if v.pending == nil {
		v.writer, v.pending = w, batchBufferPool.Get().(*batchBuffer)
	}
	w.SentBytes.Add(uint64(len(datagram) + envelope.HeaderBytes))
	c := v.pending
	if last := len(c.batches) - 1; last < 0 || !c.batches[last].takes(len(datagram), to) {
		c.batches = append(c.batches, GSOBatch{start: c.size, eachBytes: len(datagram), to: to})
	}
	c.batches[len(c.batches)-1].size += len(datagram)
	c.size += copy(c.buffer[c.size:], datagram)
	if !w.Port.Segments() {
		v.Send()
	}
}

func (t *GSOBatch) takes(sizeBytes int, to Peer) bool {
	return to == t.to && sizeBytes <= t.eachBytes && t.size%t.eachBytes == 0 && t.size < gsoBatchDatagrams*t.eachBytes
}

// Send empties the send batch.
func (v *SendBatch) Send() {
	if c := v.pending; c != nil {
		for range v.writer.Port.Write(c.buffer[:], c.batches) {
			v.writer.Drops.Count(envelope.DropSocketError)
		}
		c.batches, c.size, v.pending = c.batches[:0], 0, nil
		batchBufferPool.Put(c)
	}
}
