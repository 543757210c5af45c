using System.Net;
using System.Net.NetworkInformation;
using System.Net.Sockets;
using BattleSync.Transport;

namespace BattleSync.Discovery;

/// <summary>Says where to send queries.</summary>
internal static class Destinations
{
    private const int FirstPort = 7330, PortCount = 8, MaxTargets = 256;

    /// <summary>Returns those of the targets or, with none, everywhere nearby. It blocks while the system or DNS is asked.</summary>
    /// <exception cref="FormatException">Its message tells a player what is wrong with a target.</exception>
    public static IPEndPoint[] Of(string[] targets) => targets.Length switch
    {
        0 => [.. AtStandardPorts([IPAddress.Broadcast, IPAddress.Loopback, IPAddress.IPv6Loopback, .. DirectedBroadcasts()]).Distinct()],
        > MaxTargets => throw new FormatException($"There are {targets.Length} targets; a search takes at most {MaxTargets}."),
        _ => [.. targets.SelectMany(OfTarget).Distinct()],
    };

    /// <summary>Returns null for a network that has no broadcast address. Some VPN adapters claim a mask of 0.</summary>
    public static IPAddress? BroadcastOf(IPAddress address, IPAddress? mask) =>
        mask?.GetAddressBytes() is { Length: 4 } bits && bits[0] != 0 && bits[3] < 254 ? new([.. address.GetAddressBytes().Zip(bits, (own, bit) => (byte)(own | ~bit))]) : null;

    private static IEnumerable<IPEndPoint> AtStandardPorts(IPAddress[] addresses) =>
        Enumerable.Range(FirstPort, PortCount).SelectMany(port => addresses.Select(address => new IPEndPoint(address, port)));

    private static IEnumerable<IPEndPoint> OfTarget(string? target)
    {
        try
        {
            var parsed = JoinString.Parse(target ?? "");
            if (parsed.Fingerprint is null && parsed.Host.IndexOfAny(['/', ' ']) < 0)
            {
                IPEndPoint[] resolved = parsed.Resolve();
                bool hasPort = target!.Trim().Trim('[', ']') != parsed.Host;
                return hasPort ? resolved : AtStandardPorts([.. resolved.Select(endPoint => endPoint.Address)]);
            }
        }
        catch (SocketException)
        {
            throw new FormatException($"Target \"{target}\": no such host is known.");
        }
        catch (FormatException)
        {
            // Its message is about join strings.
        }
        throw new FormatException($"Target \"{target}\": it should look like host, or host:port with the discovery port.");
    }

    /// <summary>The limited broadcast leaves by one interface only. Tunnels on Linux have the status Unknown.</summary>
    private static List<IPAddress> DirectedBroadcasts() =>
    [
        .. IfKnown(NetworkInterface.GetAllNetworkInterfaces).SelectMany(link => IfKnown(() =>
            link.OperationalStatus is not (OperationalStatus.Up or OperationalStatus.Unknown) ? [] : link.GetIPProperties().UnicastAddresses
                .Where(own => own.Address.AddressFamily == AddressFamily.InterNetwork && !IPAddress.IsLoopback(own.Address))
                .Select(own => BroadcastOf(own.Address, own.IPv4Mask)).OfType<IPAddress>().ToArray())),
    ];

    /// <summary>Leaves out what the platform cannot tell: the rest is still of use.</summary>
    private static T[] IfKnown<T>(Func<T[]> ask)
    {
        try
        {
            return ask();
        }
        catch (Exception failure) when (failure is NetworkInformationException or NotSupportedException or NotImplementedException)
        {
            return [];
        }
    }
}
