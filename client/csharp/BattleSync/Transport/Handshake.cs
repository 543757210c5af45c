using System.Text;
using BattleSync.Crypto;

namespace BattleSync.Transport;

/// <summary>What a handshake agrees on.</summary>
internal sealed record Agreement(uint ConnectionId, ServerKey ServerKey, byte[] SendKey, byte[] ReceiveKey, byte[] HandshakeHash);

/// <summary>
/// The datagrams of one attempt to agree on keys, with no socket or clock. Each starts with its type and the attempt's ID.
/// The steps are Probe, AnswerCookie and ReadResponse, and each takes only a reply that Is its type.
/// </summary>
internal sealed class Handshake(byte[] attemptId, byte[] ephemeralSecret)
{
    public const int Version = 1;
    public const int AttemptIdBytes = 8, HeaderBytes = 1 + AttemptIdBytes;

    private const int ProbeBytes = 96, CookieBytes = 16;

    /// <summary>Opens a probe, and is the Noise prologue so that nobody can alter it unseen.</summary>
    private static readonly byte[] VersionedMagic = [.. Encoding.ASCII.GetBytes("battlesync"), Version & 0xff, Version >> 8];

    private (NoiseInitiator Noise, ServerKey Key)? begun;

    public ulong AttemptId { get; } = LittleEndian.Read64(attemptId, 0);

    public static Handshake Fresh() => new(Entropy.Draw(AttemptIdBytes), Entropy.Draw(X25519.KeyBytes));

    /// <summary>Tells whether a reply has this type, and the size that goes with it.</summary>
    public static bool Is(DatagramType type, byte[] reply) => type switch
    {
        DatagramType.Cookie => reply.Length == HeaderBytes + CookieBytes + X25519.KeyBytes,
        DatagramType.Response => reply.Length == HeaderBytes + X25519.KeyBytes + sizeof(uint) + Gcm.TagBytes,
        DatagramType.WrongVersion => reply.Length >= HeaderBytes + 2 * sizeof(ushort),
        _ => false,
    } && reply[0] == (byte)type;

    /// <summary>Returns null unless the reply to a probe shows another version, or another key than is wanted.</summary>
    public static DialException? RefusalIn(byte[] reply, string? fingerprint)
    {
        if (Is(DatagramType.WrongVersion, reply))
        {
            var (oldest, newest) = (LittleEndian.Read16(reply, HeaderBytes), LittleEndian.Read16(reply, HeaderBytes + 2));
            return new(Ending.WrongVersion, $"The server speaks another protocol version ({oldest} to {newest}, not {Version}); update whichever is older.");
        }
        return !string.IsNullOrEmpty(fingerprint) && Is(DatagramType.Cookie, reply) && KeyIn(reply).Fingerprint is var found && found != fingerprint
            ? new(Ending.WrongServer, $"The server's key does not match the join string; ask the admin for the current one (it has {found}).")
            : null;
    }

    /// <summary>It is padded, since the server sends no reply that is larger than its request.</summary>
    public static byte[] Probe(byte[] id) => [(byte)DatagramType.Probe, .. id, .. VersionedMagic, .. new byte[ProbeBytes - HeaderBytes - VersionedMagic.Length]];

    public byte[] Probe() => Probe(attemptId);

    /// <summary>Returns the init datagram.</summary>
    /// <exception cref="DialException">The server's key is the wrong one, or unusable.</exception>
    public byte[] AnswerCookie(byte[] reply, string? fingerprint)
    {
        var key = RefusalIn(reply, fingerprint) is { } refusal ? throw refusal : KeyIn(reply);
        var noise = new NoiseInitiator(VersionedMagic, key.Bytes, ephemeralSecret);
        byte[] first = noise.WriteFirst() ?? throw new DialException(Ending.Protocol, "The server's key is unusable.");
        begun = (noise, key);
        return [(byte)DatagramType.Init, .. attemptId, .. reply.Skip(HeaderBytes).Take(CookieBytes), .. first];
    }

    /// <summary>Returns null for a forgery, which spoils the attempt.</summary>
    public Agreement? ReadResponse(byte[] reply) =>
        begun is var (noise, key) && noise.ReadSecond([.. reply.Skip(HeaderBytes)]) is { } outcome
            ? new(LittleEndian.Read32(outcome.Payload, 0), key, outcome.SendKey, outcome.ReceiveKey, outcome.HandshakeHash)
            : null;

    private static ServerKey KeyIn(byte[] cookie) => new([.. cookie.Skip(HeaderBytes + CookieBytes)]);
}
