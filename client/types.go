package client

import (
	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/motion"
	"github.com/battlesync/battlesync/netcode/wire"
)

// These are defined with the protocol, and named here so that a game needs one import.
type (
	// Index names an agent. A client's first roster is 0 to n-1; the server numbers all others.
	Index = agentmap.Index
	// ID names a player on one server.
	ID = wire.ClientID
	// BattleID names a battle on one server.
	BattleID = wire.BattleID
	// Player is somebody in the lobby.
	Player = wire.Player
	// Member is somebody in a battle.
	Member = wire.Member
	// Side is Attackers, Defenders or NoSide.
	Side = wire.Side
	// Kind is Foot or Horse.
	Kind = wire.Kind
	// Weapon is what an agent holds in one slot.
	Weapon = wire.Weapon
	// ActionKind is Swing, Release or Block.
	ActionKind = wire.ActionKind
	// HitKind is Melee, Passive, Unarmed, Missile, Area, Charge, Fall, Surroundings or Heal.
	HitKind = wire.HitKind
	// Phase is Loading, Deployment or Fighting. The Ended event follows them.
	Phase = wire.Phase
	// Stage is a battle's phase, its host, and who leads each side.
	Stage = wire.Stage
	// PartyID names a party within a battle.
	PartyID = wire.PartyID
	// Party is one roster of agents on one side: a player's, or an NPC lord's.
	Party = wire.Party
	// Stance is what an agent wields, and its two animation channels.
	Stance = wire.Stance
	// Channel is one animation channel.
	Channel = wire.Channel
	// ObjectID is the game's own number for an object. It is not 0.
	ObjectID = wire.ObjectID
	// ObjectPose is where an object is, and how it is turned.
	ObjectPose = motion.ObjectPose
	// ObjectHealth is an object's part of a Result.
	ObjectHealth = wire.ObjectHealth
	// Score is a player's part of a Result.
	Score = wire.Score
	// Casualties is a party's part of a Result.
	Casualties = wire.Casualties
	// TroopCount is one troop ID's part of Casualties.
	TroopCount = wire.TroopCount
	// AgentResult is one agent's part of a Result.
	AgentResult = wire.AgentResult
	// WeaponScore is what an agent did with one weapon.
	WeaponScore = wire.WeaponScore
	// Fate is Killed, Wounded, Routed or Withdrawn, or in a Result also Standing.
	Fate = wire.Fate
	// Presence is Present, Away, Retreated, Surrendered, Left or Dropped.
	Presence = wire.Presence
	// Subject is what was refused: OfMove, OfHit and so on.
	Subject = wire.Subject
	// Reason is a code such as "out_of_reach". The rules document lists them.
	Reason = wire.Reason
	// Reserve is men of one Troop who are still to come. Their tags count up from FirstTag.
	Reserve = wire.Reserve
	// Hole is an entry of an army that the server refused.
	Hole = wire.Hole
	// Result is a battle's outcome.
	Result = wire.Result
	// Vec3 is a position in metres. Z is up.
	Vec3 = motion.Vec3
	// Pose is where an agent is and how it moves.
	Pose = motion.Pose
)

// The values of those types.
const (
	NoSide    = wire.NoSide
	Attackers = wire.Attackers
	Defenders = wire.Defenders

	Foot  = wire.Foot
	Horse = wire.Horse

	Swing   = wire.Swing
	Release = wire.Release
	Block   = wire.Block

	Killed    = wire.Killed
	Wounded   = wire.Wounded
	Routed    = wire.Routed
	Withdrawn = wire.Withdrawn
	Standing  = wire.Standing

	Melee        = wire.Melee
	Missile      = wire.Missile
	Area         = wire.Area
	Charge       = wire.Charge
	Fall         = wire.Fall
	Heal         = wire.Heal
	Passive      = wire.Passive
	Unarmed      = wire.Unarmed
	Surroundings = wire.Surroundings

	Loading    = wire.Loading
	Deployment = wire.Deployment
	Fighting   = wire.Fighting

	Present     = wire.Present
	Retreated   = wire.Retreated
	Left        = wire.Left
	Dropped     = wire.Dropped
	Away        = wire.Away
	Surrendered = wire.Surrendered

	OfMove      = wire.OfMove
	OfAction    = wire.OfAction
	OfHit       = wire.OfHit
	OfRoster    = wire.OfRoster
	OfMount     = wire.OfMount
	OfStance    = wire.OfStance
	OfObject    = wire.OfObject
	OfDrop      = wire.OfDrop
	OfPickUp    = wire.OfPickUp
	OfEquip     = wire.OfEquip
	OfWork      = wire.OfWork
	OfPlacement = wire.OfPlacement
	OfTimeScale = wire.OfTimeScale
)

// The campaign's types.
type (
	// PlayerID names a player on one server across sessions.
	PlayerID = wire.PlayerID
	// Lobby is one co-op campaign: its invite code, settings and owner.
	Lobby = wire.Lobby
	// LobbySettings are a lobby's description, privacy and guild.
	LobbySettings = wire.LobbySettings
	// Privacy is Public, Private or Closed.
	Privacy = wire.Privacy
	// Report is a stored status of a lobby.
	Report = wire.Report
	// World is the places and the battlefields of a campaign.
	World = wire.World
	// Place is somewhere that players can visit.
	Place = wire.Place
	// PlaceInfo is a place and its visitors.
	PlaceInfo = wire.PlaceInfo
	// Battlefields are the scenes for the battles at one location, or on one terrain.
	Battlefields = wire.Battlefields
	// Meeting is where a player has met NPC lords, and which. The player attacks unless it says otherwise.
	Meeting = wire.Meeting
	// LordsArmy is an NPC party that an encounter's opener declares. With no Side, it is against the opener.
	LordsArmy = wire.LordsArmy
	// Mods are a game's version, and its modules in the order of their loading. A tool that fits every lobby sets Any.
	Mods = wire.Mods
	// Module is a mod, or a part of the game. An Optional one does not matter.
	Module = wire.Module
	// EncounterID names an encounter or a dialog.
	EncounterID = wire.EncounterID
	// Encounter is a meeting with NPC lords or, with no Lords, a dialog between two players.
	Encounter = wire.EncounterInfo
	// Participant is a player on a side.
	Participant = wire.Participant
	// OfferID names one set of Terms.
	OfferID = wire.OfferID
	// Entry is a leaf of the tree. Do not change what it points to.
	Entry = wire.Entry
	// BattleInfo is a battle as its lobby sees it.
	BattleInfo = wire.BattleInfo
	// LobbyInfo is a lobby as its guild sees it.
	LobbyInfo = wire.LobbyInfo
	// Items are what a player shows.
	Items = wire.Items
	// Pair is a key and its value.
	Pair = wire.Pair
	// DropID names loot in a lobby, or a drop in a scene.
	DropID = wire.DropID
	// Loot is something on the campaign map that the first to claim gets.
	Loot = wire.Loot
	// Message is a mod message. Its Payload is opaque: 16 KB at most, or about 1,000 bytes if it is Unreliable.
	Message = wire.ModMessage
	// Audience is ToAll, ToHost or ToPlayer.
	Audience = wire.Audience
)

// The values of the campaign's types.
const (
	Public  = wire.Public
	Private = wire.Private
	Closed  = wire.Closed

	ToAll    = wire.ToAll
	ToHost   = wire.ToHost
	ToPlayer = wire.ToPlayer

	OptionTrade  = wire.OptionTrade
	OptionBattle = wire.OptionBattle
)
