using System.Runtime.CompilerServices;
using BattleSync.Links;
using BattleSync.Scenes;

namespace BattleSync.Agents;

/// <summary>An agent as the game has been told it. Only the game's thread uses it.</summary>
internal sealed class Listing<TAgent>(TAgent agent, int health, Stance stance, IEnumerable<Weapon> weapons) where TAgent : class
{
    /// <summary>Passes this frame's pose between the gate and the game, which must not be called with that held.</summary>
    public Pose Pose;

    public TAgent Agent { get; } = agent;

    /// <summary>Is null until the server has given it an index.</summary>
    public MirrorAgent? Mirror { get; set; }

    /// <summary>Is set while the game simulates it.</summary>
    public Mover? Mover { get; set; }

    /// <summary>Is set once the game has taken it off the field.</summary>
    public Fate? Leaving { get; set; }

    public bool HasBadPose { get; set; }

    public int Health { get; set; } = health;

    public Stance Stance { get; set; } = stance;

    public Weapon[] Weapons { get; } = [.. weapons.Concat(new Weapon[Wire.Limits.MaxWeapons]).Take(Wire.Limits.MaxWeapons)];

    public Listing<TAgent>? Mount { get; set; }

    public int Position { get; set; } = -1;

    public bool IsListed => Position >= 0;
}

/// <summary>Converts between the mod's agents and their indices.</summary>
internal sealed class AgentTable<TAgent> where TAgent : class
{
    private readonly Dictionary<TAgent, Listing<TAgent>> byAgent = new(new ByReference());
    private readonly Dictionary<uint, Listing<TAgent>> byIndex = [];

    public static IEqualityComparer<TAgent> Comparer { get; } = new ByReference();

    public List<Listing<TAgent>> All { get; } = [];

    public Listing<TAgent>? Find(TAgent? agent) => agent is null ? null : byAgent.Find(agent);

    public Listing<TAgent>? Find(uint? index) => index is { } some ? byIndex.Find(some) : null;

    public void Add(Listing<TAgent> listing)
    {
        if (!byAgent.AddIfNew(listing.Agent, listing))
        {
            throw new InvalidOperationException("the object already stands for another agent; Spawn must return a new one");
        }
        listing.Position = All.Count;
        All.Add(listing);
    }

    public void Bind(Listing<TAgent> listing, MirrorAgent mirror) => (byIndex[mirror.Index], listing.Mirror) = (listing, mirror);

    public void Remove(Listing<TAgent> listing)
    {
        if (!listing.IsListed)
        {
            return;
        }
        byAgent.Remove(listing.Agent);
        if (listing.Mirror is not null)
        {
            byIndex.Remove(listing.Mirror.Index);
        }
        var last = All[listing.Position] = All[All.Count - 1];
        All.RemoveAt(All.Count - 1);
        last.Position = listing.Position;
        listing.Position = -1;
    }

    private sealed class ByReference : IEqualityComparer<TAgent>
    {
        public bool Equals(TAgent x, TAgent y) => ReferenceEquals(x, y);

        public int GetHashCode(TAgent agent) => RuntimeHelpers.GetHashCode(agent);
    }
}
