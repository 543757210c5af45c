namespace BattleSync;

/// <summary>One of a battle's two sides.</summary>
public enum Side
{
    /// <summary>That of a visitor or a spectator; as a winner, both were beaten at once.</summary>
    None,

    /// <summary>A challenger's side.</summary>
    Attackers,

    /// <summary>The other.</summary>
    Defenders,
}

/// <summary>How far a battle has got.</summary>
public enum Phase
{
    /// <summary>Players are loading the scene.</summary>
    Loading,

    /// <summary>Troops may be placed freely, and cannot be hurt.</summary>
    Deployment,

    /// <summary>All are ready. It lasts until <see cref="Seat.Ended"/>.</summary>
    Fighting,
}

/// <summary>Where a member stands with a scene.</summary>
public enum Presence
{
    /// <summary>It is there.</summary>
    Present,

    /// <summary>Its party has retreated. It may still watch.</summary>
    Retreated,

    /// <summary>It said goodbye.</summary>
    Left,

    /// <summary>It did not come back in time.</summary>
    Dropped,

    /// <summary>Its link is broken, and it may come back.</summary>
    Away,

    /// <summary>Its party has surrendered. It may still watch.</summary>
    Surrendered,
}

/// <summary>What a member can choose to hear of a scene. It always hears who comes and goes, and what concerns its own agents.</summary>
[Flags]
public enum Topics
{
    /// <summary>None of them.</summary>
    None = 0,

    /// <summary>Movement and visuals.</summary>
    Movement = 1,

    /// <summary>Actions and stances.</summary>
    Actions = 2,

    /// <summary>Hits.</summary>
    Damage = 4,

    /// <summary>The battle data.</summary>
    Data = 8,

    /// <summary>What a member starts with.</summary>
    All = Movement | Actions | Damage | Data,
}

/// <summary>A scene as a whole.</summary>
public sealed class Stage
{
    private readonly Wire.Stage wire;

    internal Stage(Wire.Stage wire) => this.wire = wire;

    /// <summary>How far the battle has got.</summary>
    public Phase Phase => (Phase)wire.Phase;

    /// <summary>Who writes the battle data, and gets the messages to the host.</summary>
    public ClientId Host => new(wire.Host);

    /// <summary>Whether the scene has one member. Nothing is synchronised then, though the game makes the same calls.</summary>
    public bool IsAlone => wire.Alone;

    /// <summary>Returns who simulates a side's NPC parties, and may field more.</summary>
    public ClientId LeaderOf(Side side) => new(side switch { Side.Attackers => wire.AttackersLeader, Side.Defenders => wire.DefendersLeader, _ => 0 });
}

/// <summary>A player in a scene.</summary>
public sealed class Member
{
    private readonly Wire.Member wire;

    internal Member(Wire.Member wire) => this.wire = wire;

    /// <summary>Who it is.</summary>
    public ClientId Id => new(wire.Id);

    /// <summary>Its name.</summary>
    public string Name => wire.Name;

    /// <summary>Its side.</summary>
    public Side Side => (Side)wire.Side;

    /// <summary>Whether it is still there.</summary>
    public Presence Presence => (Presence)wire.Presence;

    /// <summary>Whether it only watches.</summary>
    public bool IsSpectator => wire.Spectator;

    /// <summary>Whether its game has stopped ticking while its link is up. Its NPC parties have then passed on.</summary>
    public bool IsStalled => wire.Stalled;
}

/// <summary>One roster of agents on one side: a player's, or an NPC lord's.</summary>
public sealed class Party
{
    private readonly Wire.Party wire;

    internal Party(Wire.Party wire) => this.wire = wire;

    /// <summary>Its number in this battle.</summary>
    public PartyId Id => new(wire.Id);

    /// <summary>Its side.</summary>
    public Side Side => (Side)wire.Side;

    /// <summary>Whose party it is; the default for an NPC lord's.</summary>
    public ClientId Player => new(wire.Player);

    /// <summary>The player's name, or the lord's ID.</summary>
    public string Name => wire.Name;

    /// <summary>Who simulates it now. With nobody, it stands still.</summary>
    public ClientId Owner => new(wire.Owner);

    /// <summary>How many agents it has still to come.</summary>
    public int Reserves => (int)wire.Reserves;

    /// <summary>Whether its agents may be placed freely, and can neither hurt nor be hurt.</summary>
    public bool IsDeploying => wire.Deploying;

    /// <summary>Whether it has left the battle.</summary>
    public bool IsGone => wire.Gone;
}
