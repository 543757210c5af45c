using BattleSync.Links;

namespace BattleSync;

/// <summary>A leaf of the tree that a player can subscribe to. Unless it is gone, one of its parts is set.</summary>
public sealed class Entry
{
    private readonly Wire.Entry wire;

    internal Entry(Wire.Entry wire, bool isNew = false) => (this.wire, IsNew) = (wire, isNew);

    /// <summary>Such as <c>lobby/players/7</c>.</summary>
    public string Path => wire.Path;

    /// <summary>Whether the event that brings it is the first to tell of it.</summary>
    public bool IsNew { get; }

    /// <summary>Whether it no longer exists.</summary>
    public bool IsGone => wire.Gone;

    /// <summary>Is set below <c>lobby/players</c>.</summary>
    public Player? Player => wire.Player is null ? null : field ??= new Player(wire.Player);

    /// <summary>Is set below <c>lobby/encounters</c>.</summary>
    public Encounter? Encounter => wire.Encounter is null ? null : field ??= new Encounter(wire.Encounter);

    /// <summary>Is set below <c>lobby/battles</c>.</summary>
    public BattleInfo? Battle => wire.Battle is null ? null : field ??= new BattleInfo(wire.Battle);

    /// <summary>Is set below <c>lobby/places</c>.</summary>
    public Place? Place => wire.Place is null ? null : field ??= new Place(wire.Place);

    /// <summary>Is set below <c>lobby/items</c>.</summary>
    public ShownItems? Items => wire.Items is null ? null : field ??= new ShownItems(wire.Items);

    /// <summary>Is set below <c>guilds</c>.</summary>
    public LobbyInfo? Lobby => wire.Lobby is null ? null : field ??= new LobbyInfo(wire.Lobby);
}

/// <summary>A battle as its lobby sees it.</summary>
public sealed class BattleInfo
{
    internal BattleInfo(Wire.BattleInfo wire) => (Id, Location, Scene, Players) = (new BattleId(wire.Id), wire.Location, wire.Scene, wire.Players.Map(Participant.Of));

    /// <summary>What to join or spectate it by.</summary>
    public BattleId Id { get; }

    /// <summary>Where on the campaign map it is.</summary>
    public string Location { get; }

    /// <summary>The ID of its scene.</summary>
    public string Scene { get; }

    /// <summary>Who is in it.</summary>
    public IReadOnlyList<Participant> Players { get; }
}

/// <summary>A lobby as its guild sees it.</summary>
public sealed class LobbyInfo
{
    internal LobbyInfo(Wire.LobbyInfo wire) => (Code, Guild, Description, PlayerCount) = (wire.Code, wire.Guild, wire.Description, (int)wire.Players);

    /// <summary>Its invite code.</summary>
    public string Code { get; }

    /// <summary>Its guild.</summary>
    public string Guild { get; }

    /// <summary>Its owner's description.</summary>
    public string Description { get; }

    /// <summary>How many are in it.</summary>
    public int PlayerCount { get; }
}

/// <summary>What an online player shows, such as a banner and a title.</summary>
public sealed class ShownItems
{
    internal ShownItems(Wire.Items wire) => (Player, Values) = (new ClientId(wire.Player), wire.Shown.ToDictionary());

    /// <summary>Whose they are.</summary>
    public ClientId Player { get; }

    /// <summary>By name.</summary>
    public IReadOnlyDictionary<string, string> Values { get; }
}
