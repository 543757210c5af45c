using System.Net;
using System.Net.Sockets;

namespace BattleSync.Discovery;

/// <summary>Has each server once, at the best of the addresses that it answered from.</summary>
internal sealed class ServerList
{
    /// <summary>So few are listed at one address that no machine can crowd out the others.</summary>
    public const int MaxServers = 256, MaxServersPerAddress = 32;

    private readonly List<(FoundServer Server, IPAddress Address)> entries = [];

    public void Add(Answer answer, IPAddress from, TimeSpan ping)
    {
        string host = from.AddressFamily == AddressFamily.InterNetworkV6 ? $"[{from}]" : from.ToString();
        (FoundServer, IPAddress) Entry(TimeSpan shortest) => (new(answer, FormattableString.Invariant($"{host}:{answer.GamePort}#{answer.Fingerprint}"), shortest), from);

        int known = entries.FindIndex(entry => entry.Server.Answer.IsOfSameServer(answer));
        bool hasRoom = entries.Count(entry => entry.Address.Equals(from)) < MaxServersPerAddress;
        if (known < 0)
        {
            if (hasRoom && entries.Count < MaxServers)
            {
                entries.Add(Entry(ping));
            }
            return;
        }
        var (server, address) = entries[known];
        if (address.Equals(from))
        {
            entries[known] = Entry(Transport.Durations.Min(ping, server.Ping));
        }
        else if (hasRoom && (Narrowness(from), ping).CompareTo((Narrowness(address), server.Ping)) < 0)
        {
            entries[known] = Entry(ping);
        }
    }

    /// <summary>Goes by name, so that a list that is refreshed keeps its order.</summary>
    public FoundServer[] Sorted() =>
        [.. entries.Select(entry => entry.Server).OrderBy(server => server.Name, StringComparer.OrdinalIgnoreCase).ThenBy(server => server.JoinString, StringComparer.Ordinal)];

    /// <summary>Is least for an address that can be passed on to a friend.</summary>
    private static int Narrowness(IPAddress address) =>
        IPAddress.IsLoopback(address) ? 2 : address.IsIPv6LinkLocal || address.GetAddressBytes() is { Length: 4 } bytes && bytes[0] == 169 && bytes[1] == 254 ? 1 : 0;
}
