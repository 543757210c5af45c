package motion

// Sender chooses which samples of a Table one peer gets, and leaves their coding to an encoder. On each tick its owner calls Rank, and the
// transport then calls Wanted, Allow and Fill, and later Settle.
type Sender struct {
	table *Table
	peerViews
	ranking
	quality
	deliveries

	header      Header
	next        int   // in ranked
	cutoff      uint8 // higher ranks are sent, and this one as far as cutoffBits go
	cutoffBits  int
	headerOwed  bool
	encoder     encoder
	inFlight    []flight
	spareFlight [][]sentSample
}

// NewSender returns a sender with no agents.
func NewSender(table *Table, tickRateHz int, leg Leg) *Sender {
	return &Sender{table: table, ranking: newRanking(tickRateHz, leg), quality: newQuality(tickRateHz, leg), deliveries: deliveries{remembers: leg.judged}}
}

// SendHeader makes the next flush send a frame even if no agent needs one.
func (s *Sender) SendHeader() { s.headerOwed = true }

// Wanted estimates the bytes needed to send everything that was ranked.
func (s *Sender) Wanted() int {
	if s.wantedBits == 0 && !s.headerOwed {
		return 0
	}
	// Generous, since the cost of an update is only a guess.
	return frameHeaderBytes + s.wantedBits/7
}

// Allow picks the highest ranks that fit in about so many bytes.
func (s *Sender) Allow(bytes int) {
	frames := 1 + bytes/maxFrameBytes
	s.cutoff, s.cutoffBits = rankCount-1, max(8*(bytes-frames*frameHeaderBytes), 1)
	wanted, allowed := s.wantedBits, s.cutoffBits
	if s.wantedBits < s.cutoffBits {
		s.cutoff = 0
	}
	for s.wantedBits = 0; s.cutoff > 0 && s.cutoffBits > int(s.rankBits[s.cutoff]); s.cutoff-- {
		s.cutoffBits -= int(s.rankBits[s.cutoff])
	}
	s.observeLoad(wanted, allowed, s.cutoff)
}

// Fill writes one frame of the picked samples, and returns its size: 0 when none is left.
func (s *Sender) Fill(packet uint64, room []byte) int {
	if s.next == len(s.ranked) && !s.headerOwed {
		return 0
	}
	s.encoder.start(s.table, s.header, len(room))
	var samples []sentSample
	if last := len(s.spareFlight) - 1; last >= 0 {
		samples, s.spareFlight = s.spareFlight[last], s.spareFlight[:last]
	}
	for ; s.next < len(s.ranked); s.next++ {
		c := s.ranked[s.next]
		p := &s.peers[c.at]
		if c.rank < s.cutoff || c.rank == s.cutoff && s.cutoffBits <= 0 || p.dropped {
			continue
		}
		newest := s.table.digests[p.slot].serial
		update, bits := s.encoder.add(p.index, Slot(p.slot), p.recipeFor(newest, c.precision))
		if bits == 0 {
			break
		}
		s.observeCost(update, bits)
		if c.rank == s.cutoff {
			s.cutoffBits -= bits
		}
		s.noteSent(c, newest, update.precision)
		samples = append(samples, sentSample{c.at, newest, update.precision})
	}
	frame := s.encoder.finish()
	if len(samples) == 0 && !s.headerOwed || len(frame) > len(room) {
		s.spareFlight = append(s.spareFlight, samples)
		return 0
	}
	s.headerOwed = false
	s.inFlight = append(s.inFlight, flight{packet: packet, sentAt: s.header.Tick, samples: samples})
	return copy(room, frame)
}

// recipeFor asks for the newest sample against what the peer has acknowledged.
func (p *peerView) recipeFor(newest serial, g precision) recipe {
	want := recipe{basePrecision: precisionCount, precision: g}
	if p.hasAcked {
		want.base, want.basePrecision = p.acked, p.ackedPrecision
	}
	if p.offered == newest { // the peer may have it already, and must not get two versions
		want.precision = p.offeredPrecision
	}
	return want
}

func (s *Sender) noteSent(c candidate, sample serial, g precision) {
	p := &s.peers[c.at]
	if !p.hasShown || p.shown != sample { // a repeat is no news
		p.shownAt, s.dueAt[c.at] = uint16(s.header.Tick), byte(s.header.Tick.Add(s.refreshTicks))
	}
	p.shown, p.offered, p.offeredPrecision, p.hasShown = sample, sample, g, true
	p.repeats -= min(p.repeats, 1)
	if p.waited {
		p.waited, p.repeats = false, 1
	}
	if p.repeats == 0 {
		s.pending[c.at/64] &^= 1 << (c.at % 64)
	}
}

// VouchForRests follows Rank in an upload. It keeps the header's RestingThrough
// before any rest that has ended unbeknown to the peer.
func (s *Sender) VouchForRests() {
	t, header := s.table, &s.header
	for at := range s.peers {
		p, certain := &s.peers[at], &s.certainThrough[at]
		if p.dropped {
			continue
		}
		if slot := Slot(p.slot); p.hasAcked {
			if p.acked == t.digests[slot].serial {
				*certain = header.Tick
				continue
			}
			if acked := t.recall(slot, p.acked); acked != nil {
				*certain = Later(*certain, acked.Tick)
				if t.lastRest[slot].Since(acked.Tick) < 0 {
					continue
				}
			}
		}
		if certain.Since(header.RestingThrough) < 0 {
			header.RestingThrough = *certain
		}
	}
}
