package server

import "time"

const (
	// seatTimeout is how long a ticket is good, and its seat kept.
	seatTimeout = 30 * time.Second

	// No battle starts once the database has this share of its quota, or so many results are unsaved.
	quotaShareForBattles, maxUnsavedResults = 0.9, 1000
	// shutdownLinger is how long a server that stops waits for games to have their results and receipts, before its goodbyes.
	shutdownLinger = time.Second
	// shortestPause is a gap in the server's own running that counts as a pause. A shorter one is to clients what a bad link is.
	shortestPause = 4 * time.Second
	// The machine's adapters, and the admission key's file, are read again after these.
	adaptersLifetime, keyFileInterval = 10 * time.Second, 2 * time.Second

	// One player's connections to scenes, and its subscriptions there. Each costs the present state.
	sceneLinksPerS, sceneLinkBurst = 0.5, 20
	replaysPerS, replayBurst       = 0.5, 8
	// Its requests in a scene, and the battle data that a scene's hosts may write.
	requestsPerS, requestBurst    = 20, 80
	dataBytesPerS, dataBurstBytes = 8 << 10, 128 << 10
	// Reliable mod messages, and unreliable ones, each take so much of a viewer's budget at the most; and so
	// much while its movement is short of room. They can save up for letterBurst.
	letterShare, squeezedLetterShare, letterBurst = 1.0 / 4, 1.0 / 16, time.Second / 2
	// These bound one client's share of a goroutine.
	// The rest waits in KCP's window, which then holds the sender back.
	lobbyMessagesPerPass = 64
	sceneMessagesPerTick = 1024
	sceneBytesPerTick    = 256 << 10
	sceneTimePerTick     = 2 * time.Millisecond
	// The requests of a player with this much unsent wait until it has caught up.
	lobbyBacklogBytes = 64 << 10
	// lobbyLookaheadBytes of news, and of mod messages, are handed to the transport ahead of need.
	lobbyLookaheadBytes = 16 << 10
	// A viewer is behind when its events have not drained for this long, or this much is waiting.
	behindAfter        = time.Second
	behindBacklogBytes = 256 << 10
	// bulkLookaheadBytes of visuals are handed to the transport ahead of need; a burst takes about this much a tick.
	bulkLookaheadBytes = 64 << 10

	// The dashboard's history has a sample a second, and lists so many refusals.
	historySamples                     = 600
	listedRefusals, listedRefusalsPerS = 200, 20
	// rememberedResults can be fetched from a server that has no data directory.
	rememberedResults            = 256
	maxBans, maxHostMessageBytes = 10_000, 300

	// Lines about players and scenes.
	newsLinesPerS, newsLineBurst = 5, 2000
	// One warning of a kind is logged in each interval; the counters have them all.
	logInterval = time.Second
)
