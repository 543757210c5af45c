using BattleSync.Links;

namespace BattleSync;

/// <summary>How a scene ended for this client.</summary>
public sealed class SeatEnding
{
    internal SeatEnding(Ended ended) => (Result, Error) = ended.Result is null ? (null, ended.Cause) : (new BattleResult(ended.Result), (BattleSyncException?)null);

    /// <summary>The battle's outcome, or null if this client is out without one.</summary>
    public BattleResult? Result { get; }

    /// <summary>Why there is no result. After <see cref="Seat.LeaveAsync"/> its reason is <see cref="Reasons.Closed"/>.</summary>
    public BattleSyncException? Error { get; }
}

/// <summary>A battle's outcome, the same for every member.</summary>
public sealed class BattleResult
{
    internal BattleResult(Wire.Result wire)
    {
        (Winner, Reason, IsUnsaved) = ((Side)wire.Winner, wire.Reason, wire.Unsaved);
        (Players, Parties) = (wire.Players.Map(score => new Score(score)), wire.Parties.Map(party => new Casualties(party)));
        Objects = wire.Objects.Map(thing => new ObjectHealth(new ObjectId(thing.Id), thing.Health, thing.MaxHealth));
        (Key, Agents) = (wire.Key, AgentResult.ListOf(wire.Agents));
    }

    /// <summary>Names it for good: keep it in the campaign, so that no result is applied twice. <see cref="BattleSyncClient.GetResultAsync"/> takes it.</summary>
    public string Key { get; }

    /// <summary>What became of each agent, in the order of their coming. Past 16,384, agents are only counted in <see cref="Parties"/>.</summary>
    public IReadOnlyList<AgentResult> Agents { get; }

    /// <summary>Whether the server's disk had failed to take it when it was announced. It counts all the same, and the server keeps trying.</summary>
    public bool IsUnsaved { get; }

    /// <summary>Who won.</summary>
    public Side Winner { get; }

    /// <summary><see cref="Reasons.Defeat"/>, <see cref="Reasons.Retreat"/>, <see cref="Reasons.Surrender"/>, <see cref="Reasons.Abandoned"/> or <see cref="Reasons.Aborted"/>.</summary>
    public string Reason { get; }

    /// <summary>What each player's troops did.</summary>
    public IReadOnlyList<Score> Players { get; }

    /// <summary>What became of each party.</summary>
    public IReadOnlyList<Casualties> Parties { get; }

    /// <summary>The objects that could be hurt, by ID.</summary>
    public IReadOnlyList<ObjectHealth> Objects { get; }
}

/// <summary>What an object had left when the battle ended, or when it was removed.</summary>
/// <param name="Id">The object.</param>
/// <param name="Health">Is 0 if it was destroyed.</param>
/// <param name="MaxHealth">What it has when it is whole.</param>
public readonly record struct ObjectHealth(ObjectId Id, int Health, int MaxHealth);

/// <summary>What a player's own troops did to the enemy, whoever simulated them.</summary>
public sealed class Score
{
    internal Score(Wire.Score wire) => (Member, Kills, Damage, PlayerId) = (new Member(wire.Member), (int)wire.Kills, wire.Damage, wire.PlayerId);

    /// <summary>Names the player across sessions, as <see cref="Player.PlayerId"/> does.</summary>
    public string PlayerId { get; }

    /// <summary>The player.</summary>
    public Member Member { get; }

    /// <summary>The men felled, killed or wounded.</summary>
    public int Kills { get; }

    /// <summary>The damage done.</summary>
    public long Damage { get; }
}

/// <summary>What became of a party.</summary>
public sealed class Casualties
{
    private readonly Wire.Casualties wire;

    internal Casualties(Wire.Casualties wire) => (this.wire, Troops) = (wire, wire.Troops.Map(troop => new TroopCount(troop)));

    /// <summary>The party.</summary>
    public PartyId Party => new(wire.Party);

    /// <summary>Its side.</summary>
    public Side Side => (Side)wire.Side;

    /// <summary>Whose party it was; the default for an NPC lord's.</summary>
    public ClientId Player => new(wire.Player);

    /// <summary>The player's name, or the lord's ID.</summary>
    public string Name => wire.Name;

    /// <summary>How many were never fielded.</summary>
    public int Reserves => (int)wire.Reserves;

    /// <summary>Those that were, by troop ID.</summary>
    public IReadOnlyList<TroopCount> Troops { get; }
}

/// <summary>Counts a party's agents of one troop ID.</summary>
public sealed class TroopCount
{
    private readonly Wire.TroopCount wire;

    internal TroopCount(Wire.TroopCount wire) => this.wire = wire;

    /// <summary>The troop ID.</summary>
    public string Troop => wire.Troop;

    /// <summary>Those standing at the end, or withdrawn.</summary>
    public int Survivors => (int)wire.Survivors;

    /// <summary>Those killed.</summary>
    public int Killed => (int)wire.Killed;

    /// <summary>Those felled but alive.</summary>
    public int Wounded => (int)wire.Wounded;

    /// <summary>Those who fled.</summary>
    public int Routed => (int)wire.Routed;
}
