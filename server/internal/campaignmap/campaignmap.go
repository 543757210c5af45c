// Package campaignmap relays the positions of the parties on each lobby's campaign map, through the movement stream. It judges nothing.
package campaignmap

import (
	"slices"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

const (
	// A party takes an entry for the lobby, and one for each player who has published it. An entry is about 1 KB.
	maxEntries, maxEntriesOfLobby = 128 << 10, 4 * wire.MaxMapParties
	// orphanTicks is how long a party stands on the map once its publisher has gone.
	orphanTicks = 30 * wire.MapTickRateHz
)

// Atlas has the maps of a server's lobbies. The zero value is ready, and one goroutine uses it.
type Atlas struct {
	maps    map[string]*lobbyMap
	entries int
	frames  motion.FrameReader
}

type lobbyMap struct {
	table   motion.Table
	parties map[agentmap.Index]*party
	viewers []*Viewer
	entries int
	sweptAt motion.Tick
}

type party struct {
	slot   motion.Slot
	newest motion.Sample
	// publisher is the last to have moved it, or nil since orphanedAt.
	publisher  *Viewer
	orphanedAt motion.Tick
}

// Viewer is one connection that has opened its lobby's map.
type Viewer struct {
	Lobby string
	atlas *Atlas
	*lobbyMap
	sender   *motion.Sender
	rankedAt motion.Tick
	// tracks are of what it has published.
	tracks map[agentmap.Index]*motion.Track
	// IsFull is set once some of that has found no room.
	IsFull bool
}

// Open starts a connection's stream. Close must follow.
func (a *Atlas) Open(lobby string, now motion.Tick) *Viewer {
	if a.maps == nil {
		a.maps = map[string]*lobbyMap{}
	}
	if a.maps[lobby] == nil {
		a.maps[lobby] = &lobbyMap{parties: map[agentmap.Index]*party{}, sweptAt: now}
	}
	m := a.maps[lobby]
	v := &Viewer{Lobby: lobby, atlas: a, lobbyMap: m, sender: motion.NewSender(&m.table, wire.MapTickRateHz, motion.CampaignMap), rankedAt: now - 1}
	v.tracks, m.viewers = map[agentmap.Index]*motion.Track{}, append(m.viewers, v)
	for number, p := range m.parties {
		v.sender.Add(p.slot, number)
	}
	return v
}

// Stream returns what its connection is to send.
func (v *Viewer) Stream() netcode.StateStream {
	return &motion.Rationed{Sender: v.sender, BytesPerRank: wire.MapBytesPerTick}
}

// Close leaves its parties standing for a while, in case it is back or another takes them over.
func (v *Viewer) Close(now motion.Tick) {
	v.viewers = slices.DeleteFunc(v.viewers, func(other *Viewer) bool { return other == v })
	v.count(-len(v.tracks))
	for _, p := range v.parties {
		if p.publisher == v {
			p.publisher, p.orphanedAt = nil, now
			v.halt(p, now, 0)
		}
	}
	if len(v.viewers) == 0 {
		v.count(-len(v.parties))
		delete(v.atlas.maps, v.Lobby)
	}
}

func (v *Viewer) count(entries int) {
	v.entries, v.atlas.entries = v.entries+entries, v.atlas.entries+entries
}

// halt stops a party where viewers have carried it to.
func (m *lobbyMap) halt(p *party, now motion.Tick, flags uint16) {
	sample := p.newest
	sample.Tick = motion.Later(now, sample.Tick+1)
	sample.Position, sample.Velocity, sample.YawRate = p.newest.Predict(float64(sample.Tick.Since(p.newest.Tick))).Steps(), [3]int16{}, 0
	sample.Flags |= flags
	p.newest = sample
	m.table.Set(p.slot, &sample)
}

// Take reads a frame that the viewer has sent, and reports whether it may be acknowledged.
func (v *Viewer) Take(frame []byte, now motion.Tick) bool {
	_, updates, err := v.atlas.frames.Read(frame)
	whole := err == nil
	for i := range updates {
		number := updates[i].Agent
		track := v.trackOf(number)
		if track == nil {
			continue
		}
		newest, applied := updates[i].Apply(track)
		whole = whole && applied
		if newest != nil && !newest.Riding() {
			v.publish(number, *newest, now)
		}
	}
	return whole
}

// trackOf returns nil if there is no room for the party.
func (v *Viewer) trackOf(number agentmap.Index) *motion.Track {
	if v.tracks[number] == nil {
		if number >= wire.MaxMapParties || v.entries+2 > maxEntriesOfLobby || v.atlas.entries+2 > maxEntries {
			v.IsFull = true
			return nil
		}
		v.tracks[number] = &motion.Track{}
		v.count(1)
	}
	return v.tracks[number]
}

// publish lets the last publisher win. Only that one can take a party off the map.
func (v *Viewer) publish(number agentmap.Index, sample motion.Sample, now motion.Tick) {
	if sample.Tick.Since(now) > 1 {
		sample.Tick = now + 1
	}
	p := v.parties[number]
	switch {
	case p == nil:
		p = &party{slot: v.table.Add(sample)}
		v.parties[number] = p
		v.count(1)
	case p.publisher != v && p.publisher != nil && sample.Flags&wire.MapPartyGone != 0:
		return
	default:
		if p.publisher != v && sample.Tick.Since(p.newest.Tick) <= 0 && p.newest.Tick.Since(now) <= 0 {
			sample.Tick = p.newest.Tick + 1 // a rest is not said twice
		}
		v.table.Set(p.slot, &sample)
	}
	p.newest = sample
	if p.publisher == v {
		return
	}
	p.publisher = v
	for _, viewer := range v.viewers {
		viewer.sender.Add(p.slot, number)
	}
	v.sender.Drop(p.slot)
}

// Rank readies what is due, once in each tick.
func (v *Viewer) Rank(now motion.Tick) {
	if now == v.rankedAt {
		return
	}
	if now.Since(v.sweptAt) >= wire.MapTickRateHz {
		v.sweptAt = now
		for _, p := range v.parties {
			if p.publisher == nil && p.newest.Flags&wire.MapPartyGone == 0 && now.Since(p.orphanedAt) >= orphanTicks {
				v.halt(p, now, wire.MapPartyGone)
			}
		}
	}
	v.rankedAt = now
	v.sender.Rank(now, nil, 0)
}
