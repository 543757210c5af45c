package stats

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/battlesync/battlesync/netcode"
)

// Reading is how a player's link is doing, with the keys of the HTTP API.
type Reading struct {
	PingMs   float64 `json:"ping_ms"`
	Loss     float64 `json:"loss"`
	DownKbps float64 `json:"down_kbps"`
	UpKbps   float64 `json:"up_kbps"`
	// PathKbps is what the path to the player carries, or 0 while that holds nothing back.
	PathKbps int `json:"path_kbps"`
	// Stalled and FramesPerS are about the game. The second is 0 while too few agents move to tell, and at most the tick rate.
	Stalled    bool    `json:"stalled"`
	FramesPerS float64 `json:"frames_per_s"`
}

// Gauge turns a connection's counts into a reading, over the time since it was last read.
type Gauge struct {
	conn    *netcode.Conn
	at      time.Time
	before  netcode.Traffic
	loss    float64
	reading Reading
}

func (g *Gauge) Read(conn *netcode.Conn, now time.Time) Reading {
	// lossMemoryPackets smooths the loss over some seconds of a battle.
	const shortestSpan, lossMemoryPackets = 900 * time.Millisecond, 500
	traffic := conn.Traffic()
	if g.conn != conn {
		*g = Gauge{conn: conn, at: now, before: traffic}
	}
	if span := now.Sub(g.at); span >= shortestSpan {
		if packets := float64(traffic.Packets - g.before.Packets); packets > 0 {
			lost := packets - float64(traffic.Delivered-g.before.Delivered)
			g.loss += (lost - g.loss*packets) / max(packets, min(float64(traffic.Packets), lossMemoryPackets))
		}
		g.reading = Reading{
			Loss:     Rounded(min(max(g.loss, 0), 1)),
			DownKbps: kbpsOf(traffic.SentBytes-g.before.SentBytes, span), UpKbps: kbpsOf(traffic.ReceivedBytes-g.before.ReceivedBytes, span),
		}
		g.at, g.before = now, traffic
	}
	g.reading.PingMs, g.reading.PathKbps = milliseconds(conn.RTT()), conn.NarrowPathKbps()
	return g.reading
}

func kbpsOf(bytes uint64, span time.Duration) float64 {
	return Rounded(float64(bytes) * 8 / 1000 / span.Seconds())
}

func milliseconds(span time.Duration) float64 { return float64(span.Microseconds()) / 1000 }

// Rounded keeps three decimals, and makes a number fit for JSON.
func Rounded(value float64) float64 {
	if math.IsNaN(value) {
		return 0
	}
	return math.Round(min(max(value, -1e12), 1e12)*1000) / 1000
}

// Median returns the greater of two in the middle, and zero for no values.
func Median[T cmp.Ordered](values []T) (median T) {
	if len(values) > 0 {
		median = slices.Sorted(slices.Values(values))[len(values)/2]
	}
	return median
}
