package client

import (
	"fmt"
	"math"
	"time"

	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

const (
	// The map is shown mapDelayTicks in the past: one for the server's turn, and two for both ways.
	mapDelayTicks = 3
	// News that comes late is blended in with a time constant of mapSmoothing. A step above mapJump is shown at once.
	mapSmoothing, mapJump = 400 * time.Millisecond, 20.0
	// A game that has not published for mapHaltAfter has stopped.
	mapHaltAfter = time.Second
)

// MapParty is a party on the campaign map.
type MapParty struct {
	// Number is the game's own, from 0 to 4,095. It may be used again for another party.
	Number int
	// Position is in the map's own units, and arrives to a 64th of one. Yaw is in radians.
	Position Vec3
	Yaw      float64
	Flags    uint8
}

type campaignMap struct {
	isWanted bool
	// clock has no connection while the map is not open.
	clock       sceneClock
	table       motion.Table
	sender      *motion.Sender
	sampledTick motion.Tick
	published   []*publishedParty // by number
	// publishedAt is when the game last called.
	publishedAt time.Time
	shown       []*shownParty // by number
	frames      motion.FrameReader
}

type publishedParty struct {
	MapParty
	listedAt time.Time
	// sampled is where it was at sampledAt, which is zero unless it was on the map at the last sample.
	sampled     Vec3
	sampledAt   time.Time
	isStreaming bool
	slot        motion.Slot
	epoch       uint8
	// said is its last sample, which was news at movedTick.
	said      motion.State
	movedTick motion.Tick
}

type shownParty struct {
	track motion.Track
	// offset is what the view differed from the track by at offsetAt.
	offset     Vec3
	offsetAt   time.Time
	newestTick motion.Tick
}

// PublishMap says where all of the parties are that this game moves. One that it leaves out is gone. Call it on every frame, or five times a second.
// The lobby gets them at that rate, in under 100 kbit/s. If two players publish one number, the last to have moved it wins.
func (c *Client) PublishMap(parties []MapParty) error {
	for _, party := range parties {
		if party.Number < 0 || party.Number >= wire.MaxMapParties {
			return &RefusedError{wire.ReasonTooMany, fmt.Sprintf("a party has the number %d; it must be from 0 to %d", party.Number, wire.MaxMapParties-1)}
		}
		if pose := (Pose{Position: party.Position, Yaw: party.Yaw}); !pose.Valid() {
			return fmt.Errorf("party %d: %w", party.Number, ErrBadPose)
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	m := &c.campaignMap
	c.wantMap()
	if now := time.Now(); now.After(m.publishedAt) {
		m.publishedAt = now
	} else { // a coarse clock must still tell two calls apart
		m.publishedAt = m.publishedAt.Add(1)
	}
	for _, party := range parties {
		p := entryAt(&m.published, party.Number)
		p.MapParty, p.listedAt = party, m.publishedAt
	}
	return nil
}

// SampleMap appends the parties that others publish, by number, where they should be shown now. That is 0.6 s in the past. The first call asks for the map.
func (c *Client) SampleMap(parties []MapParty) []MapParty {
	c.mu.Lock()
	defer c.mu.Unlock()
	m, now := &c.campaignMap, time.Now()
	c.wantMap()
	if m.clock.conn == nil {
		return parties
	}
	view := m.viewMoment(now)
	for number, shown := range m.shown {
		if shown == nil || m.hides(number, shown) {
			continue
		}
		if pose, _, known := shown.track.At(view); known && pose.Flags&wire.MapPartyGone == 0 {
			parties = append(parties, MapParty{number, shown.smoothed(pose.Position, now), pose.Yaw, uint8(pose.Flags)})
		}
	}
	return parties
}

func entryAt[T any](entries *[]*T, number int) *T {
	if missing := number + 1 - len(*entries); missing > 0 {
		*entries = append(*entries, make([]*T, missing)...)
	}
	if (*entries)[number] == nil {
		(*entries)[number] = new(T)
	}
	return (*entries)[number]
}

func (m *campaignMap) viewMoment(now time.Time) motion.Moment {
	view := m.clock.moment(now)
	view.Tick -= mapDelayTicks
	return view
}

// hides reports whether this game has had the last word on a party.
func (m *campaignMap) hides(number int, shown *shownParty) bool {
	if number >= len(m.published) || m.published[number] == nil {
		return false
	}
	own := m.published[number]
	return own.listedAt.Equal(m.publishedAt) || own.isStreaming && own.movedTick.Since(shown.newestTick) > 0
}

func (s *shownParty) smoothed(position Vec3, now time.Time) Vec3 {
	left := math.Exp(-float64(now.Sub(s.offsetAt)) / float64(mapSmoothing))
	return Vec3{X: position.X + s.offset.X*left, Y: position.Y + s.offset.Y*left, Z: position.Z + s.offset.Z*left}
}

func (c *Client) wantMap() {
	if !c.campaignMap.isWanted {
		c.campaignMap.isWanted = true
		c.openMap()
	}
}

// openMap follows each arrival on a new connection or in another lobby, whose stream starts afresh.
func (c *Client) openMap() {
	m := &c.campaignMap
	m.clock, m.shown = sceneClock{}, nil
	c.conn.SetStateStream(nil)
	if !m.isWanted {
		return
	}
	_ = c.request(&wire.OpenMap{}, func(reply wire.Message) { // during a break, the next arrival asks
		opened, isOpen := reply.(*wire.MapOpened)
		if !isOpen {
			return
		}
		m.clock = newSceneClock(c.conn, &wire.Admitted{TickRateHz: wire.MapTickRateHz, Tick: opened.Tick, ClockMicros: opened.ClockMicros})
		m.table, m.sampledTick = motion.Table{}, motion.Tick(opened.Tick)-1
		m.sender = motion.NewSender(&m.table, wire.MapTickRateHz, motion.CampaignMap)
		c.conn.SetStateStream(&motion.Rationed{Sender: m.sender, BytesPerRank: wire.MapBytesPerTick})
		for _, p := range m.published {
			if p != nil {
				p.isStreaming = false
			}
		}
	})
}

// receive refuses frames from before the map was opened, which may be another lobby's.
func (m *campaignMap) receive(frame []byte) bool {
	header, updates, err := m.frames.Read(frame)
	if err != nil || m.clock.conn == nil || header.Tick.Since(m.clock.originTick) <= 0 {
		return false
	}
	now, whole := time.Now(), true
	view := m.viewMoment(now)
	for i := range updates {
		if updates[i].Agent >= wire.MaxMapParties {
			continue
		}
		shown := entryAt(&m.shown, int(updates[i].Agent))
		before, _, wasKnown := shown.track.At(view)
		newest, applied := updates[i].Apply(&shown.track)
		if newest != nil {
			shown.newestTick = newest.Tick
		}
		after, _, _ := shown.track.At(view)
		from, to := shown.smoothed(before.Position, now), after.Position
		whole, shown.offset, shown.offsetAt = whole && applied, Vec3{}, now
		if wasKnown && before.Flags&wire.MapPartyGone == 0 && from.Distance(to) < mapJump {
			shown.offset = Vec3{X: from.X - to.X, Y: from.Y - to.Y, Z: from.Z - to.Z}
		}
	}
	return whole
}

// sample readies what is due once in each tick, and returns when the next begins, or the zero time.
func (m *campaignMap) sample(now time.Time) (next time.Time) {
	if m.clock.conn == nil || len(m.published) == 0 {
		return next
	}
	moment := m.clock.moment(now)
	began := now.Add(-m.clock.span(moment.Fraction))
	if moment.Tick.Since(m.sampledTick) > 0 {
		m.sampledTick = moment.Tick
		for number, p := range m.published {
			if p != nil {
				m.sampleParty(number, p, began)
			}
		}
		m.sender.Rank(moment.Tick, nil, 0)
	}
	return began.Add(m.clock.span(1))
}

func (m *campaignMap) sampleParty(number int, p *publishedParty, tickBegan time.Time) {
	pose, isListed := Pose{Position: p.Position, Yaw: p.Yaw, Flags: uint16(p.Flags)}, p.listedAt.Equal(m.publishedAt)
	var perTick Vec3
	switch {
	case !isListed && !p.isStreaming:
		return
	case !isListed:
		pose.Flags, p.sampledAt = wire.MapPartyGone, time.Time{}
	case p.sampledAt.IsZero() || p.sampled.Distance(p.Position) > mapJump:
		p.epoch++
	case tickBegan.Sub(p.listedAt) > mapHaltAfter:
	case p.listedAt.Sub(p.sampledAt) < m.clock.span(0.25) && p.isStreaming: // too little news for a speed
		return
	default:
		ticks := max(m.clock.ticksIn(p.listedAt.Sub(p.sampledAt)), 0.25)
		perTick = Vec3{X: (p.Position.X - p.sampled.X) / ticks, Y: (p.Position.Y - p.sampled.Y) / ticks, Z: (p.Position.Z - p.sampled.Z) / ticks}
		pose.Position = p.sampled.Toward(p.Position, 1+m.clock.ticksIn(tickBegan.Sub(p.listedAt))/ticks)
	}
	if isListed {
		p.sampled, p.sampledAt = p.Position, p.listedAt
	}
	sample := motion.Sample{State: pose.Quantise(), Tick: m.sampledTick}
	for axis, rate := range [...]float64{perTick.X, perTick.Y, perTick.Z} {
		sample.Velocity[axis] = int16(math.Round(rate * motion.StepsPerMetre * motion.RateDivisor))
	}
	sample.Epoch = p.epoch
	if isListed && (sample.State != p.said || !p.isStreaming) {
		p.said, p.movedTick = sample.State, sample.Tick
	}
	if p.isStreaming {
		m.table.Set(p.slot, &sample)
	} else {
		p.isStreaming, p.slot = true, m.table.Add(sample)
		m.sender.Add(p.slot, Index(number))
	}
}
