package wire

// The newest and the oldest version of the messages that this package speaks.
const (
	Version       = 1
	OldestVersion = 1
)

// The limits of the format. Those that a host may change are in the battle's rules.
const (
	// MaxNameBytes bounds a player's name and a location.
	MaxNameBytes = 64
	// MaxWeapons is the engine's five equipment slots.
	MaxWeapons = 5
	// MaxAgents bounds the agents in one message.
	MaxAgents = 8192
	// MaxVisualsBytes bounds one agent's visuals.
	MaxVisualsBytes = 16 << 10
	// MaxParties bounds the parties that a battle has had, and MaxTroops their troop IDs, all told.
	MaxParties = 512
	MaxTroops  = 8192
	// MaxObjects bounds a battle's objects, and MaxObjectStateBytes the state of each.
	MaxObjects          = 1024
	MaxObjectStateBytes = 1024
	// MaxPlayers bounds a list of players, and so the players on a server.
	MaxPlayers = 8192
	// MaxFoci bounds a list of foci, and so the members of a battle.
	MaxFoci = 256

	// MaxLobbyMessageBytes bounds what a client may send on its lobby connection.
	MaxLobbyMessageBytes = 4 << 10
	// MaxSceneMessageBytes bounds what it may send on a scene's.
	MaxSceneMessageBytes = 1 << 20

	maxTextBytes    = 400
	maxTokenBytes   = 256
	maxCapabilities = 32
	maxDepth        = 8
)
