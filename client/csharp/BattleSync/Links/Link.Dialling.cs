using System.Net;
using System.Net.Sockets;
using BattleSync.Transport;

namespace BattleSync.Links;

/// <summary>This part finds the way to a server. It runs without the gate.</summary>
internal abstract partial class Link
{
    protected static readonly TimeSpan AddressTurn = TimeSpan.FromSeconds(4);

    /// <summary>Returns a server's addresses, and a new endpoint that suits them.</summary>
    protected static (Endpoint, IPEndPoint[]) Reach(JoinString join, TimeSpan timeout)
    {
        try
        {
            var addresses = join.Resolve();
            return (new Endpoint(addresses, timeout), addresses);
        }
        catch (SocketException failure)
        {
            throw new BattleSyncException(Reasons.NoAnswer, $"the server's address cannot be used: {failure.Message}", failure);
        }
    }

    /// <summary>Gives each address its turns, since a server may not be reachable on all.</summary>
    protected static T InTurns<T>(IPEndPoint[] addresses, TimeSpan patience, Func<IPEndPoint, TimeSpan, T> dial)
    {
        var deadline = Clock.Now + patience;
        for (int turn = 0; ; turn++)
        {
            var left = deadline - Clock.Now;
            bool last = addresses.Length == 1 || left <= AddressTurn;
            try
            {
                return dial(addresses[turn % addresses.Length], last ? left : AddressTurn);
            }
            catch (BattleSyncException failure) when (failure.Reason == Reasons.NoAnswer && !last)
            {
                continue;
            }
        }
    }
}
