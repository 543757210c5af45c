// Generated from netcode/wire. Do not edit: change that, and run BATTLESYNC_UPDATE=1 go test ./netcode/wire
#nullable enable

namespace BattleSync.Wire;

internal static class Limits
{
    public const string BattleDataCapability = "battle-data";
    public const string OptionTrade = "trade";
    public const string OptionBattle = "battle";
    public const int Version = 2;
    public const int OldestVersion = 2;
    /// <summary>MaxNameBytes bounds an ID, such as a troop's or a location's.</summary>
    public const int MaxNameBytes = 64;
    /// <summary>MaxPlayerNameBytes holds Steam's 32 characters, in any script.</summary>
    public const int MaxPlayerNameBytes = 128;
    /// <summary>MaxHelloBytes bounds a client's first message, and MaxModules the modules in it.</summary>
    public const int MaxHelloBytes = 16384;
    public const int MaxModules = 256;
    /// <summary>MaxReserves bounds the entries of a party's reserves, and those of an encounter's armies together.</summary>
    public const int MaxReserves = 2048;
    /// <summary>MaxWeapons is the engine's five equipment slots.</summary>
    public const int MaxWeapons = 5;
    /// <summary>MaxAgents bounds the agents in one message.</summary>
    public const int MaxAgents = 8192;
    /// <summary>MaxVisualsBytes bounds one agent's visuals.</summary>
    public const int MaxVisualsBytes = 16384;
    /// <summary>MaxLooks is the highest Look.</summary>
    public const int MaxLooks = 1024;
    /// <summary>MaxParties bounds the parties that a battle has had, and MaxTroops their troop IDs, all told.</summary>
    public const int MaxParties = 512;
    public const int MaxTroops = 8192;
    /// <summary>MaxObjects bounds a battle's objects, and MaxObjectStateBytes the state of each.</summary>
    public const int MaxObjects = 1024;
    public const int MaxObjectStateBytes = 1024;
    /// <summary>MaxResultObjects are a battle's objects, and as many that were removed.</summary>
    public const int MaxResultObjects = 2048;
    /// <summary>MaxResultAgents are listed in a result, each with up to MaxWeaponScores.</summary>
    public const int MaxResultAgents = 16384;
    public const int MaxWeaponScores = 8;
    /// <summary>MaxPlayers bounds a list of players, and so the players on a server.</summary>
    public const int MaxPlayers = 8192;
    /// <summary>MaxFoci bounds a list of foci, and so the members of a battle.</summary>
    public const int MaxFoci = 256;
    /// <summary>MaxSpectators watch one scene.</summary>
    public const int MaxSpectators = 64;
    /// <summary>MaxLobbyMessageBytes bounds what a client may send on its lobby connection. Only a World comes near it.</summary>
    public const int MaxLobbyMessageBytes = 262144;
    /// <summary>MaxSceneMessageBytes bounds what it may send on a scene's.</summary>
    public const int MaxSceneMessageBytes = 1048576;
    public const int MaxTextBytes = 400;
    public const int MaxTokenBytes = 256;
    public const int MaxCapabilities = 32;
    public const int MaxDepth = 8;
    /// <summary>MaxPlaces bounds each list of a World, and MaxScenes the battlefields under one name.</summary>
    public const int MaxPlaces = 4096;
    public const int MaxScenes = 64;
    public const int MaxLords = 32;
    public const int MaxCharacterBytes = 16384;
    /// <summary>MaxGoodsBytes bounds each side of a trade.</summary>
    public const int MaxGoodsBytes = 8192;
    /// <summary>MaxLoot lies in one lobby, and MaxDrops in one scene. MaxDropBytes bounds the data of each.</summary>
    public const int MaxLoot = 128;
    public const int MaxDrops = 1024;
    public const int MaxDropBytes = 512;
    public const int MaxReports = 16;
    public const int MaxBlocked = 256;
    public const int MaxGuilds = 8;
    public const int MaxItems = 16;
    public const int MaxPathBytes = 400;
    public const int MaxSubscriptions = 32;
    /// <summary>MaxDataPairs bounds a scene's battle data, all categories together.</summary>
    public const int MaxDataPairs = 1024;
    public const int MaxKeyBytes = 128;
    public const int MaxValueBytes = 1024;
    public const int MaxCommandBytes = 65536;
    public const int MaxPayloadBytes = 16384;
    public const int MaxMessageAgents = 2048;
    /// <summary>MaxUnreliableBytes bounds an unreliable ModMessage's SizeBytes, so that it fits one datagram.</summary>
    public const int MaxUnreliableBytes = 1100;
    /// <summary>MaxFileBytes go to MaxReceivers, in blocks of BlockBytes. A receiver may have TransferWindow blocks coming, and a sender MaxPulledBlocks to send.</summary>
    public const int MaxFileBytes = 268435456;
    public const int MaxReceivers = 64;
    public const int BlockBytes = 16384;
    public const int TransferWindow = 64;
    public const int MaxPulledBlocks = 256;
    /// <summary>MapTickRateHz is the campaign map's. Its parties have numbers below MaxMapParties. One whose flags have MapPartyGone is not there.</summary>
    public const int MapTickRateHz = 5;
    public const int MaxMapParties = 4096;
    public const int MapPartyGone = 256;
    /// <summary>MapBytesPerTick bounds its stream, in each direction. With the headers, that is under 100 kbit/s.</summary>
    public const int MapBytesPerTick = 2000;
}
