using BattleSync.Scenes;

namespace BattleSync;

/// <summary>An ally wants this client to simulate some of its agents. It may be answered at once, or within 30 s.</summary>
/// <typeparam name="TAgent">The mod's own class of agent.</typeparam>
public sealed class TroopOffer<TAgent> where TAgent : class
{
    private readonly SceneLink link;
    private readonly Wire.Proposed proposal;

    internal TroopOffer(SceneLink link, Wire.Proposed proposal, TAgent[] agents) => (this.link, this.proposal, Agents) = (link, proposal, agents);

    /// <summary>Whose they are.</summary>
    public ClientId From => new(proposal.From);

    /// <summary>Those on offer.</summary>
    public IReadOnlyList<TAgent> Agents { get; }

    /// <summary>Whether it can still be answered.</summary>
    public bool IsOpen => link.Locked(() => link.IsOpen(proposal));

    /// <summary>Takes them on. <see cref="BattleHandler{TAgent}.TakeOver"/> follows for each, unless the offer has ended meanwhile.</summary>
    public void Accept() => link.Locked(() => link.Answer(proposal, accept: true));

    /// <summary>Leaves them with their player.</summary>
    public void Decline() => link.Locked(() => link.Answer(proposal, accept: false));
}

/// <summary>A player's game could not create agents of one troop.</summary>
public sealed class UnspawnedTroop
{
    private readonly Wire.Unspawned wire;
    private readonly string name;

    internal UnspawnedTroop(Wire.Unspawned wire, string name) => (this.wire, this.name) = (wire, name);

    /// <summary>Whose game.</summary>
    public ClientId By => new(wire.By);

    /// <summary>The troop ID.</summary>
    public string Troop => wire.Troop;

    /// <summary>How many it could not create.</summary>
    public int Count => (int)wire.Count;

    /// <summary>How many of those the server has withdrawn, as survivors.</summary>
    public int Withdrawn => (int)wire.Withdrawn;

    /// <summary>Says so, in words for a player.</summary>
    public string Message => $"the game of {name} lacks the troop {Troop}, so it cannot show {Count} agents; {Withdrawn} were withdrawn";
}
