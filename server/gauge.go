package server

import (
	"time"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/server/internal/cluster"
	"github.com/battlesync/battlesync/server/internal/dashboard"
)

// gauge turns a connection's counts into a reading, over the time since it was last read.
type gauge struct {
	conn    *netcode.Conn
	at      time.Time
	before  netcode.Traffic
	loss    float64
	reading cluster.Reading
}

func (g *gauge) read(conn *netcode.Conn, now time.Time) cluster.Reading {
	// lossMemoryPackets smooths the loss over some seconds of a battle.
	const shortestSpan, lossMemoryPackets = 900 * time.Millisecond, 500
	traffic := conn.Traffic()
	if g.conn != conn {
		*g = gauge{conn: conn, at: now, before: traffic}
	}
	if span := now.Sub(g.at); span >= shortestSpan {
		if packets := float64(traffic.Packets - g.before.Packets); packets > 0 {
			lost := packets - float64(traffic.Delivered-g.before.Delivered)
			g.loss += (lost - g.loss*packets) / max(packets, min(float64(traffic.Packets), lossMemoryPackets))
		}
		g.reading = cluster.Reading{
			Loss:     dashboard.Rounded(min(max(g.loss, 0), 1)),
			DownKbps: kbps(traffic.SentBytes-g.before.SentBytes, span), UpKbps: kbps(traffic.ReceivedBytes-g.before.ReceivedBytes, span),
		}
		g.at, g.before = now, traffic
	}
	g.reading.PingMs = milliseconds(conn.RTT())
	return g.reading
}

func kbps(bytes uint64, span time.Duration) float64 {
	return dashboard.Rounded(float64(bytes) * 8 / 1000 / span.Seconds())
}

func milliseconds(span time.Duration) float64 { return float64(span.Microseconds()) / 1000 }
