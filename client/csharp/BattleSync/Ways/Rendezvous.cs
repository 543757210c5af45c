using System.Net;
using BattleSync.Transport;

namespace BattleSync.Ways;

/// <summary>What a relay answers to a call.</summary>
internal enum RelayStatus : byte { Granted, NoSuchServer, Full, WrongToken, WrongVersion }

/// <summary>The datagrams between a player and a relay, and between a tunnel and its server. Each starts with its type and a nonce.</summary>
internal static class Rendezvous
{
    public const int CookieBytes = 16;

    /// <summary>A relayed datagram starts with its type and a channel.</summary>
    public const int ChannelAt = 1, RelayedHeaderBytes = 5;

    private const byte Version = 1;
    private const int RequestBytes = 96, CookieAt = Handshake.HeaderBytes, StatusAt = CookieAt + CookieBytes, ServerAt = StatusAt + 1;
    private const int ChallengeBytes = StatusAt + 32, AnswerBytes = ServerAt + 18;

    /// <summary>It is padded, since a relay sends less than it is sent.</summary>
    public static byte[] Call(byte[] nonce, byte[] cookie, string fingerprint)
    {
        byte[] call = [(byte)DatagramType.Call, .. nonce, Version, .. cookie, .. Base32.Decode(fingerprint) ?? []];
        Array.Resize(ref call, RequestBytes);
        return call;
    }

    public static bool IsChallenge(byte[] reply) => reply[0] == (byte)DatagramType.Challenge && reply.Length >= ChallengeBytes;

    public static bool IsAnswer(byte[] reply) => reply[0] == (byte)DatagramType.Answer && reply.Length >= AnswerBytes;

    public static byte[] CookieIn(byte[] reply) => [.. reply.Skip(CookieAt).Take(CookieBytes)];

    public static RelayStatus StatusIn(byte[] answer) => (RelayStatus)answer[StatusAt];

    public static IPEndPoint ServerIn(byte[] answer)
    {
        var address = new IPAddress(answer.Skip(ServerAt).Take(16).ToArray());
        return new(address.IsIPv4MappedToIPv6 ? address.MapToIPv4() : address, LittleEndian.Read16(answer, ServerAt + 16));
    }

    /// <summary>A tunnel's has no nonce, and its player no port.</summary>
    public static byte[] Introduction(byte[] channel, byte[] address) => [(byte)DatagramType.Introduction, .. new byte[Handshake.AttemptIdBytes], .. channel, .. address, 0, 0];
}
