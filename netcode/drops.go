package netcode

import "sync/atomic"

type dropReason int

const (
	dropMalformed dropReason = iota
	dropOversized
	dropUnknownConnection
	dropForged
	dropReplayed
	dropOverQuota
	dropBadCookie
	dropHandshakeRate
	dropNoHello
	dropOversizedMessage
	dropSocketError
	dropReasons
)

var dropNames = [dropReasons]string{
	"malformed", "oversized", "unknown_connection", "forged", "replayed", "over_quota",
	"bad_cookie", "handshake_rate", "no_hello", "oversized_message", "socket_error",
}

type dropCounters [dropReasons]atomic.Uint64

func (d *dropCounters) count(reason dropReason) { d[reason].Add(1) }

// Drops returns how much input was discarded, by reason. Reasons that never occurred are absent.
func (e *Endpoint) Drops() map[string]uint64 {
	drops := map[string]uint64{}
	for reason, name := range dropNames {
		if count := e.drops[reason].Load(); count > 0 {
			drops[name] = count
		}
	}
	return drops
}
