using BattleSync.Transport;
using BattleSync.Wire;
using static BattleSync.Transport.LittleEndian;

namespace BattleSync.Discovery;

/// <summary>The two datagrams of docs/discovery.md.</summary>
internal static class DiscoveryPackets
{
    public const int MaxBytes = 1200;

    private const uint Magic = 0x444c5342; // "BSLD"
    private const byte QueryKind = 1, AnswerKind = 2, Format = 1, PasswordFlag = 1;
    private const int QueryBytes = 256, FixedAnswerBytes = 61, MaxTextBytes = 64;

    public static byte[] Query(ulong token)
    {
        byte[] query = new byte[QueryBytes];
        Write32(query, 0, Magic);
        (query[4], query[5]) = (QueryKind, Format);
        Write32(query, 6, (uint)token);
        Write32(query, 10, (uint)(token >> 32));
        return query;
    }

    /// <summary>Returns null for anything but an answer. It ignores unknown flags and whatever follows the last field, which is how the format grows.</summary>
    public static Answer? ReadAnswer(byte[] datagram, int size)
    {
        if (size is < FixedAnswerBytes or > MaxBytes || Read32(datagram, 0) != Magic || datagram[4] != AnswerKind || datagram[5] != Format)
        {
            return null;
        }
        string? fingerprint = TextRules.Decode(new(datagram, 22, ServerKey.FingerprintLength), allowTabs: false);
        int gamePort = Read16(datagram, 46), at = FixedAnswerBytes;
        if (fingerprint is null || !ServerKey.IsFingerprint(fingerprint) || gamePort == 0
            || ReadText(datagram, size, ref at) is not { } name || ReadText(datagram, size, ref at) is not { } release)
        {
            return null;
        }
        return new(
            Token: Read64(datagram, 6), Instance: Read64(datagram, 14), fingerprint, gamePort, Players: Read16(datagram, 48), MaxPlayers: Read16(datagram, 50),
            OldestVersion: Read32(datagram, 52), NewestVersion: Read32(datagram, 56), NeedsPassword: (datagram[60] & PasswordFlag) != 0, name, release);
    }

    private static string? ReadText(byte[] datagram, int size, ref int at)
    {
        if (at >= size || datagram[at] > MaxTextBytes || at + 1 + datagram[at] > size)
        {
            return null;
        }
        var text = new ArraySegment<byte>(datagram, at + 1, datagram[at]);
        at += 1 + text.Count;
        return TextRules.Decode(text, allowTabs: false);
    }
}
