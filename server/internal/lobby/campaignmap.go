package lobby

import (
	"time"

	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

const mapTick = time.Second / wire.MapTickRateHz

func (l *Lobby) mapNow() (tick motion.Tick, began time.Time) {
	ticks := time.Since(l.Runner.Started) / mapTick
	return motion.Tick(ticks), l.Runner.Started.Add(ticks * mapTick)
}

// openMap leaves a stream that is open as it is.
func (l *Lobby) openMap(g *guest, request wire.Request) {
	tick, began := l.mapNow()
	if g.viewer == nil {
		g.viewer = l.atlas.Open(l.Campaign.LobbyOf(g.player.id), tick)
		g.conn.SetStateStream(g.viewer.Stream())
	}
	l.Send(g.conn, netcode.Events, &wire.MapOpened{Request: request, Tick: uint32(tick), ClockMicros: g.conn.Clock(began).Microseconds()})
}

func (l *Lobby) closeMap(g *guest) {
	if g.viewer != nil {
		tick, _ := l.mapNow()
		g.viewer.Close(tick)
		g.viewer = nil
		g.conn.SetStateStream(nil)
	}
}

func (l *Lobby) receive(g *guest) {
	if g.viewer == nil {
		g.conn.Receive(nil)
		return
	}
	tick, _ := l.mapNow()
	wasFull := g.viewer.IsFull
	g.conn.Receive(func(frame []byte, _ time.Time) bool { return g.viewer.Take(frame, tick) })
	if g.viewer.IsFull && !wasFull {
		l.Send(g.conn, netcode.Events, &wire.MapFull{})
	}
}

// rankMap returns when it is next needed, or the zero time.
func (l *Lobby) rankMap(g *guest) (next time.Time) {
	if g.viewer != nil && g.viewer.Lobby != l.Campaign.LobbyOf(g.player.id) {
		l.closeMap(g)
	}
	if g.viewer == nil {
		return next
	}
	tick, began := l.mapNow()
	g.viewer.Rank(tick)
	return began.Add(mapTick)
}
