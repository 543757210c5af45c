using System.Threading;
using System.Threading.Tasks;
using BattleSync.Agents;

namespace BattleSync;

// Having other games simulate agents. They keep their party, and count there.
public sealed partial class Battle<TAgent>
{
    /// <summary>Agents that the game could not create, of which the server has yet to be told.</summary>
    private readonly List<uint> unspawned = [];

    /// <summary>Has an ally simulate agents of the player's party, or of an NPC party that this client owns. A rider keeps his horse.</summary>
    /// <remarks>They come back while the ally is away or stalled, and when it leaves. An offer replaces one that the same ally has yet to answer.</remarks>
    /// <returns>A task that finishes once they are the ally's. For the player's own troops that waits up to 30 s for its consent, and may fail as declined or unanswered.</returns>
    public Task LendAsync(ClientId to, IEnumerable<TAgent> agents) => Lend(new Wire.Lend { To = Named(to) }, agents);

    /// <summary>Is <see cref="LendAsync"/> for all of a party and its later waves. By default that is the player's own, but for the first man that it entered with and his horse.</summary>
    public Task LendPartyAsync(ClientId to, PartyId party = default) => Lend(new Wire.Lend { To = Named(to), Party = party.Value });

    /// <summary>Has an NPC party that this client owns simulated evenly by the games of its side's players or, if it has none, of all. That holds for later waves, and for players who come and go.</summary>
    public Task SpreadAsync(PartyId party) => Lend(new Wire.Lend { Party = party.Value, Evenly = true });

    /// <summary>Ends the loan of agents at once. Their lender may call it, and so may the player who has them.</summary>
    public Task TakeBackAsync(IEnumerable<TAgent> agents) => Lend(new Wire.Lend(), agents);

    /// <summary>Is <see cref="TakeBackAsync"/> for all of a party: by default the player's own.</summary>
    public Task TakeBackPartyAsync(PartyId party = default) => Lend(new Wire.Lend { Party = party.Value });

    private static uint Named(ClientId player) => player == default ? throw new ArgumentException("name the player who is to have them") : player.Value;

    private Task Lend(Wire.Lend request, IEnumerable<TAgent> agents)
    {
        TAgent[] named = [.. agents];
        var listings = named.Select(table.Find).OfType<Listing<TAgent>>().ToList();
        if (listings.Find(listing => listing.Mirror is null) is { } fresh && waves.Values.FirstOrDefault(wave => wave.Listings.Contains(fresh)).Answer is { } answer)
        {
            return answer.Task.ContinueWith(_ => Lend(request, named), CancellationToken.None, TaskContinuationOptions.ExecuteSynchronously, TaskScheduler.Default).Unwrap(); // he has no index yet
        }
        request.Agents = [.. listings.Select(listing => listing.Mirror?.Index).OfType<uint>()];
        return request.Agents.Length > 0 ? Lend(request) : Task.CompletedTask; // with none, it would mean the whole party
    }

    private Task Lend(Wire.Lend request)
    {
        RequirePlayer();
        return link.Locked(() => link.IsLive || link.HasEnded ? link.Do(request) : link.Broken<bool>(BattleSyncException.Interrupted()));
    }

    private void OnProposed(Wire.Proposed proposal)
    {
        var agents = proposal.Agents.Select(index => table.Find(index)?.Agent).OfType<TAgent>();
        Tell(() => handler.OnTroopsOffered(new TroopOffer<TAgent>(link, proposal, [.. agents])));
    }

    private void ReportUnspawned()
    {
        if (unspawned.Count == 0)
        {
            return;
        }
        lock (link.Gate)
        {
            if (link.IsLive && !Seat.IsSpectator)
            {
                link.Tell(new Wire.CannotSpawn { Agents = [.. unspawned.Distinct().Take(Wire.Limits.MaxAgents)] });
            }
            if (link.IsLive || link.HasEnded)
            {
                unspawned.Clear();
            }
        }
    }
}
