package netcode

import (
	"sync"
	"time"
)

const (
	// trainDatagrams full datagrams stay under the 64 KB that the system takes as one.
	trainDatagrams = 48
	// A Convoy leaves early when it has so many trains or bytes.
	convoyTrains, convoyBytes = 64, 2 * trainDatagrams * MaxDatagramBytes
)

// train is datagrams on one route that lie end to end, all of one size but the last.
type train struct {
	start, size, eachBytes int
	to                     route
}

// Convoy collects the datagrams of several connections of one Endpoint, so that one system call sends them
// all where the platform can. The zero value is ready.
type Convoy struct {
	endpoint *Endpoint
	cargo    *cargo
}

type cargo struct {
	trains []train
	size   int
	buffer [convoyBytes]byte
}

var cargoPool = sync.Pool{New: func() any { return new(cargo) }}

// Flush sends what is due and what the budget allows, and notices timeouts.
// Call Receive first, or acks that are waiting will be taken for lost.
func (c *Conn) Flush(now time.Time) {
	c.FlushInto(&c.out.ownConvoy, now)
	c.out.ownConvoy.Send()
}

// FlushInto is Flush, but may leave the datagrams to the convoy's Send.
func (c *Conn) FlushInto(convoy *Convoy, now time.Time) {
	c.out.convoy = convoy
	c.flush(now)
	c.out.convoy = nil
}

func (c *Conn) board(datagram []byte) {
	if c.out.convoy == nil || c.endpoint.batch == nil {
		c.endpoint.write(datagram, c.route)
	} else {
		c.out.convoy.add(c.endpoint, datagram, c.route)
	}
}

func (v *Convoy) add(e *Endpoint, datagram []byte, to route) {
	if v.cargo != nil && (len(v.cargo.trains) == convoyTrains || v.cargo.size+len(datagram) > convoyBytes) {
		v.Send()
	}
	if v.cargo == nil {
		v.endpoint, v.cargo = e, cargoPool.Get().(*cargo)
	}
	e.sentBytes.Add(uint64(len(datagram) + HeaderBytes))
	c := v.cargo
	if last := len(c.trains) - 1; last < 0 || !c.trains[last].takes(len(datagram), to) {
		c.trains = append(c.trains, train{start: c.size, eachBytes: len(datagram), to: to})
	}
	c.trains[len(c.trains)-1].size += len(datagram)
	c.size += copy(c.buffer[c.size:], datagram)
}

func (t *train) takes(sizeBytes int, to route) bool {
	return to == t.to && sizeBytes <= t.eachBytes && t.size%t.eachBytes == 0 && t.size < trainDatagrams*t.eachBytes
}

// Send empties the convoy.
func (v *Convoy) Send() {
	if c := v.cargo; c != nil {
		for range v.endpoint.batch.write(c.buffer[:], c.trains) {
			v.endpoint.drops.count(dropSocketError)
		}
		c.trains, c.size, v.cargo = c.trains[:0], 0, nil
		cargoPool.Put(c)
	}
}

// write treats a failure as loss, which every sender has to survive anyway.
func (e *Endpoint) write(datagram []byte, to route) {
	if e.batch != nil {
		var convoy Convoy
		convoy.add(e, datagram, to)
		convoy.Send()
	} else if err := e.writeOne(datagram, to); err != nil {
		e.drops.count(dropSocketError)
	} else {
		e.sentBytes.Add(uint64(len(datagram) + HeaderBytes))
	}
}
