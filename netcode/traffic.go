package netcode

import "github.com/battlesync/battlesync/netcode/internal/envelope"

// Traffic is what a connection has carried so far. Bytes include HeaderBytes.
type Traffic struct {
	SentBytes, ReceivedBytes uint64
	// Of the Packets whose fate is known, in either direction, so many were Delivered.
	Packets, Delivered uint64
}

func (t *Traffic) countReceived(sizeBytes int) {
	t.ReceivedBytes += uint64(sizeBytes + envelope.HeaderBytes)
	t.Delivered++
}

func (t *Traffic) countFate(delivered bool) {
	t.Packets++
	if delivered {
		t.Delivered++
	}
}

// Traffic takes a gap in the peer's packet numbers for loss, until a late packet fills it.
func (c *Conn) Traffic() Traffic {
	traffic := c.traffic
	traffic.Packets += c.seen.Next
	return traffic
}

// NarrowPathKbps returns what the path to the peer was found to carry, or 0 while that holds nothing back.
func (c *Conn) NarrowPathKbps() int { return c.pacer.NarrowPathKbps() }

// Bytes returns what the socket has carried so far, with HeaderBytes.
func (e *Endpoint) Bytes() (sent, received uint64) {
	return e.writer.SentBytes.Load(), e.receivedBytes.Load()
}

// Drops returns how much input was discarded, by reason. Reasons that never occurred are absent.
func (e *Endpoint) Drops() map[string]uint64 { return e.drops.ByReason() }

// FoundUploadKbps returns what the line that a server's connections share was last found to carry, or 0 while it has room.
func (e *Endpoint) FoundUploadKbps() int { return e.uplink.FoundKbps() }
