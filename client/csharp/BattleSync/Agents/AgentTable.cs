using System.Runtime.CompilerServices;
using BattleSync.Links;
using BattleSync.Scenes;

namespace BattleSync.Agents;

/// <summary>Converts between the mod's agents and their indices.</summary>
internal sealed class AgentTable<TAgent> where TAgent : class
{
    private readonly Dictionary<TAgent, Listing<TAgent>> byAgent = new(new ByReference());
    private readonly Dictionary<uint, Listing<TAgent>> byIndex = [];

    public static IEqualityComparer<TAgent> Comparer { get; } = new ByReference();

    public IEnumerable<TAgent> All => byAgent.Keys;

    /// <summary>Those whose poses the game gives.</summary>
    public List<Listing<TAgent>> Own { get; } = [];

    /// <summary>Those whose poses it is given.</summary>
    public View<TAgent> Others { get; } = new();

    public Listing<TAgent>? Find(TAgent? agent) => agent is null ? null : byAgent.Find(agent);

    public Listing<TAgent>? Find(uint? index) => index is { } some ? byIndex.Find(some) : null;

    public void Add(Listing<TAgent> listing)
    {
        if (!byAgent.AddIfNew(listing.Agent, listing))
        {
            throw new InvalidOperationException("the object already stands for another agent; Spawn must return a new one");
        }
        listing.IsListed = true;
    }

    public void Bind(Listing<TAgent> listing, MirrorAgent mirror, Mover? mover)
    {
        (byIndex[mirror.Index], listing.Mirror) = (listing, mirror);
        Refile(listing, mover, listing.Leaving);
    }

    public void Remove(Listing<TAgent> listing)
    {
        if (listing.IsListed)
        {
            listing.IsListed = false;
            byAgent.Remove(listing.Agent);
            _ = listing.Mirror is not null && byIndex.Remove(listing.Mirror.Index);
            Refile(listing, null, listing.Leaving);
        }
    }

    /// <summary>Says who simulates an agent, and whether the game has taken it off the field.</summary>
    public void Refile(Listing<TAgent> listing, Mover? mover, Fate? leaving)
    {
        if (listing is { Row: >= 0, Mover: null })
        {
            Others.Remove(listing);
        }
        else if (listing.Row >= 0)
        {
            (Own[listing.Row] = Own[Own.Count - 1]).Row = listing.Row;
            Own.RemoveAt(Own.Count - 1);
        }
        (listing.Mover, listing.Leaving, listing.Row) = (mover, leaving, -1);
        if (listing is not { IsListed: true, Leaving: null, Mirror: { } mirror })
        {
            return;
        }
        if (mover is null)
        {
            Others.Add(listing, mirror);
            return;
        }
        listing.Row = Own.Count;
        Own.Add(listing);
    }

    private sealed class ByReference : IEqualityComparer<TAgent>
    {
        public bool Equals(TAgent x, TAgent y) => ReferenceEquals(x, y);

        public int GetHashCode(TAgent agent) => RuntimeHelpers.GetHashCode(agent);
    }
}
