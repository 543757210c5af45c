using System.Globalization;
using System.Net;
using System.Net.Sockets;

namespace BattleSync.Transport;

/// <summary>A server's "host:port#fingerprint-key". All but the host may be left out, and a key needs a fingerprint.</summary>
internal sealed class JoinString
{
    public const int DefaultPort = 7347;

    /// <summary>The server prints it first, so players copy it too.</summary>
    private const string Label = "Join string:";

    private const int KeyLength = 16;

    private readonly Func<string, IPAddress[]> askDns;

    private JoinString(string host, int port, string? fingerprint, string? key, Func<string, IPAddress[]> askDns) =>
        (Host, Port, Fingerprint, Key, this.askDns) = (host, port, fingerprint, key, askDns);

    public string Host { get; }

    public int Port { get; }

    /// <summary>In lower case. With none, any key is trusted.</summary>
    public string? Fingerprint { get; }

    /// <summary>The admission key, in lower case. It travels only as a proof.</summary>
    public string? Key { get; }

    public bool HasName => !IPAddress.TryParse(Host, out _);

    /// <exception cref="FormatException">Its message tells a player what is wrong. It quotes nothing from after the #, since it may end up in a log.</exception>
    public static JoinString Parse(string text) => Parse(text, Dns.GetHostAddresses);

    public static JoinString Parse(string text, Func<string, IPAddress[]> askDns)
    {
        string line = text.Trim();
        string[] parts = (line.StartsWith(Label, StringComparison.OrdinalIgnoreCase) ? line.Substring(Label.Length).Trim() : line).Split(['#'], 2);
        string[] pin = parts.Length > 1 ? parts[1].ToLowerInvariant().Split(['-'], 2) : [];
        var (fingerprint, key) = (pin.ElementAtOrDefault(0), pin.ElementAtOrDefault(1));
        if (fingerprint is not null && !ServerKey.IsFingerprint(fingerprint))
        {
            throw new FormatException($"Join string \"{parts[0]}\": the part after # should be {ServerKey.FingerprintLength} letters and digits; copy it again.");
        }
        if (key is not null && !ServerKey.IsBase32(key, KeyLength))
        {
            throw new FormatException($"Join string \"{parts[0]}\": the key after its last - should be {KeyLength} letters and digits; copy it again.");
        }
        var (host, digits) = SplitPort(parts[0]);
        ushort port = DefaultPort;
        if (host.Length == 0 || host.Any(char.IsWhiteSpace) || (digits is not null && !ushort.TryParse(digits, NumberStyles.None, CultureInfo.InvariantCulture, out port)) || port == 0)
        {
            throw new FormatException($"Join string \"{parts[0]}\": it should look like host:port#fingerprint.");
        }
        return new(host, port, fingerprint, key, askDns);
    }

    /// <summary>Returns at least one address, IPv4 first. For a name, it blocks while DNS is asked.</summary>
    /// <exception cref="SocketException">The host is not known.</exception>
    public IPEndPoint[] Resolve()
    {
        IPEndPoint[] servers =
        [
            .. LookUp()
                .Select(address => address.IsIPv4MappedToIPv6 ? address.MapToIPv4() : address)
                .Distinct()
                .OrderBy(address => address.AddressFamily != AddressFamily.InterNetwork)
                .Select(address => new IPEndPoint(address, Port)),
        ];
        return servers.Length > 0 ? servers : throw new SocketException((int)SocketError.HostNotFound);
    }

    /// <summary>An IPv6 address has a port only after its brackets.</summary>
    private static (string Host, string? Port) SplitPort(string address)
    {
        int colon = address.LastIndexOf(':');
        bool hasPort = colon >= 0 && (address[0] == '[' ? address[colon - 1] == ']' : address.IndexOf(':') == colon);
        return hasPort ? (address.Substring(0, colon).Trim('[', ']'), address.Substring(colon + 1)) : (address.Trim('[', ']'), null);
    }

    private IPAddress[] LookUp()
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
