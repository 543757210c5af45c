package wire

// The newest and the oldest version of the messages that this package speaks.
const (
	Version       = 2
	OldestVersion = 2
)

// The limits of the format. Those that an admin may change are in the battle's rules.
const (
	// MaxNameBytes bounds an ID, such as a troop's or a location's.
	MaxNameBytes = 64
	// MaxPlayerNameBytes holds Steam's 32 characters, in any script.
	MaxPlayerNameBytes = 128
	// MaxHelloBytes bounds a client's first message, and MaxModules the modules in it.
	MaxHelloBytes = 16 << 10
	MaxModules    = 256
	// MaxReserves bounds the entries of a party's reserves, and those of an encounter's armies together.
	MaxReserves = 2048
	// MaxWeapons is the engine's five equipment slots.
	MaxWeapons = 5
	// MaxAgents bounds the agents in one message.
	MaxAgents = 8192
	// MaxVisualsBytes bounds one agent's visuals.
	MaxVisualsBytes = 16 << 10
	// MaxLooks is the highest Look.
	MaxLooks = 1024
	// MaxParties bounds the parties that a battle has had, and MaxTroops their troop IDs, all told.
	MaxParties = 512
	MaxTroops  = 8192
	// MaxObjects bounds a battle's objects, and MaxObjectStateBytes the state of each.
	MaxObjects          = 1024
	MaxObjectStateBytes = 1024
	// MaxResultObjects are a battle's objects, and as many that were removed.
	MaxResultObjects = 2 * MaxObjects
	// MaxResultAgents are listed in a result, each with up to MaxWeaponScores.
	MaxResultAgents = 16384
	MaxWeaponScores = 8
	// MaxPlayers bounds a list of players, and so the players on a server.
	MaxPlayers = 8192
	// MaxFoci bounds a list of foci, and so the members of a battle.
	MaxFoci = 256

	// MaxSpectators watch one scene.
	MaxSpectators = 64

	// MaxLobbyMessageBytes bounds what a client may send on its lobby connection. Only a World comes near it.
	MaxLobbyMessageBytes = 256 << 10
	// MaxSceneMessageBytes bounds what it may send on a scene's.
	MaxSceneMessageBytes = 1 << 20

	MaxTextBytes    = 400
	MaxTokenBytes   = 256
	maxCapabilities = 32
	maxDepth        = 8
)

// The limits of the campaign's messages.
const (
	// MaxPlaces bounds each list of a World, and MaxScenes the battlefields under one name.
	MaxPlaces         = 4096
	MaxScenes         = 64
	MaxLords          = 32
	MaxCharacterBytes = 16 << 10
	// MaxGoodsBytes bounds each side of a trade.
	MaxGoodsBytes = 8 << 10
	// MaxLoot lies in one lobby, and MaxDrops in one scene. MaxDropBytes bounds the data of each.
	MaxLoot          = 128
	MaxDrops         = 1024
	MaxDropBytes     = 512
	MaxReports       = 16
	MaxBlocked       = 256
	MaxGuilds        = 8
	MaxItems         = 16
	MaxPathBytes     = 400
	MaxSubscriptions = 32

	// MaxDataPairs bounds a scene's battle data, all categories together.
	MaxDataPairs    = 1024
	MaxKeyBytes     = 128
	MaxValueBytes   = 1024
	MaxCommandBytes = 64 << 10

	MaxPayloadBytes  = 16 << 10
	MaxMessageAgents = 2048
	// MaxUnreliableBytes bounds an unreliable ModMessage's SizeBytes, so that it fits one datagram.
	MaxUnreliableBytes = 1100

	// MaxFileBytes go to MaxReceivers, in blocks of BlockBytes. A receiver may have TransferWindow blocks coming, and a sender MaxPulledBlocks to send.
	MaxFileBytes    = 256 << 20
	MaxReceivers    = 64
	BlockBytes      = 16 << 10
	TransferWindow  = 64
	MaxPulledBlocks = 256

	// MapTickRateHz is the campaign map's. Its parties have numbers below MaxMapParties. One whose flags have MapPartyGone is not there.
	MapTickRateHz = 5
	MaxMapParties = 4096
	MapPartyGone  = 1 << 8
	// MapBytesPerTick bounds its stream, in each direction. With the headers, that is under 100 kbit/s.
	MapBytesPerTick = 2000
)
