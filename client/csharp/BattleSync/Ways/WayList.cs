using System.Net;
using System.Text.RegularExpressions;
using BattleSync.Crypto;
using BattleSync.Transport;

namespace BattleSync.Ways;

/// <summary>The last part of a join string: its further ways, each a tag, a host and perhaps a port, and then a checksum.</summary>
internal static class WayList
{
    /// <summary>Ends in a digit that base32 lacks, so no key starts with it.</summary>
    public const string Mark = "-1";

    private const int MaxWays = 8, ChecksumBytes = 2;
    private const int NameTag = 2, HostMask = 3, PortFlag = 4, RelayFlag = 8;

    private static readonly Regex HostName = new(@"\A[A-Za-z0-9._-]{1,253}\z");

    /// <summary>Returns null for a text that is cut short or changed.</summary>
    public static List<WayAddress>? Decode(string text)
    {
        byte[] whole = Base32.Decode(text) ?? [], data = [.. whole.Take(whole.Length - ChecksumBytes)];
        if (data.Length == 0 || !whole.Skip(data.Length).SequenceEqual(Hashes.Sha256(data).Take(ChecksumBytes)))
        {
            return null;
        }
        var ways = new List<WayAddress>();
        for (int at = 0; at < data.Length;)
        {
            if (ways.Count == MaxWays || Read(data, ref at) is not { } way)
            {
                return null;
            }
            ways.Add(way);
        }
        return ways;
    }

    private static WayAddress? Read(byte[] data, ref int at)
    {
        int tag = data[at++], kind = tag & HostMask, start = at;
        if (tag >= 2 * RelayFlag || kind > NameTag || at == data.Length)
        {
            return null;
        }
        int hostBytes = kind switch { 0 => 4, 1 => 16, _ => 1 + data[at] };
        bool hasPort = (tag & PortFlag) != 0, isRelay = (tag & RelayFlag) != 0;
        at += hostBytes + (hasPort ? 2 : 0);
        if (at > data.Length)
        {
            return null;
        }
        byte[] bytes = [.. data.Skip(start).Take(hostBytes)];
        string host = kind == NameTag ? new([.. bytes.Skip(1).Select(letter => (char)letter)]) : new IPAddress(bytes).ToString();
        int port = hasPort ? LittleEndian.Read16(data, at - 2) : isRelay ? WayAddress.DefaultRelayPort : WayAddress.DefaultPort;
        return port != 0 && (kind != NameTag || HostName.IsMatch(host)) ? new(host, port, isRelay) : null;
    }
}
