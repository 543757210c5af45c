package server

import "time"

const (
	challengeTimeout = 60 * time.Second
	// seatTimeout is how long a ticket is good, and its seat kept.
	seatTimeout = 30 * time.Second

	// storePatience is how long a result is held back for a store that neither succeeds nor fails.
	storePatience = 10 * time.Second

	// One player's requests to the lobby. Beyond these it is told too_often.
	requestsPerS, requestBurst = 20, 40
	// Its challenges and joins, which make work and traffic for others.
	entriesPerS, entryBurst = 0.5, 10
	// lobbyMessagesPerPass and sceneMessagesPerTick bound one client's share of a goroutine.
	// The rest waits in KCP's window, which then holds the sender back.
	lobbyMessagesPerPass = 64
	sceneMessagesPerTick = 1024
	sceneBytesPerTick    = 256 << 10
	// A player with this much unsent gets no more lists until it has caught up.
	lobbyBacklogBytes = 64 << 10
	// A viewer is behind when its events have not drained for this long, or this much is waiting.
	behindAfter        = time.Second
	behindBacklogBytes = 256 << 10
	// bulkLookaheadBytes of visuals are handed to the transport ahead of need; a burst takes about this much a tick.
	bulkLookaheadBytes = 64 << 10

	// One warning of a kind is logged in each interval; the counters have them all.
	logInterval = time.Second
)
