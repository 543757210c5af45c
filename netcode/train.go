package netcode

import (
	"net/netip"
	"sync"
)

// trainDatagrams full datagrams stay under the 64 KB that one system call takes.
const trainDatagrams = 48

// train collects the datagrams of one flush, for as long as they can be written at once:
// all of one size, but for the last.
type train struct {
	buffer          [trainDatagrams * MaxDatagramBytes]byte
	size, eachBytes int
}

var trainPool = sync.Pool{New: func() any { return new(train) }}

func (c *Conn) board(datagram []byte) {
	t := c.out.train
	if t == nil {
		c.endpoint.write(datagram, c.peer)
		return
	}
	if t.size > 0 && (len(datagram) > t.eachBytes || t.size%t.eachBytes != 0 || t.size == trainDatagrams*t.eachBytes) {
		c.dispatch()
	}
	if t.size == 0 {
		t.eachBytes = len(datagram)
	}
	t.size += copy(t.buffer[t.size:], datagram)
}

func (c *Conn) dispatch() {
	if t := c.out.train; t.size > 0 {
		c.endpoint.countFailure(c.endpoint.batch.write(t.buffer[:t.size], t.eachBytes, c.peer))
		t.size = 0
	}
}

func (e *Endpoint) write(datagram []byte, to netip.AddrPort) {
	if e.batch != nil {
		e.countFailure(e.batch.write(datagram, len(datagram), to))
		return
	}
	_, err := e.socket.WriteToUDPAddrPort(datagram, to)
	e.countFailure(err)
}

// countFailure treats a failed write as loss, which every sender has to survive anyway.
func (e *Endpoint) countFailure(err error) {
	if err != nil {
		e.drops.count(dropSocketError)
	}
}
