using System.Globalization;
using System.Net;
using System.Net.Sockets;

namespace BattleSync.Ways;

/// <summary>An address of a server, or of its relay, as a join string has it.</summary>
internal sealed record WayAddress(string Host, int Port, bool IsRelay)
{
    public const int DefaultPort = 7347, DefaultRelayPort = 7348;

    /// <summary>So many addresses of one name are tried, in each family.</summary>
    private const int MaxAddresses = 3;

    public bool IsName => !IPAddress.TryParse(Host, out _);

    /// <summary>Takes "host:port", or a host alone. An IPv6 address has a port only after its brackets.</summary>
    public static WayAddress? Parse(string address)
    {
        int colon = address.LastIndexOf(':');
        bool hasPort = colon >= 0 && (address[0] == '[' ? address[colon - 1] == ']' : address.IndexOf(':') == colon);
        string host = (hasPort ? address.Substring(0, colon) : address).Trim('[', ']');
        ushort port = DefaultPort;
        bool isNumber = !hasPort || ushort.TryParse(address.Substring(colon + 1), NumberStyles.None, CultureInfo.InvariantCulture, out port);
        return isNumber && port != 0 && host.Length > 0 && !host.Any(char.IsWhiteSpace) ? new(host, port, IsRelay: false) : null;
    }

    /// <summary>Returns at least one address, IPv4 first. For a name, it blocks while DNS is asked.</summary>
    /// <exception cref="SocketException">The host is not known.</exception>
    public IPEndPoint[] Resolve(Func<string, IPAddress[]> askDns)
    {
        IPEndPoint[] servers =
        [
            .. LookUp(askDns)
                .Select(address => address.IsIPv4MappedToIPv6 ? address.MapToIPv4() : address)
                .Distinct()
                .GroupBy(address => address.AddressFamily != AddressFamily.InterNetwork)
                .OrderBy(family => family.Key)
                .SelectMany(family => family.Take(MaxAddresses))
                .Select(address => new IPEndPoint(address, Port)),
        ];
        return servers.Length > 0 ? servers : throw new SocketException((int)SocketError.HostNotFound);
    }

    private IPAddress[] LookUp(Func<string, IPAddress[]> askDns)
    {
        if (IPAddress.TryParse(Host, out IPAddress? literal))
        {
            // The platform also takes "7347" and "10.1" for addresses, which are slips here.
            return literal.AddressFamily == AddressFamily.InterNetworkV6 || literal.ToString() == Host ? [literal] : [];
        }
        try
        {
            return askDns(Host);
        }
        catch (ArgumentException)
        {
            return [];
        }
    }
}
