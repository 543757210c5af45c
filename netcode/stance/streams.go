package stance

import "github.com/battlesync/battlesync/netcode/motion"

// Streams is a connection's two unreliable streams, as the one state stream that the transport takes.
type Streams struct {
	Stances  *Sender
	Movement *motion.Sender

	wantedByStances, wantedByMovement int
	movementAllowed                   bool
}

// Wanted estimates the bytes that both would send if they could.
func (f *Streams) Wanted() int {
	f.wantedByStances, f.wantedByMovement = f.Stances.Wanted(), f.Movement.Wanted()
	return f.wantedByStances + f.wantedByMovement
}

// Allow gives stances what they want, but not more than a quarter if movement wants the rest.
func (f *Streams) Allow(bytes int) {
	forStances := min(f.wantedByStances, max(bytes/4, bytes-f.wantedByMovement))
	f.Stances.Allow(forStances)
	f.movementAllowed = f.wantedByMovement > 0
	if f.movementAllowed {
		f.Movement.Allow(bytes - forStances)
	}
}

// Fill writes one frame of either.
func (f *Streams) Fill(packet uint64, room []byte) int {
	if size := f.Stances.Fill(packet, room); size > 0 || !f.movementAllowed {
		return size
	}
	return f.Movement.Fill(packet, room)
}

// Settle tells both whether the peer got a packet.
func (f *Streams) Settle(packet uint64, delivered bool) {
	f.Stances.Settle(packet, delivered)
	f.Movement.Settle(packet, delivered)
}
