using BattleSync.Links;

namespace BattleSync;

/// <summary>What became of one agent, and what it did to the enemy, whoever simulated it.</summary>
public sealed class AgentResult
{
    private readonly Wire.AgentResult wire;
    private readonly IReadOnlyList<AgentResult> all;

    private AgentResult(Wire.AgentResult wire, IReadOnlyList<AgentResult> all) => (this.wire, this.all) = (wire, all);

    /// <summary>The party that it came with.</summary>
    public PartyId Party => new(wire.Party);

    /// <summary>Its troop ID.</summary>
    public string Troop => wire.Troop;

    /// <summary>The mod's own number for it.</summary>
    public uint Tag => wire.Tag;

    /// <summary>Whether it is a horse.</summary>
    public bool IsMount => wire.Kind == (byte)AgentKind.Horse;

    /// <summary>Whether it is a hero.</summary>
    public bool IsHero => wire.Hero;

    /// <summary>How it left the battle, or <see cref="Fate.Standing"/>.</summary>
    public Fate Fate => (Fate)wire.Fate;

    /// <summary>What it had left.</summary>
    public int Health => wire.Health;

    /// <summary>What it has when it is whole.</summary>
    public int MaxHealth => wire.MaxHealth;

    /// <summary>Who killed or wounded it, or null if nobody did.</summary>
    public AgentResult? FelledBy => wire.FelledBy >= 1 && wire.FelledBy <= all.Count ? all[(int)wire.FelledBy - 1] : null;

    /// <summary>What it did with each weapon, in each way. Of more than 8, the last holds all the rest, with no item.</summary>
    public IReadOnlyList<WeaponScore> Weapons => wire.Weapons.Map(score => new WeaponScore(score.Item, (HitKind)score.Kind, (int)score.Kills, score.Damage));

    /// <summary>The men that it felled, killed or wounded.</summary>
    public int Kills => wire.Weapons.Sum(score => (int)score.Kills);

    /// <summary>The damage that it did.</summary>
    public long Damage => wire.Weapons.Sum(score => score.Damage);

    internal static IReadOnlyList<AgentResult> ListOf(IEnumerable<Wire.AgentResult> lines)
    {
        var all = new List<AgentResult>();
        all.AddRange(lines.Select(line => new AgentResult(line, all)));
        return all.AsReadOnly();
    }
}

/// <summary>What an agent did to the enemy with one weapon, in one way.</summary>
/// <param name="Item">The weapon's item, or 0 for none.</param>
/// <param name="Kind">How it struck.</param>
/// <param name="Kills">The men felled, killed or wounded.</param>
/// <param name="Damage">The damage done.</param>
public readonly record struct WeaponScore(uint Item, HitKind Kind, int Kills, long Damage);
