using System.Net;
using System.Net.Sockets;
using BattleSync.Transport;
using BattleSync.Ways;
using BattleSync.Wire;

namespace BattleSync.Links;

/// <summary>This part finds the way to a server. It runs without the gate.</summary>
internal abstract partial class Link
{
    /// <summary>Returns a new endpoint, and its route to a server. Of several ways none may hold up the others, so the route looks those up itself.</summary>
    protected static (Endpoint, Route) Reach(JoinString join, TimeSpan timeout, GuestTunnel? tunnel = null)
    {
        try
        {
            IPEndPoint[] known = join.Ways.Length == 1 && tunnel is null ? join.Resolve() : [];
            var endpoint = new Endpoint(tunnel is { IsOnlyWay: true } ? [new(IPAddress.Loopback, join.Port)] : known, timeout);
            tunnel?.LeadTo(endpoint);
            return (endpoint, new Route(endpoint, join, known, tunnel));
        }
        catch (SocketException failure)
        {
            throw new BattleSyncException(Reasons.NoAnswer, $"the server's address cannot be used: {failure.Message}", failure);
        }
    }

    /// <summary>Dials, and returns the connection with the answer to its hello.</summary>
    protected (Connection, T) Dial<T>(Endpoint endpoint, Route route, Func<Connection, Hello> hello, TimeSpan patience)
        where T : Message
    {
        try
        {
            var connection = endpoint.Dial(route, c => decoder.Encode(hello(c)), patience, Life, out byte[] reply);
            if (decoder.Decode(new ArraySegment<byte>(reply)) is T answer)
            {
                return (connection, answer);
            }
            connection.Abandon();
            throw BattleSyncException.Senseless();
        }
        catch (DialException failure)
        {
            throw Explain(failure.Ending, failure.GoodbyeReason, failure.Message);
        }
    }
}
