using BattleSync.Links;

namespace BattleSync;

/// <summary>A player on a side. Spectators have none.</summary>
/// <param name="Id">The player.</param>
/// <param name="Side">Its side.</param>
public readonly record struct Participant(ClientId Id, Side Side)
{
    internal static Participant Of(Wire.Participant wire) => new(new ClientId(wire.Id), (Side)wire.Side);
}

/// <summary>A meeting with NPC lords or, with no lords, a dialog between two players.</summary>
public sealed class Encounter
{
    private readonly Wire.EncounterInfo wire;

    internal Encounter(Wire.EncounterInfo wire) => (this.wire, Players) = (wire, wire.Players.Map(Participant.Of));

    /// <summary>Its number.</summary>
    public EncounterId Id => new(wire.Id);

    /// <summary>Where on the campaign map it is.</summary>
    public string Location => wire.Meeting.Location;

    /// <summary>The terrain there.</summary>
    public string Terrain => wire.Meeting.Terrain;

    /// <summary>The opener's side. The lords are on the other.</summary>
    public Side Side => (Side)wire.Meeting.Side;

    /// <summary>The IDs of the lords met.</summary>
    public IReadOnlyList<string> Lords => wire.Meeting.Lords;

    /// <summary>Who is in it, with the opener first.</summary>
    public IReadOnlyList<Participant> Players { get; }

    /// <summary>Its battle, once that has started.</summary>
    public BattleId Battle => new(wire.Battle);
}

/// <summary>How the player's encounter or dialog ended.</summary>
public sealed class EncounterEnding
{
    internal EncounterEnding(Wire.EncounterEnded wire) => (Id, Reason, Battle) = (new EncounterId(wire.Id), wire.Reason, new BattleId(wire.Battle));

    /// <summary>Which it was.</summary>
    public EncounterId Id { get; }

    /// <summary>Started, attacked, traded, cancelled, timed out, blocked or interrupted; see <see cref="Reasons"/>.</summary>
    public string Reason { get; }

    /// <summary>A battle in which the player now has a seat. One who was attacked has 30 s to rejoin it, or to forfeit.</summary>
    public BattleId Battle { get; }
}

/// <summary>Another player wants a battle.</summary>
public sealed class Challenge
{
    internal Challenge(Wire.Challenged wire) => (By, Name, Location) = (new ClientId(wire.By), wire.Name, wire.Location);

    /// <summary>Who.</summary>
    public ClientId By { get; }

    /// <summary>That player's name.</summary>
    public string Name { get; }

    /// <summary>Where.</summary>
    public string Location { get; }
}

/// <summary>A battle in which the player has been given a seat.</summary>
public sealed class Summons
{
    internal Summons(Wire.Summoned wire) => (Battle, Side, Location) = (new BattleId(wire.Battle), (Side)wire.Side, wire.Location);

    /// <summary>Which.</summary>
    public BattleId Battle { get; }

    /// <summary>The player's side.</summary>
    public Side Side { get; }

    /// <summary>Where.</summary>
    public string Location { get; }
}

/// <summary>Another player whom this one has met.</summary>
public sealed class Dialog
{
    private readonly Wire.Dialog wire;

    internal Dialog(Wire.Dialog wire) => this.wire = wire;

    /// <summary>Its number.</summary>
    public EncounterId Id => new(wire.Id);

    /// <summary>The other player.</summary>
    public ClientId With => new(wire.With);

    /// <summary>That player's name.</summary>
    public string Name => wire.Name;

    /// <summary>That player's character data.</summary>
    public byte[] Character => wire.Character;

    /// <summary>Where on the campaign map they are.</summary>
    public string Location => wire.Location;

    /// <summary>Whether <see cref="BattleSyncClient.OfferAsync"/> is an option.</summary>
    public bool CanTrade => wire.Options.Contains(Wire.Limits.OptionTrade);

    /// <summary>Whether <see cref="BattleSyncClient.StartBattleAsync"/> is an option.</summary>
    public bool CanAttack => wire.Options.Contains(Wire.Limits.OptionBattle);
}

/// <summary>What is on the table of a dialog, as this player sees it.</summary>
public sealed class Terms
{
    private readonly Wire.Terms wire;

    internal Terms(Wire.Terms wire) => this.wire = wire;

    /// <summary>What to accept them by.</summary>
    public OfferId Offer => new(wire.Offer);

    /// <summary>Who offered them.</summary>
    public ClientId By => new(wire.By);

    /// <summary>The goods that this player would give.</summary>
    public byte[] Give => wire.Give;

    /// <summary>The goods that it would get.</summary>
    public byte[] Get => wire.Get;

    /// <summary>Whether this player has accepted.</summary>
    public bool YouAccepted => wire.YouAccepted;

    /// <summary>Whether the other has.</summary>
    public bool TheyAccepted => wire.TheyAccepted;
}
