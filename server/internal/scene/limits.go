package scene

import "time"

const (
	// A player's connections to its seat, and its subscriptions there. Each costs the present state.
	connectionsPerS, connectionBurst     = 0.5, 20
	subscriptionsPerS, subscriptionBurst = 0.5, 8
	// Its requests in a scene, and the battle data that a scene's hosts may write.
	requestsPerS, requestBurst    = 20, 80
	dataBytesPerS, dataBurstBytes = 8 << 10, 128 << 10
	// Reliable mod messages, and unreliable ones, each take so much of a viewer's budget at the most; and so
	// much while its movement is short of room. They can save up for modMessageBurst.
	modMessageShare, squeezedModMessageShare, modMessageBurst = 1.0 / 4, 1.0 / 16, time.Second / 2
	// These bound one client's share of a tick. The rest waits in KCP's window, which then holds the sender back.
	messagesPerTick, bytesPerTick, timePerTick = 1024, 256 << 10, 2 * time.Millisecond
	// A viewer is behind when its events have not drained for this long, or this much is waiting.
	behindAfter        = time.Second
	behindBacklogBytes = 256 << 10
	// bulkLookaheadBytes of visuals are handed to the transport ahead of need; a burst takes about this much a tick.
	bulkLookaheadBytes = 64 << 10
)
