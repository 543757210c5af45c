package envelope

import "sync/atomic"

type dropReason int

const (
	DropMalformed dropReason = iota
	DropOversized
	DropUnknownConnection
	DropForged
	DropReplayed
	DropOverQuota
	DropBadCookie
	DropHandshakeRate
	DropNoHello
	DropOversizedMessage
	DropSocketError
	dropReasons
)

var dropNames = [dropReasons]string{
	"malformed", "oversized", "unknown_connection", "forged", "replayed", "over_quota",
	"bad_cookie", "handshake_rate", "no_hello", "oversized_message", "socket_error",
}

type Drops [dropReasons]atomic.Uint64

func (d *Drops) Count(reason dropReason) { d[reason].Add(1) }

// ByReason leaves out those that never occurred.
func (d *Drops) ByReason() map[string]uint64 {
	drops := map[string]uint64{}
	for reason, name := range dropNames {
		if count := d[reason].Load(); count > 0 {
			drops[name] = count
		}
	}
	return drops
}
